#pragma once

#include "llvm/ADT/SmallVector.h"

#include <bit>
#include <cstdint>
#include <optional>

namespace tilescope {

/// All that can be made by XOR of some words. Each word has a tag, and the XOR of tags says which
/// words went into a result.
class XorSpan {
public:
  /// Where `word` can be made already, it is not added, and this gives the tags that make it.
  std::optional<uint64_t> add(uint64_t word, uint64_t tag = 0) {
    Row rest = reduced(word);
    if (rest.word == 0)
      return rest.tags;
    rows.push_back({rest.word, rest.tags ^ tag});
    return std::nullopt;
  }

  /// Absent where `word` cannot be made.
  std::optional<uint64_t> tagsOf(uint64_t word) const {
    Row rest = reduced(word);
    return rest.word == 0 ? std::optional(rest.tags) : std::nullopt;
  }

  /// It holds two to the power of this.
  size_t rank() const { return rows.size(); }

private:
  /// No row has the highest bit of an earlier one.
  struct Row {
    uint64_t word, tags;
  };

  Row reduced(uint64_t word) const {
    Row rest{word, 0};
    for (const Row &row : rows)
      if (rest.word & std::bit_floor(row.word))
        rest = {rest.word ^ row.word, rest.tags ^ row.tags};
    return rest;
  }

  llvm::SmallVector<Row, 24> rows;
};

} // namespace tilescope
