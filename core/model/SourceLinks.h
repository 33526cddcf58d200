#pragma once

#include "core/base/Fields.h"

#include "llvm/ADT/ArrayRef.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace tilescope {

/// The op on a line of a step's printed IR stems from some lines of a file.
struct SourceLink {
  uint32_t printedLine = 0;
  /// An index into `SourceLinks::files`.
  uint32_t file = 0;
  uint32_t line = 0, lastLine = 0;
  /// Of the ops from one line, the one with the most stands for it best.
  uint32_t weight = 0;

  bool covers(uint32_t otherFile, uint32_t otherLine) const {
    return file == otherFile && line <= otherLine && otherLine <= lastLine;
  }
  TILESCOPE_FIELDS(printedLine, file, line, lastLine, weight)
};

/// Where the ops of one step come from.
struct SourceLinks {
  static constexpr uint32_t input = 0;
  /// The input, then the other files that locations name.
  std::vector<std::string> files{""};
  /// By printed line. An op's nearest origin comes first.
  std::vector<SourceLink> links;

  llvm::ArrayRef<SourceLink> on(uint32_t printedLine) const {
    auto found = std::ranges::equal_range(links, printedLine, {}, &SourceLink::printedLine);
    return {std::to_address(found.begin()), found.size()};
  }
  TILESCOPE_FIELDS(files, links)
};

/// `#name = text` or `!name = text`, with no further alias in the text.
struct Alias {
  std::string name, text;
  TILESCOPE_FIELDS(name, text)
};

} // namespace tilescope
