#pragma once

#include "core/base/Fields.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tilescope {

/// The longest way that an element has to go, cheapest first.
enum class ConversionCost : uint8_t { None, Thread, Warp, Shared };

/// Completes "it moves data ...", but for `None`.
inline const char *costText(ConversionCost cost) {
  constexpr const char *texts[] = {"none", "within a thread", "within a warp",
                                   "through shared memory"};
  return texts[static_cast<size_t>(cost)];
}

/// An op that hands a value's elements to other owners.
struct Conversion {
  uint32_t printedLine = 0;
  /// Where it stems from. The file is empty for the input.
  std::string file;
  uint32_t line = 0;
  /// The value's size.
  int64_t bytes = 0;
  /// Absent where a layout cannot be read.
  std::optional<ConversionCost> cost;
  /// `#blocked to #mma`.
  std::string layouts;
  /// The step since which it has been as it is.
  uint32_t madeAt = 0;
  TILESCOPE_FIELDS(printedLine, file, line, bytes, layouts, madeAt, NO_JSON(cost))
};

struct ConversionsAtStep {
  uint32_t step = 0;
  std::string pass;
  std::vector<Conversion> conversions;
  TILESCOPE_FIELDS(step, pass, conversions)
};

} // namespace tilescope
