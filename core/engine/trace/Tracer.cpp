// Serves TraceRequest.
#include "core/analysis/PipelineText.h"
#include "core/engine/PrintedModule.h"
#include "core/engine/trace/PipelineChoice.h"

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

/// Sends each step's end, with its text where that is new.
class Recorder {
public:
  explicit Recorder(Job &job) : job(job) {}

  void record(mlir::ModuleOp module, bool succeeded, double seconds) {
    StepEnded ended{succeeded, seconds, ops};
    mlir::OperationFingerPrint now(module);
    if (fingerPrint != now) {
      ops = 0;
      module.getBody()->walk([&](mlir::Operation *) { ++ops; });
      ended.ops = ops;
      std::string printed = printIr(module, mlir::OpPrintingFlags().assumeVerified(succeeded));
      if (printed != text)
        ended.text = text = std::move(printed);
    }
    fingerPrint = now;
    job.send(Answer(std::move(ended)));
  }

private:
  Job &job;
  std::optional<mlir::OperationFingerPrint> fingerPrint;
  std::string text;
  uint64_t ops = 0;
};

llvm::Error trace(const TraceRequest &request, Job &job) {
  bool sawError = false;
  auto forward = [&](const Diagnostic &diagnostic) {
    sawError |= diagnostic.severity == Severity::Error;
    job.send(Answer(diagnostic));
  };
  Stopwatch loading;
  llvm::Expected<Planned> plan = loadAndPlan(job, request.pipeline, forward);
  Recorder recorder(job);
  if (!plan) {
    // The input is worth seeing even where the pipeline is wrong.
    if (job.engine.replay)
      recorder.record(llvm::cantFail(job.engine.replay->viewAt(0)), true, loading.seconds());
    return plan.takeError();
  }
  llvm::Expected<StepRef> last = resolveStep(request.through, plan->passes);
  if (!last)
    return last.takeError();
  job.send(Answer(*plan));

  Replay &replay = *job.engine.replay;
  recorder.record(llvm::cantFail(replay.viewAt(0)), true, loading.seconds());
  if (last->index == 0)
    return llvm::Error::success();
  mlir::OwningOpRef<mlir::ModuleOp> module = llvm::cantFail(replay.copyAt(0));
  for (uint32_t step = 1; step <= last->index; ++step) {
    sawError = false;
    Stopwatch running;
    llvm::Error error = replay.runPass(step, *module, forward);
    double seconds = running.seconds();
    bool succeeded = !error;
    if (std::string message = llvm::toString(std::move(error)); !succeeded && !sawError)
      forward({Severity::Error, message});
    recorder.record(*module, succeeded, seconds);
    if (!succeeded) {
      // IR that a failed pass leaves may not survive being destroyed.
      module.release();
      return llvm::Error::success();
    }
  }
  replay.remember(last->index, std::move(module));
  return llvm::Error::success();
}

RequestHandler<TraceRequest> handler(trace);

} // namespace
} // namespace tilescope
