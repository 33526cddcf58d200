#include "viz/report/CitedLines.h"

#include "core/base/Error.h"
#include "core/model/LineText.h"
#include "viz/export/Export.h"
#include "viz/report/ReportParts.h"

#include "llvm/Support/Path.h"

namespace tilescope::viz {

static std::string rowName(std::optional<size_t> step, uint32_t line) {
  return step ? formatText("printed-{0}-{1}", *step, line) : formatText("line-{0}", line);
}

CitedLines::CitedLines(const Trace &trace, const Report &report)
    : trace(trace), report(report), inputName(llvm::sys::path::filename(trace.program.source.name)),
      input(isBytecode(trace.program.source.bytes) ? std::string() : trace.program.source.bytes) {}

const Snapshot *CitedLines::textOf(TextId id) const {
  if (!id)
    return &input;
  const Snapshot *named = report.namedAt(trace, *id);
  return named ? named : trace.steps[*id].ir.get();
}

std::string CitedLines::linked(llvm::StringRef message, std::optional<size_t> step) {
  std::string html;
  const char *copied = message.begin();
  for (const LineMention &mention : lineMentionsIn(message)) {
    bool inInput = mention.file.empty() || llvm::sys::path::filename(mention.file) == inputName;
    if (mention.printed ? !step : !inInput)
      continue;
    TextId id = mention.printed ? step : std::nullopt;
    if (const Snapshot *text = textOf(id); !text || mention.line > text->lineCount())
      continue;
    cited[id].insert(mention.line);
    html += escapeMarkup({copied, size_t(mention.words.begin() - copied)});
    html += "<a class=line href='#" + rowName(id, mention.line) + "'>" +
            escapeMarkup(mention.words) + "</a>";
    copied = mention.words.end();
  }
  return html + escapeMarkup({copied, size_t(message.end() - copied)});
}

void CitedLines::writeLines(llvm::raw_ostream &out, TextId id,
                            const std::set<uint32_t> &lines) const {
  constexpr uint32_t context = 2;
  const Snapshot &text = *textOf(id);
  uint32_t next = 1;
  for (uint32_t line : lines) {
    if (line > next + context)
      out << "<div class=gap>⋯</div>";
    for (next = std::max(next + context, line) - context;
         next <= std::min(line + context, text.lineCount()); ++next) {
      // A RUN line names the user's folders.
      bool isWithheld = text.line(next).ltrim().starts_with("//") && !lines.contains(next);
      writeCitedRow(out, rowName(id, next), next, isWithheld ? "//" : text.line(next));
    }
  }
}

void CitedLines::write(llvm::raw_ostream &out) const {
  if (cited.empty())
    return;
  out << "<aside id=source hidden>";
  for (const auto &[id, lines] : cited) {
    out << "<div><p><b>" << (id ? formatText("Step {0}", *id) : escapeMarkup(inputName))
        << "</b><button>Close</button></p><div class=code>";
    writeLines(out, id, lines);
    out << "</div></div>";
  }
  out << "</aside>\n";
}

} // namespace tilescope::viz
