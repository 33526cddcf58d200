#include "core/text/structure/Following.h"

#include "core/engine/inside/Inside.h"
#include "core/engine/textual/FromText.h"
#include "core/engine/textual/KeyedStep.h"

namespace tilescope {

using Id = Structure::Id;

static std::vector<Relative> relativesOn(const Trail &trail, const KeyedStep &step) {
  std::vector<Relative> relatives;
  for (auto [op, guess] : trail.kin)
    relatives.insert(op == trail.lead ? relatives.begin() : relatives.end(),
                     {step.mention(op), step.step.ir.ops[op].line, guess});
  return relatives;
}

llvm::Expected<LineageRequest::Answer> lineageOfOp(Replay &replay, const LineageRequest &request) {
  const Program &program = replay.program();
  if (program.has(Capability::Passes))
    return traceLineage(replay, request);
  if (llvm::Error error = checkHasStep(program, request.step))
    return error;
  KeyedStepPointer start = keyedStepAt(replay, request.step);
  Id first = start ? start->step.ir.opAt(request.printedLine) : Structure::none;
  if (first == Structure::none)
    return makeError("step {0} has no op on line {1}", request.step, request.printedLine);
  const std::vector<Structure::Op> &ops = start->step.ir.ops;
  Id end = first + 1;
  while (end < ops.size() && ops[end].line <= request.lastLine)
    ++end;

  int64_t last = std::clamp<size_t>(request.through, request.step, program.passes.size());
  LineageRequest::Answer answer(last + 1);
  for (int direction : {-1, 1}) {
    Trail trail(start->ops, first, end);
    KeyedStepPointer here = start;
    answer[request.step] = relativesOn(trail, *here);
    for (int64_t index = int64_t(request.step) + direction;
         index >= 0 && index <= last && !trail.kin.empty(); index += direction) {
      KeyedStepPointer next = keyedStepAt(replay, index, here);
      if (!next)
        continue;
      if (next != here)
        trail.advance(here->ops, next->ops);
      answer[index] = relativesOn(trail, *(here = next));
    }
  }
  return answer;
}

llvm::Expected<OriginsRequest::Answer> originsOfOps(Replay &replay, const OriginsRequest &request) {
  if (replay.program().has(Capability::Passes))
    return traceOrigins(replay, request);
  if (llvm::Error error = checkHasStep(replay.program(), request.step))
    return error;
  KeyedStepPointer here;
  // By op, from the one that holds all others.
  OriginsRequest::Answer origins;
  for (uint32_t index = 0; index <= request.step; ++index) {
    KeyedStepPointer next = keyedStepAt(replay, index, here);
    if (!next && index == request.step)
      return makeError("step {0} has no MLIR to follow ops in", index);
    if (!next || next == here)
      continue;
    std::optional<Pairing> back;
    if (here)
      back.emplace(next->ops, here->ops);
    OriginsRequest::Answer earlier = std::exchange(origins, {});
    for (auto [id, op] : llvm::enumerate(next->step.ir.ops)) {
      OpOrigin &origin = origins.emplace_back(
          OpOrigin{next->mention(id), op.line, op.role == Structure::Role::Leaf});
      if (!back) {
        origin.origin = origin.op;
      } else if (auto relative = back->firstRelativeOf(id)) {
        origin.origin = earlier[relative->first].origin;
        origin.guess = earlier[relative->first].guess || relative->second;
      }
    }
    here = next;
  }
  origins.erase(origins.begin());
  return origins;
}

} // namespace tilescope
