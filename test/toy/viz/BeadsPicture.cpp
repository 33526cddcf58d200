#include "core/base/Error.h"
#include "test/toy/BeadsFigure.h"
#include "viz/Picture.h"

namespace tilescope::toy {
namespace {

class BeadsPicture : public viz::Picture {
public:
  explicit BeadsPicture(BeadsFigure figure) : figure(figure) {}

  void draw(viz::Scene &scene, const viz::View &) override {
    constexpr double pitch = 30, size = 24;
    scene.text({0, 0}, formatText("{0} beads, {1} to a wire", figure.count, figure.width));
    for (int64_t bead = 0; bead < figure.count; ++bead) {
      int64_t wire = bead / figure.width, place = bead % figure.width;
      scene.fill({place * pitch, (wire + 1) * pitch, size, size}, viz::Color::Muted, size / 2);
    }
  }

private:
  BeadsFigure figure;
};

viz::PictureRegistration<BeadsFigure, BeadsPicture> registration;

} // namespace
} // namespace tilescope::toy
