#include "viz/traffic/TrafficPicture.h"

#include "core/base/Error.h"
#include "core/numerics/TileCountsText.h"
#include "core/numerics/TrafficText.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

namespace tilescope::viz {

Color colorOf(const BufferTraffic &buffer) {
  constexpr std::array others{3, 4, 6};
  return Color::series(buffer.role == MatrixRole::None ? others[buffer.id % others.size()]
                                                       : static_cast<int>(buffer.role));
}

namespace {

const TextStyle heading{Color::Text, 14, Face::Bold}, muted{Color::Muted, 11.5};
const TextStyle figure{Color::Text, 12.5, Face::Sans, Align::Right};
constexpr double rowPitch = 24, inset = 8;

class TrafficPicture : public Picture {
public:
  explicit TrafficPicture(TrafficChart given) : chart(std::move(given)) {}

  void draw(Scene &scene, const View &view) override {
    double width = scene.room.width;
    double y = drawHeading(scene, 0, levelName(chart.level) + " misses",
                           describe(chosen().caches[chart.level]));
    double spare = scene.room.height - 130 - rowPitch * double(chosen().buffers.size());
    double pitch = std::clamp(spare / double(chart.steps.size()), 40.0, 72.0);
    for (size_t index = 0; index < chart.steps.size(); ++index, y += pitch)
      drawStep(scene, view, index, {0, y, width, pitch - 2});
    y = drawHeading(scene, y + 14, "Buffers", chart.steps[chart.chosen].title);
    drawBuffers(scene, view, y);
  }

  Hint explain(const Hit &hit, const View &) override {
    if (hit.part == TrafficChart::BufferRow) {
      const BufferTraffic &buffer = chosen().buffers[hit.index[0]];
      std::string text = titleOf(buffer) + ", " + bytesText(buffer.bytes);
      if (!buffer.madeFrom.empty())
        text += ", filled from " + buffer.madeFrom;
      return {text + levelsText(buffer.levels), buffer.printedLine};
    }
    const TrafficChart::Step &step = chart.steps[hit.index[0]];
    std::string text = step.title + levelsText(step.traffic.levels);
    std::vector<size_t> order = worstFirst(step.traffic);
    for (size_t index : llvm::ArrayRef(order).take_front(6)) {
      const BufferTraffic &buffer = step.traffic.buffers[index];
      text += formatText("\n{0}: {1} misses, {2} of each line used", titleOf(buffer),
                         briefCount(of(buffer).misses), shareText(of(buffer).lineUse()));
    }
    return {text};
  }

  void click(const Hit &, View &) override {}

private:
  const StepTraffic &chosen() const { return chart.steps[chart.chosen].traffic; }
  const LevelTraffic &of(const auto &subject) const { return subject.levels[chart.level]; }

  static std::string levelsText(llvm::ArrayRef<LevelTraffic> levels) {
    std::string text;
    for (auto [index, level] : llvm::enumerate(levels))
      text += formatText("\n{0}: {1} of {2} accesses miss", levelName(index),
                         countText(level.misses), countText(level.accesses));
    return text;
  }

  std::vector<size_t> worstFirst(const StepTraffic &traffic) const {
    auto order = llvm::to_vector(llvm::seq(traffic.buffers.size()));
    llvm::stable_sort(order, [&](size_t a, size_t b) {
      return of(traffic.buffers[a]).misses > of(traffic.buffers[b]).misses;
    });
    return {order.begin(), order.end()};
  }

  static double drawHeading(Scene &scene, double y, std::string title, llvm::StringRef detail) {
    double x = inset + scene.text({inset, y + 10}, std::move(title), heading) + 10;
    scene.text({x, y + 11}, elided(detail, scene.room.width - x, muted), muted);
    return y + 28;
  }

  void drawStep(Scene &scene, const View &view, size_t index, const Rect &row) const {
    const auto &[title, traffic] = chart.steps[index];
    Hit hit{TrafficChart::StepBar, {int64_t(index)}};
    if (index == chart.chosen && chart.steps.size() > 1)
      scene.fill(row, Color(Color::Accent).faded(0.16), 5);
    else if (view.hovered == hit)
      scene.fill(row, Color::Panel, 5);
    scene.hit(row, hit);

    int64_t misses = of(traffic).misses, first = of(chart.steps.front().traffic).misses;
    Point at{row.right() - inset, row.y + 12};
    at.x -= scene.text(at, briefCount(misses), {Color::Text, 13, Face::Bold, Align::Right}) + 10;
    at.x -=
        scene.text(at, comparedCount(misses, first),
                   {misses < first ? Color::Good : Color::Warning, 12, Face::Sans, Align::Right});
    double x = inset + scene.text({inset, at.y}, elided(title, at.x - 2 * inset)) + 10;
    if (std::string use = shareText(of(traffic).lineUse()) + " line use";
        misses && x + textWidth(use, muted) < at.x - inset)
      scene.text({x, at.y + 1}, use, muted);
    drawBar(scene, traffic, {inset, row.y + 24, row.width - 2 * inset, row.height - 30});
  }

  void drawBar(Scene &scene, const StepTraffic &traffic, const Rect &track) const {
    int64_t most = 1;
    for (const TrafficChart::Step &step : chart.steps)
      most = std::max(most, of(step.traffic).misses);
    // However few they are, the misses leave a sliver.
    auto misses = double(std::max<int64_t>(of(traffic).misses, 1));
    double perMiss = std::max(track.width / double(most), 3 / misses), x = track.x;
    std::vector<const BufferTraffic *> buffers;
    llvm::append_range(buffers, llvm::make_pointer_range(traffic.buffers));
    std::ranges::stable_sort(buffers, {}, &BufferTraffic::role);
    for (const BufferTraffic *buffer : buffers) {
      Rect part{x, track.y, perMiss * double(of(*buffer).misses), track.height};
      scene.fill(part, colorOf(*buffer));
      TextStyle style{colorOf(*buffer).ink(), 12, Face::Bold};
      if (part.height >= 15 && textWidth(titleOf(*buffer), style) + 12 < part.width)
        scene.text({x + 6, part.center().y}, titleOf(*buffer), style);
      x = part.right();
    }
  }

  void drawBuffers(Scene &scene, const View &view, double y) const {
    double right = scene.room.width - inset, column = std::clamp(right * 0.15, 58.0, 120.0);
    double useLeft = right - 1.5 * column;
    std::array ends{useLeft - 16 - 2 * column, useLeft - 16 - column, useLeft - 16};
    TextStyle label = muted;
    label.align = Align::Right;
    for (auto [end, title] : llvm::zip(ends, std::array{"Size", "Accesses", "Misses"}))
      scene.text({end, y + 6}, title, label);
    scene.text({useLeft, y + 6}, "Line use", muted);
    y += 18;
    for (size_t index : worstFirst(chosen())) {
      Rect row{0, y, scene.room.width, rowPitch};
      y += rowPitch;
      scene.reserve(row);
      if (!scene.sees(row))
        continue;
      const BufferTraffic &buffer = chosen().buffers[index];
      Hit hit{TrafficChart::BufferRow, {int64_t(index)}};
      scene.hit(row, hit);
      if (view.hovered == hit)
        scene.fill(row, Color::Panel, 4);
      double middle = row.center().y;
      scene.fill({inset, middle - 5.5, 11, 11}, colorOf(buffer), 2);
      scene.text({inset + 18, middle}, elided(titleOf(buffer), ends[0] - 84));
      scene.text({ends[0], middle}, bytesText(buffer.bytes), figure);
      scene.text({ends[1], middle}, briefCount(of(buffer).accesses), figure);
      scene.text({ends[2], middle}, briefCount(of(buffer).misses), figure);
      if (of(buffer).misses == 0)
        continue;
      Rect line{useLeft, middle - 4, right - useLeft - 40, 8};
      scene.fill(line, Color::Padding, 2);
      line.width *= of(buffer).lineUse();
      scene.fill(line, colorOf(buffer), 2);
      scene.text({right, middle}, shareText(of(buffer).lineUse()), figure);
    }
  }

  TrafficChart chart;
};

} // namespace

std::unique_ptr<Picture> trafficPicture(TrafficChart chart) {
  return std::make_unique<TrafficPicture>(std::move(chart));
}

} // namespace tilescope::viz
