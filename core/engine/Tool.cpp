#include "core/engine/Tool.h"

#include "core/base/Error.h"
#include "core/base/Process.h"
#include "core/base/Stopwatch.h"
#include "core/engine/execute/Jit.h"
#include "core/model/Weights.h"

#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <csignal>
#include <poll.h>
#include <sys/resource.h>

namespace tilescope {

constexpr size_t writtenBytesLimit = 256 << 20;

MemoryFile::MemoryFile(llvm::StringRef bytes)
    : descriptor(openMemoryFile(withWeights(bytes)->getBuffer())) {}

std::string MemoryFile::path() const {
  return formatText("/proc/{0}/fd/{1}", getpid(), int(descriptor));
}

llvm::Expected<std::string> MemoryFile::read() const {
  auto buffer = llvm::MemoryBuffer::getFile(path());
  if (!buffer)
    return makeError("cannot read a tool's output: {0}", buffer.getError().message());
  if ((*buffer)->getBufferSize() >= writtenBytesLimit)
    return makeError("a tool writes more than {0} MiB", writtenBytesLimit >> 20);
  return (*buffer)->getBuffer().str();
}

llvm::Error MemoryFile::write(llvm::StringRef bytes) const {
  if (ftruncate(descriptor, 0) != 0 ||
      pwrite(descriptor, bytes.data(), bytes.size(), 0) != ssize_t(bytes.size()))
    return makeError("cannot keep a tool's output: {0}", llvm::sys::StrError());
  return llvm::Error::success();
}

int ToolRun::signal() const {
  const auto *crashed = std::get_if<Crashed>(&outcome);
  return crashed ? crashed->signal : 0;
}

int ToolRun::exitCode() const {
  const auto *crashed = std::get_if<Crashed>(&outcome);
  return crashed ? crashed->exitCode : 0;
}

std::vector<std::string> ToolRun::messages(llvm::StringRef severity) const {
  std::vector<std::string> found;
  for (llvm::StringRef line : llvm::split(err, '\n'))
    if (llvm::StringRef message = line.split((severity + ": ").str()).second;
        !message.empty() && !line.starts_with(" "))
      found.push_back(message.str());
  return found;
}

static double cpuSecondsOf(pid_t process) {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(process, &clock) == 0)
    clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

ToolRun runTool(std::vector<std::string> command, llvm::StringRef input, double limitSeconds,
                bool mergesErrors) {
  // Looking up source lines takes LLVM's crash handler a hundred times as long as the run.
  setenv("LLVM_DISABLE_SYMBOLIZATION", "1", /*replace=*/1);
  MemoryFile source(input), out, err;
  // The pipe closes when the tool ends.
  constexpr int lifelineNumber = 3;
  Ends lifeline = openPipe();
  llvm::Expected<Process> process =
      Process::start({std::move(command),
                      {{STDIN_FILENO, source.descriptor},
                       {STDOUT_FILENO, out.descriptor},
                       {STDERR_FILENO, (mergesErrors ? out : err).descriptor},
                       {lifelineNumber, lifeline.theirs}}});
  if (!process)
    return {toOutcome(process.takeError())};
  lifeline.theirs = Descriptor();
  rlimit size{writtenBytesLimit, writtenBytesLimit};
  prlimit(process->id(), RLIMIT_FSIZE, &size, nullptr);

  ToolRun run;
  Stopwatch resting;
  for (bool ended = false; !ended;) {
    pollfd watched{lifeline.ours, POLLIN};
    ended = poll(&watched, 1, /*timeout=*/10) > 0;
    if (double used = cpuSecondsOf(process->id()); used > run.cpuSeconds) {
      run.cpuSeconds = used;
      resting = Stopwatch();
    }
    if (!ended && (run.cpuSeconds > limitSeconds || resting.seconds() > 2 * limitSeconds)) {
      run.outcome = TimedOut{limitSeconds};
      return run;
    }
  }
  if (int status = process->wait())
    run.outcome = howProcessEnded(status);
  if (run.signal() == SIGKILL || run.signal() == SIGXFSZ)
    return {Failed{
        formatText("a tool was killed, or wrote more than {0} MiB", writtenBytesLimit >> 20)}};
  if (llvm::Error error =
          llvm::joinErrors(out.read().moveInto(run.out), err.read().moveInto(run.err)))
    return {toOutcome(std::move(error))};
  return run;
}

std::string stockProgram(llvm::StringRef name) {
  using llvm::sys::path::parent_path;
  std::string library = mlirLibrary("mlir_runner_utils");
  std::string path = (parent_path(parent_path(library)) + "/bin/" + name).str();
  return llvm::sys::fs::can_execute(path) ? path : "";
}

} // namespace tilescope
