// The toy target keeps the elements of a `toy.beads` op on wires, `width` to each.
#pragma once

#include "core/base/Fields.h"

#include <cstdint>

namespace tilescope::toy {

struct BeadsFigure {
  static constexpr const char *kind = "toy-beads";
  int64_t count = 0, width = 0;
  TILESCOPE_FIELDS(count, width)
};

} // namespace tilescope::toy
