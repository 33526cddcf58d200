#include "core/base/Wire.h"
#include "core/engine/inside/Breakage.h"
#include "core/engine/inside/FlightRecord.h"
#include "core/engine/inside/Inside.h"
#include "core/engine/inside/Remedy.h"
#include "core/engine/inside/Watching.h"
#include "core/engine/inside/causes/Causes.h"
#include "core/engine/inside/recorded/Recorded.h"

#include "llvm/ADT/ScopeExit.h"

#include <sys/mman.h>

namespace tilescope {
namespace {

using Answer = FaultRequest::Answer;

/// How a pass went wrong, before it is known whether its IR was sound until then.
struct Symptom {
  Answer answer;
  /// The turn at whose start to verify the IR, or 0.
  uint64_t suspectTurn = 0;
  std::string errors;
  /// The verifier's complaint is all that went wrong.
  bool rejected = false;
  /// `answer.op` could not be legalized.
  bool illegal = false;
  TILESCOPE_FIELDS(answer, suspectTurn, errors, rejected, illegal)
};

/// Watches a pass for its errors, a pattern that keeps firing, an op that cannot be legalized and a
/// transform op that fails.
class Investigator : public TurnCounter {
public:
  Investigator(mlir::ModuleOp module, const FaultRequest &request, FlightRecord &record,
               const IsolatedLink &link)
      : request(request), record(record), link(link) {
    module->walk([&](mlir::Operation *) { ++opsAtStart; });
  }

  bool wantsReasons() const override { return true; }

  void patternStarts(const PatternTry &attempt) override {
    if (!withinChild() && !(record.eraser && attempt.op == subject)) {
      record.eraser.reset();
      subject = attempt.op;
      subjectErased = false;
      neighbour = attempt.op->getPrevNode();
    }
    TurnCounter::patternStarts(attempt);
  }

  void patternEnded(const PatternTry &attempt, bool fired) override {
    SharedTurn ending = record.running;
    TurnCounter::patternEnded(attempt, fired);
    if (subjectErased && !fired && !withinChild()) {
      record.eraser = record.eraser.value_or(ending);
      return;
    }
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
           formatText("it matched, but then '{0}' could not be legalized", givenUp.op.name)});
  }

  void conversionGaveUp(mlir::Operation *op) override {
    givenUp = {"", "", mentionOf(op), std::nullopt, declined.lookup(op)};
    declined.erase(op);
  }

  void opDestroyed(mlir::Operation *op) override {
    declined.erase(op);
    subjectErased |= op == subject;
  }

  void driverStarts(Driver driver) override {
    if (!withinChild())
      firings.clear();
    TurnCounter::driverStarts(driver);
  }

  void driverEnded(Driver driver, Convergence convergence) override {
    TurnCounter::driverEnded(driver, convergence);
    if (!withinChild())
      record.eraser.reset();
    if (convergence == Convergence::Reached || withinChild() || firings.empty())
      return;
    restlessByDesign = convergence == Convergence::Limited;
    restless = keepsFiring(restlessByDesign ? "stops at its limit before it converges"
                                            : "does not converge");
  }

  void diagnosed(const Diagnostic &diagnostic) {
    if (diagnostic.severity != Severity::Error)
      return;
    if (!firstError)
      firstError = turn();
    if (fatal)
      return;
    // Conversion also gives up on ops that may stay, so the error has to name this one.
    std::string refusal = formatText("failed to legalize operation '{0}'", givenUp.op.name);
    if (turn().actor == Actor::Verifier)
      fatal = Symptom{.suspectTurn = turn().number, .rejected = true};
    else if (llvm::StringRef(diagnostic.message).contains(refusal))
      fatal = Symptom{
          .answer = explainIllegal(givenUp), .suspectTurn = turn().lastSettled, .illegal = true};
  }

  /// The verdict once the pass has returned.
  Symptom conclude(bool failed) const {
    if (!failed)
      return {restlessByDesign ? Answer() : restless};
    if (fatal)
      return *fatal;
    uint64_t suspectTurn = firstError ? firstError->lastSettled : 0;
    if (firstError && (firstError->actor == Actor::Pattern || firstError->actor == Actor::Fold))
      return {blame(*firstError, formatText("The first error comes from {0}.", firstError->who())),
              suspectTurn};
    if (!restless.explanation.empty() && !restlessByDesign)
      return {restless};
    if (failedTransform)
      return {blameChild(*failedTransform, formatText("{0} failed.", failedTransform->op.text())),
              suspectTurn};
    return {firstError ? Answer() : restless, suspectTurn};
  }

private:
  struct Firings {
    uint64_t count = 0;
    /// How many firings of any pattern there had been at its last.
    uint64_t lastAt = 0;
    Child last;
    /// What a pattern that changes the IR without succeeding does.
    std::string litter;
  };

  void turnStarts(const Turn &) override {
    record.running.set(turn());
    record.since = Clock::now();
  }

  void childEnded(const Child &child) override {
    if (child.kind != ChildKind::Transform)
      noteFiring(child);
    else if (!child.undone || !failedTransform)
      failedTransform = child.undone ? std::optional(child) : std::nullopt;
  }

  void noteFiring(const Child &child, std::string litter = {}) {
    Firings &noted = firings[child.name];
    noted = {noted.count + 1, ++record.rewrites, child, std::move(litter)};

    // Stop before the time is up if the size of the IR cannot account for so many rewrites.
    bool goesRound = noted.count > 2 * opsAtStart + 100;
    if (goesRound && request.patienceSeconds > 0 &&
        secondsSince(started) > request.patienceSeconds / 2) {
      link.send(encode(Symptom{keepsFiring("has not converged")}));
      link.finish();
    }
  }

  static Answer explainIllegal(Answer illegal) {
    llvm::stable_sort(illegal.attempts,
                      [](auto &a, auto &b) { return a.reason.empty() < b.reason.empty(); });
    illegal.explanation = formatText(
        illegal.attempts.empty() ? "{0} must be converted, and the pass has no pattern for it."
                                 : "{0} must be converted, and no pattern did so.",
        illegal.op.text());
    return illegal;
  }

  Answer blameChild(const Child &child, std::string explanation) const {
    return {std::move(explanation), child.name, child.op,
            child.path.empty() ? std::nullopt : std::optional(StepRef{request.step, child.path})};
  }

  Answer keepsFiring(llvm::StringRef verdict) const {
    // A pattern that had much to do at first, and has finished, is not at fault.
    constexpr uint64_t recentFirings = 8;
    const Firings &most = std::ranges::max_element(firings, {}, [&](const auto &each) {
                            bool recent = each.second.lastAt + recentFirings > record.rewrites;
                            return std::pair(recent, each.second.count);
                          })->second;
    return blameChild(most.last,
                      formatText("The pass {0}: {1} keeps firing on {2}, {3} times so far.{4}",
                                 verdict, most.last.name, most.last.op.text(), most.count,
                                 most.litter.empty() ? "" : " Each time it " + most.litter + "."));
  }

  const FaultRequest &request;
  FlightRecord &record;
  const IsolatedLink &link;
  Clock::time_point started = Clock::now();
  uint64_t opsAtStart = 0;

  llvm::DenseMap<mlir::Operation *, std::vector<Attempt>> declined;
  Answer givenUp, restless;
  bool restlessByDesign = false;
  std::map<std::string, Firings> firings;
  std::optional<Child> failedTransform;
  std::optional<Turn> firstError;
  /// The first error that is sure to fail the pass.
  std::optional<Symptom> fatal;
  /// The op that the running pattern is tried on, and the one before it.
  mlir::Operation *subject = nullptr, *neighbour = nullptr;
  bool subjectErased = false;
};

Symptom readWreck(const FlightRecord &record, const Outcome &outcome) {
  const auto *timedOut = std::get_if<TimedOut>(&outcome);
  if (timedOut && secondsSince(record.since) < timedOut->seconds / 2)
    return {{formatText("The pass is still at work after {0:F1} s and {1} rewrites. No pattern has "
                        "hung or gone round in circles by then.",
                        timedOut->seconds, record.rewrites)}};
  if (record.eraser && !timedOut) {
    Turn eraser = record.eraser->turn();
    return {blame(eraser, formatText("{0} erases that op and then declines. The driver goes on "
                                     "with the erased op, and crashes.",
                                     eraser.who()))};
  }
  Turn turn = record.running.turn();
  std::string where = turn.who();
  if (!turn.script.name.empty() && turn.actor != Actor::Transform)
    where += ", applied by " + turn.script.text();
  std::string explanation = timedOut ? formatText("It hangs, or is slow, in {0}.", where)
                                     : formatText("It crashes in {0}.", where);
  return {blame(turn, explanation), turn.lastSettled};
}

llvm::Expected<Symptom> investigate(Replay &replay, const FaultRequest &request) {
  void *page = mmap(nullptr, sizeof(FlightRecord), PROT_READ | PROT_WRITE,
                    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED)
    return makeError("out of memory");
  llvm::scope_exit unmap([&] { munmap(page, sizeof(FlightRecord)); });
  auto &record = *new (page) FlightRecord;

  auto run = [&](mlir::ModuleOp module, const IsolatedLink &link) -> llvm::Error {
    Investigator investigator(module, request, record, link);
    auto sink = [&](const Diagnostic &diagnostic) { investigator.diagnosed(diagnostic); };
    std::string errors = llvm::toString(
        observe(investigator, [&] { return replay.runPass(request.step, module, sink); }));
    Symptom symptom = investigator.conclude(!errors.empty());
    symptom.errors = errors;
    link.send(encode(symptom));
    link.finish();
  };
  llvm::Expected<IsolatedResult> result = isolateBefore(
      replay, request.step, {Sight::Replacements, Sight::Verifier}, run, request.patienceSeconds);
  if (!result)
    return result.takeError();
  if (!result->messages.empty())
    return decode<Symptom>(result->messages.front());
  if (std::holds_alternative<Failed>(result->outcome))
    return toError(result->outcome, "the replay");
  return readWreck(record, result->outcome);
}

/// What a checklist or the analysis of buffers blames for the failure of `step`, or empty.
std::string fatalCause(Replay &replay, uint32_t step) {
  auto found = llvm::expectedToOptional(findCauses(replay, {.through = step, .from = step}));
  bool fatal = found && !found->causes.empty() && found->causes.front().fatal;
  return fatal ? found->causes.front().headline() : "";
}

} // namespace

llvm::Expected<Answer> findFault(Replay &replay, const FaultRequest &request) {
  if (isRecorded(replay))
    return recordedFault(replay, request.step);
  if (llvm::Error error = checkCapability(replay, Capability::Reasons))
    return error;
  llvm::Expected<Symptom> symptom = investigate(replay, request);
  if (!symptom)
    return symptom.takeError();
  Answer answer = symptom->answer;
  if (std::optional<Answer> cause =
          explainInvalidIr(replay, request, symptom->suspectTurn, symptom->errors)) {
    std::string preface = answer.explanation.empty()
                              ? "The IR was invalid before the error. "
                              : answer.explanation + " But the IR was invalid before that. ";
    if (!symptom->rejected)
      cause->explanation.insert(0, preface);
    answer = std::move(*cause);
  } else if (symptom->illegal) {
    addRemedy(replay, request.step, answer);
  } else if (!symptom->errors.empty()) {
    answer.explanation =
        llvm::StringRef(fatalCause(replay, request.step) + " " + answer.explanation).trim();
  }
  return answer;
}

} // namespace tilescope
