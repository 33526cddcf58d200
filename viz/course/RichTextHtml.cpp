#include "viz/course/CourseParts.h"
#include "viz/export/Export.h"
#include "viz/web/Listing.h"

namespace tilescope::viz {

static void writeSpan(llvm::raw_ostream &out, const TextSpan &span) {
  const SpanStyle &style = span.style;
  llvm::SmallVector<std::string> tags;
  if (style.script != SpanStyle::Level)
    tags.emplace_back(style.script == SpanStyle::Lowered ? "sub" : "sup");
  if (style.matrix)
    tags.push_back(std::string("span class=matrix-") + style.matrix);
  for (auto [has, tag] :
       {std::pair(style.strong, "strong"), {style.emphasis, "em"}, {style.code, "code"}})
    if (has)
      tags.emplace_back(tag);
  for (const std::string &tag : tags)
    out << '<' << tag << '>';
  out << escapeMarkup(span.text);
  for (llvm::StringRef tag : llvm::reverse(tags))
    out << "</" << tag.split(' ').first << '>';
}

static void writeCodeBlock(WebPage &page, const TextBlock &block) {
  std::string code = plainText({block});
  if (block.language != "mlir")
    return page.element("pre", code);
  page.out() << "<div class='code bare' data-text=" << page.store([code] {
    return listingOf(Snapshot(code), {.explained = true});
  }) << "></div>";
}

void writeRichText(WebPage &page, const RichText &text) {
  llvm::raw_ostream &out = page.out();
  for (const TextBlock &block : text) {
    if (block.depth) {
      out << "<div class=item style=--depth:" << block.depth << '>';
      page.element("span class=marker", block.marker);
    }
    if (block.kind == TextBlock::Code) {
      writeCodeBlock(page, block);
    } else {
      const char *tag = block.kind == TextBlock::Heading ? "h4" : "p";
      out << '<' << tag << '>';
      for (const TextSpan &span : block.spans)
        writeSpan(out, span);
      out << "</" << tag << '>';
    }
    if (block.depth)
      out << "</div>";
  }
}

} // namespace tilescope::viz
