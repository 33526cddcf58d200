#include "passes/xegpu/MatmulBuilder.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/XeGPU/IR/XeGPU.h"

using namespace mlir;

namespace tilescope::xe {

WorkgroupTile WorkgroupTile::covering(MemRefType result) {
  auto side = [&](unsigned dim) -> int64_t {
    int64_t extent = result.isDynamicDim(dim) ? 4 * blockSide : result.getDimSize(dim);
    return std::clamp<int64_t>(llvm::PowerOf2Ceil(extent), blockSide, 4 * blockSide);
  };
  return {side(0), side(1)};
}

WorkgroupTile WorkgroupTile::forSubgroups(int64_t count) {
  auto rows = int64_t(std::sqrt(count));
  while (count % rows != 0)
    --rows;
  return {rows * blockSide, count / rows * blockSide};
}

Value MatmulBuilder::index(int64_t value) { return arith::ConstantIndexOp::create(*this, value); }

Value MatmulBuilder::extent(Value buffer, int64_t dim) {
  return createOrFold<memref::DimOp>(buffer, dim);
}

void MatmulBuilder::multiply(ValueRange buffers, WorkgroupTile tile, Value row, Value column) {
  Value c = describe(buffers[2], {tile.rows, tile.columns});
  Value sum = load(c, row, column);
  auto stored = cast<VectorType>(sum.getType());
  bool widen = stored.getElementTypeBitWidth() < 32;
  if (widen)
    sum = arith::ExtFOp::create(*this, stored.clone(getF32Type()), sum);
  // dpas would cut f32 to tf32's ten bits, and has no 32-bit integers.
  sum = cast<MemRefType>(buffers[0].getType()).getElementTypeBitWidth() < 32
            ? sumByDpas(buffers, row, column, sum)
            : sumByOuterProducts(buffers, row, column, sum);
  if (widen)
    sum = arith::TruncFOp::create(*this, stored, sum);
  xegpu::StoreNdOp::create(*this, sum, c, ArrayRef<OpFoldResult>{row, column}, nullptr, nullptr,
                           nullptr, nullptr);
}

Value MatmulBuilder::sumOverK(Value a, int64_t stride, Value sum, Step step) {
  Value first = index(0), depth = extent(a, 1), by = index(stride);
  auto loop = scf::ForOp::create(*this, first, depth, by, sum);
  InsertionGuard guard(*this);
  setInsertionPointToStart(loop.getBody());
  scf::YieldOp::create(*this, step(loop.getInductionVar(), loop.getRegionIterArg(0)));
  return loop.getResult(0);
}

Value MatmulBuilder::sumByDpas(ValueRange buffers, Value row, Value column, Value sum) {
  constexpr int64_t depth = 32;
  auto type = cast<VectorType>(sum.getType());
  Value a = describe(buffers[0], {type.getDimSize(0), depth}),
        b = describe(buffers[1], {depth, type.getDimSize(1)});
  return sumOverK(buffers[0], depth, sum, [&](Value k, Value before) -> Value {
    Value left = load(a, row, k), right = load(b, k, column);
    return xegpu::DpasOp::create(*this, TypeRange{type}, ValueRange{left, right, before});
  });
}

/// Lanes hold columns of C, so each needs a whole column of A. Each gathers that for itself, and
/// nothing has to cross lanes.
Value MatmulBuilder::sumByOuterProducts(ValueRange buffers, Value row, Value column, Value sum) {
  auto type = cast<VectorType>(sum.getType());
  int64_t rows = type.getDimSize(0);
  auto spread = [&](Value value, ArrayRef<int64_t> shape) -> Value {
    return vector::BroadcastOp::create(*this, VectorType::get(shape, getElementTypeOrSelf(value)),
                                       value);
  };
  auto alongRows = [&](Value value) {
    auto upright = VectorType::get({rows, 1}, getElementTypeOrSelf(value));
    return spread(vector::ShapeCastOp::create(*this, upright, value), type.getShape());
  };
  Value a = buffers[0], b = describe(buffers[1], {1, type.getDimSize(1)});
  Value address = memref::ExtractAlignedPointerAsIndexOp::create(*this, a);
  address = arith::IndexCastUIOp::create(*this, getI64Type(), address);
  Value ownRows = vector::StepOp::create(*this, VectorType::get(rows, getIndexType()));
  ownRows = arith::AddIOp::create(*this, ownRows, spread(row, rows));
  Value inside = alongRows(
      arith::CmpIOp::create(*this, arith::CmpIPredicate::ult, ownRows, spread(extent(a, 0), rows)));
  Value starts = alongRows(arith::MulIOp::create(*this, ownRows, spread(extent(a, 1), rows)));
  return sumOverK(a, 1, sum, [&](Value k, Value before) -> Value {
    Value places = arith::AddIOp::create(*this, starts, spread(k, type.getShape()));
    Value left =
        xegpu::LoadGatherOp::create(*this, TypeRange{type}, ValueRange{address, places, inside});
    Value right = spread(load(b, k, column), type.getShape());
    if (type.getElementType().isInteger())
      return arith::AddIOp::create(*this, before, arith::MulIOp::create(*this, left, right));
    return arith::AddFOp::create(*this, before, arith::MulFOp::create(*this, left, right));
  });
}

Value MatmulBuilder::describe(Value buffer, ArrayRef<int64_t> shape) {
  auto memory = cast<TypedValue<MemRefType>>(buffer);
  auto type = xegpu::TensorDescType::get(shape, memory.getType().getElementType(), 1, true);
  if (memory.getType().hasStaticShape())
    return xegpu::CreateNdDescOp::create(*this, type, memory);
  Value rows = extent(buffer, 0), columns = extent(buffer, 1);
  return xegpu::CreateNdDescOp::create(*this, type, buffer, ArrayRef<OpFoldResult>{rows, columns},
                                       ArrayRef<OpFoldResult>{columns, getIndexAttr(1)});
}

Value MatmulBuilder::load(Value descriptor, Value row, Value column) {
  auto type = cast<xegpu::TensorDescType>(descriptor.getType());
  return xegpu::LoadNdOp::create(*this, VectorType::get(type.getShape(), type.getElementType()),
                                 descriptor, ArrayRef<OpFoldResult>{row, column}, nullptr, nullptr,
                                 nullptr, nullptr, nullptr, nullptr);
}

} // namespace tilescope::xe
