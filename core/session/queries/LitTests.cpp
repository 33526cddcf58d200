#include "core/session/queries/LitTests.h"

#include "core/protocol/TraceFile.h"
#include "core/session/feeds/MappedFile.h"
#include "core/session/feeds/SourceFile.h"
#include "core/text/PipelineText.h"
#include "core/text/lit/LitScript.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace tilescope {

static std::optional<std::string> textOnDisk(const std::string &path) {
  if (path == "-" || path == "/dev/stdin" || !llvm::sys::fs::is_regular_file(path))
    return std::nullopt;
  auto file = llvm::expectedToOptional(mapFile(path));
  return file ? std::optional((*file)->getBuffer().str()) : std::nullopt;
}

/// A run keeps only the chunk that is open, and none of the source where another tool made its
/// steps.
static std::optional<std::string> wholeTest(const Run &run,
                                            const std::optional<std::string> &onDisk) {
  const Source &open = run.trace().program.source;
  if (!open.bytes.empty() && !run.trace().choice.chunk)
    return open.bytes;
  std::optional<std::string> text = run.options().text ? run.options().text : onDisk;
  if (!text || open.bytes.empty())
    return text;
  auto reread = llvm::expectedToOptional(readSourceFile(open.name, *text, run.options()));
  return reread && reread->program.source.bytes == open.bytes ? text : std::nullopt;
}

/// Why a verdict would not be about the steps that are shown, or would not come; or empty.
static std::string obstacleIn(const Run &run, uint32_t runLine) {
  const std::optional<std::string> &pipeline = run.options().pipeline;
  const std::string &ofLine = run.trace().choice.runLines[runLine - 1];
  if (pipeline && ofLine.starts_with(*pipeline + ","))
    return "it goes on past the passes that are shown";
  if (pipeline && *pipeline != ofLine)
    return "the pipeline is not the RUN line's";
  for (const Step &step : run.trace().steps)
    if (step.status == StepStatus::Timeout || step.status == StepStatus::Cancelled)
      return formatText("{0} was stopped before its end", step.name);
  return "";
}

void LitJudge::start(const Run &run) {
  *this = {};
  runId = run.id();
  const OpenOptions &options = run.options();
  const Source &open = run.trace().program.source;
  uint32_t runLine = options.runLine.value_or(1);
  if (runLine < 1 || runLine > run.trace().choice.runLines.size())
    return;
  std::optional<std::string> onDisk = textOnDisk(options.path);
  if (onDisk && isTraceFile(*onDisk))
    return;
  std::optional<std::string> test = wholeTest(run, onDisk);
  if (!scriptOf(test ? *test : open.bytes, runLine).usesFileCheck)
    return;
  std::string obstacle =
      test ? obstacleIn(run, runLine) : "the file's other chunks are not at hand";
  if (obstacle.empty())
    pending = {{open.name, *test}, test == onDisk, runLine, options.optTool, options.trustFile};
  else
    known = {.reason = obstacle, .file = open.name};
}

const LitVerdict *LitJudge::verdict(Run &run) {
  if (!run.feed().done())
    return nullptr;
  if (runId != run.id())
    start(run);
  if (pending)
    if (const Reply<LitVerdict> &reply = run.ask(*pending); reply.done()) {
      known = reply.answer() ? *reply.answer()
                             : LitVerdict{.reason = reply.problem(), .file = pending->test.name};
      pending.reset();
    }
  return known ? &*known : nullptr;
}

const LitVerdict *LitJudge::await(Run &run) {
  run.waitUntil([&] { return verdict(run) || (run.feed().done() && !pending); });
  return verdict(run);
}

llvm::StringRef statusName(LitStatus status) {
  switch (status) {
  case LitStatus::Passed:
    return "passed";
  case LitStatus::Failed:
    return "failed";
  case LitStatus::FailedAsExpected:
    return "expected-failure";
  case LitStatus::NotChecked:
    return "not-checked";
  }
  llvm_unreachable("every status is handled");
}

Tone toneOf(LitStatus status) {
  if (status == LitStatus::Passed)
    return Tone::Good;
  return status == LitStatus::Failed ? Tone::Bad : Tone::Neutral;
}

std::string headlineOf(const LitVerdict &verdict, const Run &run) {
  size_t count = run.trace().choice.runLines.size();
  std::string subject =
      count > 1 ? formatText("RUN line {0} of {1}", run.options().runLine.value_or(1), count)
                : "The RUN line";
  if (verdict.status == LitStatus::Passed)
    return subject + " passes FileCheck";
  if (verdict.status == LitStatus::NotChecked)
    return subject + " is not checked: " + verdict.reason;
  return formatText("{0} fails{1} at {2}:{3}: {4}", subject,
                    verdict.status == LitStatus::Failed ? "" : ", as XFAIL expects,",
                    llvm::sys::path::filename(verdict.file), verdict.line, verdict.reason);
}

std::string detailOf(const LitVerdict &verdict) {
  constexpr uint32_t linesBefore = 2, linesAfter = 6, lineLength = 200;
  std::string text = verdict.detail;
  if (!verdict.outputLine)
    return text;
  text += "The output where FileCheck was looking:\n";
  uint32_t number = 0;
  for (llvm::StringRef line : llvm::split(llvm::StringRef(verdict.output).rtrim(), '\n')) {
    if (++number > verdict.outputLine + linesAfter)
      break;
    if (number + linesBefore >= verdict.outputLine)
      text += formatText("{0} {1,5} | {2}{3}\n", number == verdict.outputLine ? '>' : ' ', number,
                         line.take_front(lineLength), line.size() > lineLength ? "..." : "");
  }
  return text;
}

Problem problemOf(const LitVerdict &verdict, const Run &run) {
  Problem row{.severity = verdict.status == LitStatus::Failed ? Severity::Error : Severity::Note,
              .step = {run.trace().lastGoodStep()},
              .message = headlineOf(verdict, run),
              .detail = verdict.detail,
              .pane = "lit"};
  if (verdict.needsTrust)
    row.remedies = {{Remedy::TrustFile, "Trust this file and run it"}};
  return row;
}

/// Another tool's dumps leave out a pass's options, which its pipeline has.
static std::vector<PassSpec> passesAsGiven(const Run &run) {
  std::vector<PassSpec> passes = run.trace().program.passes;
  auto given = llvm::expectedToOptional(splitPipeline(run.trace().choice.text));
  if (!run.options().optTool.empty() && given &&
      std::ranges::equal(*given, passes, {}, &PassSpec::name, &PassSpec::name))
    return *given;
  return passes;
}

llvm::Expected<WriteLitTestRequest> writeLitTestRequest(const Run &run, const StepRef &step) {
  const std::vector<Step> &steps = run.trace().steps;
  if (!step.children.empty())
    return makeError("a lit test runs whole passes; choose step {0}", step.index);
  if (step.index >= steps.size())
    return makeError("there is no step {0}", step.index);
  const Step &saved = steps[step.index], &before = steps[step.index ? step.index - 1 : 0];
  if (before.status != StepStatus::Ok || !before.ir)
    return makeError("step {0} has no valid IR to start from", step.index);
  if (saved.status == StepStatus::Timeout || (!saved.broke() && !saved.ir))
    return makeError("step {0} has no result to hold a test to: its status is '{1}'", step.index,
                     statusName(saved.status));

  std::vector<PassSpec> all = passesAsGiven(run), own;
  all.resize(step.index);
  for (const PassSpec &pass : all)
    if (&pass == &all.back() || pass.loadsScripts())
      own.push_back(pass);
  WriteLitTestRequest request{.starts = {{before.ir->text().str(), own}},
                              .expected = saved.broke() ? "" : saved.ir->text().str(),
                              .optTool = run.options().optTool,
                              .trusted = run.options().trustFile};
  if (step.index > 1 && steps.front().ir)
    request.starts.push_back({steps.front().ir->text().str(), all});
  return request;
}

} // namespace tilescope
