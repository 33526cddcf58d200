#include "core/base/Process.h"

#include "core/base/Error.h"

#include "llvm/Support/Errno.h"

#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

namespace tilescope {

/// Runs in the child, on its parent's memory, so it allocates nothing.
[[noreturn]] static void becomeProgram(char *const *arguments,
                                       const std::map<int, Descriptor> &descriptors, bool ownGroup,
                                       volatile int &failure) {
  if (ownGroup)
    setpgid(0, 0);
  else
    prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (const auto &[number, descriptor] : descriptors)
    dup2(descriptor, number);
  execv(arguments[0], arguments);
  failure = errno;
  _exit(127);
}

llvm::Expected<Process> Process::start(Launch launch) {
  auto refusal = [&](int error) {
    return makeError("cannot start {0}: {1}", launch.command.front(), llvm::sys::StrError(error));
  };
  std::vector<char *> arguments;
  for (std::string &word : launch.command)
    arguments.push_back(word.data());
  arguments.push_back(nullptr);

  // Copies above all the child's numbers cannot be overwritten before their turn.
  std::map<int, Descriptor> copies;
  for (auto [number, ours] : launch.descriptors) {
    if (ours < 0)
      return refusal(EMFILE);
    int copy = fcntl(ours, F_DUPFD_CLOEXEC, launch.descriptors.rbegin()->first + 1);
    if (copy < 0)
      return refusal(errno);
    copies.emplace(number, copy);
  }

  // `fork` takes as long as the app is large, and `posix_spawn` cannot tie a child to its parent.
  volatile int failure = 0;
  pid_t pid =
      vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork, bugprone-unsafe-functions)
  if (pid == 0)
    becomeProgram(arguments.data(), copies, launch.ownGroup,
                  failure); // NOLINT(clang-analyzer-unix.Vfork)
  if (pid < 0)
    return refusal(errno);
  Process process(pid);
  if (failure)
    return refusal(failure);
  return process;
}

int Process::wait() {
  int status = 0;
  if (pid > 0)
    llvm::sys::RetryAfterSignal(-1, waitpid, std::exchange(pid, 0), &status, 0);
  return status;
}

int Process::stop() {
  if (pid > 0 && kill(-pid, SIGKILL) != 0)
    kill(pid, SIGKILL);
  return wait();
}

void Process::abandon() {
  thread_local std::vector<pid_t> ending;
  std::erase_if(ending, [](pid_t each) { return waitpid(each, nullptr, WNOHANG) != 0; });
  ending.push_back(std::exchange(pid, 0));
}

llvm::Expected<std::optional<std::string>> outputOf(std::vector<std::string> command,
                                                    llvm::StringRef input,
                                                    llvm::function_ref<bool()> givesUp) {
  Descriptor source = openMemoryFile(input), nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
  Ends pipe = openPipe();
  llvm::Expected<Process> process = Process::start(
      {std::move(command),
       {{STDIN_FILENO, source}, {STDOUT_FILENO, pipe.theirs}, {STDERR_FILENO, nowhere}}});
  if (!process)
    return process.takeError();
  pipe.theirs = Descriptor();

  std::string output;
  while (!givesUp || !givesUp()) {
    pollfd watched{pipe.ours, POLLIN};
    if (poll(&watched, 1, /*timeout=*/10) <= 0)
      continue;
    char buffer[1 << 16];
    ssize_t count = read(pipe.ours, buffer, sizeof buffer);
    if (count == 0)
      return output;
    output.append(buffer, std::max<ssize_t>(count, 0));
  }
  return std::nullopt;
}

} // namespace tilescope
