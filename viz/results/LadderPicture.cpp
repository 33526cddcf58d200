#include "core/base/Error.h"
#include "core/numerics/ExecutionSummary.h"
#include "viz/results/SpeedPictures.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>

namespace tilescope::viz {
namespace {

constexpr double top = 32, stepWidth = 34, figureWidth = 62;

class LadderPicture : public Picture {
public:
  LadderPicture(Ladder ladder, std::optional<StepRef> current)
      : ladder(std::move(ladder)), current(std::move(current)) {}

  void draw(Scene &scene, const View &view) override {
    double names = 0, bestGflops = 0;
    for (const Rung &rung : ladder.rungs) {
      names = std::max(names, textWidth(rung.name, {.size = 12}));
      bestSeconds = std::min(bestSeconds, rung.seconds.value_or(INFINITY));
      bestGflops = std::max(bestGflops, rung.gflops.value_or(0));
    }
    left = stepWidth + std::min(names, 0.36 * scene.room.width) + 10;
    width = std::max(scene.room.width - left - figureWidth, 60.0);
    double peak = bestGflops > 0 ? ladder.roofs.peakGflops : 0;
    bestWidth = peak > 0 ? width * std::min(bestGflops / peak, 1.0) : width;
    scene.text({0, 10}, bestGflops > 0 ? "GFLOP/s after each step" : "Speed after each step",
               {Color::Text, 14, Face::Bold});

    double y = top;
    for (size_t index = 0; index < ladder.rungs.size(); ++index)
      y = drawRung(scene, view, index, y);
    if (peak > 0) {
      double x = left + bestWidth * peak / bestGflops;
      scene.add(Path{.points = {{x, top - 10}, {x, y}}, .dashed = true});
      scene.text({x, 10}, formatText("peak {0:F0}", peak),
                 {Color::Muted, 11, Face::Sans, Align::Center});
    }
  }

  Hint explain(const Hit &hit, const View &) override {
    return {describeRung(ladder, hit.index.front())};
  }

private:
  /// A rung that gains, loses or has a new reason says so on a second line. Returns the y below.
  double drawRung(Scene &scene, const View &view, size_t index, double y) const {
    const Rung &rung = ladder.rungs[index];
    std::optional<Gain> gain = gainAt(ladder.rungs, index);
    bool newObstacle = index == 0 || ladder.rungs[index - 1].reason != rung.reason;
    bool explains = rung.seconds ? gain || index == 0 : newObstacle;
    Rect row{0, y, scene.room.width, explains ? 38.0 : 21.0};
    Hit hit{0, {static_cast<int64_t>(index)}};
    if (view.hovered == hit || current == rung.step)
      scene.fill(row, current == rung.step ? Color(Color::Accent).faded(0.16) : Color::Panel, 4);
    scene.hit(row, hit);

    double middle = y + 10.5;
    TextStyle name{gain ? Color::Text : Color::Muted, 12, gain ? Face::Bold : Face::Sans};
    scene.text({stepWidth - 6, middle}, rung.step.text(),
               {Color::Muted, 11, Face::Sans, Align::Right});
    scene.text({stepWidth, middle}, elided(rung.name, left - stepWidth - 8, name), name);
    if (!rung.seconds) {
      scene.text({left, middle}, "no speed", {Color::Muted, 11});
      if (explains)
        scene.text({stepWidth, middle + 17},
                   elided(rung.reason, left + width - stepWidth - 6, {.size = 11}),
                   {Color::Muted, 11});
      return y + row.height;
    }
    Color color = rung.baseline      ? Color::Muted
                  : !gain            ? Color(Color::Accent).faded(0.55)
                  : gain->factor > 1 ? Color::Good
                                     : Color::Danger;
    scene.fill({left, middle - 7, std::max(bestWidth * bestSeconds / *rung.seconds, 2.0), 14},
               color, 3);
    scene.text({scene.room.width - 4, middle},
               rung.gflops ? threeDigits(*rung.gflops) : durationText(*rung.seconds),
               {Color::Text, 12, name.face, Align::Right});
    if (explains) {
      double x = stepWidth;
      if (gain)
        x += 8 +
             scene.text({x, middle + 17}, gainText(ladder.rungs, index), {color, 11, Face::Bold});
      scene.text({x, middle + 17}, elided(reasonText(rung), left + width - x - 6, {.size = 11}),
                 {Color::Muted, 11});
    }
    return y + row.height;
  }

  Ladder ladder;
  std::optional<StepRef> current;
  /// Where the bars start, their room, and the longest one.
  double left = 0, width = 0, bestWidth = 0, bestSeconds = INFINITY;
};

} // namespace

std::string describeRung(const Ladder &ladder, size_t index) {
  const Rung &rung = ladder.rungs[index];
  std::vector<std::string> lines{formatText("Step {0}: {1}", rung.step.text(), rung.name)};
  if (rung.line)
    lines.back() += formatText(" (line {0})", rung.line);
  lines.push_back(rung.seconds ? speedText(*rung.seconds, rung.gflops.value_or(0), 0) : "No speed");
  lines.push_back(gainText(ladder.rungs, index));
  if (rung.intensity)
    lines.push_back(threeDigits(*rung.intensity) + " operations for each byte in the hot loop");
  lines.push_back(reasonText(rung));
  std::erase(lines, "");
  return llvm::join(lines, "\n");
}

std::unique_ptr<Picture> ladderPicture(Ladder ladder, std::optional<StepRef> current) {
  return std::make_unique<LadderPicture>(std::move(ladder), std::move(current));
}

} // namespace tilescope::viz
