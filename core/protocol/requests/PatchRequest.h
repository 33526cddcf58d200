#pragma once

#include "core/base/Fields.h"

#include <cstdint>
#include <string>
#include <vector>

namespace tilescope {

/// The input's own text with repairs of layout conflicts written into it. It has been parsed, and
/// gives the repaired IR.
struct PatchRequest {
  static constexpr const char *name = "patch";
  struct Answer {
    std::string text;
    uint32_t conflictsBefore = 0, conflictsAfter = 0;
    TILESCOPE_FIELDS(text, conflictsBefore, conflictsAfter)
  };

  /// Each is a `ConflictRepair::pass`. The first applies to the input.
  std::vector<std::string> repairs;
  TILESCOPE_FIELDS(repairs)
};

} // namespace tilescope
