#pragma once

#include "core/protocol/requests/FigureRequest.h"
#include "core/session/Run.h"
#include "core/session/Selection.h"
#include "core/text/LayoutsInText.h"

namespace tilescope {

/// Asks a run for figures. Where a step's IR does not load, it draws on the step's text instead.
class FigureFinder {
public:
  /// As `Run::ask`.
  const Reply<std::vector<Figure>> &ask(Run &run, const FigureRequest &request);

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
  /// What was found in the text, by the run's id and the encoded request.
  std::map<std::pair<uint64_t, std::string>, std::optional<ShapedAttribute>> inText;
};

} // namespace tilescope
