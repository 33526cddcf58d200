#include "test/bench/Measures.h"

#include "core/base/Error.h"
#include "test/tools/Tools.h"

#include "llvm/Support/Program.h"

#include <filesystem>
#include <fstream>
#include <thread>

namespace tilescope {

using namespace test;

llvm::Expected<double> timed(const Words &command) {
  Result result = run(command);
  if (result.status != 0)
    return makeError("{0} failed: {1}", command.front(), result.err);
  return result.seconds;
}

/// The sum of a line of `/proc/PID/status` over a process and its descendants, in MB. Pages that
/// they share count once for each.
static double memoryOf(const std::string &pid, llvm::StringRef field) {
  double total = 0;
  std::ifstream status("/proc/" + pid + "/status");
  for (std::string name; status >> name;)
    if (double kilobytes = 0; name == field && status >> kilobytes)
      total += kilobytes / 1024;
  std::error_code gone;
  for (std::filesystem::directory_iterator thread("/proc/" + pid + "/task", gone), end;
       !gone && thread != end; thread.increment(gone)) {
    std::ifstream children(thread->path() / "children");
    for (std::string child; children >> child;)
      total += memoryOf(child, field);
  }
  return total;
}

double peakMemory(const Words &command, llvm::StringRef field) {
  std::vector<llvm::StringRef> arguments(command.begin(), command.end());
  llvm::sys::ProcessInfo process = llvm::sys::ExecuteNoWait(findProgram(command.front()), arguments,
                                                            std::nullopt, {{""}, {""}, {""}});
  double peak = 0;
  while (llvm::sys::Wait(process, 0, nullptr, nullptr, /*Polling=*/true).Pid == 0) {
    peak = std::max(peak, memoryOf(std::to_string(process.Pid), field));
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return peak;
}

} // namespace tilescope
