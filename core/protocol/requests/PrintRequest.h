#pragma once

#include "core/model/StepRef.h"

namespace tilescope {

/// The IR at a moment for which the trace holds no text, or in another form than the trace's.
struct PrintRequest {
  static constexpr const char *name = "print";
  using Answer = std::string;

  StepRef step;
  bool locations = false;
  bool generic = false;
  TILESCOPE_FIELDS(step, locations, generic)
};

} // namespace tilescope
