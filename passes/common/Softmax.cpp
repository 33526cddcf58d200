#include "passes/common/Softmax.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace tilescope {

void decomposeOnBuffers(linalg::SoftmaxOp op, RewriterBase &rewriter) {
  rewriter.setInsertionPoint(op);
  Location loc = op.getLoc();
  Value input = op.getInput(), output = op.getOutput();
  Type element = op.getInputOperandType().getElementType();
  int64_t along = op.getDimension();
  SmallVector<OpFoldResult> sizes = memref::getMixedSizes(rewriter, loc, input);
  AffineMap whole = rewriter.getMultiDimIdentityMap(sizes.size()), ofRow = whole.dropResult(along);
  sizes.erase(sizes.begin() + along);
  // One number for each row: first its greatest element, and then its sum.
  Value row = memref::AllocOp::create(rewriter, loc, sizes, element);

  // `compute` takes an element of the first input, and the number of its row.
  using Compute = function_ref<Value(OpBuilder &, Value, Value)>;
  auto create = [&](ValueRange inputs, Value result, Compute compute) {
    SmallVector<AffineMap> maps{whole, ofRow};
    SmallVector<utils::IteratorType> iterators(whole.getNumDims(), utils::IteratorType::parallel);
    if (result == row)
      iterators[along] = utils::IteratorType::reduction;
    else
      maps.push_back(whole);
    linalg::GenericOp::create(rewriter, loc, inputs, result, maps, iterators,
                              [&](OpBuilder &body, Location, ValueRange values) {
                                linalg::YieldOp::create(body, loc,
                                                        compute(body, values[0], values[1]));
                              });
  };
  auto reduce = [&](Value from, double start, Compute combine) {
    Value first = arith::ConstantOp::create(rewriter, loc, rewriter.getFloatAttr(element, start));
    linalg::FillOp::create(rewriter, loc, first, row);
    create(from, row, combine);
  };

  reduce(input, -INFINITY, [&](OpBuilder &body, Value each, Value most) -> Value {
    return arith::MaximumFOp::create(body, loc, each, most);
  });
  create({input, row}, output, [&](OpBuilder &body, Value each, Value most) -> Value {
    return math::ExpOp::create(body, loc, arith::SubFOp::create(body, loc, each, most));
  });
  reduce(output, 0, [&](OpBuilder &body, Value each, Value sum) -> Value {
    return arith::AddFOp::create(body, loc, each, sum);
  });
  create({output, row}, output, [&](OpBuilder &body, Value each, Value sum) -> Value {
    return arith::DivFOp::create(body, loc, each, sum);
  });
  memref::DeallocOp::create(rewriter, loc, row);
  rewriter.eraseOp(op);
}

} // namespace tilescope
