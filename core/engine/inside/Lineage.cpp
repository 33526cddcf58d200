#include "core/engine/inside/History.h"
#include "core/engine/inside/Inside.h"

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

/// Follows one op from step to step, and keeps a lead: the relative that best stands for it.
class Walker {
public:
  Walker(const History &history, llvm::ArrayRef<History::Presence> selected)
      : history(history), subject(selected.front().op) {
    for (const History::Presence &presence : selected)
      kin[presence.op] = false;
    leadKin = kin;
  }

  void leave(uint32_t step, Direction direction) {
    kin = follow(history, kin, step, direction);
    leadKin = follow(history, leadKin, step, direction);
  }

  /// The relatives at the step that it has come to, the lead first.
  std::vector<Relative> arrive(uint32_t step) {
    std::vector<Relative> relatives;
    int bestScore = INT_MIN;
    size_t best = 0;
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
      int score = likeness(owner.op) + (found->second ? 0 : 100) +
                  (leadKin.contains(presence.op) ? 120 : 0);
      if (score >= bestScore) {
        bestScore = score;
        best = relatives.size() - 1;
        lead = presence.op;
      }
    }
    if (relatives.empty())
      return relatives;
    leadKin = {{lead, false}};
    std::rotate(relatives.begin(), relatives.begin() + best, relatives.begin() + best + 1);
    return relatives;
  }

private:
  /// How well `candidate` stands for the subject. Arithmetic outweighs all but identity.
  int likeness(OpId candidate) const {
    const History::Op &was = history[subject], &is = history[candidate];
    llvm::StringRef wasName = history.texts[was.name], name = history.texts[is.name];
    int score = candidate == subject ? 1000 : 0;
    if (was.arithmetic != Arithmetic::None && is.arithmetic != Arithmetic::None) {
      bool doesAll = is.arithmetic == was.arithmetic || is.arithmetic == Arithmetic::MultiplyAdd;
      score += 300 + (doesAll ? 50 : 10 * static_cast<int>(is.arithmetic));
    }
    score += was.name == is.name ? 30 : 0;
    score += wasName.rsplit('.').second == name.rsplit('.').second ? 10 : 0;
    score += was.sourceLine == is.sourceLine ? 5 : 0;
    if (is.isConstant != was.isConstant || name.contains("cast") || name.ends_with("yield"))
      score -= 8;
    return score;
  }

  const History &history;
  OpId subject, lead = subject;
  /// The relatives of the subject, and those of the last lead.
  Kin kin, leadKin;
};

llvm::Expected<const History &> historyOf(Replay &replay, uint32_t step, uint32_t through) {
  llvm::Expected<const History &> history =
      historyThrough(replay, std::max(step, through), Capability::Lineage);
  if (history && step > history->lastValidStep())
    return makeFinding("step {0} has no valid IR to follow ops in", step);
  return history;
}

} // namespace

llvm::Expected<LineageRequest::Answer> traceLineage(Replay &replay, const LineageRequest &request) {
  llvm::Expected<const History &> history = historyOf(replay, request.step, request.through);
  if (!history)
    return history.takeError();
  std::vector<History::Presence> selected = history->opsOn(request.step, request.printedLine);
  if (selected.empty())
    return makeError("step {0} has no op on printed line {1}", request.step, request.printedLine);
  for (const History::Presence &presence : history->steps[request.step].present)
    if (presence.printedLine > request.printedLine && presence.printedLine <= request.lastLine)
      selected.push_back(presence);

  size_t count = history->lastValidStep() + 1;
  LineageRequest::Answer answer(count);
  Walker back(*history, selected), onward(*history, selected);
  answer[request.step] = Walker(*history, selected).arrive(request.step);
  for (uint32_t step = request.step; step > 0; --step) {
    back.leave(step, Direction::Earlier);
    answer[step - 1] = back.arrive(step - 1);
  }
  for (uint32_t step = request.step; step + 1 < count; ++step) {
    onward.leave(step, Direction::Later);
    answer[step + 1] = onward.arrive(step + 1);
  }
  return answer;
}

llvm::Expected<OriginsRequest::Answer> traceOrigins(Replay &replay, const OriginsRequest &request) {
  uint32_t last = request.step;
  llvm::Expected<const History &> history = historyOf(replay, last, last);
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
