#include "viz/course/FilmPicture.h"

#include "core/base/Error.h"

namespace tilescope::viz {
namespace {

class FilmPicture : public Picture {
public:
  FilmPicture(NestMoment first, std::vector<NestFrame> all)
      : firstTurn(first.frame.turn), frames(std::move(all)),
        moment(std::make_shared<NestMoment>(std::move(first))), nest(nestPicture(moment)) {}

  /// The window counts turns from 1 too.
  std::vector<Control> controls() const override {
    return {{"turn", formatText("Turn (of {0:N})", moment->loops[moment->shot.loop()].turns),
             Control::Play, firstTurn + 1, frames.front().turn + 1, frames.back().turn + 1}};
  }

  void draw(Scene &scene, const View &view) override { at(view).draw(scene, view); }
  Hint explain(const Hit &hit, const View &view) override { return at(view).explain(hit, view); }

private:
  Picture &at(const View &view) {
    if (int64_t turn = view["turn"] - 1; turn != moment->frame.turn)
      moment->frame = frames[turn - frames.front().turn];
    return *nest;
  }

  int64_t firstTurn;
  std::vector<NestFrame> frames;
  std::shared_ptr<NestMoment> moment;
  std::unique_ptr<Picture> nest;
};

} // namespace

std::unique_ptr<Picture> filmPicture(NestMoment moment, std::vector<NestFrame> frames) {
  return std::make_unique<FilmPicture>(std::move(moment), std::move(frames));
}

} // namespace tilescope::viz
