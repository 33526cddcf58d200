#include "core/engine/execute/Execute.h"

#include "core/base/Descriptor.h"
#include "core/base/Stopwatch.h"
#include "core/engine/execute/CallFrame.h"
#include "core/engine/execute/CodeObserver.h"
#include "core/engine/execute/CompiledStandIns.h"
#include "passes/emulate/RunWatcher.h"

#include "llvm/Support/thread.h"

#include <fcntl.h>
#include <unistd.h>

namespace tilescope {
namespace {

/// Calls until the best time has had a fair chance to show.
void findBestTime(Executable &code, Executable::Image image, const ExecutionMode &mode,
                  Execution &execution) {
  constexpr double longCallSeconds = 2;
  constexpr uint32_t fewestCalls = 4;
  std::fflush(stdout);
  Descriptor printedTo(dup(STDOUT_FILENO)), nowhere(open("/dev/null", O_WRONLY));
  dup2(nowhere, STDOUT_FILENO);
  Stopwatch timing;
  while (execution.seconds < longCallSeconds &&
         (execution.calls < fewestCalls || timing.seconds() < mode.benchSeconds)) {
    execution.seconds = std::min(execution.seconds, code.callAgain(image));
    ++execution.calls;
  }
  if (mode.observer)
    mode.observer->timed(execution.seconds, [&] { code.callAgain(image); });
  std::fflush(stdout);
  dup2(printedTo, STDOUT_FILENO);
}

void call(Executable &code, Executable::Image image, const CallFrame &frame, uint32_t calls,
          const Invocation &invocation, Execution &execution) {
  auto address = reinterpret_cast<uint64_t>(image.data());
  CompiledStandIns standIns(invocation.experiment.signature.externals, code);
  code.start(image);
  if (runWatcher)
    frame.showBuffers(image.data(), *runWatcher);
  for (execution.calls = 0; execution.calls < calls; ++execution.calls) {
    frame.write(image.data(), address, execution.calls > 0);
    execution.seconds = code.call(image);
  }
  if (runWatcher)
    runWatcher->finished();
  auto memory = [&](uint64_t at, size_t size) { return code.bytesAt(at, size); };
  if (llvm::Error error = frame.read(address, memory, execution))
    stopExecution(llvm::toString(std::move(error)));
  llvm::append_range(execution.outputs, standIns.calls.outputs());
  code.checkHeap();
  if (invocation.mode.bench && execution.native() && code.startTiming())
    findBestTime(code, image, invocation.mode, execution);
  code.stop();
}

} // namespace

llvm::Error execute(Invocation invocation, llvm::ArrayRef<const DataSet *> sets,
                    llvm::function_ref<void(const Execution &)> starting,
                    llvm::function_ref<void(Execution)> finished) {
  Stopwatch compiling;
  if (invocation.mode.repeatable)
    llvm::append_range(invocation.symbols, CompiledStandIns::symbols());
  std::unique_ptr<Executable> code;
  if (llvm::Error error = compile(invocation).moveInto(code))
    return error;
  std::vector<CallFrame> frames(sets.size());
  size_t imageSize = 0;
  for (auto [frame, data] : llvm::zip(frames, sets)) {
    if (llvm::Error error =
            CallFrame::create(code->trampoline, invocation.experiment.signature, *data)
                .moveInto(frame))
      return error;
    imageSize = std::max(imageSize, frame.imageSize());
  }
  code->facts.compileSeconds = compiling.seconds();

  starting(code->facts);
  constexpr unsigned stackBytes = 256 << 20;
  llvm::thread(std::optional(stackBytes), [&] {
    Executable::Image image = code->allocateImage(imageSize);
    for (auto [frame, data] : llvm::zip(frames, sets)) {
      Execution execution = code->facts;
      call(*code, image, frame, data->calls, invocation, execution);
      finished(std::move(execution));
    }
  }).join();
  return llvm::Error::success();
}

} // namespace tilescope
