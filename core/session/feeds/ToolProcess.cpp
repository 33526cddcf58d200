#include "core/session/feeds/ToolProcess.h"

#include "core/base/Process.h"
#include "core/model/Weights.h"
#include "core/protocol/requests/EventsRequest.h"

#include "llvm/Support/Errno.h"

#include <csignal>

namespace tilescope {

/// The tool may be a script with children of its own, and none may outlive the app.
[[noreturn]] static void endGroupWhenClosed(pid_t group, int lifeline) {
  setpgid(0, group);
  dup2(lifeline, STDIN_FILENO);
  closefrom(STDOUT_FILENO);
  char byte = 0;
  llvm::sys::RetryAfterSignal(-1, ::read, STDIN_FILENO, &byte, 1);
  kill(-group, SIGKILL);
  _exit(0);
}

Outcome runToolProcess(std::vector<std::string> command, llvm::StringRef input, LogStream &stream,
                       int cancel, double timeoutSeconds, const LogStream::Publish &publish) {
  Descriptor source = openMemoryFile(withWeights(input)->getBuffer());
  Ends output = openPipe();
  llvm::Expected<Process> tool = Process::start({std::move(command),
                                                 {{STDIN_FILENO, source},
                                                  {STDOUT_FILENO, output.theirs},
                                                  {STDERR_FILENO, output.theirs},
                                                  {probeDescriptor, output.theirs}},
                                                 /*ownGroup=*/true});
  if (!tool)
    return toOutcome(tool.takeError());
  output.theirs = Descriptor();
  Ends lifeline = openSockets();
  Process guard(fork());
  if (guard.id() == 0)
    endGroupWhenClosed(tool->id(), lifeline.theirs);

  Outcome outcome = stream.read(output.ours, cancel, timeoutSeconds, publish);
  bool ended = std::holds_alternative<Finished>(outcome);
  int status = ended ? tool->wait() : tool->stop();
  lifeline = {};
  guard.wait();
  return ended && status != 0 ? howProcessEnded(status) : outcome;
}

} // namespace tilescope
