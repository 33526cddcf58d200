#include "passes/pack/PackView.h"

#include "passes/common/Contraction.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tilescope {

static PackView identityView(Value tensor) {
  PackView view{cast<TypedValue<RankedTensorType>>(tensor)};
  for (auto [dim, size] : llvm::enumerate(view.plain.getType().getShape()))
    view.axes.push_back({unsigned(dim), 1, size});
  view.overhanging.resize(view.axes.size());
  return view;
}

/// Splits the view's axes as `op` does. Fails where padding would land inside the plain tensor.
template <class Op>
static LogicalResult splitAxes(PackView &view, Op op, ShapedType packed) {
  SmallVector<PackView::Axis> inner;
  for (auto [position, tile] : llvm::zip(op.getInnerDimsPos(), op.getMixedTiles())) {
    std::optional<int64_t> size = getConstantIntValue(tile);
    PackView::Axis &axis = view.axes[position];
    bool outermost = llvm::none_of(view.axes, [&](const PackView::Axis &other) {
      return &other != &axis && other.dim == axis.dim && other.stride >= axis.stride;
    });
    if (!size || *size < 1 ||
        (!outermost && (ShapedType::isDynamic(axis.size) || axis.size % *size)))
      return failure();
    ArrayRef<int64_t> order = op.getOuterDimsPerm();
    int64_t blocks = packed.getDimSize(order.empty() ? position : positionOf(position, order));
    if (ShapedType::isDynamic(axis.size) || ShapedType::isDynamic(blocks) ||
        blocks * *size != axis.size)
      view.overhanging.set(axis.dim);
    inner.push_back({axis.dim, axis.stride, *size});
    axis.stride *= *size;
  }
  if (!op.getOuterDimsPerm().empty())
    view.axes = llvm::map_to_vector(op.getOuterDimsPerm(), [&](int64_t i) { return view.axes[i]; });
  for (auto [axis, size] : llvm::zip(view.axes, packed.getShape()))
    axis.size = size;
  view.axes.append(inner);
  return success();
}

/// Takes in a producer that only flips bits of each byte.
static void absorbFlip(PackView &view) {
  auto flip = dyn_cast_or_null<arith::XOrIOp>(onlyScalarOpOf(view.plain));
  if (flip && flip.getType().isInteger(8) && matchPattern(flip.getRhs(), m_Constant(&view.flip)))
    view.plain = cast<TypedValue<RankedTensorType>>(flip->getParentOp()->getOperand(0));
}

static bool padsWithZero(linalg::PackOp pack) {
  Value padding = pack.getPaddingValue();
  return !padding || matchPattern(padding, m_Zero()) || matchPattern(padding, m_PosZeroFloat());
}

bool onlyGroupsRows(linalg::PackOp pack) {
  return pack.getOuterDimsPerm().empty() &&
         pack.getInnerDimsPos() == ArrayRef(int64_t(pack.getSourceRank() - 1));
}

std::optional<PackView> PackView::of(linalg::PackOp pack) {
  Value padding = pack.getPaddingValue();
  auto earlier = pack.getSource().getDefiningOp<linalg::PackOp>();
  if (std::optional<PackView> view = earlier && earlier->hasOneUse() ? of(earlier) : std::nullopt) {
    bool samePadding = !padding || !view->padding ||
                       getAsOpFoldResult(padding) == getAsOpFoldResult(view->padding);
    if (samePadding && (!view->extension || padsWithZero(pack)) &&
        succeeded(splitAxes(*view, pack, pack.getDestType()))) {
      view->padding = padding ? padding : view->padding;
      return view;
    }
  }
  PackView view = identityView(pack.getSource());
  view.padding = padding;
  if (padsWithZero(pack) && !onlyGroupsRows(pack))
    view.extension = Extension::of(view.plain);
  if (view.extension)
    view.plain = cast<TypedValue<RankedTensorType>>(view.extension->source);
  else
    absorbFlip(view);
  if (failed(splitAxes(view, pack, pack.getDestType())))
    return std::nullopt;
  return view;
}

std::optional<PackView> PackView::of(linalg::UnPackOp unpack) {
  PackView view = identityView(unpack.getDest());
  if (failed(splitAxes(view, unpack, unpack.getSourceType())))
    return std::nullopt;
  return view;
}

int64_t PackView::group() const {
  if (axes.size() < 2)
    return 1;
  const Axis &last = axes.back(), &before = axes[axes.size() - 2];
  bool isGroup = (last.size == 2 || last.size == 4) && last.stride == 1 && before.stride == 1 &&
                 last.dim != before.dim;
  return isGroup ? last.size : 1;
}

bool PackView::keepsRows() const {
  const Axis &columns = axes[columnAxis()];
  return columns.stride == 1 && columns.dim == plain.getType().getRank() - 1;
}

Indices PackView::plainIndices(const IndexBuilder &index, ArrayRef<OpFoldResult> packed) const {
  Indices indices(plain.getType().getRank(), index.constant(0));
  for (auto [axis, position] : llvm::zip_equal(axes, packed))
    indices[axis.dim] = index.add(indices[axis.dim], position, axis.stride);
  return indices;
}

/// The vector that moves a row, with a unit dimension for each index that needs a bounds check.
static std::pair<VectorType, SmallVector<bool>> rowTransfer(const PackView &view, int64_t length,
                                                            const llvm::SmallBitVector &checked) {
  SmallVector<bool> inBounds;
  for (unsigned dim : llvm::seq(checked.size()))
    if (checked[dim] || !inBounds.empty() || dim == checked.size() - 1)
      inBounds.push_back(!checked[dim]);
  SmallVector<int64_t> shape(inBounds.size(), 1);
  shape.back() = length;
  return {VectorType::get(shape, view.plain.getType().getElementType()), inBounds};
}

static Value readRow(const PackView &view, const IndexBuilder &index, const Indices &at,
                     int64_t length, const llvm::SmallBitVector &checked) {
  OpBuilder &builder = index.builder;
  auto [type, inBounds] = rowTransfer(view, length, checked);
  Value outside = view.padding;
  if (!outside || view.extension)
    outside =
        arith::ConstantOp::create(builder, index.loc, builder.getZeroAttr(type.getElementType()));
  if (view.flip)
    outside = builder.createOrFold<arith::XOrIOp>(
        index.loc, outside, arith::ConstantOp::create(builder, index.loc, view.flip));
  Value row = vector::TransferReadOp::create(builder, index.loc, type, view.plain, index.values(at),
                                             outside, ArrayRef<bool>(inBounds));
  auto flat = VectorType::get({length}, type.getElementType());
  row = builder.createOrFold<vector::ShapeCastOp>(index.loc, flat, row);
  if (view.extension)
    return extendTo(builder, index.loc, row, view.element(), view.extension->isUnsigned);
  if (!view.flip)
    return row;
  Value bits =
      arith::ConstantOp::create(builder, index.loc, DenseElementsAttr::get(flat, view.flip));
  return arith::XOrIOp::create(builder, index.loc, row, bits);
}

SmallVector<Value> PackView::readRows(const IndexBuilder &index, ArrayRef<Indices> at,
                                      int64_t length, bool mayOverrun) const {
  llvm::SmallBitVector checked = overhanging, none(checked.size());
  if (mayOverrun)
    checked.set(checked.size() - 1);
  auto read = [&](const llvm::SmallBitVector &dims) {
    return llvm::map_to_vector(
        at, [&](const Indices &row) { return readRow(*this, index, row, length, dims); });
  };
  if (checked.none())
    return read(none);
  // Masked loads are slow, or for narrow elements missing, so only the edge of the tensor uses
  // them.
  OpBuilder &builder = index.builder;
  Value inside = arith::ConstantIntOp::create(builder, index.loc, 1, 1);
  for (unsigned dim : checked.set_bits()) {
    OpFoldResult end =
        index.add(at.back()[dim], index.constant(dim + 1 == checked.size() ? length : 1));
    OpFoldResult size = tensor::getMixedSize(builder, index.loc, plain, dim);
    Value fits = builder.createOrFold<arith::CmpIOp>(index.loc, arith::CmpIPredicate::sle,
                                                     index.value(end), index.value(size));
    inside = builder.createOrFold<arith::AndIOp>(index.loc, fits, inside);
  }
  auto branch = [&](const llvm::SmallBitVector &dims) {
    return [&](OpBuilder &, Location loc) { scf::YieldOp::create(builder, loc, read(dims)); };
  };
  return scf::IfOp::create(builder, index.loc, inside, branch(none), branch(checked)).getResults();
}

Value PackView::writeRow(const IndexBuilder &index, Value row, Value tensor,
                         ArrayRef<OpFoldResult> at) const {
  auto [type, inBounds] =
      rowTransfer(*this, cast<VectorType>(row.getType()).getNumElements(), overhanging);
  row = index.builder.createOrFold<vector::ShapeCastOp>(index.loc, type, row);
  return vector::TransferWriteOp::create(index.builder, index.loc, row, tensor, index.values(at),
                                         ArrayRef<bool>(inBounds))
      .getResult();
}

Value PackView::readPacked(const IndexBuilder &index, ArrayRef<OpFoldResult> packed,
                           int64_t columns, bool mayOverrun) const {
  SmallVector<Indices> starts;
  for (int64_t member : llvm::seq(group())) {
    Indices position(packed);
    position.back() = index.add(position.back(), index.constant(member));
    starts.push_back(plainIndices(index, position));
  }
  SmallVector<Value> rows = readRows(index, starts, columns, mayOverrun);
  for (size_t half = rows.size() / 2; half > 0; half /= 2)
    for (size_t row : llvm::seq(half))
      rows[row] =
          vector::InterleaveOp::create(index.builder, index.loc, rows[row], rows[row + half]);
  return rows.front();
}

} // namespace tilescope
