#pragma once

#include "core/session/OpenOptions.h"

namespace tilescope {

/// The options of a run that has no IR, for requests about what the user types.
inline OpenOptions withoutInput(const OpenOptions &options) {
  return {.path = "playground",
          .text = "module {}",
          .pipeline = "none",
          .target = options.target,
          .dialects = options.dialects,
          .timeoutSeconds = options.timeoutSeconds,
          .mlir = options.mlir};
}

} // namespace tilescope
