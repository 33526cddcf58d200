#include "core/numerics/Contents.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

namespace tilescope {
namespace {

using enum Contents;

constexpr int specialCount = 8;

/// Draws the elements of one tensor, as the bits that it stores.
class Drawer {
public:
  Drawer(ElementType type, const Filling &filling, uint64_t seed)
      : filling(filling), random(seed), scalar(Tensor::zeros(type, {})) {}

  uint64_t draw(Contents contents) {
    if (scalar.type == ElementType::I1)
      return truth(contents);
    return isFloat(scalar.type) ? bitsOf(real(contents)) : integer(contents);
  }

  uint64_t special(uint64_t index) {
    index %= specialCount;
    if (scalar.type == ElementType::I1)
      return index % 2;
    if (isFloat(scalar.type))
      return bitsOf(std::array<double, specialCount>{0.0, -0.0, NAN, INFINITY, -INFINITY, 1.5,
                                                     -largest(), largest()}[index]);
    uint64_t least = uint64_t(1) << (width() - 1);
    return std::array<uint64_t, specialCount>{
        0, 1, ~uint64_t(0), least, least - 1, least + 1, 2, uint64_t(1) << width() / 2}[index];
  }

  /// The element at an end of a peak or a dip, or one between the ends.
  uint64_t peak(bool atEnd, bool dips) {
    if (scalar.type == ElementType::I1)
      return atEnd != dips;
    if (!atEnd && filling.round > 0 && filling.round <= neutralRounds) {
      int64_t neutral = std::array{0, 1, -1}[filling.round - 1];
      return isFloat(scalar.type) ? bitsOf(filling.scale * neutral) : neutral;
    }
    if (!isFloat(scalar.type))
      return atEnd ? between(64, 127) * (dips ? -1 : 1) : between(-1, 1);
    double size = atEnd ? 6 + 2 * fraction() : leastOrdinary * (1 + fraction());
    return bitsOf(filling.scale * (atEnd ? (dips ? -size : size) : size * sign()));
  }

  bool oneIn(uint64_t count) { return below(random, count) == 0; }
  uint64_t anyOf(uint64_t count) { return below(random, count); }

private:
  unsigned width() const { return 8 * byteSize(scalar.type); }
  double largest() const {
    return llvm::APFloat::getLargest(floatSemantics(scalar.type)).convertToDouble();
  }
  double smallestNormal() const {
    return llvm::APFloat::getSmallestNormalized(floatSemantics(scalar.type)).convertToDouble();
  }
  uint64_t bitsOf(double value) {
    scalar.set(0, value);
    return scalar.bitsAt(0);
  }
  int64_t between(int64_t least, int64_t most) { return least + anyOf(most - least + 1); }
  double fraction() { return std::ldexp(random() >> 11, -53); }
  double sign() { return oneIn(2) ? -1 : 1; }
  /// Each power of two between the bounds is as likely, as far as the type has them.
  double sized(double least, double most) {
    int top = std::ilogb(std::clamp(most, 4 * smallestNormal(), largest())) - 1;
    int bottom = std::min(std::ilogb(std::max(least, 2 * smallestNormal())), top);
    return std::ldexp(1 + fraction(), between(bottom, top));
  }

  bool truth(Contents contents) {
    if (contents == Negative || contents == Positive)
      return contents == Negative;
    return oneIn(contents == Sparse ? 16 : 2);
  }

  double nearConstant(bool small) {
    llvm::ArrayRef<double> constants = filling.floatConstants;
    double constant = constants.empty() ? 0 : constants[anyOf(constants.size())];
    // The nearest neighbours of zero are not ordinary.
    double least = small ? leastOrdinary : 4 * smallestNormal();
    double step = constant == 0 ? least : 2 * roundingError(scalar.type) * std::abs(constant);
    double value = constant + sign() * std::array{0.0, step, std::abs(constant) / 8, 1.0}[anyOf(4)];
    double size = std::abs(value);
    bool ordinary = size == 0 || (size >= leastOrdinary && size <= mostOrdinary);
    return small && !ordinary ? real(Spread) : value;
  }

  double real(Contents contents) {
    double scale = filling.scale;
    switch (contents) {
    case Whole:
    case EqualPairs:
      return scale * between(-4, 4);
    case Spread:
    case Sparse:
      return scale * sign() * sized(leastOrdinary, mostOrdinary);
    case Negative:
    case Positive:
      return scale * (contents == Negative ? -1 : 1) * sized(leastOrdinary, mostOrdinary / 2);
    case Eighths:
      return scale * between(-64, 64) / 8;
    case NearSmallConstants:
    case NearConstants:
      return nearConstant(contents == NearSmallConstants);
    case Large:
      return sign() * sized(mostOrdinary, 1024);
    case VeryNegative:
      return -sized(128, 1024);
    case WholeRange:
      return sign() * (oneIn(2) ? sized(1024, 1e12) : sized(1e-30, 1e38));
    case Tiny:
      return sign() * sized(std::ldexp(1, -12 - 8 * int(filling.round % 3)),
                            std::ldexp(1, -8 - 8 * int(filling.round % 3)));
    case Lowest:
      return -INFINITY;
    case Denormals:
      return sign() * fraction() * smallestNormal();
    default:
      return scale * sign() * (leastOrdinary + fraction() * (1 - leastOrdinary));
    }
  }

  uint64_t integer(Contents contents) {
    bool isUnsigned = scalar.type >= ElementType::U8;
    llvm::ArrayRef<int64_t> constants = filling.integerConstants;
    switch (contents) {
    case Whole:
    case EqualPairs:
    case Tiny:
      return isUnsigned ? between(0, 8) : between(-4, 4);
    case Negative:
      return isUnsigned ? between(128, 255) : between(-128, -1);
    case Positive:
      return between(1, 127);
    case NearSmallConstants:
    case NearConstants: {
      uint64_t value = (constants.empty() ? 0 : constants[anyOf(constants.size())]) + anyOf(3) - 1;
      return contents == NearConstants || llvm::isInt<8>(value) ? value : integer(Fractions);
    }
    case Large:
      return llvm::SignExtend64(random(), between(8, width()));
    case VeryNegative:
      return uint64_t(1) << (width() - 1) | (random() & llvm::maxUIntN(width() - 2));
    case WholeRange:
      return random();
    case Lowest:
      return special(3);
    default:
      return isUnsigned ? between(0, 255) : between(-128, 127);
    }
  }

  const Filling &filling;
  std::mt19937_64 random;
  Tensor scalar;
};

/// Fills a stretch from a palette, since converting each element anew is slow.
void fillStretch(Tensor &tensor, int64_t from, int64_t to, Drawer &drawer,
                 llvm::function_ref<uint64_t()> draw) {
  constexpr int64_t paletteSize = 4096;
  std::vector<uint64_t> palette(std::min(to - from, paletteSize));
  std::ranges::generate(palette, draw);
  bool repeats = to - from > paletteSize;
  for (int64_t offset = from; offset < to; ++offset)
    tensor.setBits(offset, palette[repeats ? drawer.anyOf(paletteSize) : offset - from]);
}

/// A sum may run along any dimension, so each of them has the peak at its end.
void fillPeak(Tensor &tensor, Drawer &drawer, Contents contents) {
  bool last = contents == PeakLast || contents == DipLast;
  bool dips = contents == DipLast || contents == DipFirst;
  Tensor peaks = tensor;
  fillStretch(tensor, 0, tensor.size(), drawer, [&] { return drawer.peak(false, dips); });
  fillStretch(peaks, 0, tensor.size(), drawer, [&] { return drawer.peak(true, dips); });
  int64_t stride = 1;
  for (int64_t extent : llvm::reverse(tensor.shape)) {
    for (int64_t start = last ? (extent - 1) * stride : 0; extent > 1 && start < tensor.size();
         start += extent * stride)
      for (int64_t offset = start; offset < start + stride; ++offset)
        tensor.setBits(offset, peaks.bitsAt(offset));
    stride *= extent;
  }
}

/// Only the first argument is mixed. In all of them, one NaN would reach every element of a
/// product.
void fillMixed(Tensor &tensor, Drawer &drawer, const Filling &filling) {
  std::vector<Contents> kinds{Negative, Positive, Spread, Eighths, NearSmallConstants, Whole};
  if (filling.contents == MixedExtremes)
    kinds = {Large, VeryNegative, WholeRange, Tiny, Lowest, NearConstants, Specials};
  if (filling.argument > 0)
    kinds = {Spread};
  int64_t rows = tensor.shape.empty() ? 1 : tensor.shape.front(), count = std::ssize(kinds);
  for (auto [index, kind] : llvm::enumerate(kinds))
    fillStretch(tensor, tensor.size() / rows * (rows * index / count),
                tensor.size() / rows * (rows * (index + 1) / count), drawer, [&] {
                  return kind == Specials ? drawer.special(drawer.anyOf(specialCount))
                                          : drawer.draw(kind);
                });
}

void fillSpecials(Tensor &tensor, Drawer &drawer, const Filling &filling) {
  std::array<uint64_t, specialCount> specials;
  for (auto [index, bits] : llvm::enumerate(specials))
    bits = drawer.special(index);
  for (int64_t offset = 0; offset < tensor.size(); ++offset) {
    uint64_t turn = offset + filling.round * tensor.size();
    uint64_t digit = filling.argument == 1 ? turn / specialCount : turn;
    tensor.setBits(
        offset,
        specials[(filling.argument < 2 ? digit : drawer.anyOf(specialCount)) % specialCount]);
  }
}

} // namespace

llvm::StringRef titleOf(Contents contents) {
  constexpr std::array titles{"small whole numbers",
                              "fractions",
                              "ordinary values of several kinds",
                              "values of very different sizes",
                              "negative values",
                              "positive values",
                              "equal pairs",
                              "multiples of an eighth",
                              "values near the program's constants",
                              "a peak at the end",
                              "a peak at the start",
                              "a dip at the end",
                              "a dip at the start",
                              "mostly zeros",
                              "special and extreme values",
                              "special values",
                              "a few special values",
                              "large values",
                              "very negative values",
                              "the whole range of each type",
                              "tiny values",
                              "the lowest value throughout",
                              "values next to the program's constants",
                              "denormal values"};
  return titles[static_cast<size_t>(contents)];
}

void fill(Tensor &tensor, const Filling &filling) {
  int64_t size = tensor.size();
  Contents contents = filling.contents;
  Drawer drawer(tensor.type, filling, filling.seed * 1000003 + 1 + filling.argument);
  if (size == 0)
    return;
  if (contents >= PeakLast && contents <= DipFirst && size > 1)
    return fillPeak(tensor, drawer, contents);
  if (contents == Mixed || contents == MixedExtremes)
    return fillMixed(tensor, drawer, filling);
  if (contents == Specials)
    return fillSpecials(tensor, drawer, filling);

  // A few terms of the longest sum remain.
  int64_t longest = tensor.shape.empty() ? 1 : *llvm::max_element(tensor.shape);
  uint64_t rarity = contents == Sparse ? 1 + std::sqrt(longest) / 3 : 1;
  fillStretch(tensor, 0, size, drawer,
              [&] { return drawer.oneIn(rarity) ? drawer.draw(contents) : 0; });
  if (contents == FewSpecials)
    for (int64_t count = std::min<int64_t>(1 + size / longest / 8, 5); count-- > 0;)
      tensor.setBits(drawer.anyOf(size), drawer.special(drawer.anyOf(5)));
  if (contents == EqualPairs) {
    Tensor common = tensor;
    Drawer same(tensor.type, filling, filling.seed);
    fillStretch(common, 0, size, same, [&] { return same.draw(Eighths); });
    for (int64_t offset = 0; offset < size; offset += 2)
      tensor.setBits(offset, common.bitsAt(offset));
  }
}

} // namespace tilescope
