#include "passes/pack/PlainOperands.h"

#include "passes/pack/KernelShape.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tilescope {

std::optional<PackedTile> PackedTile::of(Value tile) {
  PackedTile found;
  while (auto slice = tile.getDefiningOp<tensor::ExtractSliceOp>()) {
    if (!slice.hasUnitStride())
      return std::nullopt;
    found.slices.push_back(slice);
    tile = slice.getSource();
  }
  found.pack = tile.getDefiningOp<linalg::PackOp>();
  return found.pack ? std::optional(found) : std::nullopt;
}

Indices PackedTile::inPack(const IndexBuilder &index, Indices at) const {
  for (tensor::ExtractSliceOp slice : slices) {
    Indices outer = slice.getMixedOffsets();
    const OpFoldResult *inner = at.begin();
    for (auto [dim, offset] : llvm::enumerate(outer))
      if (!slice.getDroppedDims()[dim])
        offset = index.add(offset, *inner++);
    at = outer;
  }
  return at;
}

std::optional<PlainRhs> PlainRhs::of(const Matmul &matmul) {
  std::optional<PackedTile> tile = PackedTile::of(matmul.rhs->get());
  std::optional<PackView> view = tile ? PackView::of(tile->pack) : std::nullopt;
  bool sameOrder = matmul.inVnniLayout() || matmul.loopsOf(matmul.rhs).back() == matmul.n.back();
  if (!view || !view->keepsRows() || !sameOrder ||
      view->group() != (matmul.inVnniLayout() ? matmul.extent(matmul.k.back()) : 1) ||
      view->axes[view->columnAxis()].size < matmul.extent(matmul.n.back()))
    return std::nullopt;
  if (matmul.op->hasAttr(wholePanelAttribute))
    view->overhanging.reset(view->axes[view->columnAxis()].dim);
  return PlainRhs{*tile, *view};
}

Value PlainRhs::read(const IndexBuilder &index, const Indices &at, int64_t columns) const {
  return view.readPacked(index, tile.inPack(index, at), columns);
}

std::optional<PlainLhs> PlainLhs::of(const Matmul &matmul) {
  std::optional<PackedTile> tile = PackedTile::of(matmul.lhs->get());
  if (!tile || !matmul.endsInVnniGroup() || matmul.k.size() != 2)
    return std::nullopt;
  linalg::PackOp pack = tile->pack;
  SmallVector<unsigned> loops = matmul.loopsOf(matmul.lhs);
  auto startsAtFirstGroup = [](tensor::ExtractSliceOp slice) {
    size_t rank = slice.getSourceType().getRank();
    return isZeroInteger(slice.getMixedOffsets()[rank - 2]) &&
           slice.getType().getShape().take_back(2) == slice.getSourceType().getShape().take_back(2);
  };
  bool onlyPads = pack.getPaddingValue() && onlyGroupsRows(pack) &&
                  pack.getStaticInnerTiles()[0] == matmul.extent(matmul.k.back()) &&
                  loops[loops.size() - 2] == matmul.k.front();
  if (!onlyPads || !llvm::all_of(tile->slices, startsAtFirstGroup))
    return std::nullopt;
  return PlainLhs{*tile};
}

OpFoldResult PlainLhs::wholeGroups(const IndexBuilder &index) const {
  linalg::PackOp pack = tile.pack;
  return index.quotient(
      tensor::getMixedSize(index.builder, index.loc, pack.getSource(), pack.getSourceRank() - 1),
      pack.getStaticInnerTiles()[0]);
}

Value PlainLhs::read(const IndexBuilder &index, const Indices &at, bool isWhole) const {
  linalg::PackOp pack = tile.pack;
  int64_t group = pack.getStaticInnerTiles()[0];
  Indices plain = tile.inPack(index, at);
  plain.pop_back();
  plain.back() = index.add(index.constant(0), plain.back(), group);
  return vector::TransferReadOp::create(
      index.builder, index.loc, VectorType::get({group}, pack.getPaddingValue().getType()),
      pack.getSource(), index.values(plain), pack.getPaddingValue(), ArrayRef<bool>{isWhole});
}

} // namespace tilescope
