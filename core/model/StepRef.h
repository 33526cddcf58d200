#pragma once

#include "core/base/Fields.h"

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

namespace tilescope {

/// A moment in a run: `4` is after the fourth pass, `4.2` after that pass's second transform op or
/// rewrite, `4.2.7` after the seventh rewrite within that. Step 0 is the input.
struct StepRef {
  uint32_t index = 0;
  /// Children count from 1.
  std::vector<uint32_t> children;
  /// For a child: the moment at which it starts, and not the one at which it ends.
  bool atStart = false;

  /// The moment to compare with to see what this step or child alone did.
  StepRef before() const {
    return children.empty() ? StepRef{index ? index - 1 : 0} : StepRef{index, children, true};
  }

  std::string text() const {
    std::string result = std::to_string(index);
    for (uint32_t child : children)
      result += "." + std::to_string(child);
    return atStart ? "the start of " + result : result;
  }
  auto operator<=>(const StepRef &) const = default;
  TILESCOPE_FIELDS(index, children, atStart)
};

} // namespace tilescope
