#include "core/engine/execute/Execute.h"

#include "core/base/Stopwatch.h"
#include "core/engine/execute/CallFrame.h"

#include "llvm/Support/thread.h"

#include <fcntl.h>
#include <unistd.h>

namespace tilescope {
namespace {

/// Calls until the best time has had a fair chance to show.
void findBestTime(Executable &code, Executable::Image image, Execution &execution) {
  constexpr double budgetSeconds = 0.3, longCallSeconds = 2;
  constexpr uint32_t fewestCalls = 4;
  std::fflush(stdout);
  dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
  Stopwatch timing;
  while (execution.seconds < longCallSeconds &&
         (execution.calls < fewestCalls || timing.seconds() < budgetSeconds)) {
    execution.seconds = std::min(execution.seconds, code.callAgain(image));
    ++execution.calls;
  }
}

void call(Executable &code, const CallFrame &frame, ExecutionMode mode, Execution &execution) {
  Executable::Image image = code.allocateImage(frame.imageSize());
  auto address = reinterpret_cast<uint64_t>(image.data());
  frame.write(image.data(), address);
  code.start(image);
  execution.seconds = code.call(image);
  execution.calls = 1;
  auto memory = [&](uint64_t at, size_t size) { return code.bytesAt(at, size); };
  if (llvm::Error error = frame.read(address, memory, execution))
    stopExecution(llvm::toString(std::move(error)));
  code.checkHeap();
  if (mode.bench && execution.native() && code.startTiming())
    findBestTime(code, image, execution);
  code.stop();
}

} // namespace

llvm::Expected<Execution> execute(const Invocation &invocation,
                                  llvm::function_ref<void(const Execution &)> starting) {
  Stopwatch compiling;
  std::unique_ptr<Executable> code;
  if (llvm::Error error = compile(invocation).moveInto(code))
    return error;
  llvm::Expected<CallFrame> frame = CallFrame::create(code->trampoline, invocation.experiment);
  if (!frame)
    return frame.takeError();
  Execution execution = code->facts;
  execution.compileSeconds = compiling.seconds();

  starting(execution);
  constexpr unsigned stackBytes = 256 << 20;
  llvm::thread(std::optional(stackBytes), [&] {
    call(*code, *frame, invocation.mode, execution);
  }).join();
  return execution;
}

} // namespace tilescope
