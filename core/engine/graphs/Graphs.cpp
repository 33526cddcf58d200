#include "core/engine/graphs/GraphReader.h"
#include "core/engine/inside/Moment.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {

/// The printed line of the op with most operands among those from `sourceLine` and that on `best`.
static uint32_t busiestOpFrom(uint32_t sourceLine, const PrintedModule &printed, uint32_t best) {
  printed.module()->walk([&](mlir::Operation *op) {
    if (sourcePosition(op->getLoc()).line != sourceLine)
      return;
    if (!best || op->getNumOperands() > printed.opAt(best)->getNumOperands())
      best = printed.lineOf(op);
  });
  return best;
}

llvm::Expected<GraphAnswer> readGraph(Replay &replay, const GraphRequest &request) {
  llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> module = moduleAt(replay, request.step);
  if (!module)
    return module.takeError();
  replay.client().announce("reading the graph of step " + request.step.text());

  std::vector<GraphReader> readers = Registered<GraphReader>::all();
  llvm::erase_if(readers, [&](const GraphReader &reader) {
    return reader.applies && !reader.applies(**module);
  });
  std::ranges::sort(readers, std::greater(), &GraphReader::rank);
  GraphAnswer answer;
  for (const GraphReader &reader : readers)
    answer.kinds.push_back(reader.kind);
  auto chosen = std::ranges::find(readers, request.kind, &GraphReader::kind);
  if (chosen == readers.end())
    chosen = readers.begin();
  answer.kind = chosen->kind;

  PrintedModule printed(**module, replay.sourceNames());
  GraphRequest resolved = request;
  if (request.line) {
    resolved.printedLine = busiestOpFrom(request.line, printed, request.printedLine);
    if (!resolved.printedLine)
      return makeError("no op of step {0} stems from line {1}", request.step.text(), request.line);
  }
  if (llvm::Error error = chosen->read(printed, resolved, replay).moveInto(answer.graph))
    return error;
  return answer;
}

} // namespace tilescope
