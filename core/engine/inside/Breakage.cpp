#include "core/engine/inside/Breakage.h"

#include "core/base/Error.h"
#include "core/base/Wire.h"
#include "core/engine/inside/Deferred.h"
#include "core/engine/inside/Watching.h"

#include "mlir/IR/Verifier.h"

#include <numeric>
#include <set>

namespace tilescope {
namespace {

/// One complaint of the verifier.
struct Flaw {
  std::string message, location;
  auto operator<=>(const Flaw &) const = default;
  TILESCOPE_FIELDS(message, location)
};

/// The IR between two turns.
struct Look {
  Turn ended;
  std::vector<Flaw> flaws;
  /// False where the verifier or the replay did not get to the end, so that there may be more.
  bool complete = false;

  bool has(const Flaw &flaw) const { return llvm::is_contained(flaws, flaw); }
};

/// The verifier stops at its first complaint, so each op is then asked by itself.
void sendFlaws(mlir::ModuleOp module, const IsolatedLink &link) {
  module.getContext()->printOpOnDiagnostic(false);
  mlir::ScopedDiagnosticHandler handler(module.getContext(), [&](mlir::Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error)
      link.send(encode(Flaw{diagnostic.str(), formatText("{0}", diagnostic.getLocation())}));
  });
  if (mlir::failed(mlir::verify(module)))
    module->walk([](mlir::Operation *op) { std::ignore = mlir::verify(op, false); });
}

/// Ends the pass at the start of a turn, and sends the turn before it and then the flaws.
class Inspector : public Deferring<TurnCounter> {
public:
  Inspector(mlir::ModuleOp module, uint64_t last, const IsolatedLink &link)
      : module(module), last(last), link(link) {}

private:
  void turnStarts(const Turn &ended) override {
    if (turn().number != last)
      return;
    Observer nobody;
    link.finish(observe(nobody, [&] {
      deferred.carryOut(module);
      link.send(encode(ended));
      sendFlaws(module, link);
      return llvm::Error::success();
    }));
  }

  mlir::ModuleOp module;
  uint64_t last;
  const IsolatedLink &link;
};

/// The IR on either side of the turn that brings a flaw.
struct Onset {
  Look before, after;
};

class Search {
public:
  Search(Replay &replay, const FaultRequest &request) : replay(replay), request(request) {}

  Look lookBefore(uint64_t turn) const {
    auto run = [&](mlir::ModuleOp module, const IsolatedLink &link) {
      Inspector inspector(module, turn, link);
      return observe(inspector, [&] { return replay.runPass(request.step, module); });
    };
    std::optional<IsolatedResult> result = llvm::expectedToOptional(
        isolateBefore(replay, request.step, {Sight::Replacements, Sight::Verifier}, run,
                      10 * request.patienceSeconds));
    if (!result || result->messages.empty())
      return {};
    Look look{decode<Turn>(result->messages.front())};
    for (const std::string &message : llvm::drop_begin(result->messages))
      look.flaws.push_back(decode<Flaw>(message));
    look.complete = std::holds_alternative<Finished>(result->outcome);
    if (look.flaws.empty() && std::holds_alternative<Crashed>(result->outcome))
      look.flaws.push_back({"the verifier crashes on it"});
    return look;
  }

  /// The turn that brings `flaw` into the IR that `last` shows, if that can be told.
  std::optional<Turn> originOf(Flaw flaw, Look last) const {
    for (;;) {
      Onset onset = bisect(flaw, std::move(last));
      const Turn &turn = onset.after.ended;
      // A turn that trades one flaw for another was given broken IR. Conversion does so by design.
      std::set<Flaw> remaining(onset.after.flaws.begin(), onset.after.flaws.end());
      auto traded = llvm::find_if(onset.before.flaws,
                                  [&](const Flaw &each) { return !remaining.contains(each); });
      if (turn.converting || traded == onset.before.flaws.end())
        return onset.before.complete ? std::optional(turn) : std::nullopt;
      flaw = *traded;
      last = std::move(onset.before);
    }
  }

private:
  Onset bisect(const Flaw &flaw, Look last) const {
    // The pass starts from valid IR.
    Onset onset{{.complete = true}, std::move(last)};
    uint64_t without = 0, with = onset.after.ended.number + 1;
    while (with - without > 1) {
      uint64_t middle = std::midpoint(without, with);
      Look look = lookBefore(middle);
      if (look.has(flaw)) {
        with = middle;
        onset.after = std::move(look);
      } else {
        without = middle;
        onset.before = std::move(look);
      }
    }
    return onset;
  }

  Replay &replay;
  const FaultRequest &request;
};

FaultRequest::Answer describeOnset(Turn turn, uint32_t step, const std::string &problem) {
  if (turn.child.empty()) {
    std::string where =
        turn.actor == Actor::Pattern
            ? formatText("after {0}, which changes it and then declines", turn.who())
            : "in " + turn.who();
    return blame(turn, formatText("The IR first fails verification {0}: {1}", where, problem));
  }
  if (turn.actor == Actor::Driver)
    turn.actor = Actor::Fold;
  StepRef child{step, turn.child};
  FaultRequest::Answer answer =
      blame(turn, formatText("The IR first fails verification after {0}, step {1}: {2}", turn.who(),
                             child.text(), problem));
  answer.child = child;
  return answer;
}

} // namespace

FaultRequest::Answer blame(const Turn &turn, std::string explanation) {
  if (turn.actor == Actor::Driver)
    return {std::move(explanation)};
  return {std::move(explanation), turn.name, turn.op};
}

std::optional<FaultRequest::Answer> explainInvalidIr(Replay &replay, const FaultRequest &request,
                                                     uint64_t turn, llvm::StringRef errors) {
  if (turn == 0)
    return std::nullopt;
  Search search(replay, request);
  Look last = search.lookBefore(turn);
  if (last.flaws.empty())
    return std::nullopt;
  auto reported =
      llvm::find_if(last.flaws, [&](const Flaw &flaw) { return errors.contains(flaw.message); });
  Flaw flaw = reported == last.flaws.end() ? last.flaws.front() : *reported;
  if (std::optional<Turn> origin = search.originOf(flaw, std::move(last)))
    return describeOnset(*origin, request.step, flaw.message);
  return FaultRequest::Answer{"The IR fails verification, and the replay cannot tell since when: " +
                              flaw.message};
}

} // namespace tilescope
