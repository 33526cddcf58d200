#pragma once

#include "core/base/Descriptor.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

#include <map>
#include <optional>
#include <vector>

namespace tilescope {

struct Launch {
  /// The program's path, then its arguments. No shell reads them.
  std::vector<std::string> command;
  /// By its number in the child, each descriptor to hand over. Other standard streams are shared.
  std::map<int, int> descriptors;
  /// A group of its own lets the child be killed along with its children. Without one, it dies with
  /// the thread that starts it.
  bool ownGroup = false;
};

/// A child process, which is killed with this object. It is the one way to start a program.
class Process {
public:
  /// The error names the program, and says why it did not start.
  static llvm::Expected<Process> start(Launch launch);

  /// Takes over a child that `fork` has made.
  explicit Process(pid_t pid = 0) : pid(pid) {}
  Process(Process &&other) noexcept : pid(std::exchange(other.pid, 0)) {}
  Process &operator=(Process other) {
    std::swap(pid, other.pid);
    return *this;
  }
  ~Process() { stop(); }

  /// Positive until the process has been waited for.
  pid_t id() const { return pid; }
  /// Returns the status that `waitpid` gives, or 0 where there is no process.
  int wait();
  /// Kills the process, and the group that it leads, then waits.
  int stop();
  /// Lets go of a process that is ending by itself. A later call collects what is left of it.
  void abandon();

private:
  pid_t pid;
};

/// What `command` writes to stdout when given `input`. Nothing where `givesUp`, which is asked
/// every few milliseconds, says so first.
llvm::Expected<std::optional<std::string>> outputOf(std::vector<std::string> command,
                                                    llvm::StringRef input = {},
                                                    llvm::function_ref<bool()> givesUp = {});

} // namespace tilescope
