#pragma once

#include "core/protocol/requests/FigureRequest.h"
#include "core/session/Run.h"
#include "core/session/Selection.h"

namespace tilescope {

/// Asks a run for the figures that suit a selection.
class FigureFinder {
public:
  struct Search {
    /// The last request that was made.
    FigureRequest asked;
    /// What stands in the way, being unfinished or having failed, or null.
    const Progress *obstacle = nullptr;
    /// Null where there are none.
    const std::vector<Figure> *figures = nullptr;
  };
  /// The figures of the selected op, else of its step, else of the nearest earlier step that has
  /// some, else of the first later one. What it points to holds until the next poll.
  Search nearest(Run &run, const Selection &place);

private:
  Progress tracing{"the pipeline"};
};

} // namespace tilescope
