// The step that restates other forms of multiplying as plain contractions.
#include "passes/common/Contraction.h"
#include "passes/common/Product.h"
#include "passes/common/TilePass.h"
#include "passes/pack/Convolutions.h"
#include "passes/pack/Prepare.h"
#include "passes/pack/ZeroPoints.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace tilescope {
namespace {

/// The op that made `value`, if it only permutes the dimensions of one tensor.
linalg::LinalgOp permutationBehind(Value value) {
  auto op = value.getDefiningOp<linalg::LinalgOp>();
  if (!op || op.getNumDpsInputs() != 1 || op->getNumResults() != 1 ||
      !llvm::all_of(op.getIndexingMapsArray(), [](AffineMap map) { return map.isPermutation(); }) ||
      !isa<RankedTensorType>(op->getOperand(0).getType()))
    return nullptr;
  Block *body = op.getBlock();
  bool copies = llvm::hasSingleElement(*body) && body->back().getOperand(0) == body->getArgument(0);
  return copies ? op : nullptr;
}

llvm::Error foldTransposes(linalg::LinalgOp op, PatternRewriter &rewriter) {
  if (llvm::Error reason = Contraction::of(op).takeError())
    return reason;
  SmallVector<Value> inputs = op.getDpsInputs();
  if (llvm::none_of(inputs, permutationBehind))
    return makeError("neither input comes from a transpose");
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  for (auto [input, map] : llvm::zip(inputs, maps))
    while (linalg::LinalgOp transpose = permutationBehind(input)) {
      SmallVector<AffineMap> own = transpose.getIndexingMapsArray();
      map = own[0].compose(inversePermutation(own[1])).compose(map);
      input = transpose->getOperand(0);
    }
  replaceAndPrune(
      rewriter, op,
      cloneAsGeneric(rewriter, op, inputs, op.getDpsInits()[0], maps, op.getIteratorTypesArray())
          .getResults());
  return llvm::Error::success();
}

/// Wraps a product on buffers in tensors. Bufferization later finds the same buffers again.
llvm::Error raiseToTensors(linalg::LinalgOp op, PatternRewriter &rewriter) {
  constexpr auto storage = Contraction::Storage::TensorsOrPlainBuffers;
  if (op->getParentOfType<gpu::GPUModuleOp>() || op->getParentOfType<gpu::LaunchOp>())
    return makeError("it is inside a GPU kernel, which has no room for copies");
  for (Value operand : op->getOperands())
    if (isa<ShapedType>(operand.getType()) && !Contraction::isStoredAs(operand.getType(), storage))
      return makeError("{0} is not a plain buffer", operand.getType());
  if (llvm::Error reason = slidesWindow(op)           ? Convolution::of(op).takeError()
                           : resemblesContraction(op) ? Contraction::of(op, storage).takeError()
                                                      : llvm::Error::success())
    return reason;
  if (llvm::Error reason = Product::of(op).takeError())
    return reason;

  SmallVector<Value> operands = op->getOperands();
  for (auto [value, operand] : llvm::zip(operands, op->getOpOperands()))
    if (isa<MemRefType>(value.getType()))
      value = bufferization::ToTensorOp::create(
          rewriter, op.getLoc(), memref::getTensorTypeFromMemRefType(value.getType()), value,
          /*restrict=*/true, /*writable=*/op.isDpsInit(&operand));
  Value result = cloneAsGeneric(rewriter, op, ArrayRef(operands).drop_back(), operands.back(),
                                op.getIndexingMapsArray(), op.getIteratorTypesArray())
                     .getResult(0);
  bufferization::MaterializeInDestinationOp::create(rewriter, op.getLoc(), result,
                                                    op.getDpsInits()[0])
      .setWritable(true);
  rewriter.eraseOp(op);
  return llvm::Error::success();
}

/// The units that multiply bytes sum them in 32 bits, whose low bits are the narrow sum.
bool sumsBytesNarrowly(linalg::LinalgOp op) {
  auto has = [](Value value, unsigned bits) { return getElementTypeOrSelf(value).isInteger(bits); };
  return resemblesContraction(op) &&
         llvm::all_of(op.getDpsInputs(), [&](Value input) { return has(input, 8); }) &&
         (has(op.getDpsInits()[0], 8) || has(op.getDpsInits()[0], 16));
}

struct FindMatmuls : TilePass<FindMatmuls> {
  static constexpr llvm::StringLiteral argument = "tile-find-matmuls";
  static constexpr llvm::StringLiteral description =
      "Restates convolutions, quantized matmuls, matmuls on memrefs and matmuls of a transpose as "
      "plain contractions of tensors. That is the one form that packing and tiling work on.";

  Option<bool> keepMatmuls{
      *this, "keep-matmuls",
      llvm::cl::desc("Leave plain matmuls as they are, on memrefs or of a transpose")};
  Option<bool> signedBytes{
      *this, "signed-bytes",
      llvm::cl::desc("Restate unsigned bytes as signed ones with a zero point of -128")};

  llvm::Error apply() {
    auto isShifted = [&](linalg::LinalgOp op) { return hasZeroPoints(op, signedBytes); };
    auto onBuffers = [&](linalg::LinalgOp op) {
      return op.hasPureBufferSemantics() && resemblesProduct(op) &&
             (!keepMatmuls || slidesWindow(op) || isShifted(op) || sumsBytesNarrowly(op));
    };
    auto onTensors = [](linalg::LinalgOp op) {
      return op.hasPureTensorSemantics() && resemblesContraction(op);
    };
    auto expand = [&](linalg::LinalgOp op, PatternRewriter &rewriter) {
      return expandZeroPoints(op, rewriter, signedBytes);
    };
    // Each round takes what the one before has made.
    auto round = [&](llvm::StringLiteral name, auto rewrite, auto wanted) {
      return Rewrites(getOperation()).add<linalg::LinalgOp>(name, rewrite, wanted).apply();
    };
    if (llvm::Error error = round("RaiseMatmulToTensors", raiseToTensors, onBuffers))
      return error;
    if (llvm::Error error = round("ConvolutionToMatmul", convolutionToMatmul, slidesWindow))
      return error;
    if (llvm::Error error = round("ExpandZeroPoints", expand, isShifted))
      return error;
    if (keepMatmuls)
      return round("WidenAccumulator", widenAccumulator, sumsBytesNarrowly);
    return round("FoldTransposeIntoMatmul", foldTransposes, onTensors);
  }
};

PassRegistration<FindMatmuls> registration;

} // namespace
} // namespace tilescope
