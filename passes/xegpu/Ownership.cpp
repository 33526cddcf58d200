#include "passes/xegpu/Ownership.h"

#include "core/base/Error.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace tilescope::xe {

namespace {

/// Counts the `inner` pieces of `outer`, row by row.
std::vector<Digit> piecesOf(Extents outer, Extents inner) {
  std::vector<Digit> digits;
  for (auto [dim, extent, step] : llvm::enumerate(outer, inner))
    digits.push_back({std::max<int64_t>(1, extent / step), uint32_t(dim), step});
  return digits;
}

/// The digits of the owners' ids, and of their rounds over `shape`.
std::pair<std::vector<Digit>, std::vector<Digit>> distribute(const Tiling &tiling, Extents layout,
                                                             Extents data, Extents shape) {
  Dims visible = tiling.visibleDims(), order = tiling.effectiveOrder(), round(data);
  std::vector<Digit> owners;
  for (int64_t parentDim : llvm::reverse(order)) {
    size_t dim = llvm::find(visible, parentDim) - visible.begin();
    if (dim == visible.size()) {
      owners.push_back(Digit::copies(layout[parentDim]));
      continue;
    }
    int64_t blocks = shape[dim] / data[dim];
    owners.push_back(
        {layout[parentDim], uint32_t(dim), data[dim], blocks < layout[parentDim] ? blocks : 0});
    round[dim] *= layout[parentDim];
  }
  return {owners, piecesOf(shape, round)};
}

std::optional<Layout> flattened(const Tiling &tiling, Extents shape) {
  std::optional<Layout> layout = llvm::expectedToOptional(toLayout(tiling, shape));
  if (!layout)
    return std::nullopt;
  llvm::SmallVector<int64_t> strides = mlir::computeStrides(shape);
  std::vector<Axis> axes = layout->axes();
  for (Axis &axis : axes)
    for (Digit &digit : axis.digits)
      digit = {digit.size, 0, digit.stride * strides[digit.dimension], digit.period};
  return llvm::expectedToOptional(Layout::create({mlir::computeProduct(shape)}, axes));
}

} // namespace

std::string axisName(Kind kind) { return kind == Kind::Inst ? "tile" : kindName(kind).str(); }

llvm::Expected<Layout> toLayout(const Tiling &given, Extents shape) {
  if (given.empty() || shape.empty() || *llvm::min_element(shape) < 1)
    return makeError("there is no layout of a shape '{0}'", shapeText(shape));
  for (Kind kind : {Kind::Subgroup, Kind::Inst, Kind::Lane})
    if (std::optional<std::string> problem = given.misfit(kind, shape))
      return makeError("{0}", *problem);

  Tiling tiling = given.fittedTo(shape);
  Dims block = tiling.blockShape(shape), tile = tiling.tileShape(shape), ones(shape.size(), 1);
  tiling = tiling.withRank(shape.size());
  std::vector<Axis> axes;
  if (tiling.has(Kind::Subgroup)) {
    auto [owners, rounds] = distribute(tiling, tiling.sgLayout, block, shape);
    axes = {{"subgroup", owners}, {"round", rounds}};
  }
  if (tiling.has(Kind::Inst))
    axes.push_back({"tile", piecesOf(block, tile)});
  std::vector<Digit> values = piecesOf(tile, ones);
  if (tiling.has(Kind::Lane)) {
    Dims data = tiling.visible(tiling.laneData);
    std::vector<Digit> owners;
    std::tie(owners, values) = distribute(tiling, tiling.laneLayout, data, tile);
    axes.push_back({"lane", owners});
    llvm::append_range(values, piecesOf(data, ones));
  }
  axes.push_back({"value", values});
  return Layout::create(shape.vec(), std::move(axes));
}

Difference compare(Kind kind, const Tiling &from, const Tiling &to, Extents shape) {
  Dims scope = kind == Kind::Subgroup ? Dims(shape) : from.blockShape(shape);
  Tiling a = from.only(kind).fittedTo(scope), b = to.only(kind).fittedTo(scope);
  Difference difference{.owners = {.total = mlir::computeProduct(shape)}};
  if (a == b)
    return difference;
  std::optional<Layout> before = llvm::expectedToOptional(toLayout(a, scope)),
                        after = llvm::expectedToOptional(toLayout(b, scope));
  auto piece = [&](const Tiling &tiling) {
    return kind == Kind::Lane ? endingIn(scope.size(), tiling.visible(tiling.laneData))
                              : tiling.tileShape(scope);
  };
  difference.pieces = !before || !after || piece(a) != piece(b);
  if (before && after && kind != Kind::Inst) {
    OwnerChange change = compareOwners(*before, *after, axisName(kind));
    int64_t blocks = difference.owners.total / change.total;
    difference.owners = {difference.owners.total, change.changed * blocks, change.sent * blocks,
                         change.example};
  }
  return difference;
}

OwnerChange compareAcrossCast(Kind kind, const Tiling &from, Extents fromShape, const Tiling &to,
                              Extents toShape) {
  std::optional<Layout> before = flattened(from.only(kind), fromShape),
                        after = flattened(to.only(kind), toShape);
  if (!before || !after || kind == Kind::Inst)
    return {};
  return compareOwners(*before, *after, axisName(kind));
}

} // namespace tilescope::xe
