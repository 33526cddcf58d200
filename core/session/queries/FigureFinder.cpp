#include "core/session/queries/FigureFinder.h"

namespace tilescope {

const Reply<std::vector<Figure>> &FigureFinder::ask(Run &run, const FigureRequest &request) {
  const Reply<std::vector<Figure>> &reply = run.ask(request);
  if (!reply.done() || !std::holds_alternative<Failed>(*reply.outcome))
    return reply;
  // Text knows lines but no values. The lines of an input that does not load are the file's own.
  uint32_t line = request.printedLine         ? request.printedLine
                  : request.step == StepRef() ? request.line
                                              : 0;
  std::shared_ptr<const Snapshot> text = run.irAt(request.step).ir;
  if (!text || (!line && (request.line || !request.value.empty())))
    return reply;
  auto [found, fresh] = inText.try_emplace({run.id(), encode(request)});
  if (fresh)
    found->second = layoutInText(*text, line);
  if (!found->second)
    return reply;
  const Reply<std::vector<Figure>> &typed =
      run.ask(TypedFigureRequest{found->second->text, found->second->shape});
  return typed.done() && !typed.succeeded() ? reply : typed;
}

FigureFinder::Search FigureFinder::nearest(Run &run, const Selection &place) {
  Search search;
  auto endsAt = [&](const FigureRequest &request) {
    const Reply<std::vector<Figure>> &reply = ask(run, request);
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
