#include "core/engine/execute/StepExecution.h"

#include "core/base/Error.h"
#include "core/base/Wire.h"
#include "core/engine/execute/CodeGenerator.h"
#include "core/engine/execute/Entry.h"
#include "core/engine/execute/Execute.h"
#include "core/numerics/Compare.h"

#include <fcntl.h>
#include <mutex>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

namespace tilescope {
namespace {

constexpr off_t printLimitMiB = 32;

struct Started {
  Execution execution;
  TILESCOPE_FIELDS(execution)
};
struct Stopped {
  Hazard hazard;
  TILESCOPE_FIELDS(hazard)
};
using Message = std::variant<Started, Hazard, Stopped, Execution, std::string>;

/// Set in the forked copy alone.
const IsolatedLink *linkToWorker = nullptr;

void sendToWorker(const Message &message) {
  static std::mutex mutex;
  std::lock_guard lock(mutex);
  linkToWorker->send(encode(message));
}

/// Writes past the limit fail, so endless printing costs no more memory than that.
int openPrintFile() {
  int file = memfd_create("printed", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  if (ftruncate(file, (printLimitMiB + 1) << 20) == 0)
    fcntl(file, F_ADD_SEALS, F_SEAL_GROW);
  return file;
}

bool overflowed(int file) { return lseek(file, 0, SEEK_CUR) > printLimitMiB << 20; }

std::string readPrinted(int file) {
  constexpr off_t keptOfEndless = 64 << 10;
  std::string text(overflowed(file) ? keptOfEndless : std::max<off_t>(lseek(file, 0, SEEK_CUR), 0),
                   '\0');
  text.resize(std::max<ssize_t>(pread(file, text.data(), text.size(), 0), 0));
  return text;
}

llvm::Error runInCopy(mlir::ModuleOp module, const Setup &setup, ExecutionMode mode,
                      StepExecution::Prepare prepare) {
  setHazardSink([](llvm::StringRef message, uint32_t line, bool fatal) {
    Hazard hazard{message.str(), line};
    sendToWorker(fatal ? Message(Stopped{hazard}) : Message(hazard));
  });
  Invocation invocation{
      module,         setup.experiment,
      setup.settings, setup.target,
      mode,           [](const std::string &why) { linkToWorker->finish(makeError("{0}", why)); }};
  if (prepare)
    if (llvm::Error error = prepare(module, invocation.symbols))
      return error;
  if (llvm::Error error =
          isolateEntry(module, setup.experiment.signature).moveInto(invocation.module))
    return error;
  applySetup(setup, invocation.module);
  auto starting = [](const Execution &execution) { sendToWorker(Started{execution}); };
  llvm::Expected<Execution> execution = execute(invocation, starting);
  if (!execution)
    return execution.takeError();
  // The worker may be too busy to take the results at once, and that time is not the run's.
  alarm(0);
  sendToWorker(std::move(*execution));
  return llvm::Error::success();
}

} // namespace

StepExecution::StepExecution(mlir::ModuleOp module, const Setup &setup, ExecutionMode mode,
                             Prepare prepare)
    : client(*setup.client), printed{openPrintFile(), openPrintFile()} {
  loadHostCodeGenerator();
  auto work = [&](const IsolatedLink &link) {
    linkToWorker = &link;
    client.disconnect();
    dup2(printed[0], STDOUT_FILENO);
    dup2(printed[1], STDERR_FILENO);
    // What was printed before a crash is the best clue to it.
    static std::array<char, 1 << 16> buffer;
    std::setvbuf(stdout, buffer.data(), _IOLBF, buffer.size());
    return runInCopy(module, setup, mode, prepare);
  };
  process =
      std::make_unique<IsolatedProcess>(*module.getContext(), work, setup.settings.timeoutSeconds);
}

StepExecution::~StepExecution() { llvm::for_each(printed, close); }

void StepExecution::report(std::string bytes) { sendToWorker(std::move(bytes)); }

void StepExecution::awaitAny(llvm::ArrayRef<StepExecution *> runs, llvm::StringRef activity) {
  constexpr int heartbeatMs = 50;
  while (llvm::none_of(runs, std::mem_fn(&StepExecution::ended))) {
    runs.front()->client.announce(activity);
    std::vector<pollfd> watched;
    for (StepExecution *run : runs)
      watched.push_back({run->process->descriptor(), POLLIN});
    poll(watched.data(), watched.size(), heartbeatMs);
    for (auto [run, socket] : llvm::zip(runs, watched)) {
      if (socket.revents)
        run->process->receive();
      else if (llvm::any_of(run->printed, overflowed))
        run->process->stop(Cancelled{});
    }
  }
}

Execution StepExecution::finish(llvm::StringRef activity) {
  awaitAny(this, activity);
  Execution execution;
  std::vector<Hazard> hazards;
  std::optional<Hazard> fatal;
  bool started = false, complete = false;
  for (const std::string &bytes : std::exchange(process->result.messages, {}))
    std::visit(llvm::makeVisitor(
                   [&](Started &&start) { execution = std::move(start.execution), started = true; },
                   [&](Hazard &&hazard) { hazards.push_back(std::move(hazard)); },
                   [&](Stopped &&stop) { fatal = std::move(stop.hazard); },
                   [&](Execution &&whole) { execution = std::move(whole), complete = true; },
                   [&](std::string &&report) { reports.push_back(std::move(report)); }),
               decode<Message>(bytes));
  llvm::append_range(execution.hazards, hazards);
  execution.printed = readPrinted(printed[0]);
  execution.printedErrors = readPrinted(printed[1]);

  auto end = [&](Ending ending, std::string problem) {
    execution.ending = ending;
    execution.problem = std::move(problem);
  };
  const Outcome &outcome = process->result.outcome;
  if (llvm::any_of(printed, overflowed)) {
    end(Ending::Broke,
        formatText("it was stopped after printing more than {0} MiB", printLimitMiB));
  } else if (fatal) {
    end(Ending::Broke, describe(*fatal));
  } else if (!complete && !started) {
    end(Ending::NotRun, describe(outcome, "compiling it"));
  } else if (const auto *timeout = std::get_if<TimedOut>(&outcome)) {
    end(Ending::TimedOut, describe(outcome, "it"));
    execution.seconds = timeout->seconds - execution.compileSeconds;
  } else if (!complete) {
    end(Ending::Broke, describe(outcome, "it"));
  }
  return execution;
}

} // namespace tilescope
