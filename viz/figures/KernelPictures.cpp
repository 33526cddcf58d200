// The two pictures that are mostly words: a lowering's checklist, and the counts of a loop.

#include "core/base/Error.h"
#include "core/model/figures/KernelFigures.h"
#include "core/model/figures/LoopFigure.h"
#include "core/numerics/ProfileText.h"
#include "viz/Picture.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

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

class LoopPicture : public Picture {
public:
  explicit LoopPicture(LoopFigure data) : figure(std::move(data)) {}

  void draw(Scene &scene, const View &) override {
    double width = std::min(scene.room.width, 820.0);
    if (!figure.facts) {
      scene.paragraph({0, 0}, width, figure.whyNone, {Color::Muted});
      return;
    }
    const LoopFacts &loop = *figure.facts;
    double y = scene.paragraph({0, 0}, width,
                               "In each iteration of the machine code for " + figure.machine,
                               {Color::Text, 14, Face::Bold});
    if (figure.unrolled)
      y = scene.paragraph({0, y + 3}, width,
                          "LLVM has unrolled this loop whole, so this is the loop around it.",
                          {Color::Muted, 12});
    y = drawCounts(scene, y + 10, width);
    for (const SpeedFinding &fault : loop.faults) {
      drawVerdict(scene, {11, y + 9}, false);
      y = scene.paragraph({30, y}, width - 30, fault.message);
      y = scene.paragraph({30, y + 3}, width - 30, fault.cure, {Color::Muted, 12}) + 12;
    }
    if (loop.keepsSumsInRegisters() && loop.accumulators && loop.faults.empty()) {
      drawVerdict(scene, {11, y + 9}, true);
      y = 12 + scene.paragraph({30, y}, width - 30,
                               "The accumulator stays in registers: the loop stores and spills "
                               "nothing.");
    }
    scene.paragraph({0, y}, width, llvm::join(remarksOn(loop, figure.machine), " "),
                    {Color::Muted});
  }

private:
  /// Returns the y below them.
  double drawCounts(Scene &scene, double top, double width) const {
    std::array<LoopCount, 6> counts = countsOf(*figure.facts);
    size_t across = width >= 420 ? 3 : 2, rows = counts.size() / across;
    Size card{(width + 10) / across - 10, 52};
    for (auto [index, each] : llvm::enumerate(counts)) {
      size_t row = index / across;
      Rect box{index % across * (card.width + 10), top + row * (card.height + 10), card.width,
               card.height};
      scene.add(Box{box, Color::Panel, Color::Border, 1, 6});
      double taken = scene.text({box.x + 12, box.y + 26}, std::to_string(each.count),
                                {each.count ? Color::Text : Color::Muted, 24, Face::Bold});
      scene.text({box.x + 20 + taken, box.y + 30}, each.noun, {Color::Muted});
    }
    return top + rows * (card.height + 10) + 6;
  }

  LoopFigure figure;
};

PictureRegistration<ChecklistFigure, ChecklistPicture> checklistRegistration;
PictureRegistration<LoopFigure, LoopPicture> loopRegistration;

} // namespace
} // namespace tilescope::viz
