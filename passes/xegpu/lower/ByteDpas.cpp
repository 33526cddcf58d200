#include "passes/common/TilePass.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/XeVMDialect.h"
#include "mlir/Dialect/XeGPU/IR/XeGPU.h"

using namespace mlir;

namespace tilescope::xe {
namespace {

using xevm::ElemType;

bool multipliesBytes(xegpu::DpasOp op) { return op.getLhsType().getElementType().isInteger(8); }

ElemType byteType(VectorType operand) {
  return operand.getElementType().isUnsignedInteger() ? ElemType::U8 : ElemType::S8;
}

llvm::Error lowerToMma(xegpu::DpasOp op, PatternRewriter &rewriter) {
  VectorType sums = op.getResultType();
  if (sums.getRank() != 1)
    return makeError("its result is {0}, and no lane's part of a tile", sums);
  Value start = op.getAcc();
  if (!start)
    start = arith::ConstantOp::create(rewriter, op.getLoc(), rewriter.getZeroAttr(sums));
  constexpr int columns = 16, depth = 32;
  MLIRContext *context = op.getContext();
  rewriter.replaceOpWithNewOp<xevm::MMAOp>(
      op, sums, op.getLhs(), op.getRhs(), start,
      xevm::MMAShapeAttr::get(context, sums.getNumElements(), columns, depth),
      xevm::MMATypesAttr::get(context, ElemType::S32, byteType(op.getLhsType()),
                              byteType(op.getRhsType()), ElemType::S32));
  return llvm::Error::success();
}

PlainPass<xevm::XeVMDialect> registration(
    "tile-xegpu-lower-byte-dpas",
    "Turns a lane's xegpu.dpas of bytes into xevm.mma. MLIR 23's own conversion takes only floats.",
    [](Rewrites &rewrites) {
      rewrites.add<xegpu::DpasOp>("ByteDpasToMma", lowerToMma, multipliesBytes);
    });

} // namespace
} // namespace tilescope::xe
