#include "core/base/Error.h"
#include "core/numerics/ExecutionSummary.h"
#include "viz/results/SpeedPictures.h"

#include <cmath>

namespace tilescope::viz {
namespace {

/// A logarithmic axis from one whole power of its base to another.
struct Axis {
  double base, least = INFINITY, most = -INFINITY;

  double power(double value) const { return std::log(value) / std::log(base); }
  void cover(double value) {
    least = std::min(least, std::floor(power(value) - 0.05));
    most = std::max(most, std::ceil(power(value) + 0.05));
  }
  double share(double value) const { return (power(value) - least) / (most - least); }
  double at(double exponent) const { return std::pow(base, exponent); }
};

class RooflinePicture : public Picture {
public:
  RooflinePicture(Ladder given, std::optional<StepRef> current)
      : ladder(std::move(given)), current(std::move(current)) {
    for (auto [index, rung] : llvm::enumerate(ladder.rungs))
      if (rung.gflops && rung.intensity) {
        placed.push_back(index);
        across.cover(*rung.intensity);
        up.cover(*rung.gflops);
      }
    if (const Roofs &roofs = ladder.roofs; roofs.peakGflops > 0) {
      up.cover(roofs.peakGflops);
      across.cover(roofs.peakGflops / roofs.firstCache / 2);
      across.cover(roofs.peakGflops / roofs.memory);
    }
  }

  void draw(Scene &scene, const View &view) override {
    scene.text({0, 10}, "GFLOP/s", {Color::Text, 14, Face::Bold});
    if (placed.empty()) {
      scene.paragraph({0, 32}, scene.room.width,
                      "No step has a place yet. That takes a speed, arithmetic that can be "
                      "counted, and a loop that computes.",
                      {Color::Muted});
      return;
    }
    plot = {40, 30, scene.room.width - 56, std::clamp(scene.room.height - 84, 200.0, 620.0)};
    drawAxes(scene);
    drawRoofs(scene);
    drawSteps(scene, view);
  }

  Hint explain(const Hit &hit, const View &) override {
    return {describeRung(ladder, hit.index.front())};
  }

private:
  Point place(double intensity, double gflops) const {
    return {plot.x + plot.width * across.share(intensity),
            plot.y + plot.height * (1 - up.share(gflops))};
  }

  void drawAxes(Scene &scene) const {
    double bottom = plot.y + plot.height;
    Color faint = Color(Color::Border).faded(0.5);
    for (int power = up.least; power <= up.most; ++power) {
      double y = place(1, up.at(power)).y;
      scene.line({plot.x, y}, {plot.x + plot.width, y}, faint);
      scene.text({plot.x - 6, y}, threeDigits(up.at(power)),
                 {Color::Muted, 11, Face::Sans, Align::Right});
    }
    for (int power = across.least; power <= across.most; ++power) {
      double x = place(across.at(power), 1).x;
      scene.line({x, plot.y}, {x, bottom}, faint);
      scene.text({x, bottom + 12},
                 (power < 0 ? "1/" : "") + threeDigits(across.at(std::abs(power))),
                 {Color::Muted, 11, Face::Sans, Align::Center});
    }
    scene.text({plot.center().x, bottom + 32}, "operations for each byte that the hot loop loads",
               {Color::Muted, 11, Face::Sans, Align::Center});
  }

  void drawRoofs(Scene &scene) const {
    const Roofs &roofs = ladder.roofs;
    double peak = roofs.peakGflops > 0 ? roofs.peakGflops : up.at(up.most);
    const std::pair<const char *, double> slopes[] = {
        {"L1", roofs.firstCache}, {"L2", roofs.secondCache}, {"memory", roofs.memory}};
    double legend = plot.y + plot.height - 12 - 16 * (std::size(slopes) - 1);
    for (auto [index, slope] : llvm::enumerate(slopes)) {
      auto [name, bandwidth] = slope;
      double from = std::max(across.at(across.least), up.at(up.least) / bandwidth),
             to = std::min(across.at(across.most), peak / bandwidth);
      Color color = Color::heat(0.35 + 0.3 * index);
      if (from < to)
        scene.line(place(from, from * bandwidth), place(to, to * bandwidth), color, 1.6);
      Point end{plot.x + plot.width - 8, legend + 16 * index};
      scene.line(end - Point{16, 0}, end, color, 2);
      scene.text(end - Point{22, 0}, formatText("{0}: {1} GB/s", name, threeDigits(bandwidth)),
                 {Color::Muted, 11, Face::Sans, Align::Right});
    }
    if (roofs.peakGflops <= 0)
      return;
    Point corner = place(peak / roofs.firstCache, peak), end{plot.x + plot.width, corner.y};
    scene.line(corner, end, Color::Text, 1.6);
    scene.text(end - Point{4, 10}, formatText("peak {0:F0}", peak),
               {Color::Text, 11, Face::Sans, Align::Right});
  }

  /// Steps that follow each other at one place share a label.
  void drawSteps(Scene &scene, const View &view) const {
    constexpr double near = 18, radius = 5;
    auto placeOf = [&](size_t index) {
      return place(*ladder.rungs[index].intensity, *ladder.rungs[index].gflops);
    };
    auto distance = [](Point one, Point other) {
      return std::hypot(one.x - other.x, one.y - other.y);
    };
    std::vector<std::pair<size_t, size_t>> groups;
    for (size_t index : placed)
      if (groups.empty() || distance(placeOf(groups.back().first), placeOf(index)) > near)
        groups.emplace_back(index, index);
      else
        groups.back().second = index;
    for (auto [from, to] : llvm::zip(groups, llvm::drop_begin(groups))) {
      Point start = placeOf(from.second), end = placeOf(to.first);
      double part = (radius + 4) / std::max(distance(start, end), near);
      Point gap{(end.x - start.x) * part, (end.y - start.y) * part};
      scene.arrow(start + gap, end - gap, Color::Muted, 1);
    }
    for (size_t index : placed) {
      Hit hit{0, {static_cast<int64_t>(index)}};
      Rect dot = Rect{placeOf(index).x, placeOf(index).y, 0, 0}.grown(radius);
      scene.add(Box{dot, ladder.rungs[index].baseline ? Color::Muted : Color::Accent,
                    Color::Background, 1, radius});
      scene.hit(dot.grown(3), hit);
    }
    for (size_t index : placed)
      if (current == ladder.rungs[index].step || view.hovered == Hit{0, {int64_t(index)}})
        scene.outline(Rect{placeOf(index).x, placeOf(index).y, 0, 0}.grown(radius + 3), Color::Text,
                      1.5, radius + 3);
    std::vector<Rect> taken;
    for (auto [first, last] : groups) {
      std::string label = ladder.rungs[first].step.text();
      if (last != first)
        label += "–" + ladder.rungs[last].step.text();
      TextStyle style{Color::Text, 11, Face::Bold};
      Rect room{placeOf(first).x + 12, placeOf(first).y + 2, textWidth(label, style), 13};
      while (llvm::any_of(taken, [&](const Rect &other) { return other.touches(room); }))
        room.y += 14;
      taken.push_back(room);
      scene.text({room.x, room.center().y}, label, style);
    }
  }

  Ladder ladder;
  std::optional<StepRef> current;
  /// The rungs that have a place.
  std::vector<size_t> placed;
  Axis across{2}, up{10};
  Rect plot;
};

} // namespace

std::unique_ptr<Picture> rooflinePicture(Ladder ladder, std::optional<StepRef> current) {
  return std::make_unique<RooflinePicture>(std::move(ladder), std::move(current));
}

} // namespace tilescope::viz
