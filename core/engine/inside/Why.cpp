#include "core/engine/PrintedModule.h"
#include "core/engine/inside/History.h"
#include "core/engine/inside/Inside.h"
#include "core/engine/inside/Observer.h"
#include "core/engine/inside/recorded/Recorded.h"
#include "core/engine/targets/TargetHooks.h"
#include "core/engine/textual/ShownText.h"

#include "llvm/ADT/StringSet.h"

namespace tilescope {
namespace {

constexpr int tellingScore = 8, purposeScore = 4;

/// The names of the canonicalization patterns, which many a pass applies on the side.
llvm::StringSet<> cleanUpPatterns(mlir::MLIRContext &context) {
  mlir::RewritePatternSet patterns(&context);
  for (mlir::Dialect *dialect : context.getLoadedDialects())
    dialect->getCanonicalizationPatterns(patterns);
  for (mlir::RegisteredOperationName op : context.getRegisteredOperations())
    op.getCanonicalizationPatterns(patterns, &context);
  llvm::StringSet<> names{"fold"};
  for (const auto &pattern : patterns.getNativePatterns())
    names.insert(readableName(*pattern));
  return names;
}

/// What has been tried on each op, and on the ops of which it is a copy.
class Attempts {
public:
  Attempts(const History &history, Replay &replay, uint32_t lastStep)
      : history(history), program(replay.program()), cleanUps(cleanUpPatterns(replay.context())) {
    for (uint32_t step = 1; step <= lastStep; ++step) {
      // Our own patterns are silent only about ops that they are not meant for.
      bool ours = program.passes[step - 1].name.starts_with("tile-");
      for (const History::Try &tried : history.steps[step].tries)
        if (!ours || tried.specific || tried.fired || !history.texts[tried.reason].empty())
          tries[tried.op].emplace_back(step, &tried);
      for (const History::Link &link : history.steps[step].links)
        if (!link.guess && link.from < link.to && history[link.from].name == history[link.to].name)
          copyOf.try_emplace(link.to, link.from, step);
    }
  }

  /// Returns the best attempt's score.
  int collect(OpId op, std::vector<Attempt> &attempts) const {
    std::map<std::tuple<uint32_t, uint32_t, bool>, std::pair<int, Attempt>> merged;
    for (uint32_t before = UINT32_MAX;;) {
      if (auto found = tries.find(op); found != tries.end())
        for (auto [step, tried] : found->second) {
          if (step >= before)
            continue;
          auto &[score, attempt] = merged[{tried->pattern, tried->reason, tried->fired}];
          if (attempt.steps.empty())
            attempt = {
                {}, history.texts[tried->pattern], history.texts[tried->reason], 0, tried->fired};
          attempt.steps.push_back(step);
          attempt.times += tried->times;
          score = std::max(score, scoreOf(*tried, step));
        }
      auto original = copyOf.find(op);
      if (original == copyOf.end())
        break;
      std::tie(op, before) = original->second;
    }

    auto ranked = llvm::to_vector(llvm::make_second_range(merged));
    llvm::stable_sort(ranked, [](const auto &a, const auto &b) { return a.first > b.first; });
    for (auto &[score, attempt] : ranked) {
      llvm::sort(attempt.steps);
      attempt.steps.erase(llvm::unique(attempt.steps), attempt.steps.end());
      attempts.push_back(std::move(attempt));
    }
    return ranked.empty() ? 0 : ranked.front().first;
  }

private:
  /// A reason tells more than silence, and a pass chosen for a purpose more than a clean-up.
  int scoreOf(const History::Try &tried, uint32_t step) const {
    bool cleanUp = program.passes[step - 1].name == "canonicalize" ||
                   cleanUps.contains(history.texts[tried.pattern]);
    bool hasReason = !history.texts[tried.reason].empty();
    int score = 1;
    score += tried.fired || hasReason ? tellingScore : 0;
    score += cleanUp ? 0 : purposeScore;
    score += tried.specific ? 2 : 0;
    return score;
  }

  const History &history;
  const Program &program;
  llvm::StringSet<> cleanUps;
  llvm::DenseMap<OpId, llvm::SmallVector<std::pair<uint32_t, const History::Try *>, 0>> tries;
  llvm::DenseMap<OpId, std::pair<OpId, uint32_t>> copyOf;
};

/// Whether nothing but silence, clean-ups and patterns for any op have met an op that only serves
/// others.
bool isBystander(const History::Op &op, int score) {
  return op.isPlumbing && score <= tellingScore + purposeScore + 1;
}

/// Orders ops by how much their attempts tell, and then by how much they compute.
struct Rank {
  bool matters;
  int score;
  Arithmetic arithmetic;
  auto operator<=>(const Rank &) const = default;
};

Checklist checklistOf(mlir::Operation *op, llvm::StringRef pattern) {
  for (const TargetHooks &target : allTargetHooks())
    if (target.checklistOf)
      if (std::optional<Checklist> list = target.checklistOf(op, pattern))
        return *list;
  return {};
}

/// Adds what the targets' patterns, which name no numbers, miss in the contractions.
llvm::Error addChecklists(Replay &replay, uint32_t step, WhyRequest::Answer &ops) {
  if (llvm::none_of(ops, [](const TriedOp &tried) { return tried.op.name == "vector.contract"; }))
    return llvm::Error::success();
  llvm::Expected<mlir::ModuleOp> module = replay.viewAt(step);
  // Another tool's IR may not load here, or be printed on other lines.
  if (!module && isRecorded(replay))
    return llvm::handleErrors(module.takeError(), [](const llvm::ErrorInfoBase &) {});
  if (!module)
    return module.takeError();
  PrintedModule printed(*module);
  if (isRecorded(replay) &&
      llvm::StringRef(shownTextOf(replay, step)).trim() != llvm::StringRef(printed.text()).trim())
    return llvm::Error::success();
  for (TriedOp &tried : ops)
    for (const Attempt &attempt : tried.attempts)
      if (mlir::Operation *op = printed.opAt(tried.printedLine); op && !attempt.fired)
        for (const Requirement &each : checklistOf(op, attempt.pattern).requirements)
          if (!each.met && !llvm::is_contained(tried.unmet, each.sentence()))
            tried.unmet.push_back(each.sentence());
  return llvm::Error::success();
}

llvm::Expected<WhyRequest::Answer> explainFrom(const History &history, Replay &replay,
                                               const WhyRequest &request) {
  auto lastTried = std::min<uint32_t>(request.step, history.steps.size() - 1);
  uint32_t step = request.inputOps ? 0 : std::min(request.step, history.lastValidStep());

  if (request.printedLine && !request.inputOps && step != request.step)
    return makeFinding("step {0} has no valid IR", request.step);

  Attempts attempts(history, replay, lastTried);
  std::vector<std::pair<Rank, TriedOp>> ranked;
  auto rank = [&](llvm::ArrayRef<History::Presence> ops, bool evenIfUntried) {
    for (const History::Presence &presence : ops) {
      if (request.line && history[presence.op].sourceLine != request.line)
        continue;
      TriedOp tried{history.mention(presence.op), step, presence.printedLine};
      const History::Op &op = history[presence.op];
      int score = attempts.collect(presence.op, tried.attempts);
      tried.bystander = isBystander(op, score);
      if (score > 0 || evenIfUntried)
        ranked.emplace_back(Rank{!tried.bystander, score, op.arithmetic}, std::move(tried));
    }
  };
  if (request.printedLine)
    rank(llvm::ArrayRef(history.opsOn(step, request.printedLine)).take_front(1), true);
  else
    rank(history.steps[step].present, false);
  // What was tried on a line's own op matters more than the silence about what it became.
  auto worthKeeping = [&](const auto &each) { return each.first.score > tellingScore; };
  if (request.line && llvm::none_of(ranked, worthKeeping)) {
    ranked.clear();
    step = 0;
    rank(history.steps[0].present, true);
  }
  llvm::stable_sort(ranked, [](const auto &a, const auto &b) { return a.first > b.first; });
  WhyRequest::Answer answer;
  for (auto &[place, tried] : ranked)
    answer.push_back(std::move(tried));
  if (llvm::Error error = addChecklists(replay, step, answer))
    return error;
  std::ranges::stable_partition(answer, [](const TriedOp &op) { return !op.unmet.empty(); });
  return answer;
}

/// Silence must not pass for a pattern's own where no reason could have been heard.
void markUnheard(WhyRequest::Answer &ops) {
  for (TriedOp &op : ops)
    for (Attempt &attempt : op.attempts)
      if (!attempt.fired)
        attempt.reason = "it was tried; the tool does not show more";
}

} // namespace

llvm::Expected<WhyRequest::Answer> explainWhy(Replay &replay, const WhyRequest &request) {
  if (!isRecorded(replay)) {
    llvm::Expected<const History &> history =
        historyThrough(replay, std::max(request.step, request.through), Capability::Reasons);
    if (!history)
      return history.takeError();
    if (llvm::Error error =
            findPrintedLines(replay, std::min(request.step, history->lastValidStep())))
      return error;
    return explainFrom(*history, replay, request);
  }
  llvm::Expected<History> history = recordedHistory(replay, request);
  if (!history)
    return history.takeError();
  llvm::Expected<WhyRequest::Answer> ops = explainFrom(*history, replay, request);
  if (ops && !replay.program().has(Capability::Reasons))
    markUnheard(*ops);
  return ops;
}

} // namespace tilescope
