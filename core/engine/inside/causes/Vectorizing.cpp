#include "core/engine/inside/causes/Vectorizing.h"

#include "core/base/Error.h"
#include "passes/version/Habits.h"
#include "passes/version/Linalg.h"

#include "llvm/ADT/StringExtras.h"
#include "mlir/Analysis/SliceAnalysis.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Linalg/Utils/Utils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/ValueBoundsOpInterface.h"

using namespace mlir;
using linalg::LinalgOp;

namespace tilescope {
namespace {

using Namer = function_ref<std::string(unsigned)>;

std::string extentsText(ArrayRef<int64_t> extents) {
  auto spell = [](int64_t n) { return ShapedType::isDynamic(n) ? "?" : std::to_string(n); };
  return "[" + llvm::join(llvm::map_range(extents, spell), ", ") + "]";
}

/// `bounds` are the most that each size can be, where that is known.
std::string adviseSizes(ArrayRef<int64_t> bounds) {
  return formatText("use transform.structured.vectorize with vector_sizes {0}{1}",
                    extentsText(bounds),
                    ShapedType::isDynamicShape(bounds)
                        ? ", with the most that it can be for each ?; tile first to bound it"
                        : "");
}

/// The most that each loop can run, which for a tile is the tile size.
SmallVector<int64_t> boundsOfLoops(LinalgOp op) {
  SmallVector<int64_t> bounds = op.getStaticLoopRanges();
  for (auto [loop, bound] : llvm::enumerate(bounds)) {
    Value operand;
    unsigned dimension = 0;
    if (ShapedType::isDynamic(bound) &&
        succeeded(op.mapIterationSpaceDimToOperandDim(loop, operand, dimension)))
      if (FailureOr<int64_t> beyond = ValueBoundsConstraintSet::computeConstantBound(
              presburger::BoundType::UB, {operand, dimension});
          succeeded(beyond))
        bound = *beyond - 1;
  }
  return bounds;
}

void requireStatic(Checklist &list, ArrayRef<int64_t> extents, ArrayRef<int64_t> bounds,
                   Namer name) {
  const char *needed = "dynamic shapes need vector_sizes";
  size_t first = llvm::find_if(extents, ShapedType::isDynamic) - extents.begin();
  if (first == extents.size())
    list.require(true, "its sizes are static: " + extentsText(extents), needed, "");
  else if (ShapedType::isDynamic(bounds[first]))
    list.require(false, name(first) + " has a dynamic size", needed, adviseSizes(bounds));
  else
    list.require(false,
                 formatText("its tiles are dynamic, {0}: along {1}, the last may be under {2}",
                            extentsText(extents), name(first), bounds[first]),
                 needed,
                 "peel or pad the loops, choose tile sizes that divide them, or " +
                     adviseSizes(bounds));
}

/// `extents` are what the vector has to cover, and `name` names one of them.
void requireSizes(Checklist &list, ArrayRef<int64_t> extents, ArrayRef<int64_t> sizes, Namer name) {
  if (sizes.empty()) {
    requireStatic(list, extents, extents, name);
    return;
  }
  if (!list.require(sizes.size() == extents.size(),
                    formatText("vector_sizes is {0}, for sizes of {1}", extentsText(sizes),
                               extentsText(extents)),
                    formatText("it takes one size for each, {0} in all", extents.size()),
                    adviseSizes(extents)))
    return;
  for (auto [position, extent, size] : llvm::enumerate(extents, sizes))
    if (!ShapedType::isDynamic(extent) && extent > size)
      list.require(
          false,
          formatText("{0} has size {1}, and its vector size is {2}", name(position), extent, size),
          "one vector must cover it all",
          formatText("tile it by {0} first, or raise its vector size to {1}", size, extent));
}

/// The op that alone folds a new value into the output at `position`, or null.
Operation *combinerOf(LinalgOp op, unsigned position) {
  SmallVector<Operation *> combiners;
  bool found = bool(matchReduction(op.getRegionOutputArgs(), position, combiners));
  return found && combiners.size() == 1 ? combiners.front() : nullptr;
}

void requireCombiner(Checklist &list, LinalgOp op, unsigned position, const Wording &wording) {
  Operation *combiner = combinerOf(op, position);
  std::string output =
      op.getNumDpsInits() == 1 ? "its output" : wording.value(op.getDpsInits()[position]);
  list.require(combiner && linalg::getCombinerOpKind(combiner),
               combiner ? formatText("it reduces into {0} by {1}", output, combiner->getName())
                        : formatText("no single op accumulates into {0}", output),
               "a reduction is one add, mul, min, max, and, or or xor, which alone uses the "
               "accumulator",
               "compute the new term first, and combine it with the accumulator in one such op");
}

void requirePlainIndexing(Checklist &list, LinalgOp op, const Wording &wording) {
  auto operands = op->getOpOperands();
  auto *odd = llvm::find_if(operands, [&](OpOperand &operand) {
    return !op.getMatchingIndexingMap(&operand).isProjectedPermutation(/*allowZeroInResults=*/true);
  });
  bool plain = odd == operands.end();
  list.require(plain,
               plain
                   ? "each index is a loop of its own"
                   : formatText("{0} is indexed by ({1})", wording.value(odd->get()),
                                llvm::iterator_range(op.getMatchingIndexingMap(odd).getResults())),
               "an index must be one loop, used once, or 0",
               "tile the loops in that index by 1 and fold unit dimensions, or slice the operand "
               "beforehand");
}

void requireOutputs(Checklist &list, LinalgOp op, const Wording &wording) {
  for (auto [position, output] : llvm::enumerate(op.getDpsInitsMutable())) {
    AffineMap map = op.getMatchingIndexingMap(&output);
    if (map.isPermutation())
      continue;
    if (op.getNumReductionLoops() > 0)
      requireCombiner(list, op, position, wording);
    else
      list.require(false,
                   formatText("all loops are parallel, and the output {0} is indexed by ({1})",
                              wording.value(output.get()), llvm::iterator_range(map.getResults())),
                   "without a reduction, an output's indices must be exactly the loops",
                   "mark the loops that it lacks as reductions, or fold unit dimensions");
  }
}

void requireVectorTypes(Checklist &list, LinalgOp op) {
  for (Operation &inner : *op.getBlock()) {
    SmallVector<Type> types(inner.getResultTypes());
    if (!isa<tensor::ExtractOp>(inner))
      llvm::append_range(types, inner.getOperandTypes());
    if (Type *odd = llvm::find_if_not(types, VectorType::isValidElementType); odd != types.end()) {
      list.require(false, formatText("{0} works on {1}", mentionText(&inner), *odd),
                   "a vector holds integers, indices or floats",
                   "split the op so that its body has only such scalars");
      return;
    }
  }
}

bool hasVectorForm(Operation &op) {
  return OpTrait::hasElementwiseMappableTraits(&op) ||
         isa<arith::ConstantOp, func::ConstantOp, affine::AffineApplyOp, linalg::IndexOp,
             linalg::YieldOp, tensor::ExtractOp>(op);
}

void requireBody(Checklist &list, LinalgOp op, const VectorizeOptions &options) {
  Block &body = *op.getBlock();
  auto odd = llvm::find_if_not(body, hasVectorForm);
  bool plain = odd == body.end();
  list.require(
      plain,
      plain ? "each op of its body has a vector form" : "its body holds " + mentionText(&*odd),
      "only elementwise ops, constants, linalg.index and tensor.extract vectorize",
      plain                        ? ""
      : isa<CallOpInterface>(*odd) ? "inline the call"
      : odd->getNumRegions() > 0   ? "compute both sides, and choose with arith.select"
                                   : "move it out of the body, or express it in arith and math");
  for (auto extract : body.getOps<tensor::ExtractOp>())
    if (size_t indices = extract.getIndices().size(); indices != 1) {
      list.require(options.gathers,
                   formatText("{0} has {1} indices", mentionText(extract), indices),
                   "any number but one needs vectorize_nd_extract",
                   "add {vectorize_nd_extract} to the transform op");
      break;
    }
}

template <class... Named>
bool hasLayoutOf(LinalgOp op) {
  return (version::isConvolutionLike<Named>(op) || ...);
}

void requireConvolution(Checklist &list, LinalgOp op, const VectorizeOptions &options) {
  using namespace linalg;
  FailureOr<ConvolutionDimensions> dimensions = inferConvolutionDims(op);
  const char *unrollWindow = "tile the window's loops by 1 and fold unit dimensions "
                             "(apply_patterns.linalg.fold_unit_extent_dims_via_slices)";
  size_t window = succeeded(dimensions) ? dimensions->filterLoop.size() : 1;
  if (!list.require(
          window <= 1, formatText("it is taken for a convolution, with a {0}-D window", window),
          "only 1-D convolutions vectorize",
          isa<GenericOp>(op) ? unrollWindow
                             : "tile the height of its window and of its output by 1, and use "
                               "transform.structured.decompose"))
    return;
  bool depthwise = hasLayoutOf<DepthwiseConv1DNwcWcOp>(op);
  bool known = depthwise ||
               hasLayoutOf<Conv1DOp, Conv1DNwcWcfOp, Conv1DNcwFcwOp, PoolingNwcSumOp,
                           PoolingNcwSumOp, PoolingNwcMaxOp, PoolingNcwMaxOp,
                           PoolingNwcMaxUnsignedOp, PoolingNwcMinOp, PoolingNwcMinUnsignedOp>(op);
  list.require(known,
               known ? "its layout and body are those of a named 1-D op"
                     : "it is taken for a convolution, but its layout or body is of another kind",
               "the vectorizer knows conv_1d, its nwc_wcf and ncw_fcw forms, depthwise nwc_wc, and "
               "nwc or ncw pooling",
               formatText("transpose it into one of those, or generalize it, {0}", unrollWindow));
  if (known && isa<GenericOp>(op) && !version::habits.vectorizesGenericConvolutions)
    list.require(false, "it is a convolution written as linalg.generic",
                 "only the named ones vectorize", "run linalg-specialize-generic-ops first");
  if (!op.hasDynamicShape())
    return;
  ArrayRef<int64_t> image = op.getShape(op.getDpsInputOperand(0));
  list.require(depthwise && !options.flattenDepthwise &&
                   !ShapedType::isDynamicShape(image.drop_back()),
               "it is a convolution with a dynamic size",
               "only the channels of an unflattened depthwise nwc_wc may be dynamic",
               "make the sizes static, by peeling or padding");
}

void requireLinalg(Checklist &list, LinalgOp op, const VectorizeOptions &options,
                   const Wording &wording) {
  for (OpOperand &operand : op->getOpOperands())
    if (llvm::is_contained(op.getShape(&operand), 0))
      list.require(false, wording.value(operand.get()) + " has no elements", "no vector is empty",
                   "canonicalize first, or leave this op out");
  requireVectorTypes(list, op);
  if (linalg::isaConvolutionOpInterface(op)) {
    requireConvolution(list, op, options);
  } else {
    requirePlainIndexing(list, op, wording);
    requireBody(list, op, options);
    requireOutputs(list, op, wording);
  }
  auto name = [&](unsigned loop) { return "loop " + wording.loop(op, loop); };
  if (options.sizes.empty())
    requireStatic(list, op.getStaticLoopRanges(), boundsOfLoops(op), name);
  else
    requireSizes(list, op.getStaticLoopRanges(), options.sizes, name);
}

std::string nameDimension(unsigned position) { return formatText("dimension {0}", position); }

void requirePack(Checklist &list, linalg::PackOp op, ArrayRef<int64_t> sizes) {
  if (Value padding = op.getPaddingValue()) {
    bool constant = matchPattern(padding, m_Constant());
    list.require(constant, formatText("its padding is {0}a constant", constant ? "" : "not "),
                 "the padding must be a constant", "use an arith.constant");
  }
  bool fixed = llvm::all_of(op.getInnerTiles(),
                            [](Value tile) { return getConstantIntValue(tile).has_value(); });
  list.require(fixed, formatText("its inner tiles are {0}constant", fixed ? "" : "not "),
               "a vector's shape is fixed", "use constant inner_tiles");
  ArrayRef<int64_t> outer = op.getDestType().getShape().take_front(op.getSourceRank());
  bool isStatic = op.getSourceType().hasStaticShape() && op.getDestType().hasStaticShape();
  if (sizes.empty())
    list.require(isStatic, isStatic ? "its sizes are static" : "it has a dynamic size",
                 "dynamic shapes need vector_sizes", adviseSizes(outer));
}

void requireUnpack(Checklist &list, linalg::UnPackOp op, ArrayRef<int64_t> sizes) {
  ArrayRef<int64_t> packed = op.getSourceType().getShape();
  if (sizes.empty() && !op.getDestType().hasStaticShape())
    list.require(false, "its result has a dynamic size", "dynamic shapes need vector_sizes",
                 adviseSizes(packed));
  else
    requireSizes(list, packed, sizes, nameDimension);
}

void requirePad(Checklist &list, tensor::PadOp op, ArrayRef<int64_t> sizes) {
  bool uniform = bool(op.getConstantPaddingValue());
  list.require(uniform, uniform ? "it pads with one value" : "its body computes the padding",
               "the padding must be the same everywhere", "yield a value from outside the body");
  ArrayRef<int64_t> shape = op.getResultType().getShape();
  SmallVector<OpFoldResult> lows = version::habits.vectorizerSeesConstantPadding
                                       ? op.getMixedLowPad()
                                       : getAsOpFoldResult(op.getLow());
  for (auto [position, low] : llvm::enumerate(lows))
    if (!isZeroInteger(low) && shape[position] != 1)
      list.require(false,
                   isa<Value>(low) ? "its low padding is given by a value that need not be 0"
                                   : "its low padding is not 0",
                   "the vectorizer takes no such padding at the start",
                   "decompose it (apply_patterns.linalg.decompose_pad)");
  if (sizes.empty())
    list.require(false, "no vector_sizes are given", "a pad needs them even for a static shape",
                 adviseSizes(shape));
  else
    requireSizes(list, shape, sizes, nameDimension);
}

/// MLIR's own test decides this, so it can be told only where the rest passes.
void requireScalable(Checklist &list, Operation *op, const VectorizeOptions &options) {
  auto passes = [&](ArrayRef<bool> scalable) {
    return succeeded(linalg::vectorizeOpPrecondition(op, options.sizes, scalable, options.gathers,
                                                     options.flattenDepthwise));
  };
  if (!llvm::is_contained(options.scalable, true) || list.firstUnmet() ||
      !passes(SmallVector<bool>(options.scalable.size(), false)))
    return;
  SmallVector<std::string> marked;
  for (auto [size, scalable] : llvm::zip(options.sizes, options.scalable))
    marked.push_back(formatText(scalable ? "[{0}]" : "{0}", size));
  list.require(passes(options.scalable),
               formatText("its vector_sizes are [{0}]", llvm::join(marked, ", ")),
               "only the last one or two parallel loops, or a last reduction loop outside a "
               "matmul, can be scalable, and not in every op",
               "make only the innermost parallel loop scalable");
}

} // namespace

Checklist vectorizeChecklist(Operation *op, const VectorizeOptions &options,
                             const Wording &wording) {
  Checklist list{"vectorize"};
  if (auto structured = dyn_cast<LinalgOp>(op))
    requireLinalg(list, structured, options, wording);
  else if (auto pack = dyn_cast<linalg::PackOp>(op))
    requirePack(list, pack, options.sizes);
  else if (auto unpack = dyn_cast<linalg::UnPackOp>(op))
    requireUnpack(list, unpack, options.sizes);
  else if (auto pad = dyn_cast<tensor::PadOp>(op))
    requirePad(list, pad, options.sizes);
  else
    return list;
  requireScalable(list, op, options);
  return list;
}

} // namespace tilescope
