#include "core/session/queries/Patches.h"

#include "core/base/WriteWhole.h"
#include "core/model/TargetDescriptor.h"
#include "core/model/Weights.h"
#include "core/session/SourceFiles.h"
#include "core/text/PipelinePatch.h"
#include "core/text/PipelineText.h"
#include "core/text/TextPatch.h"

#include "llvm/Support/Path.h"

namespace tilescope {

/// As a run holds it, with stand-ins for its weights.
static llvm::Expected<std::string> readInputText(const std::string &path) {
  llvm::Expected<std::string> text = readTextFile(path);
  return text ? withStandIns(*text).value_or(*text) : std::move(text);
}

std::string FilePatch::unified() const { return unifiedDiff(path, *before, *after); }

llvm::Error FilePatch::write() const {
  llvm::Expected<std::string> now = readInputText(path);
  if (!now)
    return now.takeError();
  if (*now != before->text())
    return makeError("{0} has changed since the patch was made, so nothing was written", path);
  return writeWhole(path, withWeights(after->text())->getBuffer());
}

/// A patch that has all but its `after` and its `summary`.
static llvm::Expected<FilePatch> startPatch(const Run &run, const Source &loaded) {
  std::string path =
      loaded.name == run.trace().program.source.name ? inputPathOf(run) : loaded.name;
  if (path.empty() || loaded.bytes.empty() || isBytecode(loaded.bytes))
    return makeError("this run's input is not a file of MLIR text, so there is nothing to patch");
  llvm::Expected<std::string> text = readInputText(path);
  if (!text)
    return text.takeError();
  auto file = std::make_shared<const Snapshot>(std::move(*text));
  if (!holdsLinesOf(*file, Snapshot(loaded.bytes)))
    return makeError("{0} does not hold the text that was loaded: it has changed since, or is "
                     "compressed or encoded",
                     path);
  return FilePatch{.path = path, .before = file, .reopen = run.options()};
}

static llvm::Expected<std::vector<PassSpec>> chosenPasses(const Run &run) {
  return splitPipeline(run.options().pipeline.value_or("none"));
}

static bool isRepair(const PassSpec &pass) { return findRepairPass(pass.name) != nullptr; }

std::vector<std::string> leadingRepairs(const Run &run) {
  std::vector<std::string> repairs;
  if (auto passes = llvm::expectedToOptional(chosenPasses(run)))
    for (const PassSpec &pass : llvm::ArrayRef(*passes).take_while(isRepair))
      repairs.push_back(pass.text());
  return repairs;
}

static std::string summaryOf(const PatchRequest::Answer &repaired) {
  uint32_t before = repaired.conflictsBefore, after = repaired.conflictsAfter;
  if (!before && !after)
    return "The file has no conflict, with this change or without it.";
  return formatText("The file has {0} {1} now, and {2} with this change.", before,
                    before == 1 ? "conflict" : "conflicts", after ? std::to_string(after) : "none");
}

llvm::Expected<FilePatch> textPatch(const Run &run, const Source &loaded, std::string text) {
  llvm::Expected<FilePatch> patch = startPatch(run, loaded);
  if (patch)
    patch->after = std::make_shared<Snapshot>(
        withChanges(*patch->before, Snapshot(loaded.bytes), Snapshot(std::move(text))));
  return patch;
}

llvm::Expected<FilePatch> repairPatch(const Run &run, const PatchRequest::Answer &repaired) {
  llvm::Expected<FilePatch> patch = textPatch(run, run.trace().program.source, repaired.text);
  if (!patch)
    return patch;
  patch->summary = summaryOf(repaired);
  // Repairs in the pipeline go by the numbers that the conflicts had before.
  if (auto passes = llvm::expectedToOptional(chosenPasses(run));
      passes && std::erase_if(*passes, isRepair))
    patch->reopen.pipeline = passes->empty() ? "none" : passListText(*passes);
  return patch;
}

bool hasOwnPipeline(const Run &run) {
  const Source &source = run.trace().program.source;
  return run.options().pipeline && !run.options().text && source.name == run.options().path &&
         !source.bytes.empty() && !isBytecode(source.bytes);
}

llvm::Expected<FilePatch> pipelinePatch(const Run &run) {
  llvm::Expected<FilePatch> patch = startPatch(run, run.trace().program.source);
  if (!patch)
    return patch;
  const Trace &trace = run.trace();
  OptInvocation wanted{.dialects = trace.program.dialects, .tool = run.options().optTool};
  if (llvm::Error error = chosenPasses(run).moveInto(wanted.passes))
    return error;
  if (trace.choice.chunk)
    wanted.flags = {"--split-input-file"};
  llvm::StringRef file = patch->before->text();
  file.consume_front("\xEF\xBB\xBF");

  std::string text;
  if (llvm::StringRef(trace.program.source.bytes)
          .rsplit("{-#")
          .second.contains("mlir_reproducer")) {
    if (llvm::Error error = withReproducerPipeline(file, wanted.passes).moveInto(text))
      return error;
    patch->summary = "The file's reproducer block gets this run's pipeline.";
  } else {
    llvm::Expected<RunLinePatch> edited = withRunLine(
        file, llvm::sys::path::parent_path(patch->path), run.options().runLine.value_or(1), wanted);
    if (!edited)
      return edited.takeError();
    text = std::move(edited->text);
    patch->reopen.runLine = edited->runLine;
    patch->summary = formatText("RUN line {0} gets this run's pipeline.", edited->runLine);
  }
  if (text == file)
    return makeError("{0} has this pipeline already", patch->path);
  patch->after = std::make_shared<Snapshot>(
      withChanges(*patch->before, Snapshot(file.str()), Snapshot(std::move(text))));
  patch->reopen.pipeline.reset();
  return patch;
}

} // namespace tilescope
