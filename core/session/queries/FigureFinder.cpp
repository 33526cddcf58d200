#include "core/session/queries/FigureFinder.h"

namespace tilescope {

FigureFinder::Search FigureFinder::nearest(Run &run, const Selection &place) {
  Search search;
  auto endsAt = [&](const FigureRequest &request) {
    const Reply<std::vector<Figure>> &reply = run.ask(request);
    search.asked = request;
    if (!reply.answer())
      search.obstacle = &reply;
    else if (!reply.answer()->empty())
      search.figures = reply.answer();
    return search.obstacle || search.figures;
  };
  if ((place.line && endsAt({place.step, place.line, place.value})) || endsAt({place.step}))
    return search;

  if (!run.feed().done())
    return {search.asked, &tracing};
  const Reply<uint32_t> &steps = run.ask(FigureStepsRequest{run.trace().lastGoodStep()});
  auto later = llvm::upper_bound(steps.answers, place.step.index);
  if (!steps.done() && later == steps.answers.end())
    return {search.asked, &steps};
  if (!steps.answers.empty())
    endsAt({{later == steps.answers.begin() ? *later : *std::prev(later)}});
  return search;
}

} // namespace tilescope
