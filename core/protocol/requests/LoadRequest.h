#pragma once

#include "core/base/Fields.h"

#include <cstdint>
#include <vector>

namespace tilescope {

/// Which steps of a log the engine's MLIR cannot load.
struct LoadRequest {
  static constexpr const char *name = "load";
  using Answer = std::vector<uint32_t>;

  /// Those to try.
  std::vector<uint32_t> steps;
  TILESCOPE_FIELDS(steps)
};

} // namespace tilescope
