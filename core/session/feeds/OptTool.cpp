#include "core/session/feeds/OptTool.h"

#include "core/analysis/PipelineText.h"
#include "core/analysis/SideEffects.h"
#include "core/analysis/logs/LogImport.h"
#include "core/model/Error.h"
#include "core/session/feeds/LogStream.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"

#include <csignal>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tilescope {
namespace {

using Arguments = std::vector<std::string>;

/// The tool may be a script with children of its own, and none may outlive the app.
[[noreturn]] void endGroupWhenClosed(int lifeline) {
  dup2(lifeline, STDIN_FILENO);
  closefrom(STDOUT_FILENO);
  char byte = 0;
  llvm::sys::RetryAfterSignal(-1, ::read, STDIN_FILENO, &byte, 1);
  kill(0, SIGKILL);
  _exit(0);
}

class Tool {
public:
  Tool(std::string path, const SourceFile &file, const OpenOptions &options, const Reading &reading)
      : path(std::move(path)), file(file), options(options), reading(reading) {}

  ReadResult step() {
    llvm::Expected<Arguments> passes = passArguments();
    if (!passes)
      return passes.takeError();

    // Nested passes dump only their functions, so the input comes from a run without passes.
    LogStream loading(path);
    if (Outcome loaded = run({}, loading); !std::holds_alternative<Finished>(loaded))
      return makeError("{0} cannot load {1}: {2}\n{3}", path, file.program.source.name,
                       describe(loaded, "it"), loading.bytes());

    llvm::append_range(*passes, Arguments{"--mlir-print-ir-before-all", "--mlir-print-ir-after-all",
                                          "--mlir-disable-threading", "-o", "/dev/null"});
    LogStream stream(path);
    loadedText = loading.bytes();
    Outcome outcome = run(*passes, stream);
    std::shared_ptr<const DumpLog> log = stream.log();
    if (!log)
      return makeError("{0} ran no pass: {1}\n{2}", path, describe(outcome, "it"), stream.bytes());
    llvm::Expected<Trace> trace = toTrace(log, true);
    if (!trace)
      return trace.takeError();
    markEnding(*trace, outcome);
    return std::move(*trace);
  }

private:
  /// Runs the tool on the source, with all that it prints going to `stream`.
  Outcome run(Arguments arguments, LogStream &stream) {
    arguments.insert(arguments.begin(), path);
    const Dialects &dialects = file.program.dialects;
    for (const std::string &plugin : dialects.dialectPlugins)
      arguments.insert(arguments.begin() + 1, "--load-dialect-plugin=" + plugin);
    for (const std::string &plugin : dialects.passPlugins)
      arguments.insert(arguments.begin() + 1, "--load-pass-plugin=" + plugin);
    if (dialects.allowUnregistered)
      arguments.emplace_back("--allow-unregistered-dialect");
    std::vector<char *> argv;
    for (std::string &argument : arguments)
      argv.push_back(argument.data());
    argv.push_back(nullptr);

    int source = memfd_create("source", MFD_CLOEXEC);
    llvm::raw_fd_ostream(source, /*shouldClose=*/false) << file.program.source.bytes;
    lseek(source, 0, SEEK_SET);
    std::array<int, 2> output{-1, -1}, lifeline{-1, -1};
    pid_t pid = pipe2(output.data(), O_CLOEXEC) == 0 && pipe2(lifeline.data(), O_CLOEXEC) == 0
                    ? fork()
                    : -1;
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
      return Failed{"cannot start " + path};

    Outcome outcome =
        stream.read(output[0], reading.cancel, options.timeoutSeconds, [&](const auto &log) {
          if (std::optional<Trace> soFar = llvm::expectedToOptional(toTrace(log, false)))
            reading.publish(std::move(*soFar));
        });
    bool ended = std::holds_alternative<Finished>(outcome);
    if (!ended)
      kill(-pid, SIGKILL);
    int status = 0;
    llvm::sys::RetryAfterSignal(-1, waitpid, pid, &status, 0);
    return ended && status != 0 ? howProcessEnded(status) : outcome;
  }

  /// The names that the tool's help lists as passes and pipelines.
  llvm::StringSet<> knownPasses() {
    LogStream help(path);
    run({"--help"}, help);
    llvm::StringSet<> names;
    for (llvm::StringRef line : llvm::split(help.bytes(), '\n'))
      if (line.consume_front("      --"))
        names.insert(llvm::getToken(line).first);
    return names;
  }

  llvm::Expected<Arguments> passArguments() {
    std::optional<std::string> text = options.pipeline ? options.pipeline : file.runLine;
    if (!text)
      return makeError("--opt needs a pipeline, from -p or from the file's RUN line");
    pipeline = *text;
    llvm::Expected<std::vector<PassSpec>> passes = splitPipeline(pipeline);
    if (!passes)
      return passes.takeError();
    if (passes->empty())
      return makeError("--opt needs a pipeline with at least one pass");

    // On a RUN line, any flag of the tool looks like a pass.
    llvm::StringSet<> known =
        file.program.trust == Trust::File ? llvm::StringSet<>() : knownPasses();
    for (const PassSpec &pass : *passes) {
      bool unlisted =
          !known.contains(pass.name) && (file.program.trust == Trust::Nobody || !known.empty());
      if (unlisted)
        return makeError("{0} does not list '{1}' as a pass{2}", path, pass.name,
                         options.pipeline ? ". Our presets and passes run without --opt"
                                          : "; give the pipeline with -p, or pass --trust");
      if (std::string effect = sideEffectOf(pass);
          !effect.empty() && file.program.trust == Trust::Nobody)
        return makeError("{0}", refusalOf(pass, effect));
    }
    // Only passes given as flags are nested under the ops that they need.
    if (llvm::any_of(*passes, [](const PassSpec &pass) { return !pass.anchors.empty(); }))
      return Arguments{"--pass-pipeline=" + pipelineText(*passes)};
    Arguments flags;
    for (const PassSpec &pass : *passes)
      flags.push_back("--" + pass.name + (pass.options.empty() ? "" : "=" + pass.options));
    return flags;
  }

  llvm::Expected<Trace> toTrace(const std::shared_ptr<const DumpLog> &log, bool complete) const {
    auto withInput = std::make_shared<DumpLog>();
    withInput->append(llvm::MemoryBuffer::getMemBufferCopy(loadedText), "input");
    // A dump before no pass gives step 0 alone.
    withInput->dumps.front().header = {.before = true};
    llvm::append_range(withInput->dumps, log->dumps);
    llvm::append_range(withInput->buffers, log->buffers);
    llvm::Expected<Trace> trace = importLog(withInput, file.program.source.name, complete);
    if (trace) {
      trace->program.dialects = file.program.dialects;
      trace->program.target = file.program.target;
      trace->choice = file.choice;
      trace->choice.text = pipeline;
      trace->choice.reason = options.pipeline ? "by -p" : "from the RUN line";
    }
    return trace;
  }

  /// Says what only the exit status tells.
  void markEnding(Trace &trace, const Outcome &outcome) const {
    if (std::holds_alternative<Finished>(outcome) ||
        llvm::any_of(trace.steps, std::mem_fn(&Step::broke)))
      return;
    Step &step = trace.steps.back();
    step.status = statusAfter(outcome);
    step.diagnostics.push_back({Severity::Error, describe(outcome, path)});
  }

  std::string path, pipeline, loadedText;
  const SourceFile &file;
  const OpenOptions &options;
  const Reading &reading;
};

} // namespace

ReadResult stepWithTool(const SourceFile &file, const OpenOptions &options,
                        const Reading &reading) {
  llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(options.optTool);
  if (!path || !llvm::sys::fs::can_execute(*path))
    return makeError("--opt: {0} is not a program that can be run", options.optTool);
  return Tool(*path, file, options, reading).step();
}

} // namespace tilescope
