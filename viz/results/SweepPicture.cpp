#include "viz/results/SweepPicture.h"

#include "core/numerics/ExecutionSummary.h"
#include "core/numerics/Sweep.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope::viz {
namespace {

constexpr double pitch = 34, top = 30, figureWidth = 64;

class SweepPicture : public Picture {
public:
  SweepPicture(std::vector<SweepRequest::Answer> all, std::optional<size_t> inUse)
      : answers(std::move(all)), best(fastest(answers)), inUse(inUse) {
    if (inUse != 0 && !answers.empty())
      answers.front().candidate.label.replace(0, presentLabel.size(), "as it was");
  }

  void draw(Scene &scene, const View &view) override {
    counted = best && best->gflops > 0;
    double peak = counted ? best->peakGflops : 0;
    left = 0;
    for (const SweepRequest::Answer &answer : answers)
      left =
          std::max(left, textWidth(answer.candidate.label, {.size = 12, .face = Face::Bold}) + 16);
    left = std::min(left, 0.45 * scene.room.width);
    double width = std::max(scene.room.width - left - figureWidth, 60.0);
    bestWidth = peak > 0 ? width * std::min(best->gflops / peak, 1.0) : width;
    scene.text({0, 10}, counted ? "GFLOP/s" : "Speed", {Color::Text, 14, Face::Bold});
    for (size_t index = 0; index < answers.size(); ++index)
      drawRow(scene, view, index);
    if (peak > 0) {
      double x = left + bestWidth * peak / best->gflops;
      scene.add(Path{.points = {{x, top - 8}, {x, top + answers.size() * pitch}}, .dashed = true});
      scene.text({x, 10}, formatText("measured peak {0:F0}", peak),
                 {Color::Muted, 11, Face::Sans, Align::Center});
    }
  }

  Hint explain(const Hit &hit, const View &) override {
    const SweepRequest::Answer &answer = answers[hit.index.front()];
    std::vector<std::string> lines{
        answer.candidate.pipeline, changesText(answer.candidate),
        answer.problem.empty() ? durationText(answer.seconds) : answer.problem, answer.reason,
        answer.problem.empty() ? assuranceOf(answer) : ""};
    std::erase(lines, "");
    return {llvm::join(lines, "\n")};
  }

private:
  void drawRow(Scene &scene, const View &view, size_t index) const {
    const SweepRequest::Answer &answer = answers[index];
    Rect row{0, top + index * pitch, scene.room.width, pitch};
    Hit hit{0, {static_cast<int64_t>(index)}};
    if (view.hovered == hit || view.pinned == hit)
      scene.fill(row, Color::Panel, 4);
    scene.hit(row, hit);

    double first = row.y + 10, second = row.y + 25, room = row.width - left - figureWidth - 6;
    TextStyle name{Color::Text, 12, &answer == best ? Face::Bold : Face::Sans, Align::Right};
    scene.text({left - 10, first}, elided(answer.candidate.label, left - 12, name), name);
    if (inUse == index && index > 0)
      scene.text({left - 10, second}, "in use", {Color::Accent, 11, Face::Bold, Align::Right});
    if (!answer.problem.empty()) {
      llvm::StringRef problem = llvm::StringRef(answer.problem).split('\n').first;
      scene.text({left, first}, elided(problem, room, {.size = 11}), {Color::Warning, 11});
      return;
    }
    Color plain = Color(Color::Accent).faded(inUse == index ? 1 : 0.55);
    scene.fill({left, first - 7, std::max(bestWidth * best->seconds / answer.seconds, 1.0), 14},
               &answer == best ? Color::Good : plain, 3);
    scene.text({row.width - 4, first},
               counted ? formatText("{0:F1}", answer.gflops) : durationText(answer.seconds), name);
    scene.text({left, second}, elided(answer.reason, room, {.size = 11}), {Color::Muted, 11});
  }

  std::vector<SweepRequest::Answer> answers;
  const SweepRequest::Answer *best;
  std::optional<size_t> inUse;
  /// Whether the arithmetic could be counted, where the bars start, and the longest one.
  bool counted = false;
  double left = 0, bestWidth = 0;
};

} // namespace

std::unique_ptr<Picture> sweepPicture(std::vector<SweepRequest::Answer> answers,
                                      std::optional<size_t> inUse) {
  return std::make_unique<SweepPicture>(std::move(answers), inUse);
}

} // namespace tilescope::viz
