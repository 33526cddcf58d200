#pragma once

#include "core/base/Fields.h"

#include <algorithm>
#include <string>
#include <vector>

namespace tilescope {

/// One thing that a lowering needs of an op.
struct Requirement {
  /// "a tile holds 16"
  std::string needed;
  /// "lhs has 32 rows"
  std::string actual;
  bool met = false;
  /// "tile M by 16". Empty where the requirement is met.
  std::string fix;

  /// "lhs has 32 rows; a tile holds 16: tile M by 16".
  std::string sentence() const { return actual + "; " + needed + (met ? "" : ": " + fix); }
  TILESCOPE_FIELDS(needed, actual, met, fix)
};

/// All that a lowering needs of an op, in the order in which to put it right.
struct Checklist {
  /// The pass or the pattern that asks it.
  std::string lowering;
  std::vector<Requirement> requirements;

  /// Adds a requirement, and returns `met`.
  bool require(bool met, std::string actual, std::string needed, std::string fix) {
    requirements.push_back({std::move(needed), std::move(actual), met, met ? "" : std::move(fix)});
    return met;
  }
  /// Null where the lowering takes the op.
  const Requirement *firstUnmet() const {
    auto found = std::ranges::find(requirements, false, &Requirement::met);
    return found == requirements.end() ? nullptr : &*found;
  }
  TILESCOPE_FIELDS(lowering, requirements)
};

} // namespace tilescope
