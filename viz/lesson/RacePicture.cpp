#include "core/base/Error.h"
#include "core/numerics/ExecutionSummary.h"
#include "viz/Recorded.h"
#include "viz/lesson/PagePicture.h"

#include <cmath>

namespace tilescope::viz {
namespace {

class RacePicture : public Picture {
public:
  explicit RacePicture(std::vector<Lap> laps) : laps(std::move(laps)) {}

  void draw(Scene &scene, const View &view) override {
    double width = scene.room.width;
    std::string gain = gainText(laps);
    double y = scene.paragraph({0, 8}, width, gain.empty() ? "Speed on this machine" : gain,
                               {.size = 22, .face = Face::Bold});
    y = scene.paragraph(
        {0, y + 2}, width,
        formatText("Measured {0}, as the fastest of several calls. A longer bar is faster.",
                   isRecorded(view) ? "on the machine that wrote this page" : "here"),
        {Color::Muted, 14});
    double pitch = std::clamp((scene.room.height - y - 20) / double(laps.size()), 64.0, 130.0);
    double best = INFINITY;
    for (const Lap &lap : laps)
      best = std::min(best, lap.seconds.value_or(INFINITY));
    for (auto [index, lap] : llvm::enumerate(laps))
      drawLap(scene, lap, {0, y + 20 + pitch * double(index), width, pitch}, best);
  }

private:
  void drawLap(Scene &scene, const Lap &lap, const Rect &row, double best) const {
    TextStyle name{.size = 16, .face = Face::Bold}, figures{.size = 16, .align = Align::Right};
    scene.text({0, row.y + 12}, elided(lap.label, row.width / 2, name), name);
    Rect track{0, row.y + 28, row.width, row.height * 0.8 - 28};
    scene.fill(track, Color::Panel, 5);
    if (!lap.seconds) {
      TextStyle note{lap.problem.empty() ? Color::Muted : Color::Warning, 14};
      std::string text = lap.problem.empty() ? "Not timed yet" : "No speed: " + lap.problem;
      scene.text({12, track.center().y}, elided(text, row.width - 24, note), note);
      return;
    }
    track.width = std::max(track.width * best / *lap.seconds, 3.0);
    scene.fill(track, &lap == &laps.back() ? Color(Color::Good) : Color(Color::Muted), 5);
    std::string speed = lap.gflops > 0 ? formatText("{0:F1} GFLOP/s,  ", lap.gflops) : "";
    scene.text({row.width, row.y + 12}, speed + durationText(*lap.seconds), figures);
  }

  std::vector<Lap> laps;
};

} // namespace

std::unique_ptr<Picture> racePicture(std::vector<Lap> laps) {
  return std::make_unique<RacePicture>(std::move(laps));
}

std::string gainText(llvm::ArrayRef<Lap> laps) {
  // Two timings of one program can differ by this much.
  constexpr double noise = 1.05;
  const Lap &baseline = laps.front(), &last = laps.back();
  if (!baseline.seconds || !last.seconds)
    return {};
  double gain = *baseline.seconds / *last.seconds;
  if (gain > noise)
    return formatText("“{0}” is {1:F1}× as fast as “{2}”", last.label, gain, baseline.label);
  if (gain < 1 / noise)
    return formatText("“{0}” takes {1:F1}× as long as “{2}”", last.label, 1 / gain, baseline.label);
  return formatText("“{0}” is about as fast as “{1}”", last.label, baseline.label);
}

} // namespace tilescope::viz
