// Serves FaultRequest.
#include "core/engine/Job.h"
#include "core/engine/inside/ChildCounter.h"
#include "core/engine/inside/Watching.h"
#include "core/model/requests/WhyRequest.h"

#include "llvm/ADT/ScopeExit.h"

#include <chrono>
#include <sys/mman.h>

namespace tilescope {
namespace {

using Answer = FaultRequest::Answer;

/// What a pass is in the middle of, in memory that outlives its crash.
struct FlightRecord {
  struct Work {
    std::array<char, 200> name, op;
    uint32_t line;

    void set(llvm::StringRef newName, const OpMention &newOp) {
      std::snprintf(name.data(), name.size(), "%s", newName.str().c_str());
      std::snprintf(op.data(), op.size(), "%s", newOp.name.c_str());
      line = newOp.line;
    }
    void clear() { name[0] = 0; }
    explicit operator bool() const { return name[0]; }
    OpMention mention() const { return {op.data(), line}; }
  };
  Work pattern, transform;
};

/// Watches a pass for a pattern that keeps firing, an op that cannot be legalized, a transform op
/// that fails and, if asked to, the child that breaks the IR.
class Investigator : public ChildCounter {
public:
  Investigator(mlir::ModuleOp module, const FaultRequest &request, bool verifying,
               FlightRecord &record, const IsolatedLink &link)
      : module(module), request(request), verifying(verifying), record(record), link(link) {}

  bool wantsReasons() const override { return true; }

  void patternStarts(const PatternTry &attempt) override {
    if (!withinChild()) {
      record.pattern.set(readableName(attempt.pattern), attempt.mention());
      neighbour = attempt.op->getPrevNode();
      noteScope(attempt.converting ? nullptr : attempt.op);
    }
    ChildCounter::patternStarts(attempt);
  }

  void patternEnded(const PatternTry &attempt, bool fired) override {
    ChildCounter::patternEnded(attempt, fired);
    if (!withinChild())
      record.pattern.clear();
    // A pattern that leaves ops behind has the greedy driver remove them, which passes for
    // progress.
    mlir::Operation *litter = fired || withinChild() ? nullptr : attempt.op->getPrevNode();
    if (litter && litter != neighbour && !attempt.converting)
      noteFiring({{}, ChildKind::Rewrite, readableName(attempt.pattern), attempt.mention()},
                 formatText("makes a {0} and then declines: {1}", litter->getName().getStringRef(),
                            attempt.reason));
    if (attempt.converting && !fired)
      declined[attempt.op].push_back(
          {{request.step}, readableName(attempt.pattern), attempt.reason});
  }

  void patternSettled(const PatternTry &attempt, bool kept) override {
    if (!kept)
      declined[attempt.op].push_back(
          {{request.step},
           readableName(attempt.pattern),
           formatText("it matched, but then '{0}' could not be legalized", illegal.op.name)});
  }

  void conversionGaveUp(mlir::Operation *op) override {
    illegal = {"", "", mentionOf(op), std::nullopt, declined.lookup(op)};
    declined.erase(op);
  }

  void opCreated(const PatternTry &, mlir::Operation *op) override {
    if (verifying)
      unclaimed.push_back(op);
  }

  void opDestroyed(mlir::Operation *op) override {
    declined.erase(op);
    makers.erase(op);
    llvm::erase(unclaimed, op);
    breakers.erase(op);
    if (op == scope)
      scope = nullptr;
  }

  void foldStarts(mlir::Operation *op) override {
    bool outermost = !withinChild();
    ChildCounter::foldStarts(op);
    if (outermost) {
      record.pattern.set("fold", mentionOf(op));
      noteScope(op);
    }
  }

  void foldEnded(mlir::Operation *op, bool folded) override {
    ChildCounter::foldEnded(op, folded);
    if (!withinChild())
      record.pattern.clear();
  }

  void greedyStarts() override {
    if (!withinChild())
      firings.clear();
    ChildCounter::greedyStarts();
  }

  void greedyEnded(Convergence convergence) override {
    ChildCounter::greedyEnded(convergence);
    if (convergence == Convergence::Reached || withinChild() || firings.empty())
      return;
    restless =
        keepsFiring(convergence == Convergence::Limited ? "stops at its limit before it converges"
                                                        : "does not converge");
    restlessByDesign = convergence == Convergence::Limited;
  }

  /// The verdict once the pass has returned.
  Answer conclude(const std::string &failure) {
    if (failure.empty())
      return restlessByDesign ? Answer() : restless;
    if (std::string problem = verificationError(module); !problem.empty())
      return blameInvalidIr(problem);
    if (llvm::StringRef(failure).contains("failed to legalize") && !illegal.op.name.empty()) {
      llvm::stable_sort(illegal.attempts,
                        [](auto &a, auto &b) { return a.reason.empty() < b.reason.empty(); });
      illegal.explanation = formatText(
          illegal.attempts.empty() ? "{0} must be converted, and the pass has no pattern for it."
                                   : "{0} must be converted, and no pattern did so.",
          illegal.op.text());
      return illegal;
    }
    if (failedTransform && (restless.explanation.empty() || restlessByDesign))
      return blame(*failedTransform, formatText("{0} failed.", failedTransform->op.text()));
    return restless;
  }

private:
  void childFound(const Child &child, uint64_t) override {
    if (child.kind == ChildKind::Transform)
      record.transform.set(child.name, child.op);
  }

  void childEnded(const Child &child) override {
    if (child.kind == ChildKind::Transform) {
      if (const Child *outer = runningTransform())
        record.transform.set(outer->name, outer->op);
      else
        record.transform.clear();
      if (!child.undone || !failedTransform)
        failedTransform = child.undone ? std::optional(child) : std::nullopt;
      scope = module;
    } else {
      noteFiring(child);
    }
    if (verifying)
      verifyAfter(child);
    unclaimed.clear();
  }

  void noteFiring(const Child &child, std::string litter = {}) {
    Firings &noted = firings[child.name];
    noted = {noted.count + 1, child, std::move(litter)};

    // Stop a little before the time is up, to say what the pass is doing.
    std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
    if (request.patienceSeconds > 0 && spent.count() > request.patienceSeconds / 2 &&
        !firings.empty()) {
      link.send(encode(keepsFiring("has not converged")));
      link.finish();
    }
  }

  /// A rewrite stays within the nearest op that is isolated from above.
  void noteScope(mlir::Operation *op) {
    scope =
        op && verifying ? op->getParentWithTrait<mlir::OpTrait::IsIsolatedFromAbove>() : nullptr;
  }

  /// IR may be invalid for a while, so the culprit is the child after which it stays so.
  void verifyAfter(const Child &child) {
    for (mlir::Operation *op : unclaimed)
      makers[op] = child;
    if (!scope)
      return;
    if (!verificationError(scope).empty())
      breakers.try_emplace(scope, child);
    else if (scope == module)
      breakers.clear();
    else
      breakers.erase(scope);
  }

  Answer blame(const Child &child, std::string explanation) const {
    return {std::move(explanation), child.name, child.op,
            child.path.empty() ? std::nullopt : std::optional(StepRef{request.step, child.path})};
  }

  Answer blameInvalidIr(const std::string &problem) {
    if (!verifying)
      return {"invalid"};
    std::optional<Child> culprit;
    if (!breakers.empty())
      culprit = breakers.front().second;
    // Conversion's IR cannot be verified on the way, so look for who made an op that is invalid.
    module->walk([&](mlir::Operation *op) {
      if (!culprit && makers.contains(op) && !verificationError(op, /*recursively=*/false).empty())
        culprit = makers[op];
    });
    if (!culprit)
      return {"The pass's own code, and none of its patterns, leaves invalid IR: " + problem};
    std::string who = culprit->kind == ChildKind::Transform
                          ? culprit->op.text()
                          : formatText("{0} on {1}", culprit->name, culprit->op.text());
    return blame(*culprit, formatText("The IR first fails verification after {0}, step {1}: {2}",
                                      who, StepRef{request.step, culprit->path}.text(), problem));
  }

  Answer keepsFiring(llvm::StringRef verdict) const {
    const Firings &most = std::ranges::max_element(firings, {}, [](const auto &each) {
                            return each.second.count;
                          })->second;
    return blame(most.last,
                 formatText("The pass {0}: {1} keeps firing on {2}, {3} times so far.{4}", verdict,
                            most.last.name, most.last.op.text(), most.count,
                            most.litter.empty() ? "" : " Each time it " + most.litter + "."));
  }

  struct Firings {
    uint64_t count = 0;
    Child last;
    /// What a pattern that changes the IR without succeeding does.
    std::string litter;
  };

  mlir::ModuleOp module;
  const FaultRequest &request;
  bool verifying;
  FlightRecord &record;
  const IsolatedLink &link;
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();

  llvm::DenseMap<mlir::Operation *, std::vector<Attempt>> declined;
  Answer illegal, restless;
  bool restlessByDesign = false;
  std::map<std::string, Firings> firings;
  std::optional<Child> failedTransform;
  /// What the running pattern may change, and the op before the one that it is tried on.
  mlir::Operation *scope = nullptr, *neighbour = nullptr;
  llvm::SmallVector<mlir::Operation *> unclaimed;
  llvm::DenseMap<mlir::Operation *, Child> makers;
  llvm::MapVector<mlir::Operation *, Child> breakers;
};

Answer readWreck(const FlightRecord &record, const Outcome &outcome) {
  const char *verb = std::holds_alternative<TimedOut>(outcome) ? "hangs" : "crashes";
  std::string script = record.transform ? record.transform.mention().text() : "";
  if (record.pattern)
    return {formatText("It {0} in {1} on {2}{3}.", verb, record.pattern.name.data(),
                       record.pattern.mention().text(),
                       script.empty() ? "" : ", applied by " + script),
            record.pattern.name.data(), record.pattern.mention()};
  if (record.transform)
    return {formatText("It {0} in {1}.", verb, script), record.transform.name.data(),
            record.transform.mention()};
  return {formatText("It {0} in the pass's own code, outside any pattern.", verb)};
}

llvm::Expected<Answer> investigate(Replay &replay, const FaultRequest &request, bool verifying) {
  void *page = mmap(nullptr, sizeof(FlightRecord), PROT_READ | PROT_WRITE,
                    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED)
    return makeError("out of memory");
  llvm::scope_exit unmap([&] { munmap(page, sizeof(FlightRecord)); });
  auto &record = *new (page) FlightRecord{};

  auto run = [&](mlir::ModuleOp module, const IsolatedLink &link) -> llvm::Error {
    Investigator investigator(module, request, verifying, record, link);
    std::string failure =
        llvm::toString(observe(investigator, [&] { return replay.runPass(request.step, module); }));
    link.send(encode(investigator.conclude(failure)));
    link.finish();
  };
  llvm::Expected<IsolatedResult> result =
      isolateBefore(replay, request.step, run, request.patienceSeconds);
  if (!result)
    return result.takeError();
  if (result->messages.empty())
    return readWreck(record, result->outcome);
  return decode<Answer>(result->messages.front());
}

llvm::Error findFault(const FaultRequest &request, Job &job) {
  llvm::Expected<Replay &> replay = job.replay();
  if (!replay)
    return replay.takeError();
  // Verifying after each rewrite is slow, so it waits until the IR is known to end up invalid.
  llvm::Expected<Answer> answer = investigate(*replay, request, false);
  if (answer && answer->explanation == "invalid")
    answer = investigate(*replay, request, true);
  if (!answer)
    return answer.takeError();
  job.send(*answer);
  return llvm::Error::success();
}

RequestHandler<FaultRequest> handler(findFault);

} // namespace
} // namespace tilescope
