#include "core/base/Stopwatch.h"
#include "core/engine/trace/Fingerprint.h"
#include "core/engine/trace/Misses.h"
#include "core/engine/trace/PipelineChoice.h"
#include "core/engine/trace/StepPrinter.h"
#include "core/engine/trace/Tracing.h"
#include "core/text/Limits.h"
#include "core/text/PipelineMarks.h"
#include "core/text/PipelineText.h"

#include "mlir/IR/Verifier.h"
#include "mlir/Pass/Pass.h"

namespace tilescope {
namespace {

/// Below this many ops, verifying and printing are quicker than handing them over.
constexpr size_t largeOpCount = 1500;

/// Stands in for the verifier after the passes that a step's pass runs in its turn, whose results
/// no step shows.
struct InnerVerifier : mlir::PassInstrumentation {
  InnerVerifier(llvm::StringRef stepPass, Progress<TraceRequest> progress)
      : stepPass(stepPass), progress(progress) {}

  void runAfterPass(mlir::Pass *pass, mlir::Operation *op) override {
    // Nameless passes only carry others to nested ops.
    if (pass->getArgument().empty() || pass->getArgument() == stepPass ||
        mlir::succeeded(mlir::verify(op)))
      return;
    progress(PassEnded{});
    abandonExecution();
  }

  llvm::StringRef stepPass;
  Progress<TraceRequest> progress;
};

/// Notices that a pass has found an op to run on.
struct StartWatcher : mlir::PassInstrumentation {
  explicit StartWatcher(bool &started) : started(started) {}

  void runBeforePass(mlir::Pass *pass, mlir::Operation *) override {
    started |= !pass->getArgument().empty();
  }

  bool &started;
};

class Tracer {
public:
  Tracer(Engine &engine, const TraceRequest &request, Progress<TraceRequest> progress)
      : engine(engine), request(request), progress(progress) {}

  llvm::Error run() {
    Stopwatch loading;
    llvm::Expected<Planned> plan = loadAndPlan();
    if (!replay)
      return plan.takeError();
    if (plan)
      progress(*plan);
    // The input is worth seeing even where the pipeline is wrong.
    if (!plan || plan->reusedSteps == 0) {
      endPass({true, loading.seconds()});
      mlir::ModuleOp input = llvm::cantFail(replay->viewAt(0));
      if (mayLookAway(0, Fingerprint(input)))
        printer.verifyAndPrintAside(0, input);
      else
        printer.print(0, input, true);
    }
    if (!plan)
      return plan.takeError();
    return runPasses(std::max(plan->reusedSteps, 1u), MissFinder(plan->choice.text, plan->passes));
  }

private:
  void forward(const Diagnostic &diagnostic) {
    sawError |= diagnostic.severity == Severity::Error;
    progress(diagnostic);
  }

  void endPass(PassEnded ended) {
    std::fflush(stdout);
    llvm::outs() << endOfPassOutput;
    llvm::errs() << endOfPassOutput;
    progress(ended);
  }

  llvm::Error load(const Program &program) {
    return engine.load(program, std::bind_front(&Tracer::forward, this));
  }

  llvm::Expected<Planned> loadAndPlan() {
    Program program = engine.program;
    bool reusing = request.earlier && replay && replay->holdsInputOf(program);
    if (!reusing)
      if (llvm::Error error = load(program))
        return error;
    llvm::Expected<Planned> plan = choosePipeline(*replay, request, program.target);
    if (!plan)
      return plan;
    if (llvm::Error error = checkStepCount(plan->passes.size()))
      return error;
    llvm::Expected<StepRef> through = resolveStep(request.through, plan->passes);
    if (!through)
      return through.takeError();
    lastStep = through->index;

    program.passes = plan->passes;
    reusing &= llvm::none_of(program.passes, std::mem_fn(&PassSpec::loadsScripts));
    if (reusing && replay->adopt(program))
      plan->reusedSteps =
          1 + (std::ranges::mismatch(*request.earlier, plan->passes).in2 - plan->passes.begin());
    else if (!replay->adopt(program))
      if (llvm::Error error = load(program))
        return error;
    return plan;
  }

  bool mayLookAway(uint32_t step, const Fingerprint &module) const {
    return !request.inOrder && step < lastStep && module.ops >= largeOpCount;
  }

  PassEnded runPass(uint32_t step, mlir::ModuleOp module, bool verifyLater) {
    const PassSpec &pass = replay->program().passes[step - 1];
    bool started = false;
    auto configure = [&](mlir::PassManager &manager) {
      manager.enableVerifier(!verifyLater);
      manager.addInstrumentation(std::make_unique<StartWatcher>(started));
      if (verifyLater)
        manager.addInstrumentation(std::make_unique<InnerVerifier>(pass.name, progress));
    };
    sawError = false;
    Stopwatch running;
    bool failed = llvm::errorToBool(
        replay->runPass(step, module, std::bind_front(&Tracer::forward, this), configure));
    PassEnded ended{!failed, running.seconds()};
    // The fault may lie with an earlier step whose verdict is still out.
    if (failed)
      printer.finish();
    if (failed && !sawError)
      forward({Severity::Error, "the pass failed without a message"});
    if (!failed && !started && !pass.anchors.empty())
      forward(ranOnNoOpWarning(pass));
    return ended;
  }

  llvm::Error runPasses(uint32_t first, const MissFinder &misses) {
    if (first > lastStep)
      return llvm::Error::success();
    llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> owner = replay->copyAt(first - 1);
    if (!owner)
      return owner.takeError();
    mlir::ModuleOp module = **owner;
    Fingerprint before(module);
    for (uint32_t step = first; step <= lastStep; ++step) {
      if (step == misses.step())
        for (const Diagnostic &miss : misses.missesIn(module, *replay))
          forward(miss);
      PassEnded ended = runPass(step, module, mayLookAway(step, before));
      endPass(ended);
      if (!ended.succeeded) {
        printer.print(step, module, false);
        // IR that a failed pass leaves may not survive being destroyed.
        owner->release();
        return llvm::Error::success();
      }
      Fingerprint after(module);
      if (after == before)
        progress(StepPrinted{step});
      else if (mayLookAway(step, before) || mayLookAway(step, after))
        printer.verifyAndPrintAside(step, module);
      else
        printer.print(step, module, true);
      before = after;
      if (request.interactive && step < lastStep)
        replay->remember(step, copyExactly(module));
    }
    replay->remember(lastStep, std::move(*owner));
    return llvm::Error::success();
  }

  Engine &engine;
  const TraceRequest &request;
  Progress<TraceRequest> progress;
  std::unique_ptr<Replay> &replay = engine.loaded;
  StepPrinter printer{progress};
  uint32_t lastStep = 0;
  bool sawError = false;
};

} // namespace

llvm::Error tracePipeline(Engine &engine, const TraceRequest &request,
                          Progress<TraceRequest> progress) {
  return Tracer(engine, request, progress).run();
}

} // namespace tilescope
