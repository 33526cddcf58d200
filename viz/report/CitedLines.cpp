#include "viz/report/CitedLines.h"

#include "core/model/LineText.h"
#include "viz/export/Export.h"
#include "viz/report/ReportParts.h"

#include "llvm/Support/Path.h"

namespace tilescope::viz {

CitedLines::CitedLines(const Source &source)
    : name(llvm::sys::path::filename(source.name)),
      text(isBytecode(source.bytes) ? std::string() : source.bytes) {}

std::string CitedLines::linked(llvm::StringRef message) {
  constexpr size_t mostCited = 1000;
  std::string html;
  const char *copied = message.begin();
  for (const LineMention &mention : lineMentionsIn(message)) {
    bool inInput = mention.file.empty() || llvm::sys::path::filename(mention.file) == name;
    if (mention.printed || !inInput || mention.line > text.lineCount() ||
        (cited.size() == mostCited && !cited.contains(mention.line)))
      continue;
    cited.insert(mention.line);
    html += escapeMarkup({copied, size_t(mention.words.begin() - copied)});
    html += "<a class=line href='#line-" + std::to_string(mention.line) + "'>" +
            escapeMarkup(mention.words) + "</a>";
    copied = mention.words.end();
  }
  return html + escapeMarkup({copied, size_t(message.end() - copied)});
}

void CitedLines::write(llvm::raw_ostream &out) const {
  constexpr uint32_t context = 2;
  if (cited.empty())
    return;
  out << "<aside id=source hidden><p><b>" << escapeMarkup(name)
      << "</b><button>Close</button></p><div class=code>";
  uint32_t next = 1;
  for (uint32_t line : cited) {
    if (line > next + context)
      out << "<div class=gap>⋯</div>";
    for (next = std::max(next + context, line) - context;
         next <= std::min(line + context, text.lineCount()); ++next) {
      // A RUN line names the user's folders.
      bool isComment = text.line(next).ltrim().starts_with("//");
      writeSourceRow(out, next, isComment && !cited.contains(next) ? "//" : text.line(next));
    }
  }
  out << "</div></aside>\n";
}

} // namespace tilescope::viz
