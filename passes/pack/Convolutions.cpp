#include "passes/pack/Convolutions.h"

#include "passes/common/Contraction.h"
#include "passes/common/Product.h"
#include "passes/common/TilePass.h"
#include "passes/pack/MergeLoops.h"

#include "mlir/Dialect/Utils/ReshapeOpsUtils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace tilescope {
namespace {

/// The loops of the windows' matrix: those of the result, with the filter's reductions in place of
/// its output channels. A window is then a row for NHWC, and a column for NCHW.
SmallVector<unsigned> patchLoops(AffineMap image, AffineMap filter, AffineMap result) {
  SmallVector<unsigned> loops;
  size_t channelsAt = 0;
  for (unsigned loop : loopsIn(result)) {
    if (image.isFunctionOfDim(loop))
      loops.push_back(loop);
    else
      channelsAt = loops.size();
  }
  auto reductions = llvm::filter_to_vector(
      loopsIn(filter), [&](unsigned loop) { return !result.isFunctionOfDim(loop); });
  loops.insert(loops.begin() + channelsAt, reductions.begin(), reductions.end());
  return loops;
}

/// The image itself in the patches' shape, where each window is one pixel and none is passed over.
Value reshapedImage(OpBuilder &builder, Location loc, Value image, AffineMap map,
                    RankedTensorType patches) {
  auto type = cast<RankedTensorType>(image.getType());
  if (!type.hasStaticShape() || !patches.hasStaticShape() || type.getRank() >= patches.getRank())
    return nullptr;
  SmallVector<AffineExpr> loops, longLoops, longIndices;
  SmallVector<int64_t> loopSizes, imageSizes;
  for (auto [loop, size] : llvm::enumerate(patches.getShape())) {
    loops.push_back(size == 1 ? builder.getAffineConstantExpr(0) : builder.getAffineDimExpr(loop));
    if (size != 1) {
      longLoops.push_back(loops.back());
      loopSizes.push_back(size);
    }
  }
  for (auto [index, size] : llvm::zip(map.getResults(), type.getShape()))
    if (size != 1) {
      longIndices.push_back(index.replaceDims(loops));
      imageSizes.push_back(size);
    }
  auto groups = getReassociationIndicesForReshape(type, patches);
  if (longIndices != longLoops || imageSizes != loopSizes || !groups)
    return nullptr;
  return tensor::ExpandShapeOp::create(builder, loc, patches, image, *groups);
}

Value gatherPatches(OpBuilder &builder, linalg::LinalgOp op, OpOperand *image,
                    ArrayRef<unsigned> loops) {
  Location loc = op.getLoc();
  auto sizes =
      llvm::map_to_vector(loops, [&](unsigned loop) { return loopExtent(builder, op, loop); });
  Value empty = tensor::EmptyOp::create(builder, loc, sizes, getElementTypeOrSelf(image->get()));
  SmallVector<AffineExpr> renumbered(op.getNumLoops(), builder.getAffineConstantExpr(0));
  for (auto [place, loop] : llvm::enumerate(loops))
    renumbered[loop] = builder.getAffineDimExpr(place);
  AffineMap map =
      op.getMatchingIndexingMap(image).replaceDimsAndSymbols(renumbered, {}, loops.size(), 0);
  if (Value same =
          reshapedImage(builder, loc, image->get(), map, cast<RankedTensorType>(empty.getType())))
    return same;
  return linalg::GenericOp::create(
             builder, loc, empty.getType(), image->get(), empty,
             ArrayRef{map, builder.getMultiDimIdentityMap(loops.size())},
             SmallVector<utils::IteratorType>(loops.size(), utils::IteratorType::parallel),
             [](OpBuilder &inner, Location at, ValueRange values) {
               linalg::YieldOp::create(inner, at, values[0]);
             })
      .getResult(0);
}

} // namespace

llvm::Error convolutionToMatmul(linalg::LinalgOp op, PatternRewriter &rewriter) {
  llvm::Expected<Convolution> convolution = Convolution::of(op);
  if (!convolution)
    return convolution.takeError();
  for (Value operand : op->getOperands())
    if (isa<ShapedType>(operand.getType()) &&
        !Contraction::isStoredAs(operand.getType(), Contraction::Storage::Tensors))
      return makeError("it has an operand of {0}, which is no dense tensor", operand.getType());

  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  unsigned image = convolution->image->getOperandNumber();
  SmallVector<unsigned> loops =
      patchLoops(maps[image], op.getMatchingIndexingMap(convolution->filter), maps.back());
  SmallVector<Value> inputs = op.getDpsInputs();
  inputs[image] = gatherPatches(rewriter, op, convolution->image, loops);
  maps[image] = AffineMap::getMultiDimMapWithTargets(op.getNumLoops(), loops, op.getContext());
  linalg::GenericOp product =
      cloneAsGeneric(rewriter, op, inputs, op.getDpsInits()[0], maps, op.getIteratorTypesArray());
  rewriter.replaceOp(op, product);
  mergeLoops(rewriter, product, loops);
  return llvm::Error::success();
}

} // namespace tilescope
