#include "core/session/queries/Goals.h"

#include "core/session/Original.h"
#include "core/session/queries/ConflictFinder.h"
#include "core/session/queries/TrafficQueries.h"
#include "core/session/queries/Verdicts.h"
#include "core/text/Lexer.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {
namespace {

using Row = GoalReport::Row;

/// Why the run has no last step, or empty.
std::string obstacleIn(const Run &run) {
  if (std::optional<std::string> refusal = run.feed().refusal())
    return *refusal;
  for (const Step &step : run.trace().steps)
    if (step.status != StepStatus::Ok)
      return formatText("{0}: {1}", step.name,
                        step.diagnostics.empty() ? statusName(step.status).str()
                                                 : step.diagnostics.front().message);
  return {};
}

bool holdsOp(const Snapshot &ir, llvm::StringRef op) {
  // Within a function, the printer leaves out the name of its dialect.
  llvm::StringRef brief = op;
  if (!brief.consume_front("func."))
    brief.consume_front("builtin.");
  for (uint32_t line = 1; line <= ir.lineCount(); ++line)
    if (llvm::StringRef name = opNameOn(ir.line(line)); name == op || name == brief)
      return true;
  return false;
}

/// Of the functions that were checked, so that a further one cannot stand in for them.
std::optional<Row> judgeMisses(Run &run, const LessonPage &page, const Goal &goal,
                               const CheckReport &check) {
  Row row{describe(goal)};
  int64_t misses = 0;
  for (const Evidence &evidence : check.evidence) {
    const Reply<StepTraffic> &reply = run.ask(
        trafficRequest(run, {.execution = {.entry = evidence.function}},
                       {run.trace().lastGoodStep()}, llvm::cantFail(readCaches(page.caches))));
    if (!reply.done())
      return std::nullopt;
    if (!reply.answer())
      return Row{row.goal, false, reply.problem()};
    if (!reply.answer()->uncounted.empty())
      return Row{row.goal, false, reply.answer()->uncounted.front() + " cannot be counted"};
    misses += reply.answer()->levels.front().misses;
  }
  if (check.evidence.empty())
    return Row{row.goal, false, "nothing ran"};
  return Row{row.goal, misses < goal.misses, formatText("{0:N}", misses)};
}

std::optional<Row> judgeConflicts(Run &run, const Goal &goal) {
  ConflictsRequest request = conflictsRequest(run.trace());
  if (request.steps.empty())
    return Row{describe(goal), true};
  const Reply<ConflictsAtStep> &reply = run.ask(request);
  if (!reply.done())
    return std::nullopt;
  if (!reply.succeeded())
    return Row{describe(goal), false, reply.problem()};
  // Lowering takes the layouts away and leaves the harm, so every step counts.
  for (const ConflictsAtStep &step : reply.answers)
    if (std::optional<Mark> mark = conflictMark(step.found))
      return Row{describe(goal), false,
                 formatText("{0} at step {1}", mark->label, step.step.text())};
  return Row{describe(goal), true};
}

} // namespace

std::string startingPoint(const GoalTask &task, const Run &run) {
  if (task.subject == GoalTask::Ir)
    return run.trace().program.source.bytes;
  return run.options().pipeline.value_or(run.trace().choice.text);
}

llvm::Expected<std::string> solutionOf(const GoalTask &task, const Run &run) {
  if (task.subject == GoalTask::Pipeline)
    return llvm::join(task.solution, ",");
  std::string text = startingPoint(task, run);
  for (llvm::StringRef change : task.solution) {
    if (!change.contains("=>"))
      return makeError("a solution in the IR is OLD => NEW, not '{0}'", change);
    auto [before, after] = change.split("=>");
    size_t at = text.find(before.trim());
    if (at == std::string::npos)
      return makeError("the sample does not hold '{0}'", before.trim());
    text.replace(at, before.trim().size(), after.trim());
  }
  return text;
}

OpenOptions attemptOptions(const GoalTask &task, const Run &run, const std::string &version) {
  OpenOptions options = run.options();
  if (task.subject == GoalTask::Pipeline) {
    options.pipeline = llvm::StringRef(version).trim().empty() ? "none" : version;
    return options;
  }
  options.text = version;
  options.against = originalOf(run.trace());
  // A RUN line in the new text does not choose other passes.
  if (!options.pipeline)
    options.pipeline = pipelineText(run.trace().program.passes);
  return options;
}

std::optional<GoalReport> judgeGoals(Run &attempt, const LessonPage &page) {
  if (!attempt.feed().done())
    return std::nullopt;
  if (std::string obstacle = obstacleIn(attempt); !obstacle.empty())
    return GoalReport{{{"It compiles", false, obstacle}}};
  const Trace &trace = attempt.trace();
  const Reply<CheckRequest::Answer> &reply = attempt.ask(checkRequest(attempt, {.narrow = false}));
  if (!reply.done())
    return std::nullopt;
  CheckReport check(reply.answers, trace, /*complete=*/true);
  Conclusion conclusion = conclusionOf(check, reply, trace);
  bool same = conclusion.tone == Tone::Good;

  GoalReport report;
  for (const Goal &goal : std::get<GoalTask>(page.exercise->task).goals) {
    std::optional<Row> row;
    if (goal.kind == Goal::SameResults)
      row = {describe(goal), same,
             same || conclusion.lines.empty() ? "" : conclusion.lines.front()};
    else if (goal.kind == Goal::MissesBelow)
      row = judgeMisses(attempt, page, goal, check);
    else if (goal.kind == Goal::NoConflicts)
      row = judgeConflicts(attempt, goal);
    else
      row = {describe(goal), holdsOp(*trace.steps.back().ir, goal.op) == (goal.kind == Goal::Has)};
    if (!row)
      return std::nullopt;
    report.rows.push_back(std::move(*row));
  }
  return report;
}

} // namespace tilescope
