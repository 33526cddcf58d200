#include "core/base/Error.h"
#include "core/model/Layout.h"
#include "core/model/Profile.h"
#include "core/numerics/CheckReport.h"
#include "core/numerics/Compare.h"
#include "viz/report/ReportParts.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

namespace tilescope::viz {
namespace {

constexpr size_t mostRows = 12;

void writeRow(const Messages &messages, llvm::StringRef name, llvm::StringRef text) {
  if (text.empty())
    return;
  messages.page.element("dt", name);
  messages.element("dd", text);
}

std::string dataText(const Verdict &verdict, const Report &report) {
  std::vector<std::string> sentences;
  if (verdict.sameIrAs)
    sentences.push_back(
        formatText("It has the IR of step {0}, which ran in its place.", *verdict.sameIrAs));
  if (verdict.dataSets)
    sentences.push_back(formatText("It rests on {0}. The figures below are those of one.",
                                   countOf(verdict.dataSets, "data set")));
  sentences.push_back(report.settings);
  return llvm::join(sentences, " ");
}

std::string outcomeText(const Comparison &comparison) {
  if (!comparison.misfit.empty())
    return comparison.misfit;
  std::string text =
      formatText("{0:N} of {1:N} differ beyond the tolerance; the largest error is {2}",
                 comparison.wrong, comparison.total, llvm::format("%.3g", comparison.largestError));
  if (comparison.undefined)
    text += formatText("; {0:N} are undefined in the input", comparison.undefined);
  if (const std::optional<Mismatch> &worst = comparison.worst; worst && comparison.wrong)
    text += formatText("; at {0} it is {1}, not {2}", indicesText(worst->indices), worst->actual,
                       worst->expected);
  return text;
}

void writeGrounds(const Messages &messages, const Verdict &verdict) {
  messages.page.out() << "<details class=grounds" << (verdict.differs() ? " open" : "")
                      << "><summary>Data and tolerance</summary><dl>";
  writeRow(messages, "Data", dataText(verdict, messages.report));
  for (const Comparison &comparison : llvm::ArrayRef(verdict.comparisons).take_front(mostRows)) {
    writeRow(messages, comparison.name, outcomeText(comparison) + ".");
    messages.element("dd", "Tolerance: " + describe(comparison.tolerance) + ".");
  }
  if (verdict.comparisons.size() > mostRows)
    writeRow(messages, "Others",
             countOf(verdict.comparisons.size() - mostRows, "more output") +
                 ": see tilescope check --json.");
  std::vector<std::string> missed;
  for (const OpPlace &place : llvm::ArrayRef(verdict.neverRan).take_front(mostRows))
    missed.push_back(describe(place));
  if (verdict.neverRan.size() > mostRows)
    missed.push_back(formatText("{0} more", verdict.neverRan.size() - mostRows));
  writeRow(messages, "Never ran", llvm::join(missed, ", "));
  messages.page.out() << "</dl></details>";
}

} // namespace

void writeVerdict(const Messages &messages, const Report::StepFacts &facts) {
  const Verdict &verdict = *facts.verdict;
  messages.page.out() << "<div class='box " << classOf(facts.verdictMark->tone) << "'>";
  messages.element("p", llvm::join_items("", "Results: ", facts.verdictMark->label,
                                         verdict.backend ? " (" + verdict.backend.name + ")" : "",
                                         ". ", explain(verdict)));
  if (verdict.dataSets || !verdict.comparisons.empty())
    writeGrounds(messages, verdict);
  messages.page.out() << "</div>";
  for (const Hazard &hazard : verdict.hazards)
    messages.box(Tone::Bad, "p", describe(hazard));
}

} // namespace tilescope::viz
