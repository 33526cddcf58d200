// Serves LineageRequest and OriginsRequest.
#include "core/engine/inside/Lineage.h"

#include "core/engine/Job.h"
#include "core/engine/inside/History.h"
#include "core/model/requests/LineageRequest.h"

namespace tilescope {
namespace {

/// Ops, and for each whether it was reached only by a guess.
using Kin = llvm::DenseMap<OpId, bool>;

enum class Direction { Earlier, Later };

/// From the ops at `step` to their relatives one step away.
Kin follow(const History &history, const Kin &kin, uint32_t step, Direction direction) {
  bool later = direction == Direction::Later;
  Kin next;
  for (const History::Presence &presence : history.steps[later ? step + 1 : step - 1].present)
    if (auto found = kin.find(presence.op); found != kin.end())
      next.insert(*found);
  for (const History::Link &link : history.steps[later ? step + 1 : step].links)
    if (auto found = kin.find(later ? link.from : link.to); found != kin.end()) {
      bool guess = found->second || link.guess;
      next.try_emplace(later ? link.to : link.from, guess).first->second &= guess;
    }
  return next;
}

/// 4 for a contraction at any level, 3 for what may hold one, 2 for a part of one.
int multiplyLikeness(llvm::StringRef name) {
  auto holdsAny = [&](std::initializer_list<llvm::StringRef> words) {
    return llvm::any_of(words, [&](llvm::StringRef word) { return name.contains(word); });
  };
  if (holdsAny({"matmul", "contract", ".dot", "fma", "fmuladd", "outerproduct", "tile_mul", "mop",
                "dpas", "xevm.mma", "call_intrinsic"}))
    return 4;
  return name == "linalg.generic" ? 3 : 2 * holdsAny({"multi_reduction", "mulf", "fmul"});
}

/// How well `candidate` stands for `subject`, for a selection to follow.
int likeness(const History &history, OpId subject, OpId candidate, bool guess) {
  const History::Op &was = history[subject], &is = history[candidate];
  llvm::StringRef wasName = history.texts[was.name], name = history.texts[is.name];
  int score = guess ? 0 : 100;
  score += candidate == subject ? 1000 : 0;
  score += was.name == is.name ? 30 : 0;
  score += wasName.rsplit('.').second == name.rsplit('.').second ? 10 : 0;
  score += multiplyLikeness(wasName) ? 10 * multiplyLikeness(name) : 0;
  score += was.sourceLine == is.sourceLine ? 5 : 0;
  if (is.isConstant != was.isConstant || name.contains("cast") || name.ends_with("yield"))
    score -= 8;
  return score;
}

std::vector<Relative> describeKin(const History &history, const Kin &kin, uint32_t step,
                                  OpId subject) {
  std::vector<Relative> relatives;
  std::pair<int, size_t> best{INT_MIN, 0};
  // An op that its parent's syntax hides is shown as that parent.
  History::Presence owner{};
  for (const History::Presence &presence : history.steps[step].present) {
    if (presence.printedLine > owner.printedLine)
      owner = presence;
    auto found = kin.find(presence.op);
    if (found == kin.end() || presence.printedLine < owner.printedLine)
      continue;
    if (relatives.empty() || relatives.back().printedLine != owner.printedLine)
      relatives.push_back({history.mention(owner.op), owner.printedLine, found->second});
    relatives.back().guess &= found->second;
    best =
        std::max(best, {likeness(history, subject, owner.op, found->second), relatives.size() - 1});
  }
  if (!relatives.empty())
    std::rotate(relatives.begin(), relatives.begin() + best.second,
                relatives.begin() + best.second + 1);
  return relatives;
}

llvm::Expected<const History &> historyOf(Job &job, uint32_t step, uint32_t through) {
  llvm::Expected<Replay &> replay = job.replay();
  if (!replay)
    return replay.takeError();
  llvm::Expected<const History &> history = historyThrough(*replay, std::max(step, through));
  if (history && (step >= history->steps.size() || history->steps[step].present.empty()))
    return makeFinding("step {0} has no valid IR to follow ops in", step);
  return history;
}

llvm::Error traceLineage(const LineageRequest &request, Job &job) {
  llvm::Expected<const History &> history = historyOf(job, request.step, request.through);
  if (!history)
    return history.takeError();
  std::vector<History::Presence> selected = history->opsOn(request.step, request.printedLine);
  if (selected.empty())
    return makeError("step {0} has no op on line {1}", request.step, request.printedLine);
  Kin start;
  for (const History::Presence &presence : selected)
    start[presence.op] = false;

  size_t count = history->steps.size() - history->steps.back().present.empty();
  LineageRequest::Answer answer(count);
  auto describe = [&](const Kin &kin, uint32_t step) {
    answer[step] = describeKin(*history, kin, step, selected.front().op);
  };
  describe(start, request.step);
  Kin kin = start;
  for (uint32_t step = request.step; step > 0; --step)
    describe(kin = follow(*history, kin, step, Direction::Earlier), step - 1);
  kin = start;
  for (uint32_t step = request.step; step + 1 < count; ++step)
    describe(kin = follow(*history, kin, step, Direction::Later), step + 1);
  job.send(answer);
  return llvm::Error::success();
}

llvm::Error traceOrigins(const OriginsRequest &request, Job &job) {
  return job.send(originsAt(job, request.step));
}

RequestHandler<LineageRequest> lineageHandler(traceLineage);
RequestHandler<OriginsRequest> originsHandler(traceOrigins);

} // namespace

llvm::Expected<std::vector<OpOrigin>> originsAt(Job &job, uint32_t last) {
  llvm::Expected<const History &> history = historyOf(job, last, last);
  if (!history)
    return history.takeError();
  struct Origin {
    OpId op;
    bool guess;
  };
  std::vector<std::optional<Origin>> origins(history->ops.size());
  auto originOf = [&](OpId op) -> std::optional<Origin> & {
    return origins[static_cast<size_t>(op)];
  };
  History::Presence owner{};
  for (const History::Presence &presence : history->steps[0].present) {
    if (presence.printedLine > owner.printedLine)
      owner = presence;
    originOf(presence.op) = {presence.printedLine == owner.printedLine ? owner.op : presence.op,
                             false};
  }
  for (uint32_t step = 1; step <= last; ++step)
    for (const History::Link &link : history->steps[step].links) {
      std::optional<Origin> from = originOf(link.from), &to = originOf(link.to);
      if (from && (!to || (to->guess && !from->guess && !link.guess)))
        to = {from->op, from->guess || link.guess};
    }

  OriginsRequest::Answer answer;
  for (const History::Presence &presence : history->steps[last].present) {
    const std::optional<Origin> &origin = originOf(presence.op);
    answer.push_back(
        {history->mention(presence.op), presence.printedLine, (*history)[presence.op].isConstant,
         origin ? history->mention(origin->op) : OpMention(), origin && origin->guess});
  }
  return answer;
}

} // namespace tilescope
