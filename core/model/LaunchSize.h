#pragma once

#include "core/base/Fields.h"

#include <array>
#include <cstdint>

namespace tilescope {

/// How many workgroups a GPU kernel runs in, and how many threads each has, along x, y and z.
struct LaunchSize {
  std::array<int64_t, 3> grid{1, 1, 1}, block{1, 1, 1};
  TILESCOPE_FIELDS(grid, block)
};

} // namespace tilescope
