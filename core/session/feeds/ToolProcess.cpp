#include "core/session/feeds/ToolProcess.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/raw_ostream.h"

#include <array>
#include <csignal>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tilescope {

/// The tool may be a script with children of its own, and none may outlive the app.
[[noreturn]] static void endGroupWhenClosed(int lifeline) {
  dup2(lifeline, STDIN_FILENO);
  closefrom(STDOUT_FILENO);
  char byte = 0;
  llvm::sys::RetryAfterSignal(-1, ::read, STDIN_FILENO, &byte, 1);
  kill(0, SIGKILL);
  _exit(0);
}

Outcome runToolProcess(std::vector<std::string> command, llvm::StringRef input, LogStream &stream,
                       int cancel, double timeoutSeconds, const LogStream::Publish &publish) {
  std::vector<char *> argv;
  for (std::string &argument : command)
    argv.push_back(argument.data());
  argv.push_back(nullptr);

  int source = memfd_create("source", MFD_CLOEXEC);
  llvm::raw_fd_ostream(source, /*shouldClose=*/false) << input;
  lseek(source, 0, SEEK_SET);
  std::array<int, 2> output{-1, -1}, lifeline{-1, -1};
  pid_t pid =
      pipe2(output.data(), O_CLOEXEC) == 0 && pipe2(lifeline.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (pid == 0) {
    setpgid(0, 0);
    if (fork() == 0)
      endGroupWhenClosed(lifeline[0]);
    dup2(source, STDIN_FILENO);
    dup2(output[1], STDOUT_FILENO);
    dup2(output[1], STDERR_FILENO);
    execv(argv[0], argv.data());
    _exit(127);
  }
  close(source);
  close(output[1]);
  llvm::scope_exit closePipes([&] {
    for (int end : {output[0], lifeline[0], lifeline[1]})
      close(end);
  });
  if (pid < 0)
    return Failed{"cannot start " + command.front()};

  Outcome outcome = stream.read(output[0], cancel, timeoutSeconds, publish);
  bool ended = std::holds_alternative<Finished>(outcome);
  if (!ended)
    kill(-pid, SIGKILL);
  int status = 0;
  llvm::sys::RetryAfterSignal(-1, waitpid, pid, &status, 0);
  return ended && status != 0 ? howProcessEnded(status) : outcome;
}

} // namespace tilescope
