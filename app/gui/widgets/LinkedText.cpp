#include "app/gui/widgets/LinkedText.h"

#include "app/gui/widgets/Widgets.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope::gui {

static std::optional<ClickedLine> clicked;
static std::optional<StepRef> subject;

AboutStep::AboutStep(StepRef step) { subject = std::move(step); }
AboutStep::~AboutStep() { subject.reset(); }

std::optional<ClickedLine> takeClickedLine() { return std::exchange(clicked, std::nullopt); }

std::string wrappedAtSpaces(llvm::StringRef text, Font font, float width) {
  std::string wrapped = text.str(), joined = text.str();
  for (const LineMention &mention : lineMentionsIn(text))
    std::fill_n(joined.begin() + (mention.words.begin() - text.begin()), mention.words.size(), '_');
  size_t lineStart = 0;
  for (size_t at = joined.find_first_of(" \n"); at != text.npos;) {
    size_t next = joined.find_first_of(" \n", at + 1);
    if (text[at] == '\n' || textWidth(text.slice(lineStart, next), font) > width) {
      wrapped[at] = '\n';
      lineStart = at + 1;
    }
    at = next;
  }
  return wrapped;
}

static void paintLink(ImVec2 at, const LineMention &mention, llvm::StringRef words, Font font) {
  ImVec2 end = at + ImVec2(textWidth(words, font), fontSize(font));
  paintWrapped(at, words, theme().accent, font, 0);
  probe(("link " + mention.words).str(), mention.words, at, end);
  if (!ImGui::IsWindowHovered() || !ImGui::IsMouseHoveringRect(at, end))
    return;
  ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
  ImGui::GetWindowDrawList()->AddLine({at.x, end.y}, end, theme().accent);
  if (ImGui::IsMouseClicked(ImGuiMouseButton_Left))
    clicked = {mention.line, mention.printed, mention.file.str(), subject};
}

/// How much of `row` fits. Only a word that is wider than all of `width` is cut.
static size_t fittingPart(llvm::StringRef row, Font which, float width) {
  const char *end = row.end();
  if (!row.empty())
    font(which)->CalcTextSizeA(fontSize(which), width + 1, 0, row.begin(), row.end(), &end);
  return end == row.begin() ? row.size() : end - row.begin();
}

ImVec2 paintLinked(ImVec2 at, llvm::StringRef text, ImU32 color, Font font, float width) {
  std::vector<LineMention> mentions = lineMentionsIn(text);
  std::string wrapped = wrappedAtSpaces(text, font, width);
  auto mention = mentions.begin();
  float y = at.y, right = at.x;
  for (size_t start = 0; start < text.size(); y += fontSize(font)) {
    size_t end = std::min(wrapped.find('\n', start), text.size());
    size_t length = fittingPart(text.slice(start, end), font, width);
    llvm::StringRef row = text.substr(start, length);
    start += length + (start + length == end);
    for (float x = at.x; !row.empty();) {
      while (mention != mentions.end() && mention->words.end() <= row.begin())
        ++mention;
      bool inLink = mention != mentions.end() && mention->words.begin() <= row.begin();
      const char *stop = mention == mentions.end() ? row.end()
                         : inLink                  ? mention->words.end()
                                                   : mention->words.begin();
      llvm::StringRef part = row.take_front(stop - row.begin());
      inLink ? paintLink({x, y}, *mention, part, font) : paintWrapped({x, y}, part, color, font, 0);
      x += textWidth(part, font);
      right = std::max(right, x);
      row = row.drop_front(part.size());
    }
  }
  return ImVec2(right, y) - at;
}

} // namespace tilescope::gui
