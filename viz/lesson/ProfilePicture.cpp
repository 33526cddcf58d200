#include "viz/lesson/ProfilePicture.h"

#include "core/base/Error.h"
#include "core/numerics/ExecutionSummary.h"
#include "viz/Recorded.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

namespace tilescope::viz {
namespace {

constexpr uint32_t boxesAcross = 16, mostBoxes = 48;
const TextStyle heading{.size = 16, .face = Face::Bold}, body{Color::Muted, 14};

class ProfilePicture : public Picture {
public:
  explicit ProfilePicture(ProfileRequest::Answer given)
      : answer(std::move(given)), loop(*answer.profile.hotLoop()) {}

  void draw(Scene &scene, const View &view) override {
    double y = drawSpeed(scene, view) + 18;
    y = drawSums(scene, y) + 12;
    std::vector<std::string> counts;
    for (auto [count, noun] : countsOf(loop))
      if (count)
        counts.push_back(formatText("{0} {1}", count, noun));
    y = scene.paragraph({0, y}, scene.room.width,
                        "Each turn of the loop: " + llvm::join(counts, ", "), body) +
        14;
    const SpeedFinding *finding = answer.profile.firstToMend();
    if (!finding) {
      scene.paragraph({0, y}, scene.room.width, answer.profile.headline(), heading);
      return;
    }
    y = scene.paragraph({0, y}, scene.room.width, "The profile finds: " + finding->title,
                        {Color::Warning, heading.size, Face::Bold});
    scene.paragraph({0, y + 2}, scene.room.width, finding->cure, {Color::Text, body.size});
  }

private:
  /// Each of these returns where it ends.
  double drawSpeed(Scene &scene, const View &view) const {
    double width = scene.room.width, share = answer.gflops() / answer.peakGflops;
    double y = scene.paragraph({0, 0}, width, percentText(share) + " of the peak",
                               {.size = 24, .face = Face::Bold});
    Rect track{0, y + 4, width, 28};
    scene.fill(track, Color::Panel, 5);
    track.width = std::clamp(share * width, 3.0, width);
    scene.fill(track, Color::Accent, 5);
    return scene.paragraph(
        {0, track.bottom() + 5}, width,
        formatText("{0} of {1} GFLOP/s, and {2} for a call, on {3}", threeDigits(answer.gflops()),
                   threeDigits(answer.peakGflops), durationText(*answer.profile.seconds),
                   isRecorded(view) ? "the machine that wrote this page" : "this machine"),
        body);
  }

  double drawSums(Scene &scene, double y) const {
    uint32_t held = std::min(loop.accumulators, loop.registers), left = loop.accumulators - held;
    y = drawBoxes(scene, y,
                  formatText("{0} registers, for {1}", loop.registers,
                             countOf(loop.accumulators, "accumulator")),
                  loop.registers, held, Color::operand(2));
    if (left)
      y = drawBoxes(scene, y + 10, formatText("At least {0} must stay in memory", left),
                    std::min(left, mostBoxes), left, Color::Warning);
    return y;
  }

  static double drawBoxes(Scene &scene, double y, const std::string &title, uint32_t count,
                          uint32_t filled, Color color) {
    y = scene.paragraph({0, y}, scene.room.width, title, heading) + 4;
    double pitch = (scene.room.width + 3) / boxesAcross;
    double height = std::clamp(scene.room.height * 0.07, 14.0, pitch);
    TextStyle label{color.ink(), std::min(13.0, pitch / 3), Face::Sans, Align::Center};
    for (uint32_t index = 0; index < count; ++index) {
      uint32_t row = index / boxesAcross, column = index % boxesAcross;
      Rect box{column * pitch, y + row * height, pitch - 3, height - 3};
      scene.add(Box{box, index < filled ? color : Color::Panel, Color::Border, 1, 3});
      if (index < filled && label.size >= 8)
        scene.text(box.center(), "sum", label);
    }
    return y + llvm::divideCeil(count, boxesAcross) * height;
  }

  ProfileRequest::Answer answer;
  const LoopFacts &loop;
};

} // namespace

std::unique_ptr<Picture> profilePicture(const ProfileRequest::Answer &answer) {
  const LoopFacts *loop = answer.profile.hotLoop();
  if (!answer.profile.seconds || answer.gflops() <= 0 || answer.peakGflops <= 0 || !loop ||
      !loop->accumulators || !loop->registers || !plainLoopsText(answer.profile).empty())
    return nullptr;
  return std::make_unique<ProfilePicture>(answer);
}

} // namespace tilescope::viz
