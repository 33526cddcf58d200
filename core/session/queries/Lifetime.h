#pragma once

#include "llvm/ADT/StringMap.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace tilescope {

/// How much of something each step has: of a text that was searched for, or of a kind of op.
struct Lifetime {
  struct Count {
    uint32_t step = 0, count = 0;
  };

  std::string name;
  /// Ascending, and without the steps that have none.
  std::vector<Count> counts;

  uint32_t firstStep() const { return counts.front().step; }
  uint32_t lastStep() const { return counts.back().step; }
  uint32_t countAt(uint32_t step) const {
    auto found = std::ranges::lower_bound(counts, step, {}, &Count::step);
    return found != counts.end() && found->step == step ? found->count : 0;
  }
};

/// Gathers lifetimes from counts that come in the order of their steps.
class Lifetimes {
public:
  void add(const std::string &name, uint32_t step, uint32_t count) {
    auto [place, isNew] = indexOf.try_emplace(name, all.size());
    if (isNew)
      all.push_back({name});
    all[place->second].counts.push_back({step, count});
  }

  /// In the order in which they appear, and then in which they go.
  std::vector<Lifetime> take() {
    std::ranges::sort(all, {}, [](const Lifetime &each) {
      return std::tuple(each.firstStep(), each.lastStep(), llvm::StringRef(each.name));
    });
    return std::move(all);
  }

private:
  llvm::StringMap<size_t> indexOf;
  std::vector<Lifetime> all;
};

} // namespace tilescope
