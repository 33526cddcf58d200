#include "core/engine/graphs/GraphReader.h"
#include "core/engine/textual/FromText.h"
#include "core/engine/textual/Reading.h"

namespace tilescope {

/// The printed line of the op with most operands among those from `line`.
static uint32_t busiestOpFrom(const TextStep &step, uint32_t line) {
  std::vector<Structure::Id> ops = step.opsFrom(line);
  auto operands = [&](Structure::Id op) { return step.ir.ops[op].operands.size(); };
  return ops.empty() ? 0 : step.ir.ops[*std::ranges::max_element(ops, {}, operands)].line;
}

llvm::Expected<GraphAnswer> graphOfStep(Engine &engine, const GraphRequest &request) {
  llvm::Expected<Reading> reading = readStep(engine, request.step, /*whenLocated=*/true);
  if (!reading)
    return reading.takeError();
  if (!reading->text)
    return readGraph(*reading->replay, request);
  const TextStep &step = *reading->text;
  GraphWindow window{request.printedLine, request.nodeLimit, request.folded, request.opened};
  if (request.line)
    window.line = busiestOpFrom(step, request.line);
  if (request.line && !window.line)
    return makeError("no op of step {0} stems from line {1}", request.step.text(), request.line);

  GraphAnswer answer{{"def-use"}, "def-use"};
  std::optional<Graph> ofLayouts =
      reading->layouts ? reading->layouts->graph(window) : std::nullopt;
  if (ofLayouts)
    answer.kinds.insert(answer.kinds.begin(), "layouts");
  if (ofLayouts && request.kind != answer.kind) {
    answer.kind = answer.kinds.front();
    answer.graph = std::move(*ofLayouts);
  } else {
    answer.graph = defUseGraph(step.ir, step.text, window);
  }
  if (!step.ir.flaw.empty())
    answer.graph.note += formatText("{0}It may lack something, since printed {1}.",
                                    answer.graph.note.empty() ? "" : " ", step.ir.flaw);
  return answer;
}

} // namespace tilescope
