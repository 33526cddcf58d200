// A bar for each step that changes the conversions, with a piece for each, and below them the list
// of one step.
#include "viz/results/ConversionsPicture.h"

#include "core/base/Error.h"
#include "core/model/LineText.h"
#include "core/numerics/TileCountsText.h"
#include "viz/Grid.h"

#include "llvm/ADT/STLExtras.h"

namespace tilescope::viz {

int64_t bytesOf(const ConversionsAtStep &step) {
  int64_t bytes = 0;
  for (const Conversion &conversion : step.conversions)
    bytes += conversion.bytes;
  return bytes;
}

const ConversionsAtStep &ConversionsChart::listed() const {
  auto later = std::ranges::upper_bound(steps, chosen, {}, &ConversionsAtStep::step);
  return later == steps.begin() ? *later : *std::prev(later);
}

std::vector<const ConversionsAtStep *> ConversionsChart::changes() const {
  std::vector<const ConversionsAtStep *> found;
  for (const ConversionsAtStep &step : steps)
    if (found.empty() || found.back()->conversions.size() != step.conversions.size() ||
        llvm::any_of(step.conversions, [&](const auto &each) { return each.madeAt == step.step; }))
      found.push_back(&step);
  return found;
}

std::string ConversionsChart::makerOf(const Conversion &conversion) const {
  auto maker = std::ranges::find(steps, conversion.madeAt, &ConversionsAtStep::step);
  return formatText("step {0} ({1})", conversion.madeAt, maker == steps.end() ? "" : maker->pass);
}

namespace {

const TextStyle heading{Color::Text, 14, Face::Bold}, body{Color::Text, 12.5},
    muted{Color::Muted, 11.5};

Color colorOf(std::optional<ConversionCost> cost) {
  constexpr Color::Role roles[] = {Color::Border, Color::Muted, Color::Warning, Color::Danger};
  return cost ? roles[static_cast<size_t>(*cost)] : Color::Padding;
}

class ConversionsPicture : public Picture {
public:
  explicit ConversionsPicture(ConversionsChart given)
      : chart(std::move(given)), changes(chart.changes()) {}

  void draw(Scene &scene, const View &view) override {
    constexpr double stepPitch = 40, rowPitch = 38;
    double width = scene.room.width;
    scene.text({0, 9}, "Layout conversions and their bytes", heading);
    std::vector<LegendEntry> legend;
    for (auto cost : {ConversionCost::Shared, ConversionCost::Warp, ConversionCost::Thread})
      legend.push_back({colorOf(cost), costText(cost)});
    legend.push_back({colorOf(ConversionCost::None), "no cost"});
    double y = paintLegend(scene, {0, 24}, width, legend) + 8;

    const ConversionsAtStep &listed = chart.listed();
    int64_t most = 1;
    for (const ConversionsAtStep *step : changes)
      most = std::max(most, bytesOf(*step));
    for (auto [index, step] : llvm::enumerate(changes)) {
      Rect row{0, y, width, stepPitch - 2};
      bool isListed = step->step <= listed.step &&
                      (index + 1 == changes.size() || changes[index + 1]->step > listed.step);
      drawRow(scene, view, row, {ConversionsChart::StepRow, {step->step}}, isListed);
      drawStep(scene, *step, row.grown(-6), most);
      y += stepPitch;
    }

    scene.text({0, y + 22},
               elided(formatText("At step {0} ({1})", listed.step, listed.pass), width, heading),
               heading);
    y += 38;
    if (listed.conversions.empty())
      scene.text({6, y + 10}, "There are none.", muted);
    for (auto [index, conversion] : llvm::enumerate(listed.conversions)) {
      Rect row{0, y, width, rowPitch - 2};
      drawRow(scene, view, row, {ConversionsChart::ConversionRow, {listed.step, int64_t(index)}},
              false);
      drawConversion(scene, conversion, row.grown(-6));
      y += rowPitch;
    }
  }

  Hint explain(const Hit &hit, const View &) override {
    if (hit.part == ConversionsChart::StepRow)
      return {formatText("Go to step {0}", hit.index[0])};
    const Conversion &conversion = chart.listed().conversions[hit.index[1]];
    return {formatText("Select printed line {0}", conversion.printedLine), conversion.printedLine};
  }

  void click(const Hit &, View &) override {}

private:
  static void drawRow(Scene &scene, const View &view, const Rect &row, const Hit &hit,
                      bool chosen) {
    if (chosen || view.hovered == hit)
      scene.fill(row, Color::Panel, 4);
    scene.hit(row, hit);
  }

  static void drawStep(Scene &scene, const ConversionsAtStep &step, const Rect &room,
                       int64_t most) {
    double taken =
        scene.text({room.right(), room.y + 5},
                   formatText("{0}, with {1}", step.conversions.size(), bytesText(bytesOf(step))),
                   {Color::Text, 12.5, Face::Bold, Align::Right});
    scene.text({room.x, room.y + 5},
               elided(formatText("{0}  {1}", step.step, step.pass), room.width - taken - 12, body),
               body);
    std::vector<const Conversion *> byCost;
    llvm::append_range(byCost, llvm::make_pointer_range(step.conversions));
    std::ranges::stable_sort(byCost, std::greater(), &Conversion::cost);
    double x = room.x;
    for (const Conversion *conversion : byCost) {
      double length = room.width * double(conversion->bytes) / double(most);
      scene.fill({x, room.y + 16, std::max(length - 1, 0.5), 11}, colorOf(conversion->cost));
      x += length;
    }
  }

  void drawConversion(Scene &scene, const Conversion &conversion, const Rect &room) const {
    scene.fill({room.x, room.y, 4, room.height}, colorOf(conversion.cost), 2);
    std::string cost = !conversion.cost                          ? "cost unknown"
                       : conversion.cost == ConversionCost::None ? "no cost"
                                                                 : costText(*conversion.cost);
    std::string what =
        formatText("{0}, {1}, {2}", conversion.layouts, bytesText(conversion.bytes), cost);
    std::string origin =
        formatText("from {0}, made by {1}", lineText(conversion.line, conversion.file),
                   chart.makerOf(conversion));
    scene.text({room.x + 12, room.y + 4}, elided(what, room.width - 12, body), body);
    scene.text({room.x + 12, room.y + 20}, elided(origin, room.width - 12, muted), muted);
  }

  ConversionsChart chart;
  std::vector<const ConversionsAtStep *> changes;
};

} // namespace

std::unique_ptr<Picture> conversionsPicture(ConversionsChart chart) {
  return std::make_unique<ConversionsPicture>(std::move(chart));
}

} // namespace tilescope::viz
