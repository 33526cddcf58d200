#include "app/gui/desk/Desk.h"
#include "app/gui/pictures/ScenePainter.h"
#include "app/gui/shell/Files.h"
#include "app/gui/shell/Settings.h"
#include "app/gui/teaching/Gallery.h"
#include "app/gui/views/Views.h"
#include "app/gui/widgets/QuickPick.h"
#include "core/session/queries/Lessons.h"

#include "llvm/Support/Path.h"

#include <cmath>

namespace tilescope::gui {
namespace {

struct Lessons {
  Lessons() {
    for (const std::string &path : bundledFiles(".lesson"))
      if (std::optional<Lesson> lesson = llvm::expectedToOptional(readLesson(path)))
        all.emplace_back(path, std::move(*lesson));
  }
  std::vector<std::pair<std::string, Lesson>> all;
};

/// Lays cards out in equal columns.
class CardGrid {
public:
  CardGrid(float room, float leastWidth) {
    columns = std::max(1, static_cast<int>((room + px(12)) / (leastWidth + px(12))));
    width = std::floor((room - (columns - 1) * px(12)) / columns);
  }

  /// Returns whether the card was chosen. Text drawn with `write` goes on it.
  bool card(llvm::StringRef name, float height) {
    if (count++ % columns)
      ImGui::SameLine(0, px(12));
    ImVec2 at = ImGui::GetCursorScreenPos();
    ImGui::GetWindowDrawList()->AddRectFilled(at, at + ImVec2(width, height), theme().panel, px(8));
    bool chosen = blankButton(name, {width, height}, 0, faded(theme().hovered, 0.4F));
    ImGui::GetWindowDrawList()->AddRect(at, at + ImVec2(width, height),
                                        ImGui::IsItemHovered() ? theme().accent : theme().border,
                                        px(8));
    return chosen;
  }

  /// A title, and below it as much of `text` as the card holds.
  void write(float y, llvm::StringRef title, llvm::StringRef text) const {
    ImVec2 at = ImGui::GetItemRectMin() + ImVec2(px(12), y);
    paintText(at, title, theme().text, Font::Strong, width - px(24));
    ImGui::PushClipRect(at, ImGui::GetItemRectMax() - px(0, 6), true);
    paintWrapped(at + px(0, 21), text, theme().muted, Font::Small, width - px(24));
    ImGui::PopClipRect();
  }

  float width;

private:
  int columns, count = 0;
};

void paintThumbnail(const Gallery::Sample &sample, ImVec2 min, ImVec2 max) {
  if (!sample.picture)
    return paintSpinner((min + max) * 0.5F);
  const viz::Rect &extent = sample.picture->bounds;
  double scale = std::min((max.x - min.x) / extent.width, (max.y - min.y) / extent.height);
  paintScene(sample.picture->scene,
             {(min.x + max.x - (extent.x + extent.right()) * scale) / 2,
              (min.y + max.y - (extent.y + extent.bottom()) * scale) / 2},
             scale);
}

void openSample(App &app, const Gallery::Sample &sample) {
  app.unlessUnsaved([&app, path = sample.path, step = sample.step] {
    app.report(openWithDesk(app, defaultOptions(app, path)));
    if (app.run() && wasRemembered(app))
      return;
    app.stepTo({step});
    app.pane = "layout";
  });
}

void section(llvm::StringRef title, llvm::StringRef aside) {
  ImGui::Dummy(px(0, 4));
  label(title, 0, Font::Heading);
  paintText(ImGui::GetItemRectMax() + px(12, -16), aside, theme().faint, Font::Small);
}

void drawSamples(App &app, float room, Gallery::Shelf shelf) {
  CardGrid grid(room, px(250));
  for (Gallery::Sample &sample : app.state<Gallery>().samples) {
    if (sample.shelf != shelf)
      continue;
    std::string name = "sample " + sample.title;
    if (grid.card(name, px(212)))
      openSample(app, sample);
    probe(name, sample.picture ? "picture" : "");
    if (!ImGui::IsItemVisible())
      continue;
    sample.wanted = true;
    ImVec2 min = ImGui::GetItemRectMin();
    paintThumbnail(sample, min + px(12, 12), min + ImVec2(grid.width - px(12), px(128)));
    grid.write(px(138), sample.title, sample.summary);
  }
}

void drawIntroduction(App &app) {
  ImGui::Dummy(px(0, 2));
  label("Tilescope", 0, Font::Title);
  ImGui::SetCursorPosY(ImGui::GetCursorPosY() - px(8));
  paragraph("Step through an MLIR pipeline. See what each rewrite did, why a pattern did not fire, "
            "where an element lives, and which step made the numbers wrong.",
            theme().muted);
  if (button("Open a file…", Look::Primary))
    app.execute("file.open");
  const std::vector<std::string> &recent = app.state<Settings>().recent;
  ImGui::SameLine();
  ImGui::AlignTextToFramePadding();
  label(recent.empty() ? "or drop a .mlir file, a dump log or a trace on this window" : "  Recent",
        theme().faint);
  for (const std::string &path : llvm::ArrayRef(recent).take_front(5)) {
    llvm::StringRef name = llvm::sys::path::filename(path);
    sameLineIfFits(buttonWidth(name));
    ImGui::PushID(path.c_str());
    if (button(name))
      openPath(app, path);
    ImGui::PopID();
    tooltip(path);
  }
}

void pickSample(App &app) {
  std::vector<Picker::Item> items;
  for (const Gallery::Sample &sample : app.state<Gallery>().samples)
    items.push_back(
        {sample.title, sample.summary, sample.shelf == Gallery::Shelf::Broken ? "to debug" : ""});
  quickPick(app, "Samples", std::move(items),
            [&app](size_t at) { openSample(app, app.state<Gallery>().samples[at]); });
}

void showStartPage(App &app) {
  auto closeAll = [&app] {
    while (app.run())
      app.session.close(0);
  };
  app.unlessUnsaved(closeAll, {Leaving::Runs::All});
}

Commands commands{{.id = "file.sample",
                   .menu = "File",
                   .title = "Open a sample…",
                   .run = pickSample,
                   .enabled = always,
                   .order = 115},
                  {.id = "file.start",
                   .menu = "File",
                   .title = "Close all, and show the start page",
                   .run = showStartPage,
                   .order = 901}};

} // namespace

void drawStartPage(App &app) {

  float room = std::min(ImGui::GetContentRegionAvail().x - px(24), px(1360));
  float margin = std::floor((ImGui::GetContentRegionAvail().x - room) / 2);
  ImGui::Indent(margin);
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, px(8, 12));
  drawIntroduction(app);
  section("Lessons", "a course for those who know C and matrices, and no MLIR");
  CardGrid grid(room, room >= px(1150) ? room / 5 - px(12) : room / 3 - px(12));
  for (const auto &[path, lesson] : app.state<Lessons>().all) {
    if (grid.card(lesson.title, px(76)))
      openPath(app, path);
    grid.write(px(11), lesson.title, lesson.summary);
  }
  section("Samples", "for each target");
  drawSamples(app, room, Gallery::Shelf::Targets);
  section("Something is wrong with these", "find out what");
  drawSamples(app, room, Gallery::Shelf::Broken);
  section("More samples", "one feature each");
  drawSamples(app, room, Gallery::Shelf::More);
  ImGui::PopStyleVar();
  ImGui::Unindent(margin);
  app.state<Gallery>().advance();
}

} // namespace tilescope::gui
