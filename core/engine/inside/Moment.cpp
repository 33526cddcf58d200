#include "core/engine/inside/Moment.h"

#include "core/base/Wire.h"
#include "core/engine/inside/ChildCounter.h"
#include "core/engine/inside/Deferred.h"
#include "core/engine/inside/Watching.h"
#include "core/engine/inside/recorded/Recorded.h"

#include "mlir/Bytecode/BytecodeWriter.h"

namespace tilescope {
namespace {

/// Stops the pass at the end of a child, or at the start of a candidate.
class Stopper : public Deferring<ChildCounter> {
public:
  /// Gets the number of the candidate that the child was.
  using Stop = llvm::function_ref<void(Stopper &, uint64_t)>;
  Stopper(const StepRef &moment, uint64_t startingTry, Stop stop)
      : moment(moment), startingTry(startingTry), stop(stop) {}

private:
  void candidateStarts(uint64_t tries) override {
    if (tries == startingTry)
      stop(*this, tries);
  }
  void childFound(const Child &child, uint64_t tries) override {
    if (moment.atStart && child.path == moment.children)
      stop(*this, tries);
  }
  void childEnded(const Child &child) override {
    if (child.path == moment.children)
      stop(*this, 0);
  }

  const StepRef &moment;
  uint64_t startingTry;
  Stop stop;
};

using Look = llvm::function_ref<std::string(mlir::ModuleOp, Stopper &, uint64_t)>;

llvm::Expected<std::string> replayUntil(Replay &replay, const StepRef &moment, uint64_t startingTry,
                                        Look look) {
  auto run = [&](mlir::ModuleOp module, const IsolatedLink &link) {
    auto stop = [&](Stopper &stopper, uint64_t tries) {
      Observer nobody;
      link.finish(observe(nobody, [&] {
        link.send(look(module, stopper, tries));
        return llvm::Error::success();
      }));
    };
    Stopper stopper(moment, startingTry, stop);
    llvm::consumeError(observe(stopper, [&] { return replay.runPass(moment.index, module); }));
    return makeError("there is no step {0}: {1} has no such child",
                     StepRef{moment.index, moment.children}.text(), replay.stepTitle(moment.index));
  };
  llvm::Expected<IsolatedResult> result =
      isolateBefore(replay, moment.index, Sight::Replacements, run);
  if (!result)
    return result.takeError();
  if (llvm::Error error = toError(result->outcome, "the replay to step " + moment.text()))
    return error;
  return std::move(result->messages.front());
}

llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> loadRecorded(Replay &replay,
                                                               const StepRef &moment) {
  llvm::Expected<std::string> text = recordedTextAt(replay, moment);
  if (!text)
    return text.takeError();
  llvm::Expected<LoadedModule> loaded =
      loadModule(replay.context(), {formatText("step {0}", moment.index), *text});
  if (!loaded)
    return makeError("the IR at step {0} is not valid here: {1}", moment.text(),
                     llvm::toString(loaded.takeError()));
  return std::move(loaded->module);
}

} // namespace

llvm::Expected<std::string> lookAtMoment(Replay &replay, const StepRef &moment,
                                         llvm::function_ref<std::string(mlir::ModuleOp)> look) {
  if (isRecorded(replay)) {
    llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> module = loadRecorded(replay, moment);
    return module ? llvm::Expected<std::string>(look(**module)) : module.takeError();
  }
  // Only once a pattern has run is it known to be a child. So its start takes a second replay, and
  // attempts that fail cost nothing.
  uint64_t startingTry = 0;
  if (moment.atStart) {
    llvm::Expected<std::string> found = replayUntil(
        replay, moment, 0, [](mlir::ModuleOp, Stopper &, uint64_t tries) { return encode(tries); });
    if (!found)
      return found;
    startingTry = decode<uint64_t>(*found);
  }
  return replayUntil(replay, moment, startingTry,
                     [&](mlir::ModuleOp module, Stopper &stopper, uint64_t) {
                       stopper.deferred.carryOut(module);
                       return look(module);
                     });
}

llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> moduleAt(Replay &replay, const StepRef &moment) {
  if (moment.children.empty())
    return replay.copyAt(moment.index);
  if (isRecorded(replay))
    return loadRecorded(replay, moment);
  using BytecodeOrProblem = std::pair<std::string, std::string>;
  llvm::Expected<std::string> seen = lookAtMoment(replay, moment, [](mlir::ModuleOp module) {
    BytecodeOrProblem result{"", verificationError(module)};
    llvm::raw_string_ostream stream(result.first);
    if (result.second.empty() && mlir::failed(mlir::writeBytecodeToFile(module, stream)))
      result.second = "it cannot be written as bytecode";
    return encode(result);
  });
  if (!seen)
    return seen.takeError();
  auto [bytecode, problem] = decode<BytecodeOrProblem>(*seen);
  if (!problem.empty())
    return makeError("the IR at step {0} is not valid: {1}", moment.text(), problem);
  llvm::Expected<LoadedModule> loaded =
      loadModule(replay.context(), {"step " + moment.text(), bytecode});
  if (!loaded)
    return loaded.takeError();
  return std::move(loaded->module);
}

} // namespace tilescope
