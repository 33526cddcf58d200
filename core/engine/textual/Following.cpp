#include "core/text/structure/Following.h"

#include "core/engine/inside/Inside.h"
#include "core/engine/textual/FromText.h"
#include "core/engine/textual/ShownText.h"
#include "core/text/targets/TextTarget.h"

namespace tilescope {
namespace {

using Id = Structure::Id;

struct KeyedStep {
  KeyedStep(std::string text, std::string name)
      : step(std::move(text), std::move(name)), ops(step.ir) {}

  OpMention mention(Id op) const {
    SourcePosition position = step.positionOf(op);
    return {step.ir.ops[op].name.str(), position.line, unlessInput(position.file)};
  }

  TextStep step;
  KeyedOps ops;
};
using StepPointer = std::shared_ptr<const KeyedStep>;

/// The step as the user sees it: null where it has no MLIR, and `known` where it has the same.
StepPointer stepAt(Replay &replay, uint32_t index, const StepPointer &known = nullptr) {
  replay.client().announce("following ops through " + replay.stepTitle(index));
  std::string text = shownTextOf(replay, index);
  if (text.empty() || isLlvmIr(text))
    return nullptr;
  if (known && known->step.text.text() == text)
    return known;
  return std::make_shared<KeyedStep>(std::move(text), nameOfText(replay.program(), index));
}

std::vector<Relative> relativesOn(const Trail &trail, const KeyedStep &step) {
  std::vector<Relative> relatives;
  for (auto [op, guess] : trail.kin)
    relatives.insert(op == trail.lead ? relatives.begin() : relatives.end(),
                     {step.mention(op), step.step.ir.ops[op].line, guess});
  return relatives;
}

llvm::Error checkStep(const Program &program, uint32_t step) {
  if (step > program.passes.size())
    return makeError("there is no step {0}: the steps are 0 to {1}", step, program.passes.size());
  return llvm::Error::success();
}

} // namespace

llvm::Expected<LineageRequest::Answer> lineageOfOp(Replay &replay, const LineageRequest &request) {
  const Program &program = replay.program();
  if (program.has(Capability::Passes))
    return traceLineage(replay, request);
  if (llvm::Error error = checkStep(program, request.step))
    return error;
  StepPointer start = stepAt(replay, request.step);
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
    StepPointer here = start;
    answer[request.step] = relativesOn(trail, *here);
    for (int64_t index = int64_t(request.step) + direction;
         index >= 0 && index <= last && !trail.kin.empty(); index += direction) {
      StepPointer next = stepAt(replay, index, here);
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
  if (llvm::Error error = checkStep(replay.program(), request.step))
    return error;
  StepPointer here;
  // By op, from the one that holds all others.
  OriginsRequest::Answer origins;
  for (uint32_t index = 0; index <= request.step; ++index) {
    StepPointer next = stepAt(replay, index, here);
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

llvm::Expected<ConversionsRequest::Answer> listConversions(Replay &replay,
                                                           const ConversionsRequest &request) {
  if (llvm::Error error = checkStep(replay.program(), request.last))
    return error;
  ConversionsRequest::Answer answer;
  StepPointer here;
  std::vector<std::pair<Id, Conversion>> found;
  for (uint32_t index = 0; index <= request.last; ++index) {
    StepPointer next = stepAt(replay, index, here);
    if (!next)
      continue;
    const TextTarget *target = textTargetOf(next->step.text.text());
    if (next != here) {
      std::map<Id, uint32_t> madeAt;
      for (const auto &[op, conversion] : std::exchange(found, {}))
        madeAt[op] = conversion.madeAt;
      if (target)
        found = target->read(next->step)->conversions();
      std::optional<Pairing> back;
      if (!found.empty() && !madeAt.empty())
        back.emplace(next->ops, here->ops);
      for (auto &[op, conversion] : found) {
        // One whose layouts or shape have changed is this pass's work.
        auto was = madeAt.find(back ? back->partnerOf(op) : Structure::none);
        bool kept = was != madeAt.end() && here->ops.keys[was->first].types == next->ops.keys[op].types;
        conversion.madeAt = kept ? was->second : index;
      }
      here = next;
    }
    if (target)
      answer.push_back({index, index ? replay.program().passes[index - 1].name : "input",
                        std::vector(llvm::make_second_range(found).begin(),
                                    llvm::make_second_range(found).end())});
  }
  return answer;
}

} // namespace tilescope
