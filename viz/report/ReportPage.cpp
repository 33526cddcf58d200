#include "viz/report/ReportPage.h"

#include "core/base/Error.h"
#include "core/model/LineText.h"
#include "viz/report/ReportParts.h"
#include "viz/results/ResultsPicture.h"
#include "viz/web/Listing.h"
#include "viz/web/Recording.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace tilescope::viz {
namespace {

// These keep the file small enough to attach to a bug report.
constexpr size_t opsPerStep = 12, attemptsPerOp = 4, messagesPerStep = 50;

class ReportWriter {
public:
  ReportWriter(const Trace &trace, const Report &report) : trace(trace), report(report) {}

  std::string write() && {
    // Without its folder: a report goes to other people.
    llvm::StringRef name = llvm::sys::path::filename(trace.program.source.name);
    writeHeader(name);
    out << "<div id=bar><button id=back aria-label='Previous step'>‹</button>"
           "<button id=steps aria-expanded=false></button>"
           "<button id=forward aria-label='Next step'>›</button></div>\n<nav>";
    for (size_t step = 0; step < trace.steps.size(); ++step)
      writeTimelineRow(step);
    page.element("p class=keys", "← → step · p n skip unchanged steps · / search");
    out << "</nav>\n<main data-start=" << (report.headline ? report.headline->step : 0) << ">\n"
        << "<div id=found hidden></div>";
    writeOverview();
    for (size_t step = 0; step < trace.steps.size(); ++step)
      writeStep(step);
    out << "</main>\n<dialog><form method=dialog><b></b><button>Close</button></form>"
           "<div class=code></div></dialog>";
    return page.finish(name, reportAssets());
  }

private:
  void noteRest(size_t count, size_t shown, llvm::StringRef command, size_t step) {
    if (count > shown)
      page.element("p class=muted", formatText("{0} more: see tilescope {1} --step {2}.",
                                               count - shown, command, step));
  }

  void writeHeader(llvm::StringRef name) {
    out << "<header>";
    page.element("h1", name);
    out << "<input id=search type=search placeholder='Search all steps' "
           "aria-label='Search all steps' autocapitalize=off spellcheck=false>";
    if (const Snapshot *source = report.source.get())
      out << "<button id=source data-text=" << page.store([source] { return listingOf(*source); })
          << ">Source</button>";
    out << "<button id=theme aria-label='Light or dark'>◐</button></header>\n";
  }

  /// The finding and the check's conclusion, which stand above every step.
  void writeOverview() {
    const std::optional<Report::Headline> &headline = report.headline;
    out << "<div id=overview class='box " << classOf(headline ? headline->tone : report.tone)
        << "'>";
    if (headline) {
      out << "<a id=finding href='#step-" << headline->step << "'>Go to step " << headline->step
          << "</a>";
      messages.step = headline->step;
      messages.element("p", headline->text);
    }
    messages.step = report.failure ? std::optional<size_t>(report.failure->step) : std::nullopt;
    llvm::ArrayRef<std::string> lines = report.conclusion;
    if (!lines.empty())
      messages.element("p", lines.consume_front());
    out << "<details><summary>" << (report.settings.empty() ? "The pipeline" : "What was checked")
        << "</summary>";
    for (const std::string &line : lines)
      messages.element("p", line);
    messages.step = trace.steps.empty() ? std::nullopt : std::optional<size_t>(0);
    messages.element("p", report.evidence);
    messages.element("p", report.settings);
    page.element("p class=muted",
                 "Pipeline: " + (trace.choice.text.empty() ? "the steps' own" : trace.choice.text));
    out << "</details></div>";
    if (report.lit)
      messages.box(report.lit->tone, "pre", report.lit->headline + "\n" + report.lit->detail);
  }

  void writeTimelineRow(size_t index) {
    const Step &step = trace.steps[index];
    bool idle = index > 0 && !step.changed && !step.broke();
    bool isFinding = report.headline && report.headline->step == index;
    out << "<a href='#step-" << index << (idle && !isFinding ? "' class=idle>" : "'>") << "<b>"
        << index << "</b>";
    page.element("span class=name", step.name);
    const Report::StepFacts &facts = report.steps[index];
    if (facts.conflictMark)
      page.badge(facts.conflictMark->tone, facts.conflictMark->label);
    if (step.status != StepStatus::Ok)
      page.badge(step.broke() ? Tone::Bad : Tone::Neutral, statusName(step.status));
    else if (facts.verdictMark)
      page.badge(facts.verdictMark->tone, facts.verdictMark->label);
    out << "</a>\n";
  }

  void writeSummary(size_t index) {
    const Step &step = trace.steps[index];
    page.element("h2", formatText("{0}. {1}", index, step.name));
    page.element("p", report.steps[index].description);
    std::vector<std::string> facts;
    if (step.status != StepStatus::Ok)
      facts.push_back(statusName(step.status).str());
    else if (index > 0 && !step.changed)
      facts.emplace_back("changed nothing");
    if (int64_t change = index ? step.ops - trace.steps[index - 1].ops : 0; step.ops)
      facts.push_back(formatText("{0} ops", step.ops) +
                      (change ? formatText(" ({0}{1})", change > 0 ? "+" : "", change) : ""));
    if (step.seconds > 0)
      facts.push_back(formatText("{0:F1} ms", step.seconds * 1000));
    if (index > 0 && index <= trace.program.passes.size() &&
        trace.program.passes[index - 1].text() != step.name)
      facts.push_back(trace.program.passes[index - 1].text());
    page.element("p class=muted", llvm::join(facts, " · "));
  }

  void writeProblems(size_t index) {
    const Step &step = trace.steps[index];
    const Report::StepFacts &facts = report.steps[index];
    if (facts.verdictMark && step.status == StepStatus::Ok)
      writeVerdict(messages, facts);
    messages.box(Tone::Bad, "p", facts.fault);
    for (Diagnostic diagnostic : llvm::ArrayRef(step.diagnostics).take_front(messagesPerStep)) {
      diagnostic.position.file = llvm::sys::path::filename(diagnostic.position.file).str();
      messages.box(toneOf(diagnostic.gravity()), "pre", render(diagnostic));
    }
    noteRest(step.diagnostics.size(), messagesPerStep, "steps", index);
    messages.box(Tone::Neutral, "pre", step.output);
    for (const std::string &op : llvm::ArrayRef(facts.unlowered).take_front(messagesPerStep))
      messages.box(Tone::Warning, "p", op);
    noteRest(facts.unlowered.size(), messagesPerStep, "show", index);
    for (llvm::StringRef heading : {"Conflicts", "Bank conflicts", "Notes on layouts"})
      writeConflicts(index, heading);
  }

  static llvm::StringRef headingOf(const Conflict &conflict) {
    if (conflict.cause == ConflictCause::Banks)
      return "Bank conflicts";
    return conflict.note ? "Notes on layouts" : "Conflicts";
  }

  void writeConflicts(size_t index, llvm::StringRef heading) {
    size_t count = 0;
    for (const Conflict &conflict : report.steps[index].conflicts) {
      if (headingOf(conflict) != heading || ++count > messagesPerStep)
        continue;
      page.element("h3", count == 1 ? heading : "");
      std::string place =
          lineText(conflict.line, conflict.file == trace.program.source.name ? "" : conflict.file);
      place.front() = llvm::toUpper(place.front());
      Tone tone = conflict.cause == ConflictCause::Banks ? Tone::Warning : Tone::Neutral;
      messages.box(conflict.note ? tone : Tone::Bad, "p", place + ": " + conflict.message);
    }
    noteRest(count, messagesPerStep, "conflicts", index);
  }

  void writePicture(llvm::StringRef title, size_t stored, bool open) {
    out << (open ? "<details open>" : "<details>");
    page.element("summary", title);
    out << "<figure data-picture=" << stored << "></figure></details>";
  }

  void writeErrors(const ExecuteRequest::Answer &answer) {
    const Execution &execution = answer.execution;
    if (!execution.finished() || execution.outputs.empty() || !answer.verdict->differs())
      return;
    size_t output = mostTellingOutput(answer);
    size_t stored = page.store([&answer, output] {
      return recordPicture(Viewer(outputPicture(answer, output)), {ReportPictures::fullBudget});
    });
    out << "<div class=errors>";
    writePicture(execution.outputs[output].name + " on the data that failed", stored, true);
    out << "</div>";
  }

  void writeFailure(const Report::Failure &failure) {
    const std::optional<Mark> &mark = report.steps[failure.step].verdictMark;
    messages.box(mark ? mark->tone : Tone::Bad, "p", failure.cause);
    if (failure.run)
      writeErrors(*failure.run);
    const DataSet &data = failure.failing.data;
    out << "<details>";
    page.element("summary", formatText("The data that failed: @{0}{1}{2}", failure.failing.entry,
                                       data.title.empty() ? "" : " on ", data.title));
    writeArguments(out, data);
    out << "</details>";
  }

  void writeFigures(size_t index) {
    const std::vector<Figure> &figures = report.steps[index].figures;
    page.element("h3", figures.empty() ? "" : "Pictures");
    size_t shown = 0;
    for (const Figure &figure : figures)
      if (std::optional<size_t> stored = pictures.find(figure))
        writePicture(figure.title, *stored, shown++ == 0);
    noteRest(figures.size(), shown, "layout", index);
  }

  void writeReasons(size_t index) {
    const std::vector<TriedOp> &ops = report.steps[index].reasons;
    if (ops.empty())
      return;
    // A clean-up tries everything, and its refusals are seldom what the reader came for.
    out << (trace.steps[index].name == "canonicalize" ? "<details>" : "<details open>");
    page.element("summary",
                 formatText("Why {0} {1} stayed", ops.size(), ops.size() == 1 ? "op" : "ops"));
    out << "<dl>";
    for (const TriedOp &op : llvm::ArrayRef(ops).take_front(opsPerStep)) {
      messages.element("dt", op.op.text());
      for (const Attempt &attempt : llvm::ArrayRef(op.attempts).take_front(attemptsPerOp)) {
        out << "<dd>";
        page.element("code", attempt.pattern);
        messages.element("span", " " + attempt.outcome());
        out << "</dd>";
      }
      for (const std::string &requirement : op.unmet)
        messages.element("dd", "Unmet: " + requirement);
    }
    out << "</dl>";
    noteRest(ops.size(), opsPerStep, "why", index);
    out << "</details>";
  }

  /// The IR of a step, which those after it share until one changes it.
  struct Code {
    const Snapshot *plain = nullptr, *named = nullptr;
    llvm::ArrayRef<Alias> aliases;
    size_t stored = 0;
  };

  /// Takes the step's IR as the current code. Returns where its changes are stored, if it has any.
  std::optional<size_t> advanceCode(size_t index) {
    const Snapshot *ir = trace.steps[index].ir.get();
    if (!ir || ir == code.plain)
      return std::nullopt;
    const Report::StepFacts &facts = report.steps[index];
    const Snapshot *shown = facts.named ? facts.named.get() : ir;
    Code before = std::exchange(code, {ir, facts.named.get(), facts.aliases,
                                       page.store([shown] { return listingOf(*shown); })});
    if (!before.plain || !trace.steps[index].changed)
      return std::nullopt;
    // Both sides of a diff have the user's names, or neither has.
    bool named = before.named && code.named;
    return page.store([from = named ? before.named : before.plain, to = named ? shown : ir] {
      return listingOfChanges(*from, *to);
    });
  }

  void writeCode(std::optional<size_t> changes) {
    out << "<div class=tabs>";
    if (changes)
      out << "<button data-text=" << *changes << ">Changes</button>";
    out << "<button data-text=" << code.stored << ">Whole IR</button></div>";
    std::vector<std::string> definitions;
    for (const Alias &alias : code.aliases)
      definitions.push_back(alias.name + " = " + alias.text);
    messages.box(Tone::Neutral, "pre", llvm::join(definitions, "\n"));
    out << "<div class=code></div>";
  }

  void writeStep(size_t index) {
    messages.step = index;
    std::optional<size_t> changes = advanceCode(index);
    bool hasIr = trace.steps[index].ir != nullptr;
    out << "<section hidden" << (hasIr ? formatText(" data-ir={0}>", code.stored) : ">");
    writeSummary(index);
    writeProblems(index);
    if (report.failure && report.failure->step == index)
      writeFailure(*report.failure);
    writeReasons(index);
    writeFigures(index);
    if (hasIr)
      writeCode(changes);
    for (const std::string &gap : report.steps[index].gaps)
      page.element("p class=muted", gap);
    out << "</section>\n";
  }

  const Trace &trace;
  const Report &report;
  WebPage page;
  llvm::raw_ostream &out = page.out();
  Messages messages{page, trace, report};
  ReportPictures pictures{page, report};
  Code code;
};

} // namespace

std::string reportPage(const Trace &trace, const Report &report) {
  return ReportWriter(trace, report).write();
}

} // namespace tilescope::viz
