// Serves TraceRequest.
#include "core/analysis/Limits.h"
#include "core/analysis/PipelineText.h"
#include "core/engine/trace/PipelineChoice.h"
#include "core/engine/trace/StepPrinter.h"

#include <chrono>

namespace tilescope {
namespace {

using Answer = TraceRequest::Answer;

class Stopwatch {
public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start).count(); }

private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start = Clock::now();
};

class Tracer {
public:
  Tracer(const TraceRequest &request, Job &job)
      : request(request), job(job), replay(job.engine.replay) {}

  llvm::Error run() {
    Stopwatch loading;
    llvm::Expected<Planned> plan = loadAndPlan();
    if (!replay)
      return plan.takeError();
    StepPrinter printer(*replay, request.interactive);
    if (plan)
      job.send(Answer(*plan));
    // The input is worth seeing even where the pipeline is wrong.
    if (!plan || plan->reusedSteps == 0) {
      job.send(Answer(PassEnded{true, loading.seconds()}));
      printer.print(0, llvm::cantFail(replay->viewAt(0)), true, false);
    }
    return plan ? runPasses(std::max(plan->reusedSteps, 1u), printer) : plan.takeError();
  }

private:
  void forward(const Diagnostic &diagnostic) {
    sawError |= diagnostic.severity == Severity::Error;
    job.send(Answer(diagnostic));
  }

  llvm::Error load(const Program &program) {
    replay.reset();
    return Replay::load(job.engine.registry, program, std::bind_front(&Tracer::forward, this))
        .moveInto(replay);
  }

  llvm::Expected<Planned> loadAndPlan() {
    Program program = job.program;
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

  llvm::Error runPasses(uint32_t first, StepPrinter &printer) {
    if (first > lastStep)
      return llvm::Error::success();
    llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> module = replay->copyAt(first - 1);
    if (!module)
      return module.takeError();
    for (uint32_t step = first; step <= lastStep; ++step) {
      sawError = false;
      Stopwatch running;
      llvm::Error error = replay->runPass(step, **module, std::bind_front(&Tracer::forward, this));
      PassEnded ended{!error, running.seconds()};
      llvm::consumeError(std::move(error));
      if (!ended.succeeded && !sawError)
        forward({Severity::Error, "the pass failed without a message"});
      job.send(Answer(ended));
      printer.print(step, **module, ended.succeeded, step == lastStep);
      if (!ended.succeeded) {
        // IR that a failed pass leaves may not survive being destroyed.
        module->release();
        return llvm::Error::success();
      }
    }
    replay->remember(lastStep, std::move(*module));
    return llvm::Error::success();
  }

  const TraceRequest &request;
  Job &job;
  std::unique_ptr<Replay> &replay;
  uint32_t lastStep = 0;
  bool sawError = false;
};

RequestHandler<TraceRequest> handler([](const TraceRequest &request, Job &job) {
  return Tracer(request, job).run();
});

} // namespace
} // namespace tilescope
