#include "app/cli/InputFlags.h"

#include "app/cli/OptSpellings.h"
#include "app/cli/Terminal.h"
#include "core/model/TargetDescriptor.h"
#include "core/protocol/requests/CatalogRequest.h"
#include "core/session/Engines.h"
#include "core/session/Original.h"
#include "core/session/WithoutInput.h"
#include "core/text/PipelineText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

namespace tilescope {

void InputFlags::declare(Flags &flags, bool inputRequired) {
  flags.option("INPUT", options.path,
               "A .mlir file, bytecode, a saved trace, a dump log or folder, or - for stdin",
               inputRequired);
  flags.option("-p,--pipeline,--pass-pipeline", options.pipeline,
               "A preset (" + llvm::join(presetNames(), ", ") +
                   "), none, or passes. As in mlir-opt, "
                   "passes can also be flags: --cse --canonicalize=max-iterations=1");
  flags.hidden(passFlagOption, passFlags);
  flags.option("-e,--entry", options.entry, "The function or kernel to call");
  flags.flag("--json", json, "Print the result as JSON");
  flags.option("--timeout", options.timeoutSeconds,
               "Seconds that one pass or one run may take; 0 is no limit");
  flags.option("--target", options.target.cpu, "The CPU to compile for, as LLVM names it");
  flags.option("--svl", options.target.svlBits, "The length of scalable vectors, in bits");
  flags.option("--threads", options.target.threads, "How many threads a kernel uses");
  flags.option("--seed", seed, "The seed of generated data");
  flags.option("--split", options.chunk, "Which -split-input-file chunk to open, from 1");
  flags.option("--run-line", options.runLine, "Which of the file's RUN lines to follow, from 1");
  flags.option("--mlir", options.mlir,
               "The engine: 22 or 23. By default the installed one that loads the input");
  flags.option("--opt", options.optTool, "Your own opt tool, to run the pipeline");
  flags.option("--load-dialect-plugin", options.dialects.dialectPlugins, "Load a dialect plugin");
  flags.option("--load-pass-plugin", options.dialects.passPlugins, "Load a pass plugin");
  flags.flag("--trust", options.trustFile,
             "Let the file's own pipeline start programs and write files");
  flags.flag("--allow-unregistered-dialect", options.dialects.allowUnregistered,
             "Accept ops of unknown dialects in generic form");
  flags.flag("--as-text", options.asText, "If MLIR rejects the file, read it as text all the same");
}

void InputFlags::declareAgainst(Flags &flags) {
  flags.option("--against", againstPath,
               "A file whose results the steps must give, step 0 too, in place of the input's");
}

llvm::Error InputFlags::readAgainst() {
  if (!againstPath)
    return llvm::Error::success();
  if (options.path.empty())
    return makeError("--against needs an input to hold to it");
  llvm::Expected<Source> original = readOriginal(*againstPath, options);
  if (!original)
    return makeError("--against: {0}", llvm::toString(original.takeError()));
  options.against = std::move(*original);
  return llvm::Error::success();
}

llvm::Error InputFlags::validate() const {
  if (llvm::Error error = checkValues())
    return error;
  if (llvm::Error error = checkInstalled(options.mlir))
    return error;
  return checkPassFlags();
}

llvm::Error InputFlags::checkPassFlags() const {
  if (passFlags.empty() || !options.optTool.empty())
    return llvm::Error::success();
  std::vector<std::string> unknown = passFlags;
  OpenOptions empty = withoutInput(options);
  for (uint32_t engine : options.mlir ? std::vector{*options.mlir} : installedEngines()) {
    Session lookup;
    empty.mlir = engine;
    if (llvm::Error error = lookup.open(empty))
      return error;
    lookup.run()->waitUntil([&] { return lookup.run()->feed().done(); });
    llvm::Expected<std::vector<PassEntry>> passes = lookup.run()->answerTo(CatalogRequest{});
    if (!passes)
      return passes.takeError();
    std::erase_if(unknown, [&](llvm::StringRef flag) {
      return std::ranges::find(*passes, flag.ltrim('-'), &PassEntry::name) != passes->end();
    });
    if (unknown.empty())
      return llvm::Error::success();
  }
  return makeError("there is no flag, pass or preset called {0}; --help lists the flags",
                   unknown.front());
}

llvm::Error InputFlags::checkValues() const {
  const Target &target = options.target;
  if (!llvm::isPowerOf2_32(target.svlBits) || target.svlBits < 128 || target.svlBits > 2048)
    return makeError("--svl is 128, 256, 512, 1024 or 2048, not {0}", target.svlBits);
  if (target.threads < 1 || target.threads > 1024)
    return makeError("--threads is from 1 to 1024, not {0}", target.threads);
  if (target.cpu.empty() ||
      !llvm::all_of(target.cpu, [](char c) { return llvm::isAlnum(c) || c == '-' || c == '_'; }))
    return makeError("--target takes a CPU name, not '{0}'", target.cpu);
  if (!(options.timeoutSeconds >= 0))
    return makeError("--timeout cannot be {0}", options.timeoutSeconds);
  return llvm::Error::success();
}

llvm::Expected<Run &> InputFlags::open(llvm::StringRef through,
                                       llvm::function_ref<void(const Trace &)> progress) {
  if (llvm::Error error = validate())
    return error;
  if (llvm::Error error = readAgainst())
    return error;
  options.through = through;
  if (llvm::Error error = session.open(options))
    return error;
  Run &run = *session.run();
  run.watchWaits(progressLine);
  run.waitUntil([&] {
    if (progress)
      progress(run.trace());
    return run.feed().done();
  });
  if (std::optional<std::string> refusal = run.feed().refusal())
    return makeError("{0}", *refusal);

  const PipelineChoice &choice = run.trace().choice;
  llvm::for_each(choice.notes, printNote);
  if (!options.pipeline && !choice.text.empty())
    printNote(formatText("pipeline chosen {0}: {1}", choice.reason, choice.text));
  return run;
}

void declareStep(Flags &flags, std::string &step) {
  flags.option("--step", step,
               "A step's number, a child such as 4.2, last, or a pass name; by default " + step);
}

llvm::Expected<RunAtStep> openAtStep(InputFlags &input, llvm::StringRef step,
                                     llvm::StringRef through) {
  llvm::Expected<Run &> run = input.open(through);
  if (!run)
    return run.takeError();
  llvm::Expected<StepRef> resolved = resolveStep(step, run->trace().program.passes);
  if (!resolved)
    return resolved.takeError();
  return RunAtStep{*run, *resolved};
}

llvm::Error pipelineFault(const Trace &trace, uint32_t step) {
  for (auto [index, each] : llvm::enumerate(llvm::ArrayRef(trace.steps).take_front(step + 1))) {
    if (!each.broke())
      continue;
    std::vector<std::string> lines;
    if (each.status == StepStatus::Failed)
      lines.push_back(formatText("step {0} ({1}) failed", index, each.name));
    for (const Diagnostic &diagnostic : each.diagnostics)
      if (diagnostic.severity == Severity::Error)
        lines.push_back(lines.empty() ? diagnostic.message : render(diagnostic));
    if (!each.output.empty())
      lines.push_back(each.output);
    return makeFinding("{0}", llvm::join(lines, "\n"));
  }
  return llvm::Error::success();
}

llvm::Expected<std::shared_ptr<const Snapshot>> awaitIr(Run &run, const StepRef &step) {
  run.waitUntil([&] { return run.irAt(step).progress.done(); });
  Run::Printed printed = run.irAt(step);
  if (printed.ir)
    return printed.ir;
  if (llvm::Error fault = pipelineFault(run.trace(), step.index))
    return fault;
  return printed.progress.error();
}

} // namespace tilescope
