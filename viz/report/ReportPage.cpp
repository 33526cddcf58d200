#include "viz/report/ReportPage.h"

#include "core/base/Error.h"
#include "core/model/LineText.h"
#include "core/numerics/CheckReport.h"
#include "core/numerics/Compare.h"
#include "viz/export/Export.h"
#include "viz/report/CitedLines.h"
#include "viz/report/ReportParts.h"
#include "viz/results/ResultsPicture.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SHA256.h"

namespace tilescope::viz {
namespace {

// These keep the file small enough to attach to a bug report.
constexpr size_t rowsPerStep = 2000, rowsInAll = 120000, figuresPerStep = 4, picturesInAll = 40;
constexpr size_t opsPerStep = 12, attemptsPerOp = 4, messagesPerStep = 50, longestMessage = 4000;

llvm::StringRef cssClass(Tone tone) {
  static constexpr std::array classes{"", "", "good", "warning", "bad"};
  return classes[static_cast<size_t>(tone)];
}

class Page {
public:
  Page(const Trace &trace, const Report &report)
      : trace(trace), report(report), cited(trace, report) {}

  std::string write() && {
    // Without its folder: a report goes to other people.
    std::string name = escapeMarkup(llvm::sys::path::filename(trace.program.source.name));
    std::string script =
        llvm::encodeBase64(llvm::SHA256::hash(llvm::arrayRefFromStringRef(reportScript)));
    out << "<!doctype html>\n<html lang=en><meta charset=utf-8>\n"
        << "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
           "style-src 'unsafe-inline'; script-src 'sha256-"
        << script << "'\">\n"
        << "<meta name=viewport content=\"width=device-width\">\n<title>" << name
        << " · Tilescope</title>\n<style>" << reportStyle << "</style>\n<header><h1>" << name
        << "</h1>";
    if (!trace.choice.text.empty())
      element("p class=muted", "Pipeline: " + trace.choice.text);
    if (report.failure)
      subject = report.failure->step;
    for (const std::string &line : report.conclusion)
      message("p", line);
    if (!trace.steps.empty())
      subject = 0;
    message("p class=muted", report.evidence);
    if (report.lit)
      box(report.lit->tone, "pre", report.lit->headline + "\n" + report.lit->detail);
    out << "</header>\n<nav>";
    for (size_t step = 0; step < trace.steps.size(); ++step)
      writeTimelineRow(step);
    element("p class=muted", "← → or k j step. p n skip unchanged steps.");
    out << "</nav>\n<main tabindex=-1 data-start=" << startingStep() << ">\n";
    for (size_t step = 0; step < trace.steps.size(); ++step)
      writeStep(step);
    out << "</main>\n";
    cited.write(out);
    out << "<div id=tip hidden></div>\n"
        << pictures << "<script>" << reportScript << "</script>\n</html>\n";
    return std::move(html);
  }

private:
  size_t startingStep() const {
    std::optional<size_t> grave = report.firstFinding(trace, VerdictKind::Wrong);
    return grave ? *grave : report.firstFinding(trace, VerdictKind::Edge).value_or(0);
  }

  /// `tag` may have attributes, and is ours; `text` may be anyone's.
  void element(llvm::StringRef tag, llvm::StringRef text,
               llvm::function_ref<std::string(llvm::StringRef)> toHtml = escapeMarkup) {
    if (!text.empty())
      out << '<' << tag << '>' << toHtml(text.take_front(longestMessage))
          << (text.size() > longestMessage ? "…" : "") << "</" << tag.split(' ').first << '>';
  }
  /// An element in which the lines that are cited are links.
  void message(llvm::StringRef tag, llvm::StringRef text) {
    element(tag, text, [&](llvm::StringRef shown) { return cited.linked(shown, subject); });
  }
  void badge(Tone tone, llvm::StringRef text) {
    element(("span class='badge " + cssClass(tone) + "'").str(), text);
  }
  void box(Tone tone, llvm::StringRef tag, llvm::StringRef text) {
    if (text.empty())
      return;
    out << "<div class='box " << cssClass(tone) << "'>";
    message(tag, text);
    out << "</div>";
  }
  void noteRest(size_t count, size_t shown, llvm::StringRef command, size_t step) {
    if (count > shown)
      element("p class=muted",
              formatText("{0} more: see tilescope {1} --step {2}.", count - shown, command, step));
  }

  void writeTimelineRow(size_t index) {
    const Step &step = trace.steps[index];
    bool idle = index > 0 && !step.changed && !step.broke();
    out << "<a href='#step-" << index << (idle ? "' class=idle>" : "'>") << "<b>" << index
        << "</b>";
    element("span class=name", step.name);
    const Report::StepFacts &facts = report.steps[index];
    if (facts.conflictMark)
      badge(facts.conflictMark->tone, facts.conflictMark->label);
    if (step.status != StepStatus::Ok)
      badge(step.broke() ? Tone::Bad : Tone::Neutral, statusName(step.status));
    else if (facts.verdictMark)
      badge(facts.verdictMark->tone, facts.verdictMark->label);
    out << "</a>\n";
  }

  void writeSummary(size_t index) {
    const Step &step = trace.steps[index];
    element("h2", formatText("{0}. {1}", index, step.name));
    element("p", report.steps[index].description);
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
    element("p class=muted", llvm::join(facts, " · "));
  }

  void writeProblems(size_t index) {
    const Step &step = trace.steps[index];
    const Report::StepFacts &facts = report.steps[index];
    if (facts.verdictMark && step.status == StepStatus::Ok) {
      std::string words =
          llvm::join_items("", "Results: ", facts.verdictMark->label,
                           facts.verdict->backend ? " (" + facts.verdict->backend.name + ")" : "",
                           ". ", explain(*facts.verdict));
      box(facts.verdictMark->tone, "p", words);
      for (const Hazard &hazard : facts.verdict->hazards)
        box(Tone::Bad, "p", describe(hazard));
    }
    box(Tone::Bad, "p", facts.fault);
    for (Diagnostic diagnostic : llvm::ArrayRef(step.diagnostics).take_front(messagesPerStep)) {
      diagnostic.position.file = llvm::sys::path::filename(diagnostic.position.file).str();
      box(toneOf(diagnostic.gravity()), "pre", render(diagnostic));
    }
    noteRest(step.diagnostics.size(), messagesPerStep, "steps", index);
    box(Tone::Neutral, "pre", step.output);
    for (const std::string &op : llvm::ArrayRef(facts.unlowered).take_front(messagesPerStep))
      box(Tone::Warning, "p", op);
    noteRest(facts.unlowered.size(), messagesPerStep, "show", index);
    element("h3", facts.conflicts.empty() ? "" : "Conflicts");
    for (const Conflict &conflict : llvm::ArrayRef(facts.conflicts).take_front(messagesPerStep)) {
      std::string place =
          lineText(conflict.line, conflict.file == trace.program.source.name ? "" : conflict.file);
      place.front() = llvm::toUpper(place.front());
      box(conflict.note ? Tone::Neutral : Tone::Bad, "p", place + ": " + conflict.message);
    }
    noteRest(facts.conflicts.size(), messagesPerStep, "conflicts", index);
  }

  void writeErrors(const ExecuteRequest::Answer &answer) {
    const Execution &execution = answer.execution;
    if (!execution.finished() || execution.outputs.empty() || !answer.verdict->differs())
      return;
    size_t output = mostTellingOutput(answer);
    // The pictures of figures have the ids below this one.
    constexpr size_t id = picturesInAll;
    llvm::raw_string_ostream stream(pictures);
    writePicture(stream, id, *outputPicture(answer, output));
    out << "<details class=errors data-picture=" << id << " open>";
    element("summary", execution.outputs[output].name + " on that data");
    out << "</details>";
  }

  void writeFailure(const Report::Failure &failure) {
    const std::optional<Mark> &mark = report.steps[failure.step].verdictMark;
    box(mark ? mark->tone : Tone::Bad, "p", failure.cause);
    const DataSet &data = failure.failing.data;
    element("h3", "The data that failed");
    element("p", formatText("@{0}{1}{2}", failure.failing.entry, data.title.empty() ? "" : " on ",
                            data.title));
    writeArguments(out, data);
    if (failure.run)
      writeErrors(*failure.run);
  }

  /// Steps that share a figure share its picture.
  std::optional<size_t> pictureOf(const Figure &figure) {
    std::string key = figure.kind + figure.data;
    if (auto found = pictureIds.find(key); found != pictureIds.end())
      return found->second;
    auto picture = llvm::expectedToOptional(makePicture(figure));
    if (!picture || pictureIds.size() == picturesInAll)
      return std::nullopt;
    size_t id = pictureIds.size();
    llvm::raw_string_ostream stream(pictures);
    writePicture(stream, id, **picture);
    return pictureIds[key] = id;
  }

  void writeFigures(size_t index) {
    const std::vector<Figure> &figures = report.steps[index].figures;
    element("h3", figures.empty() ? "" : "Layouts");
    size_t shown = 0;
    for (const Figure &figure : llvm::ArrayRef(figures).take_front(figuresPerStep))
      if (std::optional<size_t> id = pictureOf(figure)) {
        out << "<details data-picture=" << *id << (shown++ ? ">" : " open>");
        element("summary", figure.title);
        out << "</details>";
      }
    noteRest(figures.size(), shown, "layout", index);
  }

  void writeReasons(size_t index) {
    const std::vector<TriedOp> &ops = report.steps[index].reasons;
    if (ops.empty())
      return;
    // A clean-up tries everything, and its refusals are seldom what the reader came for.
    out << (trace.steps[index].name == "canonicalize" ? "<details>" : "<details open>");
    element("summary",
            formatText("Why {0} {1} stayed", ops.size(), ops.size() == 1 ? "op" : "ops"));
    out << "<dl>";
    for (const TriedOp &op : llvm::ArrayRef(ops).take_front(opsPerStep)) {
      message("dt", op.op.text());
      for (const Attempt &attempt : llvm::ArrayRef(op.attempts).take_front(attemptsPerOp)) {
        out << "<dd>";
        element("code", attempt.pattern);
        message("span", " " + attempt.outcome());
        out << "</dd>";
      }
      for (const std::string &requirement : op.unmet)
        message("dd", "Unmet: " + requirement);
    }
    out << "</dl>";
    noteRest(ops.size(), opsPerStep, "why", index);
    out << "</details>";
  }

  /// Each is defined once, above the first step that uses it.
  void writeAliases(size_t index) {
    std::vector<std::string> definitions;
    for (const Alias &alias : report.steps[index].aliases)
      if (definedAliases.insert(alias.name).second)
        definitions.push_back(alias.name + " = " + alias.text);
    box(Tone::Neutral, "pre", llvm::join(definitions, "\n"));
  }

  void writeChanges(size_t index) {
    const Snapshot *after = trace.steps[index].ir.get();
    if (!after || (lastIr && !trace.steps[index].changed))
      return;
    const Snapshot *before = std::exchange(lastIr, after);
    element("h3", before ? "Changes" : "IR");
    // Both sides of a diff have the user's names, or neither has.
    const Snapshot *named = report.namedAt(trace, index);
    if (const Snapshot *namedBefore = std::exchange(lastNamed, named);
        named && (namedBefore || !before)) {
      std::tie(before, after) = std::tie(namedBefore, named);
      writeAliases(index);
    }
    out << "<div class=code>";
    size_t changing =
        1 + llvm::count_if(trace.steps, [](const Step &step) { return step.changed; });
    bool cut = writeCode(out, before, *after, std::min(rowsPerStep, rowsInAll / changing));
    out << "</div>";
    if (cut)
      element("p class=muted", formatText("The rest: see tilescope {0} --step {1}.",
                                          before ? "diff" : "show", index));
  }

  void writeStep(size_t index) {
    subject = index;
    out << "<section>";
    writeSummary(index);
    writeProblems(index);
    if (report.failure && report.failure->step == index)
      writeFailure(*report.failure);
    writeReasons(index);
    writeFigures(index);
    writeChanges(index);
    for (const std::string &gap : report.steps[index].gaps)
      element("p class=muted", gap);
    out << "</section>\n";
  }

  const Trace &trace;
  const Report &report;
  CitedLines cited;
  /// The step that messages are about.
  std::optional<size_t> subject;
  std::string html, pictures;
  llvm::raw_string_ostream out{html};
  std::map<std::string, size_t> pictureIds;
  const Snapshot *lastIr = nullptr, *lastNamed = nullptr;
  std::set<std::string> definedAliases;
};

} // namespace

std::string reportPage(const Trace &trace, const Report &report) {
  return Page(trace, report).write();
}

} // namespace tilescope::viz
