// From linalg to masked scalable vectors: the matmuls that SME has an instruction for, and the
// transposes that feed them.
#include "passes/sme/Kernels.h"

#include "passes/common/Contraction.h"
#include "passes/common/TilePass.h"

#include "mlir/Dialect/ArmSME/Utils/Utils.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/Transforms/TileUsingInterface.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace tilescope {
namespace {

/// On a tiled op: the rows and columns of its tile, in units of vscale.
constexpr llvm::StringLiteral tileShapeName = "tile.scalable_shape";

/// A contraction whose innermost m, n and k loops become outer products.
struct SmeMatmul : Matmul {
  /// How many outer products one instruction sums.
  int64_t ways;
};

/// MLIR's tiling crashes on a loop of no steps.
llvm::Error checkNotEmpty(linalg::LinalgOp op) {
  for (OpOperand &operand : op->getOpOperands())
    if (llvm::is_contained(op.getShape(&operand), 0))
      return makeError("{0} has no elements to fill a tile with", operand.get().getType());
  return llvm::Error::success();
}

llvm::Expected<SmeMatmul> matchMatmul(linalg::LinalgOp op) {
  if (llvm::Error reason = checkNotEmpty(op))
    return reason;
  llvm::Expected<Contraction> found = Contraction::of(op, Contraction::Storage::Any);
  if (!found)
    return found.takeError();
  if (found->m.empty() || found->n.empty())
    return makeError("it has {0} m, {1} n and {2} k loops; an outer product needs one of each",
                     found->m.size(), found->n.size(), found->k.size());
  // Innermost here is in the op's order of loops, since transposing the inputs changes theirs.
  for (SmallVector<unsigned> *loops : {&found->m, &found->n, &found->k})
    llvm::sort(*loops);
  // A tile's rows should run along the result's memory.
  if (found->loopsOf(found->init).back() == found->m.back())
    found->swapInputs();
  llvm::Expected<MultiplyAdd> body = MultiplyAdd::of(*found);
  if (!body)
    return body.takeError();
  llvm::Expected<int64_t> ways =
      sme::waysOf(found->elementType(found->lhs), found->elementType(found->rhs),
                  found->elementType(found->init), body->lhsUnsigned == body->rhsUnsigned);
  if (!ways)
    return ways.takeError();
  return SmeMatmul{{*found, *body}, *ways};
}

/// The loops along which a transpose writes and reads, which become a tile's columns and rows.
llvm::Expected<std::pair<unsigned, unsigned>> matchTranspose(linalg::TransposeOp op) {
  if (llvm::Error reason = checkNotEmpty(op))
    return reason;
  Type element = getElementTypeOrSelf(op.getInput());
  if (!arm_sme::isValidSMETileElementType(element))
    return makeError("no SME tile has elements of {0}", element);
  ArrayRef<int64_t> order = op.getPermutation();
  if (order.empty() || order.back() == int64_t(order.size()) - 1)
    return makeError("it leaves the innermost dimension in place, so it needs no tile");
  unsigned innermost = order.size() - 1;
  return std::pair(positionOf(innermost, order), innermost);
}

/// A copy of `source` with its dimensions in `order`.
Value transposed(PatternRewriter &rewriter, Location loc, Value source, ArrayRef<int64_t> order) {
  auto sizes = llvm::map_to_vector(
      order, [&](int64_t from) { return linalg::createFoldedDimOp(rewriter, loc, source, from); });
  Type element = getElementTypeOrSelf(source);
  if (isa<TensorType>(source.getType())) {
    Value empty = tensor::EmptyOp::create(rewriter, loc, sizes, element);
    return linalg::TransposeOp::create(rewriter, loc, source, empty, order)->getResult(0);
  }
  Value buffer = memref::AllocOp::create(rewriter, loc, sizes, element);
  linalg::TransposeOp::create(rewriter, loc, source, buffer, order);
  return buffer;
}

llvm::Error transposeOperands(linalg::LinalgOp op, PatternRewriter &rewriter) {
  llvm::Expected<SmeMatmul> matmul = matchMatmul(op);
  if (!matmul)
    return matmul.takeError();
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  SmallVector<Value> operands = op->getOperands();
  for (auto [input, loop] :
       {std::pair(matmul->lhs, matmul->m.back()), std::pair(matmul->rhs, matmul->n.back())}) {
    SmallVector<unsigned> loops = matmul->loopsOf(input);
    if (loops.back() == loop)
      continue;
    auto order = llvm::to_vector(llvm::seq<int64_t>(loops.size()));
    auto *moved = order.begin() + positionOf(loop, loops);
    std::rotate(moved, moved + 1, order.end());
    unsigned number = input->getOperandNumber();
    operands[number] = transposed(rewriter, op.getLoc(), input->get(), order);
    maps[number] = AffineMap::getPermutationMap(order, op.getContext()).compose(maps[number]);
  }
  if (llvm::equal(operands, op->getOperands()))
    return makeError("both inputs already have the vectors of an outer product in one piece");
  // A batch_matmul cannot transpose an input that it broadcasts.
  bool takesMaps = isa<linalg::MatmulOp, linalg::ContractOp, linalg::GenericOp>(op) ||
                   (isa<linalg::BatchMatmulOp>(op) && !matmul->batch.empty());
  if (!takesMaps)
    op = *linalg::generalizeNamedOp(rewriter, op);
  rewriter.modifyOpInPlace(op, [&] {
    op->setOperands(operands);
    op->setAttr("indexing_maps", rewriter.getAffineMapArrayAttr(maps));
  });
  return llvm::Error::success();
}

/// Cuts `op` into tiles of `shape` along `loops`, leaves `whole` uncut, and takes the other loops
/// one step at a time.
llvm::Error cutIntoTiles(linalg::LinalgOp op, std::array<unsigned, 2> loops,
                         std::array<int64_t, 2> shape, std::optional<unsigned> whole,
                         PatternRewriter &rewriter) {
  SmallVector<OpFoldResult> sizes(op.getNumLoops(), rewriter.getIndexAttr(1));
  Value vscale = vector::VectorScaleOp::create(rewriter, op.getLoc());
  for (auto [loop, size] : llvm::zip(loops, shape))
    sizes[loop] = arith::MulIOp::create(rewriter, op.getLoc(), vscale,
                                        arith::ConstantIndexOp::create(rewriter, op.getLoc(), size))
                      .getResult();
  if (whole)
    sizes[*whole] = rewriter.getIndexAttr(0);
  FailureOr<scf::SCFTilingResult> tiled =
      scf::tileUsingSCF(rewriter, cast<TilingInterface>(op.getOperation()),
                        scf::SCFTilingOptions().setTileSizes(sizes));
  if (failed(tiled))
    return makeError("MLIR cannot tile it");
  Operation *inner = tiled->tiledOps.front();
  rewriter.modifyOpInPlace(
      inner, [&] { inner->setAttr(tileShapeName, rewriter.getDenseI64ArrayAttr(shape)); });
  rewriter.replaceOp(op, tiled->replacements);
  return llvm::Error::success();
}

/// The result's tile fills the ZA array, which has as many tiles as an element has bytes.
llvm::Error tileMatmul(linalg::LinalgOp op, PatternRewriter &rewriter) {
  llvm::Expected<SmeMatmul> matmul = matchMatmul(op);
  if (!matmul)
    return matmul.takeError();
  int64_t bytes = matmul->elementType(matmul->init).getIntOrFloatBitWidth() / 8;
  int64_t side = 16 / bytes, tileRows = bytes == 2 ? 1 : 2;
  return cutIntoTiles(op, {matmul->m.back(), matmul->n.back()},
                      {side * tileRows, side * bytes / tileRows}, matmul->k.back(), rewriter);
}

llvm::Error tileTranspose(linalg::TransposeOp op, PatternRewriter &rewriter) {
  auto loops = matchTranspose(op);
  if (!loops)
    return loops.takeError();
  int64_t side = arm_sme::getSMETileSliceMinNumElts(getElementTypeOrSelf(op.getInput()));
  return cutIntoTiles(op, {loops->first, loops->second}, {side, side}, std::nullopt, rewriter);
}

/// Masked 2-D transfers on the operands of a tiled op.
class TileAccess {
public:
  /// One dimension of a vector.
  struct Span {
    unsigned loop;
    int64_t size;
    bool scalable;
    Value start, active;
  };
  using Spans = std::array<Span, 2>;

  TileAccess(linalg::LinalgOp op, OpBuilder &builder)
      : op(op), builder(builder), loc(op.getLoc()),
        zero(arith::ConstantIndexOp::create(builder, loc, 0)) {}

  Value extent(unsigned loop) {
    Value operand;
    unsigned dimension = 0;
    (void)op.mapIterationSpaceDimToOperandDim(loop, operand, dimension);
    return linalg::createOrFoldDimOp(builder, loc, operand, dimension);
  }

  /// The rows and columns of the op's tile.
  Spans tile(unsigned rowLoop, unsigned columnLoop) {
    auto shape = op->getAttrOfType<DenseI64ArrayAttr>(tileShapeName);
    return {Span{rowLoop, shape[0], true, zero, extent(rowLoop)},
            Span{columnLoop, shape[1], true, zero, extent(columnLoop)}};
  }

  Value mask(ArrayRef<Span> spans) {
    return vector::CreateMaskOp::create(builder, loc, typeOf(spans, builder.getI1Type()),
                                        llvm::map_to_vector(spans, std::mem_fn(&Span::active)));
  }

  Value read(OpOperand *operand, const Spans &spans) {
    Place place = placeOf(operand, spans);
    Type element = getElementTypeOrSelf(operand->get());
    Value padding = arith::ConstantOp::create(builder, loc, builder.getZeroAttr(element));
    return vector::TransferReadOp::create(builder, loc, typeOf(spans, element), operand->get(),
                                          place.indices, place.map, padding, place.mask,
                                          builder.getBoolArrayAttr({true, true}));
  }

  Operation *write(Value vector, OpOperand *operand, const Spans &spans) {
    Place place = placeOf(operand, spans);
    return vector::TransferWriteOp::create(builder, loc, vector, operand->get(), place.indices,
                                           AffineMapAttr::get(place.map), place.mask,
                                           builder.getBoolArrayAttr({true, true}));
  }

private:
  struct Place {
    SmallVector<Value> indices;
    AffineMap map;
    Value mask;
  };

  static VectorType typeOf(ArrayRef<Span> spans, Type element) {
    return VectorType::get(llvm::map_to_vector(spans, std::mem_fn(&Span::size)), element,
                           llvm::map_to_vector(spans, std::mem_fn(&Span::scalable)));
  }

  Place placeOf(OpOperand *operand, Spans spans) {
    AffineMap indexing = op.getMatchingIndexingMap(operand);
    SmallVector<Value> indices(indexing.getNumResults(), zero);
    SmallVector<unsigned> dimensions;
    for (const Span &span : spans) {
      dimensions.push_back(*indexing.getResultPosition(builder.getAffineDimExpr(span.loop)));
      indices[dimensions.back()] = span.start;
    }
    // A transfer's mask has its dimensions in the order of the memory's.
    if (dimensions[0] > dimensions[1])
      std::swap(spans[0], spans[1]);
    return {indices,
            AffineMap::getMultiDimMapWithTargets(indices.size(), dimensions, op.getContext()),
            mask(spans)};
  }

  linalg::LinalgOp op;
  OpBuilder &builder;
  Location loc;
  Value zero;
};

/// The accumulator is read before the k loop and written after it, so it stays in ZA throughout.
llvm::Error vectorizeMatmul(linalg::LinalgOp op, PatternRewriter &rewriter) {
  llvm::Expected<SmeMatmul> matmul = matchMatmul(op);
  if (!matmul)
    return matmul.takeError();
  Location loc = op.getLoc();
  TileAccess access(op, rewriter);
  TileAccess::Spans tile = access.tile(matmul->m.back(), matmul->n.back());
  Value depth = access.extent(matmul->k.back());
  Value ways = arith::ConstantIndexOp::create(rewriter, loc, matmul->ways);
  int64_t knownDepth = matmul->extent(matmul->k.back());
  bool even =
      matmul->ways == 1 || (ShapedType::isStatic(knownDepth) && knownDepth % matmul->ways == 0);
  Value initial = access.read(matmul->init, tile);
  auto loop = scf::ForOp::create(rewriter, loc, tile[0].start, depth, ways, initial);

  rewriter.setInsertionPointToStart(loop.getBody());
  Value k = loop.getInductionVar();
  TileAccess::Span group{matmul->k.back(), matmul->ways, false, k,
                         even ? ways : arith::SubIOp::create(rewriter, loc, depth, k)};
  Value lhs = extendTo(rewriter, loc, access.read(matmul->lhs, {group, tile[0]}),
                       matmul->elementType(matmul->init), matmul->body.lhsUnsigned);
  Value rhs = extendTo(rewriter, loc, access.read(matmul->rhs, {group, tile[1]}),
                       matmul->elementType(matmul->init), matmul->body.rhsUnsigned);
  // Past the end of k both inputs read as zero, so the contraction needs no mask there.
  group.active = ways;
  Value active = access.mask({tile[0], tile[1], group});
  AffineExpr dm, dn, dk;
  bindDims(op.getContext(), dm, dn, dk);
  using vector::IteratorType;
  auto product = vector::ContractionOp::create(
      rewriter, loc, lhs, rhs, loop.getRegionIterArg(0),
      ArrayRef<ArrayRef<AffineExpr>>{{dk, dm}, {dk, dn}, {dm, dn}},
      ArrayRef<IteratorType>{IteratorType::parallel, IteratorType::parallel,
                             IteratorType::reduction});
  scf::YieldOp::create(rewriter, loc,
                       vector::maskOperation(rewriter, product, active)->getResults());

  rewriter.setInsertionPointAfter(loop);
  rewriter.replaceOp(op, access.write(loop.getResult(0), matmul->init, tile));
  return llvm::Error::success();
}

llvm::Error vectorizeTranspose(linalg::TransposeOp op, PatternRewriter &rewriter) {
  auto loops = matchTranspose(op);
  if (!loops)
    return loops.takeError();
  TileAccess access(op, rewriter);
  TileAccess::Spans tile = access.tile(loops->first, loops->second);
  rewriter.replaceOp(
      op, access.write(access.read(&op.getInputMutable(), tile), &op.getInitMutable(), tile));
  return llvm::Error::success();
}

bool isTiledMatmul(linalg::LinalgOp op) {
  return op->hasAttr(tileShapeName) && resemblesContraction(op);
}

PlainPass transposeOperandsPass(
    "tile-sme-transpose-operands",
    "Transposes a matmul's inputs so that m and n run along memory. An outer product takes a "
    "column of lhs, which would otherwise be gathered element by element for every tile.",
    [](Rewrites &rewrites) {
      rewrites.add<linalg::LinalgOp>("TransposeForOuterProducts", transposeOperands,
                                     resemblesContraction);
    });

PlainPass tilePass(
    "tile-sme-tile",
    "Cuts matmuls and transposes into tiles whose size grows with the vector length. A matmul's "
    "tile fills the ZA array, so each loaded vector feeds as many outer products as it can.",
    [](Rewrites &rewrites) {
      rewrites.add<linalg::LinalgOp>("TileMatmulForZA", tileMatmul, resemblesContraction)
          .add<linalg::TransposeOp>("TileTransposeForZA", tileTranspose);
    });

PlainPass vectorizePass(
    "tile-sme-vectorize",
    "Turns each op that tile-sme-tile made into masked scalable vectors. Masks cover "
    "the edges, so one piece of code serves every size and every vector length.",
    [](Rewrites &rewrites) {
      rewrites.add<linalg::LinalgOp>("VectorizeMatmulTile", vectorizeMatmul, isTiledMatmul)
          .add<linalg::TransposeOp>(
              "VectorizeTransposeTile", vectorizeTranspose,
              [](linalg::TransposeOp op) { return op->hasAttr(tileShapeName); });
    });

} // namespace

llvm::Expected<int64_t> sme::waysOf(Type lhs, Type rhs, Type result, bool sameSigns) {
  if (lhs != rhs)
    return makeError("lhs is {0} and rhs is {1}; an outer product takes one type", lhs, rhs);
  if (lhs == result && isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(lhs))
    return 1;
  if ((lhs.isF16() || lhs.isBF16()) && result.isF32())
    return 2;
  if (lhs.isInteger(16) && result.isInteger(32) && sameSigns)
    return 2;
  if ((lhs.isInteger(8) && result.isInteger(32)) || (lhs.isInteger(16) && result.isInteger(64)))
    return 4;
  return makeError("SME has no outer product of {0} into {1}", lhs, result);
}

} // namespace tilescope
