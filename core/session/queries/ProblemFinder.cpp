#include "core/session/queries/ProblemFinder.h"

#include "core/session/queries/Complaints.h"

namespace tilescope {

/// A pass can make a diagnostic for every op. Rows are gathered every frame, so they are bounded.
constexpr size_t rowsPerStep = 100, diagnosticsPerStep = 1000;

static Problem noteOn(uint32_t step, std::string message) {
  return {.severity = Severity::Note, .step = {step}, .message = std::move(message)};
}

static Problem toProblem(const Run &run, uint32_t step, const Diagnostic &diagnostic) {
  const SourcePosition &at = diagnostic.position;
  Problem row{.severity = diagnostic.gravity(), .step = {step}, .line = at.line};
  // An input that does not load is shown as it was written.
  if (step == 0 && run.trace().steps.front().broke())
    row.printedLine = at.line;
  if (at.line)
    row.message = formatText("{0}:{1}  ", at.line, at.column);
  if (diagnostic.expected)
    row.message += "as the test expects: ";
  row.message += diagnostic.message.substr(0, 1000);
  if (at.line || !diagnostic.notes.empty())
    row.detail = render(diagnostic);
  // Such a note is about the log, and no pass would give it again.
  bool isOnLog =
      diagnostic.severity == Severity::Note && !run.trace().program.has(Capability::Passes);
  if (!run.trace().steps[step].broke() && !isOnLog)
    row.complaint = complaintOf(diagnostic, step);
  if (diagnostic.needsTrust && !run.options().trustFile)
    row.remedies = {{Remedy::TrustFile, "Trust this file and run it"}};
  return row;
}

static bool saysTheSame(const Diagnostic &a, const Diagnostic &b) {
  return std::tie(a.severity, a.expected, a.needsTrust, a.message, a.position.file) ==
             std::tie(b.severity, b.expected, b.needsTrust, b.message, b.position.file) &&
         (a.needsTrust || a.notes == b.notes || a.position.line != b.position.line);
}

static void addRepeat(Problem &row, const Diagnostic &repeat) {
  ++row.repeats;
  uint32_t line = repeat.position.line;
  if (!line || line == row.line || llvm::is_contained(row.otherLines, line) ||
      row.otherLines.size() == rowsPerStep)
    return;
  row.otherLines.push_back(line);
  row.detail += (row.detail.empty() ? "" : "\n") + render(repeat);
}

/// A pass that runs on each function says the same of each, and that is one row.
static void addDiagnostics(const Run &run, uint32_t index, std::vector<Problem> &rows) {
  const Step &step = run.trace().steps[index];
  size_t firstRow = rows.size(), leftOut = 0;
  std::vector<const Diagnostic *> listed;
  for (const auto &[position, diagnostic] : llvm::enumerate(step.diagnostics)) {
    if (position >= diagnosticsPerStep && !diagnostic.needsTrust) {
      ++leftOut;
      continue;
    }
    auto same = llvm::find_if(listed, [&](auto *each) { return saysTheSame(*each, diagnostic); });
    if (same != listed.end()) {
      addRepeat(rows[firstRow + (same - listed.begin())], diagnostic);
    } else if (listed.size() < rowsPerStep || diagnostic.needsTrust) {
      listed.push_back(&diagnostic);
      rows.push_back(toProblem(run, index, diagnostic));
    } else {
      ++leftOut;
    }
  }
  if (leftOut)
    rows.push_back(noteOn(
        index, formatText("{0} more diagnostics; `tilescope steps` lists them all", leftOut)));
  if (!step.output.empty()) {
    rows.push_back(noteOn(index, "The pass printed something"));
    rows.back().detail = step.output.substr(0, 20000);
  }
}

static void addFromTrace(const Run &run, std::vector<Problem> &rows) {
  const Trace &trace = run.trace();
  bool inputExplains = !trace.steps.empty() && !trace.steps.front().diagnostics.empty();
  if (std::optional<std::string> refusal = run.feed().refusal(); refusal && !inputExplains)
    rows.push_back({.message = *refusal,
                    .detail = *refusal,
                    .remedies = {{Remedy::EditPipeline, "Edit the pipeline"}}});
  for (const std::string &note : trace.choice.notes)
    rows.push_back(noteOn(0, note));
  for (uint32_t step = 0; step < trace.steps.size(); ++step)
    addDiagnostics(run, step, rows);
}

/// A lit test says that there is more of it to see.
static void addChoices(const PipelineChoice &choice, std::vector<Problem> &rows) {
  if (size_t count = choice.chunks.size(); count > 1) {
    rows.push_back(noteOn(0, formatText("Chunk {0} of {1} is open", choice.chunk, count)));
    rows.back().remedies = {{Remedy::ChooseChunk, "Choose a chunk"}};
  }
  if (size_t count = choice.runLines.size(); count > 1) {
    rows.push_back(noteOn(0, formatText("The file has {0} RUN lines", count)));
    rows.back().remedies = {{Remedy::ChooseRunLine, "Choose a RUN line"}};
  }
}

static void addFault(Run &run, const FaultRequest &request, std::vector<Problem> &rows) {
  const FaultRequest::Answer *fault = run.ask(request).answer();
  bool expected = run.trace().steps[request.step].failedAsExpected();
  if (fault && !fault->explanation.empty())
    rows.push_back({.severity = expected ? Severity::Note : Severity::Error,
                    .step = fault->child.value_or(StepRef{request.step}),
                    .message = fault->explanation,
                    .pane = "why"});
}

static void addUnlowered(Run &run, const UnloweredRequest &request, std::vector<Problem> &rows) {
  const std::vector<OpOrigin> *ops = run.ask(request).answer();
  if (!ops)
    return;
  for (const OpOrigin &op : llvm::ArrayRef(*ops).take_front(rowsPerStep))
    rows.push_back({.severity = Severity::Warning,
                    .step = {request.step},
                    .printedLine = op.printedLine,
                    .message = describeUnlowered(op),
                    .pane = "why",
                    .complaint = complaintOfUnlowered({op.op.name, op.origin.line}, request.step)});
  if (ops->size() > rowsPerStep)
    rows.push_back(noteOn(
        request.step, formatText("{0} more ops are left unlowered", ops->size() - rowsPerStep)));
}

/// All the errors of the step that broke are one finding.
static void offerToReduceBreak(Run &run, std::vector<Problem> &rows) {
  std::optional<FaultRequest> request = faultRequest(run);
  std::optional<Complaint> complaint =
      complaintOfBreak(run.trace(), request ? run.ask(*request).answer() : nullptr);
  for (Problem &row : rows)
    if (complaint && row.severity == Severity::Error && row.step.index == complaint->step)
      row.complaint = complaint;
}

std::vector<Problem> ProblemFinder::problems(Run &run, const StepRef &selected,
                                             const CheckReport *check) {
  std::vector<Problem> rows;
  if (std::optional<FaultRequest> request = faultRequest(run))
    addFault(run, *request, rows);
  if (run.feed().done() && std::exchange(runId, run.id()) != run.id())
    unlowered = unloweredRequest(run);
  if (runId == run.id() && unlowered)
    addUnlowered(run, *unlowered, rows);
  if (const LitVerdict *verdict = lit.verdict(run))
    rows.push_back(problemOf(*verdict, run));
  addChoices(run.trace().choice, rows);
  if (check)
    llvm::append_range(rows, problemsOf(*check));
  addFromTrace(run, rows);
  offerToReduceBreak(run, rows);
  llvm::append_range(rows, conflicts.problems(run, selected));
  std::ranges::stable_sort(rows, {},
                           [](const Problem &row) { return std::tie(row.severity, row.step); });
  return rows;
}

std::vector<Mark> ProblemFinder::marks(Run &run, uint32_t step, const CheckReport *check) {
  std::vector<Mark> found;
  if (std::optional<Mark> verdict = check ? verdictMark(*check, run.trace(), step) : std::nullopt)
    found.push_back(std::move(*verdict));
  if (std::optional<Mark> conflict = conflicts.markOf(run, step))
    found.push_back(std::move(*conflict));
  return found;
}

} // namespace tilescope
