#include "core/model/Layout.h"

#include "core/base/Error.h"
#include "core/model/XorSpan.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

#include <map>
#include <numeric>

namespace tilescope {

using Stage = Layout::Stage;
using Names = llvm::ArrayRef<std::string>;

std::string shapeText(llvm::ArrayRef<int64_t> shape) {
  return formatText("{0:$[x]}", llvm::make_range(shape.begin(), shape.end()));
}

std::string indicesText(llvm::ArrayRef<int64_t> indices) {
  return formatText("[{0}]", llvm::make_range(indices.begin(), indices.end()));
}

std::optional<Indices> parseIndices(llvm::StringRef text) {
  text = text.trim("[] \t");
  Indices indices;
  if (text.empty())
    return indices;
  for (llvm::StringRef part : llvm::split(text, text.contains('x') ? 'x' : ','))
    if (part.trim().getAsInteger(10, indices.emplace_back()) || indices.back() < 0)
      return std::nullopt;
  return indices;
}

int64_t rowMajorNumber(llvm::ArrayRef<int64_t> indices, llvm::ArrayRef<int64_t> shape) {
  int64_t number = 0;
  for (auto [index, extent] : llvm::zip(indices, shape))
    number = number * extent + index;
  return number;
}

Indices rowMajorIndices(int64_t number, llvm::ArrayRef<int64_t> shape) {
  Indices indices(shape.size());
  for (size_t i = shape.size(); i-- > 0; number /= shape[i])
    indices[i] = number % shape[i];
  return indices;
}

int64_t Axis::size() const {
  int64_t product = 1;
  for (const Digit &digit : digits)
    product *= digit.size;
  return product;
}

Indices Axis::split(int64_t index) const {
  Indices values(digits.size());
  for (size_t i = digits.size(); i-- > 0; index /= digits[i].size)
    values[i] = index % digits[i].size;
  return values;
}

namespace {

constexpr uint64_t largestCount = uint64_t(1) << 60;

/// A digit, and what one step of it adds to its axis's index.
struct PlacedDigit {
  Digit digit;
  size_t axis;
  int64_t weight;
};

/// The digits of more than one value, largest stride first.
llvm::SmallVector<PlacedDigit, 12> digitsByStride(const Stage &stage) {
  llvm::SmallVector<PlacedDigit, 12> placed;
  for (auto [index, axis] : llvm::enumerate(stage.axes)) {
    int64_t weight = 1;
    for (const Digit &digit : llvm::reverse(axis.digits)) {
      if (digit.size > 1)
        placed.push_back({digit, index, weight});
      weight *= digit.size;
    }
  }
  std::ranges::sort(placed, std::greater(), [](const PlacedDigit &p) { return p.digit.stride; });
  return placed;
}

llvm::Error checkSizes(const Stage &stage) {
  uint64_t elements = 1, positions = 1;
  for (int64_t extent : stage.shape) {
    if (extent < 1)
      return makeError("shape {0} has no elements", shapeText(stage.shape));
    elements = llvm::SaturatingMultiply<uint64_t>(elements, extent);
  }
  for (const Axis &axis : stage.axes)
    for (const Digit &digit : axis.digits) {
      if (digit.size < 1 || digit.stride < 1 || digit.period < 0)
        return makeError("axis '{0}' has a digit of size {1} and stride {2}", axis.name, digit.size,
                         digit.stride);
      if (digit.distinct() > 1 && digit.dimension >= stage.shape.size())
        return makeError("axis '{0}' steps along dimension {1}, which shape {2} lacks", axis.name,
                         digit.dimension, shapeText(stage.shape));
      if (llvm::SaturatingMultiply<uint64_t>(digit.size, digit.stride) > largestCount)
        return makeError("axis '{0}' reaches past 2^60 elements", axis.name);
      positions = llvm::SaturatingMultiply<uint64_t>(positions, digit.size);
    }
  if (std::max(elements, positions) > largestCount)
    return makeError("a layout of {0} has more than 2^60 positions", shapeText(stage.shape));
  return llvm::Error::success();
}

llvm::Error checkOverlap(const Stage &stage) {
  Indices reach(stage.shape.size(), 0);
  auto digits = digitsByStride(stage);
  for (const auto &[digit, axis, weight] : llvm::reverse(digits)) {
    if (digit.distinct() == 1)
      continue;
    if (digit.stride <= reach[digit.dimension])
      return makeError("axis '{0}' steps by {1} along dimension {2}, where others span {3}",
                       stage.axes[axis].name, digit.stride, digit.dimension,
                       reach[digit.dimension] + 1);
    reach[digit.dimension] += (digit.distinct() - 1) * digit.stride;
  }
  return llvm::Error::success();
}

bool within(llvm::ArrayRef<int64_t> shape, llvm::ArrayRef<int64_t> element) {
  return llvm::equal(shape, element,
                     [](int64_t extent, int64_t index) { return index >= 0 && index < extent; });
}

bool usesXor(const Stage &stage) {
  return llvm::any_of(stage.axes, [](const Axis &axis) {
    return llvm::any_of(axis.digits, [](const Digit &digit) { return digit.flips != 0; });
  });
}

/// `addOwners` for a stage whose digits are all bits.
void addXorOwners(const Stage &stage, llvm::ArrayRef<int64_t> element, size_t limit,
                  llvm::function_ref<bool(size_t axis)> wanted, std::vector<Indices> &owners) {
  // The bits of a position are numbered from its lowest, so the first owner has no needless bit.
  XorSpan elements;
  llvm::SmallVector<uint64_t> copies;
  Indices extents(stage.axes.size());
  uint64_t bit = 1, wantedBits = 0;
  for (size_t axis = stage.axes.size(); axis-- > 0;) {
    extents[axis] = stage.axes[axis].size();
    for (const Digit &digit : llvm::reverse(stage.axes[axis].digits)) {
      if (std::optional<uint64_t> others = elements.add(digit.flips, bit))
        copies.push_back(bit | *others);
      wantedBits |= wanted(axis) ? bit : 0;
      bit <<= 1;
    }
  }
  std::optional<uint64_t> first = elements.tagsOf(rowMajorNumber(element, stage.shape));
  if (!first)
    return;
  std::vector<uint64_t> found{*first};
  XorSpan seen;
  for (uint64_t copy : copies)
    if (found.size() < limit && !seen.add(copy & wantedBits))
      for (size_t i = 0, count = found.size(); i < count; ++i)
        found.push_back(found[i] ^ copy);
  for (uint64_t position : found)
    if (owners.size() < limit)
      owners.push_back(rowMajorIndices(position, extents));
}

/// Appends the positions of one stage that hold `element`, until `owners` has `limit`. Sharing on
/// an axis that is not `wanted` is left out.
void addOwners(const Stage &stage, llvm::ArrayRef<int64_t> element, size_t limit,
               llvm::function_ref<bool(size_t axis)> wanted, std::vector<Indices> &owners) {
  if (usesXor(stage))
    return addXorOwners(stage, element, limit, wanted, owners);
  llvm::SmallVector<int64_t> rest(element);
  Indices first(stage.axes.size(), 0);
  llvm::SmallVector<std::pair<PlacedDigit, int64_t>> shared;
  for (const PlacedDigit &placed : digitsByStride(stage)) {
    const Digit &digit = placed.digit;
    int64_t value = 0;
    if (digit.distinct() > 1) {
      value = rest[digit.dimension] / digit.stride;
      rest[digit.dimension] %= digit.stride;
      if (value >= digit.distinct())
        return;
    }
    first[placed.axis] += value * placed.weight;
    if (digit.distinct() < digit.size && wanted(placed.axis))
      shared.emplace_back(placed, value);
  }
  if (owners.size() >= limit || llvm::any_of(rest, [](int64_t left) { return left != 0; }))
    return;

  size_t begin = owners.size();
  owners.push_back(std::move(first));
  for (const auto &[placed, value] : shared) {
    size_t end = owners.size();
    const Digit &digit = placed.digit;
    for (int64_t step = digit.period; value + step < digit.size; step += digit.period)
      for (size_t i = begin; i < end; ++i) {
        if (owners.size() >= limit)
          return;
        Indices copy = owners[i];
        copy[placed.axis] += step * placed.weight;
        owners.push_back(std::move(copy));
      }
  }
}

std::vector<Indices> ownersThrough(const Layout &layout, llvm::ArrayRef<int64_t> element,
                                   size_t limit, llvm::function_ref<bool(size_t)> wantedAtLast) {
  std::vector<Indices> owners;
  if (!layout.contains(element))
    return owners;
  owners.push_back(element.vec());
  for (const Stage &stage : layout.stages) {
    auto wanted = [&](size_t axis) {
      return &stage != &layout.stages.back() || wantedAtLast(axis);
    };
    for (const Indices &each : std::exchange(owners, {}))
      addOwners(stage, each, limit, wanted, owners);
  }
  return owners;
}

/// The digits for `bases`, each of which has at most one bit. Neighbouring bits make one digit.
std::vector<Digit> plainDigits(llvm::ArrayRef<Indices> bases) {
  std::vector<Digit> digits;
  for (const Indices &basis : bases) {
    auto step = llvm::find_if(basis, [](int64_t index) { return index != 0; });
    Digit bit =
        step == basis.end() ? Digit::copies(2) : Digit{2, uint32_t(step - basis.begin()), *step};
    Digit *last = digits.empty() ? nullptr : &digits.back();
    bool continues = last && last->period == bit.period && last->dimension == bit.dimension &&
                     (bit.period || last->size * last->stride == bit.stride);
    if (continues)
      last->size *= 2;
    else
      digits.push_back(bit);
  }
  std::ranges::reverse(digits);
  return digits;
}

} // namespace

llvm::Expected<Layout> Layout::linear(Indices shape, llvm::ArrayRef<LinearAxis> axes) {
  if (!llvm::all_of(shape, llvm::isPowerOf2_64))
    return makeError("the sizes of {0} are not all powers of two", shapeText(shape));
  Stage stage{shape};
  if (llvm::Error error = checkSizes(stage))
    return error;
  uint64_t covered = 0;
  bool overlap = false;
  for (const LinearAxis &axis : axes) {
    std::vector<Digit> &bits = stage.axes.emplace_back(Axis{axis.name}).digits;
    for (const Indices &basis : llvm::reverse(axis.bases)) {
      if (!within(shape, basis))
        return makeError("axis '{0}' has the basis {1}, which is no element of shape {2}",
                         axis.name, indicesText(basis), shapeText(shape));
      uint64_t flips = rowMajorNumber(basis, shape);
      overlap |= (covered & flips) || std::popcount(flips) > 1;
      covered |= flips;
      bits.push_back(flips ? Digit{.size = 2, .flips = flips} : Digit::copies(2));
    }
  }
  if (llvm::Error error = checkSizes(stage))
    return error;
  if (!overlap)
    for (auto [axis, given] : llvm::zip(stage.axes, axes))
      axis.digits = plainDigits(given.bases);
  return Layout{{std::move(stage)}};
}

llvm::Expected<Layout> Layout::create(Indices shape, std::vector<Axis> axes) {
  Stage stage{std::move(shape), std::move(axes)};
  if (llvm::Error error = checkSizes(stage))
    return error;
  if (llvm::Error error = checkOverlap(stage))
    return error;
  return Layout{{std::move(stage)}};
}

llvm::Expected<Layout> Layout::then(const Layout &next) const {
  if (next.shape() != extents())
    return makeError("a layout of {0} cannot follow one whose positions are {1}",
                     shapeText(next.shape()), shapeText(extents()));
  Layout composed = *this;
  llvm::append_range(composed.stages, next.stages);
  return composed;
}

Indices Layout::extents() const {
  Indices sizes;
  for (const Axis &axis : axes())
    sizes.push_back(axis.size());
  return sizes;
}

std::optional<size_t> Layout::axisNamed(llvm::StringRef name) const {
  for (auto [index, axis] : llvm::enumerate(axes()))
    if (axis.name == name)
      return index;
  return std::nullopt;
}

bool Layout::contains(llvm::ArrayRef<int64_t> element) const { return within(shape(), element); }

std::optional<Indices> Layout::elementAt(llvm::ArrayRef<int64_t> position) const {
  Indices result;
  for (const Stage &stage : llvm::reverse(stages)) {
    if (position.size() != stage.axes.size())
      return std::nullopt;
    Indices element(stage.shape.size(), 0);
    uint64_t flipped = 0;
    for (auto [axis, whole] : llvm::zip(stage.axes, position)) {
      int64_t index = whole;
      for (const Digit &digit : llvm::reverse(axis.digits)) {
        if (digit.flips)
          flipped ^= index % 2 ? digit.flips : 0;
        else if (digit.distinct() > 1)
          element[digit.dimension] += index % digit.size % digit.distinct() * digit.stride;
        index /= digit.size;
      }
      if (whole < 0 || index != 0)
        return std::nullopt;
    }
    if (flipped)
      element = rowMajorIndices(flipped, stage.shape);
    if (!within(stage.shape, element))
      return std::nullopt;
    result = std::move(element);
    position = result;
  }
  return result;
}

std::vector<Indices> Layout::ownersOf(llvm::ArrayRef<int64_t> element, size_t limit) const {
  std::vector<Indices> owners = ownersThrough(*this, element, limit, [](size_t) { return true; });
  llvm::sort(owners);
  return owners;
}

std::optional<Indices> Layout::firstOwnerOf(llvm::ArrayRef<int64_t> element) const {
  std::vector<Indices> owners =
      ownersThrough(*this, element, SIZE_MAX, [](size_t) { return false; });
  if (owners.empty())
    return std::nullopt;
  return std::move(*llvm::min_element(owners));
}

std::vector<Indices> Layout::ownersOf(llvm::ArrayRef<int64_t> element, Names names) const {
  std::vector<Indices> owners = ownersThrough(*this, element, SIZE_MAX, [&](size_t axis) {
    return llvm::is_contained(names, axes()[axis].name);
  });
  for (Indices &owner : owners) {
    Indices kept;
    for (const std::string &name : names) {
      std::optional<size_t> axis = axisNamed(name);
      kept.push_back(axis ? owner[*axis] : 0);
    }
    owner = std::move(kept);
  }
  llvm::sort(owners);
  owners.erase(llvm::unique(owners), owners.end());
  return owners;
}

namespace {

/// How the owners on some axes vary along one dimension.
struct Rhythm {
  /// They are the same within aligned runs of this length...
  int64_t run;
  /// ...and repeat after this many elements.
  int64_t repeat;
  /// The digits that decide them. Absent where only the whole index does.
  std::optional<std::vector<Digit>> digits;

  Indices keyOf(int64_t index) const {
    if (!digits)
      return {index};
    Indices key;
    for (const Digit &digit : *digits)
      key.push_back(index / digit.stride % digit.distinct());
    return key;
  }
};

Rhythm rhythmOf(const Layout &layout, Names names, size_t dimension) {
  int64_t extent = layout.shape()[dimension];
  Rhythm irregular{1, extent, std::nullopt};
  if (layout.stages.size() > 1 || usesXor(layout.stages.front()))
    return irregular;
  Rhythm rhythm{extent, 1, std::vector<Digit>()};
  int64_t span = 1;
  auto digits = digitsByStride(layout.stages.front());
  for (const auto &[digit, axis, weight] : llvm::reverse(digits)) {
    if (digit.distinct() == 1 || digit.dimension != dimension)
      continue;
    // Gaps between the digits are elements that nobody owns.
    if (digit.stride != span)
      return irregular;
    span *= digit.distinct();
    if (!llvm::is_contained(names, layout.axes()[axis].name))
      continue;
    rhythm.run = std::min(rhythm.run, digit.stride);
    rhythm.repeat = span;
    rhythm.digits->push_back(digit);
  }
  return span < extent ? irregular : rhythm;
}

/// Indices along one dimension that both layouts treat alike.
struct IndexClass {
  int64_t first, count;
};

std::vector<IndexClass> classesAlong(const Rhythm &a, const Rhythm &b, int64_t extent) {
  int64_t run = std::gcd(a.run, b.run);
  uint64_t both =
      llvm::SaturatingMultiply<uint64_t>(a.repeat / std::gcd(a.repeat, b.repeat), b.repeat);
  int64_t repeat = both == 1 ? extent : std::min<uint64_t>(both, extent);
  std::map<std::pair<Indices, Indices>, size_t> places;
  std::vector<IndexClass> classes;
  for (int64_t index = 0; index < repeat; index += run) {
    auto [place, fresh] = places.try_emplace({a.keyOf(index), b.keyOf(index)}, classes.size());
    if (fresh)
      classes.push_back({index, 0});
    int64_t length = std::min(run, repeat - index);
    classes[place->second].count +=
        extent / repeat * length + std::clamp<int64_t>(extent % repeat - index, 0, length);
  }
  return classes;
}

} // namespace

Indices Layout::blockOf(Names names) const {
  Indices block;
  for (size_t dimension = 0; dimension < shape().size(); ++dimension)
    block.push_back(rhythmOf(*this, names, dimension).run);
  return block;
}

OwnerChange compareOwners(const Layout &from, const Layout &to, Names names) {
  assert(from.shape() == to.shape() && "only layouts of one shape compare");
  std::vector<std::vector<IndexClass>> classes;
  for (auto [dimension, extent] : llvm::enumerate(from.shape()))
    classes.push_back(
        classesAlong(rhythmOf(from, names, dimension), rhythmOf(to, names, dimension), extent));

  OwnerChange change;
  Indices element(classes.size());
  auto visit = [&](auto &self, size_t dimension, int64_t count) -> void {
    if (dimension < classes.size()) {
      for (const IndexClass &each : classes[dimension]) {
        element[dimension] = each.first;
        self(self, dimension + 1, count * each.count);
      }
      return;
    }
    change.total += count;
    std::vector<Indices> before = from.ownersOf(element, names),
                         after = to.ownersOf(element, names);
    if (before == after)
      return;
    if (change.changed == 0)
      change.example = element;
    change.changed += count;
    change.sent += std::ranges::includes(before, after) ? 0 : count;
  };
  visit(visit, 0, 1);
  return change;
}

} // namespace tilescope
