#include "core/engine/execute/StepExecution.h"

#include "core/base/Error.h"
#include "core/base/Wire.h"
#include "core/engine/Diagnostics.h"
#include "core/engine/execute/CodeGenerator.h"
#include "core/engine/execute/CodeObserver.h"
#include "core/engine/execute/Entry.h"
#include "core/engine/execute/Execute.h"
#include "core/model/LineText.h"
#include "core/numerics/Compare.h"

#include <fcntl.h>
#include <map>
#include <mutex>
#include <poll.h>
#include <sys/mman.h>
#include <sys/time.h>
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
struct Called {
  Execution execution;
  /// How much had been printed by then.
  int64_t printedBytes = 0;
  TILESCOPE_FIELDS(execution, printedBytes)
};
using Message = std::variant<Started, Hazard, Stopped, Called, std::string>;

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

/// An emulator knows an op by its line alone. This gives the file of each line that is not the
/// input's.
std::map<uint32_t, std::string> otherFilesByLine(mlir::ModuleOp module) {
  std::map<uint32_t, std::string> files;
  module->walk([&](mlir::Operation *op) {
    SourcePosition at = sourcePosition(op->getLoc());
    if (std::string other = unlessInput(at.file); at.line && !other.empty())
      files.try_emplace(at.line, std::move(other));
  });
  return files;
}

llvm::Error runInCopy(mlir::ModuleOp module, const Setup &setup, ExecutionMode mode,
                      llvm::ArrayRef<const DataSet *> sets, StepExecution::Prepare prepare) {
  static std::map<uint32_t, std::string> otherFiles;
  otherFiles = otherFilesByLine(module);
  setHazardSink([](llvm::StringRef message, uint32_t line, bool fatal) {
    Hazard hazard{message.str(), line};
    if (auto other = otherFiles.find(line); other != otherFiles.end())
      hazard = {lineText(line, other->second) + ": " + hazard.message};
    sendToWorker(fatal ? Message(Stopped{hazard}) : Message(hazard));
  });
  Invocation invocation{
      module,         setup.experiment,
      setup.settings, setup.target,
      mode,           [](const std::string &why) { linkToWorker->finish(makeError("{0}", why)); }};
  if (prepare)
    if (llvm::Error error = prepare(module, invocation.symbols))
      return error;
  if (mode.observer)
    mode.observer->willLower(module);
  if (llvm::Error error =
          isolateEntry(module, setup.experiment.signature).moveInto(invocation.module))
    return error;
  applySetup(setup, invocation.module);
  auto starting = [](const Execution &execution) { sendToWorker(Started{execution}); };
  auto finished = [](Execution execution) {
    std::fflush(stdout);
    // The worker may be too busy to take the results at once, and that time is not the run's.
    itimerval stopped{}, left{};
    setitimer(ITIMER_REAL, &stopped, &left);
    sendToWorker(Called{std::move(execution), lseek(STDOUT_FILENO, 0, SEEK_CUR)});
    setitimer(ITIMER_REAL, &left, nullptr);
  };
  const DataSet *own = &setup.experiment.data;
  return execute(invocation, sets.empty() ? llvm::ArrayRef(own) : sets, starting, finished);
}

/// Each copy then need not load the code generator for itself.
mlir::MLIRContext &readyToCompile(mlir::ModuleOp module) {
  loadHostCodeGenerator();
  return *module.getContext();
}

} // namespace

StepExecution::StepExecution(mlir::ModuleOp module, const Setup &setup, ExecutionMode mode,
                             llvm::ArrayRef<const DataSet *> sets, Prepare prepare)
    : StepExecution(readyToCompile(module), setup,
                    [&] { return runInCopy(module, setup, mode, sets, prepare); }) {
  setCount = std::max<size_t>(sets.size(), 1);
}

StepExecution::StepExecution(mlir::MLIRContext &context, const Setup &setup,
                             llvm::function_ref<llvm::Error()> work)
    : client(*setup.client), printed{openPrintFile(), openPrintFile()} {
  auto inCopy = [&](const IsolatedLink &link) {
    linkToWorker = &link;
    client.disconnect();
    dup2(printed[0], STDOUT_FILENO);
    dup2(printed[1], STDERR_FILENO);
    // What was printed before a crash is the best clue to it.
    static std::array<char, 1 << 16> buffer;
    std::setvbuf(stdout, buffer.data(), _IOLBF, buffer.size());
    return work();
  };
  process = std::make_unique<IsolatedProcess>(context, inCopy, setup.settings.timeoutSeconds);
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

void StepExecution::explainEnd(Execution &execution, bool started,
                               const std::optional<Hazard> &fatal) const {
  const Outcome &outcome = process->result.outcome;
  execution.ending = Ending::Broke;
  if (llvm::any_of(printed, overflowed)) {
    execution.problem =
        formatText("it was stopped after printing more than {0} MiB", printLimitMiB);
  } else if (fatal) {
    execution.problem = describe(*fatal);
  } else if (!started) {
    execution.ending = Ending::NotRun;
    execution.problem = describe(outcome, "compiling it");
  } else {
    execution.problem = describe(outcome, "it");
    if (const auto *timeout = std::get_if<TimedOut>(&outcome)) {
      execution.ending = Ending::TimedOut;
      execution.seconds = timeout->seconds - execution.compileSeconds;
    }
  }
}

std::vector<Execution> StepExecution::finishAll(llvm::StringRef activity) {
  awaitAny(this, activity);
  std::string text = readPrinted(printed[0]);
  std::vector<Execution> executions;
  std::optional<Execution> facts;
  std::vector<Hazard> hazards;
  std::optional<Hazard> fatal;
  size_t taken = 0;
  auto add = [&](Execution execution, size_t printedBytes) {
    llvm::append_range(execution.hazards, std::exchange(hazards, {}));
    execution.printed =
        llvm::StringRef(text).slice(std::exchange(taken, printedBytes), printedBytes);
    executions.push_back(std::move(execution));
  };
  for (const std::string &bytes : std::exchange(process->result.messages, {}))
    std::visit(
        llvm::makeVisitor([&](Started &&start) { facts = std::move(start.execution); },
                          [&](Hazard &&hazard) { hazards.push_back(std::move(hazard)); },
                          [&](Stopped &&stop) { fatal = std::move(stop.hazard); },
                          [&](Called &&call) { add(std::move(call.execution), call.printedBytes); },
                          [&](std::string &&report) { reports.push_back(std::move(report)); }),
        decode<Message>(bytes));
  if (executions.size() < setCount) {
    add(facts.value_or(Execution()), text.size());
    explainEnd(executions.back(), facts.has_value(), fatal);
  } else if (llvm::any_of(printed, overflowed)) {
    explainEnd(executions.back(), true, fatal);
  }
  executions.front().printedErrors = readPrinted(printed[1]);
  executions.resize(setCount, {Ending::NotRun});
  return executions;
}

} // namespace tilescope
