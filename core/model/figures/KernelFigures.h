#pragma once

#include "core/model/Checklist.h"

namespace tilescope {

/// A contraction against what the lowerings for matrix and dot instructions need.
struct ChecklistFigure {
  static constexpr const char *kind = "checklist";

  std::string types;
  /// The one that the pipeline tries comes first.
  std::vector<Checklist> checklists;
  TILESCOPE_FIELDS(types, checklists)
};

} // namespace tilescope
