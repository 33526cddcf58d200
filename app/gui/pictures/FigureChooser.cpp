#include "app/gui/pictures/FigureChooser.h"

#include "app/gui/pictures/MenuEntry.h"
#include "app/gui/teaching/LessonPlayer.h"

namespace tilescope::gui {

void FigureChooser::offer(const std::vector<Figure> &next) {
  if (next == figures)
    return;
  figures = next;
  auto preferred = std::ranges::find(figures, preferredKind, &Figure::kind);
  chosen = preferred == figures.end() ? 0 : preferred - figures.begin();
}

static std::string entryOf(const Figure &figure) {
  return figure.printedLine
             ? formatText("{0}  (printed line {1})", figure.title, figure.printedLine)
             : figure.title;
}

std::optional<PictureView::Click> FigureChooser::draw(App &app, const char *id,
                                                      llvm::StringRef note) {
  if (!note.empty()) {
    paragraph(note, theme().muted, Font::Small);
    probe("figure note", note);
  }
  if (figures.size() == 1 || isPresenting(app)) {
    ImGui::AlignTextToFramePadding();
    paragraph(figures[chosen].title, 0, Font::Strong);
    probe("figure", figures[chosen].title);
  } else {
    std::string count = formatText("{0} of {1}", chosen + 1, figures.size());
    if (dropDown("figure", figures[chosen].title,
                 ImGui::GetContentRegionAvail().x - textWidth(count) - px(10))) {
      for (auto [index, figure] : llvm::enumerate(figures)) {
        ImGui::PushID(int(index));
        if (menuEntry(entryOf(figure), index == chosen)) {
          chosen = index;
          preferredKind = figure.kind == figures.front().kind ? "" : figure.kind;
        }
        ImGui::PopID();
      }
      ImGui::EndPopup();
    }
    ImGui::SameLine();
    label(count, theme().muted);
  }
  if (llvm::Error error = view.show(figures[chosen])) {
    callout(llvm::toString(std::move(error)), Tone::Bad);
    return std::nullopt;
  }
  view.continueHeader();
  return view.draw(app, id);
}

} // namespace tilescope::gui
