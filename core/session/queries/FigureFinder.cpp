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

} // namespace tilescope
