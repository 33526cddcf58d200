#include "viz/results/Slice.h"

#include "llvm/Support/Format.h"

namespace tilescope::viz {

Slice::Slice(const Tensor &tensor, const View &view) {
  llvm::ArrayRef<int64_t> outer = tensor.shape;
  columns = outer.empty() ? 1 : outer.consume_back();
  rows = outer.empty() ? 1 : outer.consume_back();
  for (auto [dimension, extent] : llvm::enumerate(outer))
    start = start * extent + std::clamp<int64_t>(view[controlName(dimension)], 0, extent - 1);
  start *= rows * columns;
}

WrongCounts::WrongCounts(const Slice &slice, llvm::ArrayRef<ElementVerdict> verdicts)
    : slice(slice), sums((slice.rows + 1) * (slice.columns + 1)) {
  int64_t pitch = slice.columns + 1;
  for (int64_t row = 0; row < slice.rows; ++row) {
    uint32_t inRow = 0;
    for (int64_t column = 0; column < slice.columns; ++column) {
      inRow += verdicts[slice.offsetOf(row, column)] == ElementVerdict::Wrong;
      sums[(row + 1) * pitch + column + 1] = sums[row * pitch + column + 1] + inRow;
    }
  }
}

bool WrongCounts::anyIn(int64_t row, int64_t column, int64_t span) const {
  auto at = [&](int64_t y, int64_t x) {
    return sums[std::min(y, slice.rows) * (slice.columns + 1) + std::min(x, slice.columns)];
  };
  return at(row + span, column + span) + at(row, column) !=
         at(row + span, column) + at(row, column + span);
}

void ValueScale::include(const Tensor &tensor) {
  for (int64_t offset = 0, size = tensor.size(); offset < size; ++offset) {
    double value = tensor.at(offset);
    anyNotFinite |= !std::isfinite(value);
    if (std::isfinite(value)) {
      least = std::min(least, value);
      greatest = std::max(greatest, value);
    }
  }
}

Color ValueScale::colorOf(double value) const {
  if (!std::isfinite(value))
    return Color::Padding;
  if (least < 0 && greatest > 0)
    return Color::diverging(value / std::max(-least, greatest));
  return Color::heat(greatest > least ? (value - least) / (greatest - least) : 0.5);
}

void ValueScale::paint(Scene &scene, Point left) const {
  constexpr int stripes = 32;
  constexpr double stripeWidth = 3;
  TextStyle style{Color::Muted, 11};
  auto number = [](double value) { return formatText("{0}", llvm::format("%.4g", value)); };
  if (least <= greatest) {
    left.x += scene.text(left, number(least), style) + 6;
    for (int stripe = 0; stripe < stripes; ++stripe, left.x += stripeWidth)
      scene.fill({left.x, left.y - 5, stripeWidth + 0.5, 10},
                 colorOf(std::lerp(least, greatest, stripe / (stripes - 1.0))));
    left.x += scene.text(left + Point{6, 0}, number(greatest), style) + 20;
  }
  if (anyNotFinite) {
    scene.fill({left.x, left.y - 5, 10, 10}, Color::Padding, 2);
    scene.text(left + Point{15, 0}, "NaN or infinite", style);
  }
}

} // namespace tilescope::viz
