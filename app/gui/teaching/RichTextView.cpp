#include "app/gui/teaching/RichTextView.h"

#include "app/gui/pictures/ScenePainter.h"
#include "app/gui/widgets/CodePainter.h"

#include "llvm/ADT/StringExtras.h"

#include <cfloat>
#include <cmath>

namespace tilescope::gui {
namespace {

constexpr float lineSpacing = 1.24F;

struct Pen {
  ImFont *face;
  float size;
  ImU32 color;
  /// How far below the line's middle it writes.
  float drop = 0;
  bool slanted = false, tinted = false;

  float widthOf(llvm::StringRef text) const {
    return face->CalcTextSizeA(size, FLT_MAX, 0, text.begin(), text.end()).x;
  }
};

struct Piece {
  llvm::StringRef text;
  Pen pen;
};

/// The font that has to be scaled least.
ImFont *nearest(Font usual, Font large, float size) {
  return font(size < fontSize(usual) * 1.1F ? usual : large);
}

Pen codePen(float size, ImU32 color) {
  return {nearest(Font::Code, Font::LargeCode, size), size, color};
}

Pen penFor(const SpanStyle &style, float size, ImU32 color) {
  Pen pen{style.strong ? nearest(Font::Heading, Font::LargeStrong, size)
                       : nearest(Font::Text, Font::LargeText, size),
          size, color};
  if (style.code)
    pen = codePen(std::round(size * 0.96F), color);
  pen.slanted = style.emphasis;
  pen.tinted = style.code;
  if (style.script != SpanStyle::Level) {
    pen.size = std::round(size * 0.72F);
    pen.drop = size * (style.script == SpanStyle::Lowered ? 0.26F : -0.22F);
  }
  if (style.matrix) {
    viz::Rgba hue = resolve(viz::Color::operand(style.matrix - 'A'), sceneTheme());
    pen.color = IM_COL32(hue.red, hue.green, hue.blue, 255);
    pen.face = nearest(Font::Heading, Font::LargeStrong, size);
  }
  return pen;
}

/// `at` is half way up the line.
void paintPiece(const Piece &piece, ImVec2 at) {
  const Pen &pen = piece.pen;
  ImDrawList &list = *ImGui::GetWindowDrawList();
  ImVec2 corner(std::round(at.x), std::round(at.y + pen.drop - pen.size / 2));
  if (pen.tinted)
    list.AddRectFilled(corner, {std::round(at.x + pen.widthOf(piece.text)), corner.y + pen.size},
                       faded(theme().muted, 0.16F));
  int first = list.VtxBuffer.Size;
  list.AddText(pen.face, pen.size, corner, pen.color, piece.text.begin(), piece.text.end());
  // The fonts have no italics.
  for (int index = first; pen.slanted && index < list.VtxBuffer.Size; ++index) {
    ImVec2 &vertex = list.VtxBuffer[index].pos;
    vertex.x += (corner.y + pen.size * 0.65F - vertex.y) * 0.18F;
  }
}

/// Sets pieces in lines, which it breaks at spaces, or anywhere in a word that is too long.
class Typesetter {
public:
  /// Without `origin` it only measures. Lines that were broken start at `hang`.
  Typesetter(std::optional<ImVec2> origin, float width, float lineHeight, float hang = 0)
      : origin(origin), width(width), lineHeight(lineHeight), hang(hang) {}

  void add(llvm::StringRef text, const Pen &pen) {
    // Code within a sentence stays on one line where it can.
    if (pen.tinted && pen.widthOf(text) < width * 0.8F)
      return word.push_back({text, pen});
    while (!text.empty()) {
      size_t length = std::max<size_t>(text.find_first_of(" \n"), 1);
      llvm::StringRef part = text.take_front(length);
      text = text.substr(part.size());
      if (part != " " && part != "\n") {
        word.push_back({part, pen});
        continue;
      }
      setWord();
      if (part == "\n")
        cursor = {0, cursor.y + lineHeight};
      else
        set({part, pen});
    }
  }

  /// Returns the height.
  float finish() {
    setWord();
    return cursor.y + lineHeight;
  }

private:
  void set(const Piece &piece) {
    if (origin)
      paintPiece(piece, *origin + cursor + ImVec2(0, lineHeight / 2));
    cursor.x += piece.pen.widthOf(piece.text);
  }

  void setWord() {
    float needed = 0;
    for (const Piece &piece : word)
      needed += piece.pen.widthOf(piece.text);
    if (!word.empty() && cursor.x > hang && cursor.x + needed > width && hang + needed <= width)
      cursor = {hang, cursor.y + lineHeight};
    for (Piece piece : std::exchange(word, {}))
      while (!piece.text.empty()) {
        const char *end = piece.text.end();
        float room = std::max(width - cursor.x + 0.5F, 2 * piece.pen.size);
        piece.pen.face->CalcTextSizeA(piece.pen.size, room, 0, piece.text.begin(), end, &end);
        size_t fitting = std::max<size_t>(end - piece.text.begin(), 1);
        set({piece.text.take_front(fitting), piece.pen});
        piece.text = piece.text.substr(fitting);
        if (!piece.text.empty())
          cursor = {hang, cursor.y + lineHeight};
      }
  }

  std::optional<ImVec2> origin;
  float width, lineHeight, hang;
  ImVec2 cursor;
  std::vector<Piece> word;
};

float setCode(llvm::StringRef code, bool isMlir, float size, float width,
              std::optional<ImVec2> at) {
  Typesetter lines(at, width, std::round(size * 1.15F), 2 * size);
  Pen plain = codePen(size, theme().text);
  const char *done = code.begin();
  for (llvm::StringRef line : llvm::split(isMlir ? code : "", '\n'))
    for (const Token &token : lexLine(line)) {
      lines.add({done, size_t(token.text.begin() - done)}, plain);
      lines.add(token.text, codePen(size, tokenColor(token.kind, Language::Mlir)));
      done = token.text.end();
    }
  lines.add({done, size_t(code.end() - done)}, plain);
  return lines.finish();
}

float paintBlock(const TextBlock &block, ImVec2 at, float width, float size, ImU32 color) {
  if (block.kind == TextBlock::Code)
    return paintCodeBlock(block.spans.empty() ? llvm::StringRef() : block.spans.front().text,
                          block.language, std::round(size * 0.9F), width, at);
  Typesetter lines(at, width, std::round(size * lineSpacing));
  for (const TextSpan &span : block.spans) {
    SpanStyle style = span.style;
    style.strong |= block.kind == TextBlock::Heading;
    lines.add(span.text, penFor(style, size, color));
  }
  return lines.finish();
}

} // namespace

float paintCodeBlock(llvm::StringRef code, llvm::StringRef language, float size, float width,
                     std::optional<ImVec2> at) {
  ImVec2 padding = px(10, 8);
  bool isMlir = language == "mlir";
  float inner = width - 2 * padding.x;
  float height = setCode(code, isMlir, size, inner, std::nullopt) + 2 * padding.y;
  if (at) {
    ImGui::GetWindowDrawList()->AddRectFilled(*at, *at + ImVec2(width, height), theme().panel,
                                              px(8));
    setCode(code, isMlir, size, inner, *at + padding);
  }
  return height;
}

void drawRichText(const RichText &text, float size, float widest, ImU32 color) {
  float width = std::min(ImGui::GetContentRegionAvail().x, widest), y = 0;
  ImVec2 origin = ImGui::GetCursorScreenPos();
  const TextBlock *before = nullptr;
  for (const TextBlock &block : text) {
    if (before)
      y += std::round(size * (block.depth && before->depth ? 0.25F : 0.55F));
    before = &block;
    float indent = std::min(size * 1.15F * float(block.depth), width / 2);
    Piece marker{block.marker, penFor({}, size, theme().accent)};
    if (!block.marker.empty())
      paintPiece(marker, origin + ImVec2(indent - marker.pen.widthOf(marker.text) - size * 0.35F,
                                         y + size * lineSpacing / 2));
    y += paintBlock(block, origin + ImVec2(indent, y), width - indent, size,
                    color ? color : theme().text);
  }
  ImGui::Dummy({width, y});
}

void drawLargeText(llvm::StringRef text, float size, ImU32 color, bool strong) {
  drawRichText({TextBlock{.spans = {{text.str(), {.strong = strong}}}}}, size, 1e9F, color);
}

} // namespace tilescope::gui
