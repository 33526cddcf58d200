#pragma once

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/bit.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <vector>

namespace tilescope::simulator {

/// Remembers who last wrote each element during a launch. A writer is a subgroup between two
/// barriers; writers are numbered from 1 in the order in which those stretches begin.
class WriteLog {
public:
  struct Race {
    int64_t element;
    uint32_t otherWriter;
  };

  /// Who writes, and the writers that are known to have finished before it began.
  struct Writer {
    uint32_t id, orderedFrom, orderedUntil;
    bool racesWith(uint32_t other) const {
      return other && other != id && (other < orderedFrom || other >= orderedUntil);
    }
  };

  /// Notes a write that is about to happen, and returns the first element that it changes under
  /// another writer's hands.
  std::optional<Race> note(const Writer &writer, const char *to, const char *from, int64_t count,
                           int64_t elementBytes) {
    std::optional<Race> race;
    const auto start = reinterpret_cast<uintptr_t>(to);
    const uintptr_t end = start + count * elementBytes;
    const int shift = llvm::countr_zero(start | elementBytes | pageBytes);
    for (uintptr_t address = start; address < end;) {
      Page &page = pageAt(address / pageBytes, shift);
      const uintptr_t stop = std::min(end, (address / pageBytes + 1) * pageBytes);
      const size_t grain = size_t(1) << page.shift;
      for (uint32_t *last = &page.writers[address % pageBytes >> page.shift]; address < stop;
           address += grain, ++last) {
        const uintptr_t at = address - start;
        if (!writer.racesWith(*last))
          *last = writer.id;
        else if (!race && std::memcmp(to + at, from + at, grain) != 0)
          race = Race{int64_t(at) / elementBytes, *last};
      }
    }
    return race;
  }

  void clear() { pages.clear(); }

private:
  static constexpr uintptr_t pageBytes = 4096;

  /// One entry for each 2^shift bytes: as coarse as the writes to the page allow.
  struct Page {
    int shift = llvm::countr_zero(pageBytes);
    std::vector<uint32_t> writers{0};
  };

  Page &pageAt(uintptr_t number, int shift) {
    Page &page = pages[number];
    if (shift < page.shift) {
      std::vector<uint32_t> finer(pageBytes >> shift);
      for (size_t i = 0; i < finer.size(); ++i)
        finer[i] = page.writers[i >> (page.shift - shift)];
      page = {shift, std::move(finer)};
    }
    return page;
  }

  llvm::DenseMap<uintptr_t, Page> pages;
};

} // namespace tilescope::simulator
