#pragma once

#include "core/model/Conversion.h"

namespace tilescope {

/// The conversions between layouts at each step whose layouts are read from its text.
struct ConversionsRequest {
  static constexpr const char *name = "conversions";
  using Answer = std::vector<ConversionsAtStep>;

  uint32_t last = 0;
  TILESCOPE_FIELDS(last)
};

} // namespace tilescope
