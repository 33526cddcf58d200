#include "core/model/figures/X86Figures.h"
#include "viz/figures/WorkedProduct.h"

namespace tilescope::viz {
namespace {

using enum WorkedProduct::Operand;

/// A few dot products in a row, as a kernel issues them: one row of C, from a row of A.
class DotPicture : public Picture {
public:
  explicit DotPicture(const DotFigure &figure) {
    int64_t group = figure.group, bits = 32 / group;
    const char *word = group == 2 ? "pair" : "quad";
    product = {.headline = formatText("{0} adds {1} products to each of {2} lanes",
                                      figure.instruction, group, figure.lanes),
               .caption =
                   formatText("Each takes what is ringed: a {0} of A, copied to all the lanes, and "
                              "for each lane a {0} from a column of B.",
                              word),
               .columns = figure.lanes,
               .depth = 8,
               .group = group,
               .groupName = figure.instruction,
               .subtitles = {figure.inputs, figure.inputs, figure.sums + ", one register"},
               .columnAxis = "lane",
               .mostColumns = figure.lanes};
    product.placeOf = [=](WorkedProduct::Operand operand, int64_t row, int64_t column) {
      if (operand == C)
        return formatText("lane {0}", column);
      int64_t k = operand == A ? column : row;
      return formatText("instruction {0}: {1}, bits {2}–{3}", k / group,
                        operand == A ? "every lane" : formatText("lane {0}", column),
                        k % group * bits, (k % group + 1) * bits - 1);
    };
  }

  std::vector<Control> controls() const override { return product.controls(false); }
  void draw(Scene &scene, const View &view) override { product.draw(scene, view); }
  Hint explain(const Hit &hit, const View &view) override { return product.explain(hit, view); }
  void click(const Hit &hit, View &view) override { product.click(hit, view); }
  std::optional<Hit> hitOf(llvm::ArrayRef<int64_t> element, const View &) override {
    return product.hitOf(element);
  }
  std::optional<Layout> layout(const View &) override {
    return llvm::expectedToOptional(
        Layout::create({1, product.columns}, {{"lane", {{product.columns, 1, 1}}}}));
  }

private:
  WorkedProduct product;
};

PictureRegistration<DotFigure, DotPicture> registration;

} // namespace
} // namespace tilescope::viz
