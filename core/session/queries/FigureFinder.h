#pragma once

#include "core/protocol/requests/FigureRequest.h"
#include "core/session/Run.h"
#include "core/text/LayoutsInText.h"

namespace tilescope {

/// Asks a run for figures. Where a step's IR does not load, it draws on the step's text instead.
class FigureFinder {
public:
  /// As `Run::ask`.
  const Reply<std::vector<Figure>> &ask(Run &run, const FigureRequest &request);

private:
  /// What was found in the text, by the run's id and the encoded request.
  std::map<std::pair<uint64_t, std::string>, std::optional<ShapedAttribute>> inText;
};

} // namespace tilescope
