#pragma once

#include "core/base/Fields.h"

#include <cstdint>
#include <string>

namespace tilescope {

/// A file for `--run-reproducer` that runs the pass of `step`.
struct ReproducerRequest {
  static constexpr const char *name = "reproducer";
  struct Answer {
    std::string text;
    /// `step`, or 1 where the IR before it does not parse back and the file starts from the input.
    uint32_t firstStep = 0;
    TILESCOPE_FIELDS(text, firstStep)
  };

  uint32_t step = 0;
  TILESCOPE_FIELDS(step)
};

} // namespace tilescope
