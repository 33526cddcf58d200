#include "core/session/feeds/OptTool.h"

#include "core/base/Installation.h"
#include "core/protocol/requests/EventsRequest.h"
#include "core/session/feeds/ToolProcess.h"
#include "core/text/OptCommand.h"
#include "core/text/PipelineMarks.h"
#include "core/text/PipelineText.h"
#include "core/text/Scanner.h"
#include "core/text/SideEffects.h"
#include "core/text/events/EventStream.h"
#include "core/text/logs/LogImport.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"

namespace tilescope {
namespace {

using Arguments = std::vector<std::string>;

/// The pipeline of the reproducer block in IR as MLIR prints it.
std::optional<std::string> reproducerPipelineIn(llvm::StringRef printed) {
  llvm::StringRef block = printed.rsplit("\n    mlir_reproducer: {").second.split("\n    }").first;
  llvm::StringRef literal = block.split(" pipeline: \"").second.split('"').first;
  if (literal.empty())
    return std::nullopt;
  return unescaped(literal);
}

/// The files that MLIR reads for a library path: the file itself, or a folder's `.mlir` files.
llvm::Expected<Arguments> libraryFilesAt(const std::string &path) {
  if (!llvm::sys::fs::is_directory(path))
    return Arguments{path};
  Arguments files;
  std::error_code error;
  for (llvm::sys::fs::directory_iterator entry(path, error), end; entry != end && !error;
       entry.increment(error))
    if (llvm::StringRef(entry->path()).ends_with(".mlir") &&
        !llvm::sys::fs::is_directory(entry->path()))
      files.push_back(entry->path());
  if (error)
    return makeError("cannot read {0}: {1}", path, error.message());
  return files;
}

class Tool {
public:
  Tool(std::string path, const SourceFile &file, const OpenOptions &options, const Reading &reading)
      : path(std::move(path)), file(file), options(options), reading(reading) {}

  ReadResult step() {
    // Nested passes dump only their functions, so the input comes from a run without passes.
    if (llvm::Error error = printed(file.program.source.name, {}).moveInto(loadedText))
      return error;
    llvm::Expected<std::vector<PassSpec>> passes = choosePasses();
    if (!passes)
      return passes.takeError();
    if (llvm::Error error = checkNames(*passes))
      return error;
    if (llvm::Error error = checkTrust(*passes))
      return error;

    if (hasPlugins())
      nestWhereNeeded(*passes);

    Arguments chosen = passFlags(*passes, file.program.dialects), arguments = chosen;
    llvm::append_values(arguments, "--mlir-print-ir-before-all", "--mlir-print-ir-after-all",
                        "--mlir-disable-threading", "-o", "/dev/null");
    LogStream stream(path);
    Outcome outcome = run(arguments, file.program.source.bytes, stream);
    std::shared_ptr<const DumpLog> log = stream.log();
    if (!log && std::holds_alternative<Finished>(outcome))
      return makeError("{0} ran no pass: {1}", path, ranOnNoOpWarning(passes->front()).message);
    if (!log)
      return makeError("{0} ran no pass: {1}\n{2}", path, describe(outcome, "it"), stream.bytes());
    llvm::Expected<Trace> trace = toTrace(log, true);
    if (!trace)
      return trace.takeError();
    markEnding(*trace, outcome);
    if (std::holds_alternative<Finished>(outcome))
      markIdlePasses(*trace, *passes);
    if (!std::holds_alternative<Cancelled>(outcome))
      offerWatching(*trace, std::move(chosen));
    return std::move(*trace);
  }

private:
  bool hasPlugins() const {
    const Dialects &dialects = file.program.dialects;
    return !dialects.passPlugins.empty() || !dialects.dialectPlugins.empty();
  }

  Arguments command() const {
    Arguments words{path};
    llvm::append_range(words, dialectFlags(file.program.dialects));
    return words;
  }

  /// The tool's command with a probe in it: its own, or else the one of ours that suits its
  /// libMLIR.
  std::optional<Arguments> probedCommand() {
    const char *preloaded = std::getenv("LD_PRELOAD");
    std::vector<Arguments> ways{{"/usr/bin/env"}};
    std::error_code none;
    for (llvm::sys::fs::directory_iterator probe(programPath("../lib/tilescope"), none), end;
         probe != end; probe.increment(none))
      ways.push_back({"/usr/bin/env",
                      formatText("LD_PRELOAD={0} {1}", preloaded ? preloaded : "", probe->path())});
    for (Arguments &words : ways) {
      llvm::append_range(words, command());
      Arguments trial = words;
      trial.insert(trial.begin() + 1, probeSetting);
      LogStream answer(path);
      Outcome outcome = runToolProcess(std::move(trial), "", answer, reading.cancel,
                                       options.timeoutSeconds, [](const auto &) {});
      std::shared_ptr<const DumpLog> log = answer.log();
      if (std::holds_alternative<Finished>(outcome) && log && log->preamble.contains(firstEvent))
        return words;
    }
    return std::nullopt;
  }

  /// Watching takes time, so a worker runs the tool again once someone asks.
  void offerWatching(Trace &trace, Arguments chosen) {
    std::optional<Arguments> probed = probedCommand();
    trace.kept[ownToolKey] =
        encode(WatchedTool{probed.value_or(command()), std::move(chosen), file.program.source.bytes,
                           probed.has_value(), options.timeoutSeconds});
    trace.program.opening = file.program.opening;
    trace.program.capabilities = {Capability::Rewrites};
    if (probed)
      trace.program.capabilities.push_back(Capability::Reasons);
  }

  /// A plugin's passes can only be given as a pipeline, in which the tool nests nothing by itself.
  /// It does say what a pass needs.
  void nestWhereNeeded(llvm::MutableArrayRef<PassSpec> passes) {
    llvm::StringMap<std::string> anchors;
    for (PassSpec &pass : passes) {
      if (!pass.anchors.empty())
        continue;
      auto [anchor, isNew] = anchors.try_emplace(pass.name);
      if (isNew) {
        LogStream answer(path);
        run({"--pass-pipeline=builtin.module(" + pass.name + ")"}, "", answer);
        anchor->second =
            llvm::StringRef(answer.bytes()).split("' restricted to '").second.split('\'').first;
      }
      if (!anchor->second.empty())
        pass.anchors = {anchor->second};
    }
  }

  /// Runs the tool on `input`, with all that it prints going to `stream`.
  Outcome run(const Arguments &arguments, llvm::StringRef input, LogStream &stream) {
    Arguments words = command();
    llvm::append_range(words, arguments);
    return runToolProcess(std::move(words), input, stream, reading.cancel, options.timeoutSeconds,
                          [&](const auto &log) {
                            if (loadedText.empty())
                              return;
                            if (std::optional<Trace> soFar =
                                    llvm::expectedToOptional(toTrace(log, false)))
                              reading.publish(std::move(*soFar));
                          });
  }

  /// The source, or the file that `arguments` name, as the tool prints it: bytecode as text, and
  /// each string in one spelling.
  llvm::Expected<std::string> printed(llvm::StringRef name, const Arguments &arguments) {
    LogStream stream(path);
    Outcome outcome = run(arguments, file.program.source.bytes, stream);
    std::string text = stream.bytes();
    if (!std::holds_alternative<Finished>(outcome))
      return makeError("{0} cannot load {1}: {2}\n{3}", path, name, describe(outcome, "it"), text);
    // The stream keeps only what follows the last header, so some of the IR may have gone unseen.
    if (stream.log())
      return makeError("{0} cannot be stepped with --opt: its IR holds the header of a dump", name);
    return text;
  }

  llvm::Expected<std::vector<PassSpec>> choosePasses() {
    if (options.pipeline)
      std::tie(pipeline, reason) = std::pair(*options.pipeline, "by -p");
    else if (std::optional<std::string> reproducer = reproducerPipelineIn(loadedText))
      std::tie(pipeline, reason) = std::pair(*reproducer, reproducerReason);
    else if (file.runLine)
      std::tie(pipeline, reason) = std::pair(*file.runLine, "from the RUN line");
    else
      return makeError("--opt needs a pipeline, from -p, a reproducer or the file's RUN line{0}{1}",
                       file.choice.notes.empty() ? "" : "\n", llvm::join(file.choice.notes, "\n"));
    llvm::Expected<std::vector<PassSpec>> passes = splitPipeline(pipeline);
    if (passes && passes->empty())
      return makeError("--opt needs a pipeline with at least one pass");
    return passes;
  }

  /// The tool has no list of its ops, but it calls an unknown one unregistered.
  bool lacksOp(llvm::StringRef name) {
    if (name == "builtin.module" || name == "func.func")
      return false;
    std::string op;
    llvm::raw_string_ostream text(op);
    llvm::printEscapedString(name, text);
    LogStream answer(path);
    run({}, "\"" + op + "\"() : () -> ()", answer);
    return llvm::StringRef(answer.bytes()).contains("unregistered");
  }

  llvm::Error checkNames(llvm::ArrayRef<PassSpec> passes) {
    LogStream help(path);
    run({"--help"}, "", help);
    catalog = ToolCatalog(help.bytes());
    // On a RUN line, any flag of the tool looks like a pass. The help lacks the passes of plugins,
    // but with those all passes go in one flag, and the tool refuses what it does not know.
    Trust trust = file.program.trust;
    bool mustBeListed = !hasPlugins() && (trust == Trust::Nobody ||
                                          (trust == Trust::Pipeline && !catalog.passes.empty()));
    for (const PassSpec &pass : passes) {
      if (!mustBeListed || catalog.lists(pass.name))
        continue;
      std::string unlisted = formatText("{0} does not list '{1}' as a pass", path, pass.name);
      if (options.pipeline)
        return makeError("{0}. Our presets and passes run without --opt", unlisted);
      return llvm::make_error<NeedsTrust>(unlisted +
                                          "; give the pipeline with -p, or pass --trust");
    }
    for (const std::string &anchor : anchorsOf(passes))
      if (lacksOp(anchor))
        return noSuchAnchor(anchor);
    return llvm::Error::success();
  }

  /// Appends the scripts that `pass` loads, as the tool prints them.
  llvm::Error readLibraries(PassSpec &pass, std::vector<std::string> &libraries) {
    llvm::Expected<Arguments> paths = settleLibraryPaths(pass);
    if (!paths)
      return paths.takeError();
    for (const std::string &each : *paths) {
      llvm::Expected<Arguments> files = libraryFilesAt(each);
      if (!files)
        return files.takeError();
      for (const std::string &library : *files)
        if (llvm::Error error = printed(library, {library}).moveInto(libraries.emplace_back()))
          return error;
    }
    return llvm::Error::success();
  }

  llvm::Error checkTrust(llvm::MutableArrayRef<PassSpec> passes) {
    Trust trust = file.program.trust;
    if (trust == Trust::File)
      return llvm::Error::success();
    std::vector<std::string> libraries;
    for (PassSpec &pass : passes) {
      if (llvm::Error error =
              trust == Trust::Nobody ? checkHarmless(pass) : checkLoadsNoUnseenScripts(pass))
        return error;
      if (pass.loadsScripts())
        if (llvm::Error error = readLibraries(pass, libraries))
          return error;
    }
    std::vector<llvm::StringRef> modules(libraries.begin(), libraries.end());
    modules.emplace_back(loadedText);
    return checkScriptsHarmless(modules);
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
      trace->choice.reason = reason;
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

  /// A pass that finds no op leaves no dump and so no step, and the input carries its warning.
  void markIdlePasses(Trace &trace, llvm::ArrayRef<PassSpec> passes) const {
    llvm::StringSet<> dumped;
    for (const Step &step : trace.steps)
      dumped.insert(step.name);
    auto neverAppears = [&](const std::string &anchor) {
      return anchor != "any" && anchor != "builtin.module" &&
             llvm::none_of(trace.steps, [&](const Step &step) {
               return step.ir && llvm::StringRef(step.ir->text()).contains(anchor);
             });
    };
    for (const PassSpec &pass : passes)
      if ((catalog.passes.contains(pass.name) && !dumped.contains(pass.name)) ||
          llvm::any_of(pass.anchors, neverAppears))
        trace.steps.front().diagnostics.push_back(ranOnNoOpWarning(pass));
  }

  std::string path, pipeline, reason, loadedText;
  ToolCatalog catalog;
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
