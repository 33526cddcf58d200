// The two pictures that are mostly words: a lowering's checklist, and the counts of a loop.

#include "core/base/Error.h"
#include "core/model/figures/KernelFigures.h"
#include "viz/Picture.h"

#include "llvm/ADT/STLExtras.h"

namespace tilescope::viz {
namespace {

/// A tick or a cross in a disc, so that the verdict does not rest on colour.
void drawVerdict(Scene &scene, Point center, bool good) {
  Color color = good ? Color::Good : Color::Danger;
  scene.fill(Rect{center.x, center.y, 0, 0}.grown(9), color.faded(0.22), 9);
  if (good)
    return scene.add(Path{
        {center + Point{-4, 0}, center + Point{-1, 3.5}, center + Point{4.5, -3.5}}, color, 1.8});
  for (double slant : {-3.5, 3.5})
    scene.line(center + Point{-3.5, slant}, center + Point{3.5, -slant}, color, 1.8);
}

class ChecklistPicture : public Picture {
public:
  explicit ChecklistPicture(ChecklistFigure data) : figure(std::move(data)) {
    for (Checklist &list : figure.checklists)
      std::ranges::stable_partition(list.requirements, std::logical_not(), &Requirement::met);
  }

  std::vector<Control> controls() const override {
    std::vector<std::string> names;
    names.reserve(figure.checklists.size());
    for (const Checklist &list : figure.checklists)
      names.push_back(list.lowering);
    return {Control::choice("for", "Lowering", names)};
  }

  void draw(Scene &scene, const View &view) override {
    const Checklist &list = figure.checklists[view["for"]];
    double width = std::min(scene.room.width, 820.0), column = (width - 44) / 2;
    size_t unmet = std::ranges::count(list.requirements, false, &Requirement::met);
    std::string verdict =
        unmet ? formatText("{0} of {1} requirements not met", unmet, list.requirements.size())
              : "every requirement is met";
    double y = scene.paragraph({0, 0}, width, list.lowering + ": " + verdict,
                               {Color::Text, 14, Face::Bold});
    y = scene.paragraph({0, y + 4}, width, figure.types, {Color::Muted, 11, Face::Mono}) + 22;
    scene.text({30, y}, "This contraction", {Color::Muted, 11});
    scene.text({44 + column, y}, "What is needed", {Color::Muted, 11});
    y += 12;
    for (const Requirement &requirement : list.requirements) {
      scene.line({0, y}, {width, y});
      y += 8;
      drawVerdict(scene, {11, y + 9}, requirement.met);
      TextStyle style{requirement.met ? Color::Muted : Color::Text};
      y = std::max(scene.paragraph({30, y}, column, requirement.actual, style),
                   scene.paragraph({44 + column, y}, column, requirement.needed, style));
      if (!requirement.met)
        y = scene.paragraph({30, y + 3}, width - 30, "Fix: " + requirement.fix,
                            {Color::Accent, 13, Face::Bold});
      y += 8;
    }
  }

private:
  ChecklistFigure figure;
};

/// A hit's index is the printed line that it leads to.
class LoopPicture : public Picture {
public:
  explicit LoopPicture(LoopFigure data) : figure(std::move(data)) {}

  void draw(Scene &scene, const View &view) override {
    double width = std::min(scene.room.width, 820.0);
    scene.text({0, 9}, "In each iteration", {Color::Text, 14, Face::Bold});
    size_t across = width >= 760 ? 4 : 2, longest = 1;
    for (const auto &tallies : figure.work)
      longest = std::max(longest, tallies.size());
    Size card{(width + 10) / across - 10, 62.0 + 17 * longest};
    for (size_t work = 0; work < figure.work.size(); ++work) {
      size_t row = work / across;
      drawCard(scene, view, static_cast<LoopFigure::Work>(work),
               {work % across * (card.width + 10), 28 + row * (card.height + 10), card.width,
                card.height});
    }
    size_t rows = figure.work.size() / across;
    double y = 34 + rows * (card.height + 10);
    if (figure.reloaded)
      y = drawFinding(
          scene, y, width, figure.reloadLine,
          formatText(
              "The accumulator does not stay in registers: each iteration loads it anew ({0} "
              "loaded, {1} carried). Hoist its load and store out of the loop.",
              figure.reloaded, figure.carried));
    else if (figure.carried)
      y = drawFinding(
          scene, y, width, 0,
          formatText("The accumulator stays in registers: the loop carries it, as {0} value{1}.",
                     figure.carried, figure.carried == 1 ? "" : "s"));
    if (figure.allocaLine)
      y = drawFinding(scene, y, width, figure.allocaLine,
                      "An alloca in the loop makes the stack grow with each iteration.");
    if (uint32_t multiplies = figure.total(LoopFigure::Multiplies))
      scene.paragraph(
          {0, y}, width,
          formatText("{0:F2} loads for each multiply. These are ops in the IR; LLVM may still "
                     "split, merge or move them.",
                     double(figure.total(LoopFigure::Loads)) / multiplies),
          {Color::Muted});
  }

  Hint explain(const Hit &hit, const View &) override {
    return {formatText("line {0}", hit.index[0]), static_cast<uint32_t>(hit.index[0])};
  }

private:
  void drawCard(Scene &scene, const View &view, LoopFigure::Work work, const Rect &card) const {
    constexpr const char *names[][2] = {{"multiply", "multiplies"},
                                        {"load", "loads"},
                                        {"store", "stores"},
                                        {"shuffle", "shuffles"}};
    scene.add(Box{card, Color::Panel, Color::Border, 1, 6});
    uint32_t total = figure.total(work);
    double left = card.x + 12, y = card.y + 58;
    double taken = scene.text({left, card.y + 26}, std::to_string(total),
                              {total ? Color::Text : Color::Muted, 26, Face::Bold});
    scene.text({left + taken + 8, card.y + 30}, names[work][total != 1], {Color::Muted});
    for (const LoopFigure::Tally &tally : figure.work[work]) {
      Hit hit{0, {tally.printedLine}};
      TextStyle style{view.focus() == hit ? Color::Accent : Color::Text, 11, Face::Mono};
      scene.text({left, y},
                 elided(formatText("{0} {1}", tally.count, tally.op), card.width - 20, style),
                 style);
      scene.hit({card.x, y - 8, card.width, 17}, hit);
      y += 17;
    }
  }

  /// A finding with a line is a fault there. Returns the y below it.
  static double drawFinding(Scene &scene, double top, double width, uint32_t line,
                            const std::string &text) {
    drawVerdict(scene, {11, top + 9}, line == 0);
    double bottom = scene.paragraph({30, top}, width - 30, text);
    if (line)
      scene.hit({0, top, width, bottom - top}, {0, {line}});
    return bottom + 12;
  }

  LoopFigure figure;
};

PictureRegistration<ChecklistFigure, ChecklistPicture> checklistRegistration;
PictureRegistration<LoopFigure, LoopPicture> loopRegistration;

} // namespace
} // namespace tilescope::viz
