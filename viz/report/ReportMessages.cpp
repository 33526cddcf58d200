#include "core/base/Error.h"
#include "core/model/LineText.h"
#include "viz/export/Export.h"
#include "viz/report/ReportParts.h"

#include "llvm/Support/Path.h"

namespace tilescope::viz {

constexpr size_t longestMessage = 4000;

/// Where the link of a mention leads, or empty where the report lacks that line.
static std::string targetOf(const Messages &messages, const LineMention &mention) {
  auto holds = [&](const std::shared_ptr<const Snapshot> &text) {
    return text && mention.line <= text->lineCount();
  };
  const auto &[page, trace, report, step] = messages;
  if (mention.printed)
    return step && holds(trace.steps[*step].ir) ? formatText("printed-{0}-{1}", *step, mention.line)
                                                : "";
  using llvm::sys::path::filename;
  bool inInput =
      mention.file.empty() || filename(mention.file) == filename(trace.program.source.name);
  return inInput && holds(report.source) ? formatText("line-{0}", mention.line) : "";
}

void Messages::element(llvm::StringRef tag, llvm::StringRef text) const {
  if (text.empty())
    return;
  llvm::raw_ostream &out = page.out();
  out << '<' << tag << '>';
  llvm::StringRef rest = text.take_front(longestMessage);
  for (const LineMention &mention : lineMentionsIn(rest)) {
    std::string target = targetOf(*this, mention);
    if (target.empty())
      continue;
    out << escapeMarkup(rest.take_front(mention.words.begin() - rest.begin()))
        << "<a class=line href='#" << target << "'>" << escapeMarkup(mention.words) << "</a>";
    rest = rest.drop_front(mention.words.end() - rest.begin());
  }
  out << escapeMarkup(rest) << (text.size() > longestMessage ? "…" : "") << "</"
      << tag.split(' ').first << '>';
}

void Messages::box(Tone tone, llvm::StringRef tag, llvm::StringRef text) const {
  element(formatText("{0} class='box {1}'", tag, classOf(tone)), text);
}

} // namespace tilescope::viz
