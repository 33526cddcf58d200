#include "app/gui/widgets/CodeChips.h"

#include "app/gui/widgets/CodePainter.h"
#include "app/gui/widgets/Widgets.h"
#include "core/protocol/requests/FigureRequest.h"
#include "core/session/Run.h"

#include <cmath>

namespace tilescope::gui {
namespace {

constexpr float padding = 4, thumbnailSide = 12;

std::vector<std::string> layoutAttributes() {
  std::vector<std::string> names;
  for (const viz::ThumbnailKind &kind : Registered<viz::ThumbnailKind>::all())
    llvm::append_range(names, kind.attributes);
  return names;
}

void paintThumbnail(const viz::Thumbnail &thumbnail, ImVec2 corner, float side, float gap) {
  auto at = [&](int row, int column) {
    return ImVec2(std::round(corner.x + side * column / thumbnail.columns),
                  std::round(corner.y + side * row / thumbnail.rows));
  };
  for (int row = 0; row < thumbnail.rows; ++row)
    for (int column = 0; column < thumbnail.columns; ++column) {
      viz::Rgba color = viz::resolve(thumbnail.cells[row * thumbnail.columns + column],
                                     theme().dark ? viz::Theme::Dark : viz::Theme::Light);
      ImGui::GetWindowDrawList()->AddRectFilled(
          at(row, column), at(row + 1, column + 1) - ImVec2(gap, gap),
          IM_COL32(color.red, color.green, color.blue, color.alpha));
    }
}

float contentWidth(const Chip &chip) {
  return textWidth(chip.label, Font::Small) + (chip.layout.empty() ? 0 : px(thumbnailSide + 3));
}

} // namespace

CodeChips::CodeChips() : ChipFinder(layoutAttributes()) {}

int CodeChips::columnsFor(const Chip &chip) {
  return static_cast<int>(std::ceil((contentWidth(chip) + px(padding)) / CodePainter::advance()));
}

const viz::Thumbnail *CodeChips::thumbnailOf(llvm::StringRef layout, const Indices &shape) {
  TypedFigureRequest request{spelledOut(layout), shape};
  auto found = thumbnails.find({request.text, shape});
  if (found == thumbnails.end()) {
    const Reply<std::vector<Figure>> &reply = run->ask(request);
    if (!reply.done())
      return nullptr;
    found = thumbnails.try_emplace({request.text, shape}).first;
    for (const viz::ThumbnailKind &kind : Registered<viz::ThumbnailKind>::all())
      if (!found->second && reply.answer() && !reply.answer()->empty())
        found->second = kind.read(reply.answer()->front());
    run->forget(request);
  }
  // The line's shape need not be this layout's, which then shows a shape of its own.
  if (!found->second && !shape.empty())
    return thumbnailOf(layout, {});
  return found->second ? &*found->second : nullptr;
}

void CodeChips::paint(const Chip &chip, ImVec2 min, ImVec2 max, bool hovered,
                      llvm::StringRef name) {
  llvm::StringRef text = chip.meaning.empty() ? chip.spelling : chip.meaning;
  bool isAttribute = text.starts_with("#") || text.starts_with("[");
  ImU32 color = isAttribute ? theme().attribute : theme().type;
  ImGui::GetWindowDrawList()->AddRectFilled(min + px(0, 1.5F), max - px(0, 1.5F),
                                            faded(color, hovered ? 0.26F : 0.12F), px(4));
  ImVec2 at((min.x + max.x - contentWidth(chip)) / 2, (min.y + max.y) / 2);
  const viz::Thumbnail *thumbnail =
      chip.layout.empty() ? nullptr : thumbnailOf(chip.layout, chip.shape);
  if (thumbnail)
    paintThumbnail(*thumbnail, at - px(0, thumbnailSide / 2), px(thumbnailSide), 0);
  if (!chip.layout.empty())
    at.x += px(thumbnailSide + 3);
  paintText(at - ImVec2(0, fontSize(Font::Small) / 2), chip.label, color, Font::Small);
  if (!name.empty())
    probe(name,
          chip.label +
              (thumbnail ? formatText(" [{0}x{1}]", thumbnail->rows, thumbnail->columns) : ""),
          min, max);
}

void CodeChips::explain(const Chip &chip) {
  ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
  std::string text = chip.meaning.empty() ? spelledOut(chip.span)
                                          : formatText("{0} = {1}", chip.spelling, chip.meaning);
  beginTooltip();
  if (const auto *thumbnail =
          chip.layout.empty() ? nullptr : thumbnailOf(chip.layout, chip.shape)) {
    paintThumbnail(*thumbnail, ImGui::GetCursorScreenPos(), px(64), px(1));
    ImGui::Dummy(px(64, 64));
    ImGui::SameLine();
  }
  ImGui::BeginGroup();
  label(text, 0, Font::Code);
  probe("tooltip", text);
  label("A click opens it. O opens all of the selected line.", theme().muted, Font::Small);
  ImGui::EndGroup();
  endTooltip();
}

} // namespace tilescope::gui
