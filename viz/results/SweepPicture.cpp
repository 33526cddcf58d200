#include "viz/results/SweepPicture.h"

#include "core/numerics/ExecutionSummary.h"
#include "core/numerics/Sweep.h"

namespace tilescope::viz {
namespace {

constexpr double pitch = 24, top = 30, figureWidth = 64;

class SweepPicture : public Picture {
public:
  explicit SweepPicture(std::vector<SweepRequest::Answer> answers) : answers(std::move(answers)) {}

  void draw(Scene &scene, const View &view) override {
    const SweepRequest::Answer *best = fastest(answers);
    bool counted = best && best->gflops > 0;
    double left = 0, peak = counted ? best->peakGflops : 0;
    for (const SweepRequest::Answer &answer : answers)
      left = std::max(left, textWidth(answer.candidate.label, {.size = 12}) + 12);
    double width = std::max(scene.room.width - left - figureWidth, 60.0);
    double bestWidth = peak > 0 ? width * std::min(best->gflops / peak, 1.0) : width;
    scene.text({0, 10}, counted ? "GFLOP/s" : "Speed", {Color::Text, 14, Face::Bold});
    if (peak > 0) {
      double x = left + bestWidth * peak / best->gflops;
      scene.add(Path{.points = {{x, top - 8}, {x, top + answers.size() * pitch}}, .dashed = true});
      scene.text({x, 10}, formatText("measured peak {0:F0}", peak),
                 {Color::Muted, 11, Face::Sans, Align::Center});
    }

    for (auto [index, answer] : llvm::enumerate(answers)) {
      Rect row{0, top + index * pitch, scene.room.width, pitch};
      Hit hit{0, {static_cast<int64_t>(index)}};
      double middle = row.center().y;
      if (view.focus() == hit)
        scene.fill(row, Color::Panel, 4);
      scene.hit(row, hit);
      scene.text({left - 10, middle}, answer.candidate.label,
                 {Color::Text, 12, Face::Sans, Align::Right});
      if (!answer.problem.empty()) {
        scene.text({left, middle}, elided(answer.problem, width - 8, {.size = 11}),
                   {Color::Warning, 11});
        continue;
      }
      double length = bestWidth * best->seconds / answer.seconds;
      Color plain = Color(Color::Accent).faded(index ? 0.55 : 1);
      scene.fill({left, middle - 8, std::max(length, 1.0), 16},
                 &answer == best ? Color::Good : plain, 3);
      std::string figure =
          counted ? formatText("{0:F1}", answer.gflops) : durationText(answer.seconds);
      scene.text({scene.room.width, middle}, figure,
                 {Color::Text, 12, &answer == best ? Face::Bold : Face::Sans, Align::Right});
    }
  }

  Hint explain(const Hit &hit, const View &) override {
    const SweepRequest::Answer &answer = answers[hit.index.front()];
    return {answer.candidate.pipeline + "\n" +
            (answer.problem.empty() ? durationText(answer.seconds) : answer.problem)};
  }

private:
  std::vector<SweepRequest::Answer> answers;
};

} // namespace

std::unique_ptr<Picture> sweepPicture(std::vector<SweepRequest::Answer> answers) {
  return std::make_unique<SweepPicture>(std::move(answers));
}

} // namespace tilescope::viz
