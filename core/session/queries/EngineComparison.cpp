#include "core/session/queries/EngineComparison.h"

#include "core/session/Engines.h"
#include "core/text/PipelineMarks.h"

#include "llvm/Support/FileSystem.h"

namespace tilescope {
namespace {

/// One engine at one row: the last step that it has reached.
struct Standing {
  const Trace &trace;
  uint32_t index;
  const std::optional<Verdict> &verdict;

  const Step &step() const { return trace.steps[index]; }
  bool ran() const { return verdict && verdict->kind != VerdictKind::NotRun; }

  std::string text() const {
    std::string place = formatText("on MLIR {0}, step {1} ({2})", trace.mlir, index, step().name);
    if (step().status != StepStatus::Ok)
      return formatText("{0} has the status '{1}'", place, statusName(step().status));
    if (!ran())
      return place + " goes through";
    if (!verdict->differs())
      return place + " gives the input's results";
    return formatText("{0} is {1}: {2}", place,
                      verdict->kind == VerdictKind::Edge ? "on the edge" : "wrong",
                      explain(*verdict));
  }
};

bool part(const Standing &left, const Standing &right) {
  if (left.step().broke() != right.step().broke())
    return true;
  if (!left.ran() || !right.ran())
    return false;
  if (left.verdict->kind != right.verdict->kind)
    return true;
  return left.verdict->differs() && explain(*left.verdict) != explain(*right.verdict);
}

bool isDecided(const CheckedRun &run) {
  return run.finished && run.check.decided() && run.trace.steps.back().status == StepStatus::Ok;
}

Mark markOfAgreement(const CheckedRun &left, const CheckedRun &right) {
  for (const CheckedRun *run : {&left, &right}) {
    if (isDecided(*run))
      continue;
    const std::vector<Step> &steps = run->trace.steps;
    auto broken = llvm::find_if(steps, std::mem_fn(&Step::broke));
    std::string why = broken == steps.end()
                          ? "the check did not cover the first and last steps of every function"
                          : formatText("the pipeline stops at step {0} ({1})",
                                       broken - steps.begin(), broken->name);
    return {
        "results not fully compared", Tone::Warning,
        formatText("No step that ran on both differs, but on MLIR {0} {1}.", run->trace.mlir, why)};
  }
  for (const CheckedRun *run : {&left, &right})
    if (std::optional<uint32_t> finding = run->check.firstFinding())
      return {"no engine is right where the other is wrong", Tone::Warning,
              formatText("The results do not part, but {0}.",
                         Standing{run->trace, *finding, run->check.steps[*finding]}.text())};
  if (left.check.hasHazards() || right.check.hasHazards())
    return {"the same results, with hazards", Tone::Warning,
            "Both engines give the input's results, but Check finds hazards."};
  return {"the same results on both engines", Tone::Good,
          "Both engines give the input's results at every step that ran."};
}

} // namespace

llvm::Expected<OpenOptions> onOtherEngine(const Run &run, OpenOptions options) {
  const Trace &trace = run.trace();
  if (!trace.program.has(Capability::Passes))
    return makeError("two engines are compared by running passes on both, and these steps were not "
                     "run here. Give a pipeline with -p, and no --opt");
  if (llvm::Error error = checkDeservesVerdict(trace.choice))
    return error;
  if (llvm::Error error = otherEngine(trace.mlir).moveInto(options.mlir))
    return error;
  // A pipe cannot be read twice.
  if (!options.text && !llvm::sys::fs::is_regular_file(options.path))
    options.text = trace.program.source.bytes;
  return options;
}

std::string adviceOnUnloadedSteps(const CheckReport &check, const Trace &trace) {
  auto unloaded = llvm::find_if(check.steps, [](const std::optional<Verdict> &verdict) {
    return verdict && llvm::StringRef(verdict->reason).contains("cannot load step");
  });
  std::string advice = adviceOnEngine(trace.mlir, /*newer=*/true);
  if (unloaded == check.steps.end() || advice.empty())
    return "";
  return formatText("MLIR {0} cannot load step {1}. If the log is from a newer MLIR: {2}",
                    trace.mlir, unloaded - check.steps.begin(), advice);
}

EngineComparison compareEngines(const CheckedRun &left, const CheckedRun &right) {
  uint32_t l = 0, r = 0;
  std::vector<StepPair> pairs = compareRuns(left.trace, right.trace);
  for (auto [row, pair] : llvm::enumerate(pairs)) {
    l = pair.left.value_or(l);
    r = pair.right.value_or(r);
    Standing one{left.trace, l, left.check.steps[l]}, other{right.trace, r, right.check.steps[r]};
    if (part(one, other))
      return {row,
              true,
              {"the engines part at " + (pair.right ? other : one).step().name, Tone::Warning,
               formatText("The engines part: {0}; {1}.", one.text(), other.text())}};
  }
  return {std::nullopt, isDecided(left) && isDecided(right), markOfAgreement(left, right)};
}

} // namespace tilescope
