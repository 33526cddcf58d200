#include "core/model/figures/SmeFigures.h"
#include "core/model/figures/X86Figures.h"
#include "test/support/Test.h"
#include "viz/Viewer.h"
#include "viz/figures/WorkedProduct.h"

using namespace tilescope;
using namespace tilescope::viz;
using namespace tilescope::test;

namespace {

/// A matrix as it is read off the picture. A cell without a number counts as 0.
struct Drawn {
  Drawn(const Scene &scene, WorkedProduct::Operand operand) {
    for (const HitArea &area : scene.areas())
      if (area.hit.part == WorkedProduct::firstPart + operand) {
        rect = area.rect;
        numbers.assign(area.cells->rows, Indices(area.cells->columns));
      }
    for (const Shape &shape : scene.shapes())
      if (const auto *text = std::get_if<Text>(&shape); text && rect.contains(text->at)) {
        Indices cell = scene.hitAt(text->at)->index;
        count += !llvm::StringRef(text->text).getAsInteger(10, numbers[cell[0]][cell[1]]);
      }
  }
  Rect rect;
  std::vector<Indices> numbers;
  size_t count = 0;
};

OuterProductFigure maskedSubtraction() {
  return {.svlBits = 256,
          .ways = 2,
          .subtracts = true,
          .lhs = {.value = "%a", .mask = "%m", .bounds = {{.fixed = 9}}},
          .rhs = {.value = "%b"},
          .result = "%c"};
}

AmxTileFigure byteMultiply() {
  return {{{"%a", "i8", 5, 12, 1}, {"%b", "i8", 3, 44, 1}, {"%c", "i32", 5, 11, 4}}, "tdpbssd"};
}

} // namespace

TEST_CASE("instruction pictures: C is the product of the numbers drawn, up to each k") {
  for (const auto &[figure, sign] :
       {std::pair(Figure::of(DotFigure{"vdpbf16ps", "bf16", "f32", 2, 16}, ""), 1),
        std::pair(Figure::of(DotFigure{"vpdpbusd", "bytes", "i32", 4, 8}, ""), 1),
        std::pair(Figure::of(byteMultiply(), ""), 1),
        std::pair(Figure::of(maskedSubtraction(), ""), -1)}) {
    std::unique_ptr<Picture> picture = unwrap(makePicture(figure));
    View view = picture->initialView();
    view.settings["size"] = 1;
    for (int64_t last = 0;
         !llvm::errorToBool(applySetting(*picture, formatText("k={0}", last), view)); ++last) {
      CAPTURE(figure.kind, last);
      Scene scene = drawWhole(*picture, view, {1200, 900});
      Drawn a(scene, WorkedProduct::A), b(scene, WorkedProduct::B), c(scene, WorkedProduct::C);
      REQUIRE(c.count == c.numbers.size() * c.numbers[0].size());
      CHECK(std::abs(b.rect.x - c.rect.x) < 0.01);
      CHECK(a.rect.y == c.rect.y);
      std::vector<Indices> product(a.numbers.size(), Indices(b.numbers[0].size()));
      for (size_t m = 0; m < product.size(); ++m)
        for (size_t n = 0; n < product[m].size(); ++n)
          for (int64_t k = 0; k <= last; ++k)
            product[m][n] += sign * a.numbers[m].at(k) * b.numbers.at(k)[n];
      CHECK(c.numbers == product);
    }
  }
}

TEST_CASE("instruction pictures: the sum is written out for the result under the pointer") {
  Viewer viewer(unwrap(makePicture(Figure::of(byteMultiply(), ""))));
  viewer.set("k", 9);
  viewer.pin(viewer.picture().hitOf({4, 10}, viewer.view()));
  Size window{900, 600};
  Drawn a(viewer.frame(window), WorkedProduct::A), b(viewer.frame(window), WorkedProduct::B),
      c(viewer.frame(window), WorkedProduct::C);
  // The part in sight has rows 1 to 4, columns 3 to 10 and k from 4 to 11.
  viewer.hover(viewer.toWindow(c.rect.corner() + Point{1, 1}));
  int64_t total = c.numbers[0][0];
  int64_t before = total - a.numbers[0][4] * b.numbers[4][0] - a.numbers[0][5] * b.numbers[5][0];
  CHECK_HOLDS(viewer.frame(window).allText(),
              formatText("C[1, 3] =\n{0}\nso far\n+\n{1}\n·\n{2}\n+\n{3}\n·\n{4}\nword 2\n=\n{5}\n",
                         before, a.numbers[0][4], b.numbers[4][0], a.numbers[0][5], b.numbers[5][0],
                         total));
  // B[4, 3] is the first byte of word 3 in row 1 of its tile.
  viewer.hover(viewer.toWindow(b.rect.corner() + Point{1, 1}));
  CHECK_HOLDS(viewer.hint().text, "%b[1, 12]: row 1, byte 12");
}
