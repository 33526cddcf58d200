// Serves GraphRequest.
#include "core/engine/graphs/GraphReader.h"
#include "core/engine/serve/Job.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {

static llvm::Error serveGraph(const GraphRequest &request, Job &job) {
  llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> module = job.moduleAt(request.step);
  if (!module)
    return module.takeError();
  announce("reading the graph of step " + request.step.text());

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

  PrintedModule printed(**module);
  GraphRequest resolved = request;
  if (request.line) {
    printed.module()->walk([&](mlir::Operation *op) {
      if (sourcePosition(op->getLoc()).line == request.line &&
          (!resolved.printedLine ||
           op->getNumOperands() > printed.opAt(resolved.printedLine)->getNumOperands()))
        resolved.printedLine = printed.lineOf(op);
    });
    if (!resolved.printedLine)
      return makeError("no op of step {0} stems from line {1}", request.step.text(), request.line);
  }
  if (llvm::Error error = chosen->read(printed, resolved, job.program).moveInto(answer.graph))
    return error;
  job.send(answer);
  return llvm::Error::success();
}

static RequestHandler<GraphRequest> handler(serveGraph);

} // namespace tilescope
