// Two passes that come before `convert-vector-to-amx`: one gives contractions the form that it
// takes, and one converts the unsigned ones that it ignores.

#include "passes/amx/Fit.h"

#include "passes/amx/TileMemory.h"
#include "passes/common/TilePass.h"
#include "passes/common/VectorContraction.h"
#include "passes/pack/Indices.h"

#include "mlir/Conversion/VectorToAMX/VectorToAMX.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;

namespace tilescope {
namespace {

/// A contraction is unrolled, so one of more tiles than this is better tiled into loops first.
constexpr int64_t mostPieces = 256;

/// A contraction of types that AMX multiplies.
struct TileContraction : VectorContraction {
  /// The size of one piece along each loop.
  SmallVector<int64_t> piece;
  int64_t factor = 0;
  bool packed = false;

  static llvm::Expected<TileContraction> of(vector::ContractionOp op);
  /// Whether it is one tile multiply in VNNI layout, without further dimensions.
  bool isOneMultiply() const { return packed && sizes.size() == 4 && sizes == piece; }
};

llvm::Expected<TileContraction> TileContraction::of(vector::ContractionOp op) {
  TileContraction c{VectorContraction(op)};
  if (!c.adds())
    return makeError("it combines by {0}; AMX adds", stringifyEnum(op.getKind()));
  Type element = c.lhs.element();
  if (llvm::Error reason = checkTileTypes(element, c.rhs.element(), c.sumElement))
    return reason;
  if (c.isScalable())
    return makeError("its vectors are scalable, and a tile has a fixed size");

  unsigned last = c.lhs.lastLoop();
  c.factor = vnniFactor(element);
  c.packed = last == c.rhs.lastLoop();
  auto endsIn = [&](AffineMap map, bool grouped, unsigned row, unsigned column) {
    return ArrayRef<unsigned>(loopsIn(map)).drop_back(grouped).take_back(2).equals({row, column});
  };
  ArrayRef<unsigned> depths = ArrayRef(c.k).drop_back(c.packed && !c.k.empty());
  if (c.m.empty() || c.n.empty() || depths.empty() || c.k.back() != last ||
      !endsIn(c.lhs.map, c.packed, c.m.back(), depths.back()) ||
      !endsIn(c.rhs.map, c.packed, depths.back(), c.n.back()) ||
      !endsIn(c.sumMap, false, c.m.back(), c.n.back()))
    return makeError(
        "its operands do not end in (m, k), (k, n) and (m, n), with or without a VNNI dimension");
  if (c.packed ? c.sizes[last] != c.factor : c.sizes[last] % c.factor != 0)
    return makeError("lhs ends in a dimension of {0}; {1} packs by {2}", c.sizes[last], element,
                     c.factor);
  int64_t group = c.packed ? 1 : c.factor;
  c.piece.assign(c.sizes.size(), 1);
  c.piece[last] = c.factor;
  for (unsigned loop : {c.m.back(), c.n.back()})
    c.piece[loop] = tileExtentFor(c.sizes[loop]);
  c.piece[depths.back()] = tileExtentFor(c.sizes[depths.back()] / group) * group;
  return c;
}

vector::TransferReadOp asPlainRead(RewriterBase &rewriter, Value vector) {
  if (auto read = vector.getDefiningOp<vector::TransferReadOp>(); isPlainTransfer(read))
    return read;
  Value buffer = allocateFor(rewriter, vector.getLoc(), cast<ShapedType>(vector.getType()));
  writeWhole(rewriter, vector, buffer);
  return readWhole(rewriter, buffer);
}

/// Makes `op` read its accumulator from memory and write it back. Where loops only carry it, the
/// buffer is filled before them and read after them, and `tile-amx-keep-tiles` can hoist each
/// piece.
std::pair<vector::TransferReadOp, vector::TransferWriteOp>
accumulateInMemory(RewriterBase &rewriter, vector::ContractionOp op) {
  auto write = op->hasOneUse() ? dyn_cast<vector::TransferWriteOp>(*op->user_begin()) : nullptr;
  if (isPlainTransfer(write))
    return {asPlainRead(rewriter, op.getAcc()), write};
  Value first = op.getAcc(), last = op.getResult();
  while (auto carried = dyn_cast<BlockArgument>(first)) {
    auto loop = dyn_cast<scf::ForOp>(carried.getOwner()->getParentOp());
    if (!loop || !first.hasOneUse() || !last.hasOneUse() ||
        loop.getTiedLoopYieldedValue(carried) != &*last.use_begin())
      break;
    first = loop.getTiedLoopInit(carried)->get();
    last = loop.getTiedLoopResult(carried);
  }
  rewriter.setInsertionPoint(last.getDefiningOp());
  Value buffer = allocateFor(rewriter, op.getLoc(), cast<ShapedType>(op.getType()));
  writeWhole(rewriter, first, buffer);
  rewriter.setInsertionPointAfterValue(last);
  rewriter.replaceAllUsesWith(last, readWhole(rewriter, buffer));
  rewriter.replaceAllUsesWith(op, op.getAcc());
  rewriter.setInsertionPoint(op);
  vector::TransferReadOp read = readWhole(rewriter, buffer);
  rewriter.setInsertionPointAfter(op);
  return {read, writeWhole(rewriter, op, buffer)};
}

/// Replaces a contraction by one for each tile multiply, with transfers of their own.
class Splitter {
public:
  Splitter(RewriterBase &rewriter, TileContraction contraction)
      : rewriter(rewriter), c(std::move(contraction)), loc(c.op.getLoc()),
        reads{asPlainRead(rewriter, c.lhs.value), asPlainRead(rewriter, c.rhs.value)} {
    std::tie(reads[2], write) = accumulateInMemory(rewriter, c.op);
  }

  void split() {
    for (const SmallVector<int64_t> &offsets : StaticTileOffsetRange(c.sizes, c.piece)) {
      Value lhs = piece(0, offsets), rhs = piece(1, offsets);
      Value &sum = piece(2, offsets);
      rewriter.setInsertionPoint(c.op);
      sum = multiply(lhs, rhs, sum);
    }
    rewriter.setInsertionPoint(write);
    for (auto &[offsets, sum] : pieces[2])
      vector::TransferWriteOp::create(rewriter, write.getLoc(), sum, write.getBase(),
                                      indicesIn(write, offsets), ArrayRef{true, true});
    // The contraction is left unused, and takes its old reads with it.
    replaceAndPrune(rewriter, write, {});
  }

private:
  SmallVector<Value> indicesIn(VectorTransferOpInterface transfer, ArrayRef<int64_t> offsets) {
    IndexBuilder index(rewriter, loc);
    SmallVector<Value> indices = transfer.getIndices();
    for (auto [value, offset] : llvm::zip(llvm::reverse(indices), llvm::reverse(offsets)))
      if (offset != 0)
        value = index.value(index.add(value, index.constant(offset)));
    return indices;
  }

  /// The part of an operand that the multiply at `offsets` takes, in VNNI layout for the factors.
  Value &piece(int operand, ArrayRef<int64_t> offsets) {
    AffineMap map = c.op.getIndexingMapsArray()[operand];
    SmallVector<int64_t> place = applyPermutationMap(map, offsets);
    Value &value = pieces[operand][place];
    if (value)
      return value;
    vector::TransferReadOp whole = reads[operand];
    SmallVector<int64_t> shape = applyPermutationMap<int64_t>(map, c.piece);
    shape.erase(shape.begin(), shape.end() - (operand < 2 && c.packed ? 3 : 2));
    Type element = whole.getVectorType().getElementType();
    rewriter.setInsertionPoint(whole);
    value = vector::TransferReadOp::create(
        rewriter, whole.getLoc(), VectorType::get(shape, element), whole.getBase(),
        indicesIn(whole, place), whole.getPadding(), SmallVector<bool>(shape.size(), true));
    if (operand == 2 || c.packed)
      return value;
    int k = 1 - operand;
    shape[k] /= c.factor;
    shape.insert(shape.begin() + k + 1, c.factor);
    value = vector::ShapeCastOp::create(rewriter, loc, VectorType::get(shape, element), value);
    if (operand == 1)
      value = vector::TransposeOp::create(rewriter, loc, value, ArrayRef<int64_t>{0, 2, 1});
    return value;
  }

  Value multiply(Value lhs, Value rhs, Value sum) {
    if (c.hasUnsignedInput()) {
      lhs = extendTo(rewriter, loc, lhs, rewriter.getI32Type(), c.lhs.isUnsigned());
      rhs = extendTo(rewriter, loc, rhs, rewriter.getI32Type(), c.rhs.isUnsigned());
    }
    return createVnniContraction(rewriter, loc, lhs, rhs, sum);
  }

  RewriterBase &rewriter;
  TileContraction c;
  Location loc;
  vector::TransferReadOp reads[3];
  vector::TransferWriteOp write;
  /// For each operand, by their offsets in it.
  std::map<SmallVector<int64_t>, Value> pieces[3];
};

/// Whether `holds` is true of a transfer that makes an operand or takes the result.
bool anyTransfer(const TileContraction &c, function_ref<bool(VectorTransferOpInterface)> holds) {
  SmallVector<Operation *> neighbours(c.op->getUsers());
  for (Value operand : {Value(c.lhs.value), Value(c.rhs.value), c.op.getAcc()})
    neighbours.push_back(operand.getDefiningOp());
  return llvm::any_of(neighbours, [&](Operation *op) {
    auto transfer = dyn_cast_if_present<VectorTransferOpInterface>(op);
    return transfer && holds(transfer);
  });
}

/// `convert-vector-to-amx` would turn such a transfer into a tile op, and forget its mask.
bool isMasked(VectorTransferOpInterface transfer) {
  return transfer.getMask() || isa<vector::MaskOp>(transfer->getParentOp());
}

void setFactors(RewriterBase &rewriter, const TileContraction &c, Value lhs, Value rhs) {
  rewriter.modifyOpInPlace(c.op, [&] { c.op->setOperands(0, 2, {lhs, rhs}); });
  if (c.lhs.extension)
    eraseIfDead(rewriter, c.lhs.extension);
  if (c.rhs.extension && c.rhs.extension != c.lhs.extension)
    eraseIfDead(rewriter, c.rhs.extension);
}

/// AMX has no masks. With wide operands, `convert-vector-to-amx` leaves the contraction alone.
llvm::Error widenMasked(const TileContraction &c, PatternRewriter &rewriter) {
  vector::ContractionOp op = c.op;
  if (c.lhs.extension || c.rhs.extension)
    return makeError("it is masked, and AMX has no masks: pad or peel");
  rewriter.setInsertionPoint(op->getParentOp());
  Value lhs = extendTo(rewriter, op.getLoc(), op.getLhs(), c.sumElement, false);
  setFactors(rewriter, c, lhs, extendTo(rewriter, op.getLoc(), op.getRhs(), c.sumElement, false));
  return llvm::Error::success();
}

llvm::Error fit(vector::ContractionOp op, PatternRewriter &rewriter) {
  llvm::Expected<TileContraction> c = TileContraction::of(op);
  if (!c)
    return c.takeError();
  if (op.isMasked())
    return widenMasked(*c, rewriter);
  if (c->isOneMultiply() && !anyTransfer(*c, isMasked)) {
    if (c->hasUnsignedInput() || (!c->lhs.extension && !c->rhs.extension))
      return makeError("it is one tile multiply already");
    setFactors(rewriter, *c, c->lhs.value, c->rhs.value);
    return llvm::Error::success();
  }
  int64_t count = c->products() / computeProduct(c->piece);
  if (count > mostPieces)
    return makeError("it is {0} tile multiplies, and at most {1} are unrolled: tile it first",
                     count, mostPieces);
  Splitter(rewriter, *c).split();
  return llvm::Error::success();
}

/// Lets MLIR's own pattern convert the bytes as if they were signed, then sets the signs.
llvm::Error convertUnsigned(vector::ContractionOp op, PatternRewriter &rewriter) {
  llvm::Expected<TileContraction> c = TileContraction::of(op);
  if (!c)
    return c.takeError();
  if (op.isMasked() || anyTransfer(*c, isMasked))
    return makeError("it or one of its transfers is masked, and AMX has no masks");
  if (!c->isOneMultiply())
    return makeError(
        "lhs is {0} and rhs is {1}, which is not one tile multiply: run tile-amx-fit first",
        op.getLhsType(), op.getRhsType());
  if (anyTransfer(*c, [](auto transfer) { return isa<TensorType>(transfer.getShapedType()); }))
    return makeError("it reads or writes a tensor, and tiles move through memory: bufferize first");

  // Asked before the extensions are erased.
  bool lhsUnsigned = c->lhs.isUnsigned(), rhsUnsigned = c->rhs.isUnsigned();
  setFactors(rewriter, *c, c->lhs.value, c->rhs.value);
  // MLIR's pattern erases the contraction, and puts its multiply where that stood.
  Operation *place = arith::ConstantIndexOp::create(rewriter, op.getLoc(), 0);
  RewritePatternSet stock(op.getContext());
  populateVectorToAMXConversionPatterns(stock);
  if (failed(stock.getNativePatterns().front()->matchAndRewrite(op, rewriter)))
    llvm::report_fatal_error("convert-vector-to-amx declined a contraction that fits one tile");
  auto multiply = cast<amx::TileMulIOp>(*std::find_if(
      place->getIterator(), place->getBlock()->end(), llvm::IsaPred<amx::TileMulIOp>));
  rewriter.modifyOpInPlace(multiply, [&] {
    multiply.setIsZextLhs(lhsUnsigned);
    multiply.setIsZextRhs(rhsUnsigned);
  });
  rewriter.eraseOp(place);
  return llvm::Error::success();
}

bool hasUnsigned(vector::ContractionOp op) { return VectorContraction(op).hasUnsignedInput(); }

PlainPass fitPass(
    "tile-amx-fit",
    "Splits bf16, f16 and i8 contractions on memrefs into single tile multiplies in VNNI layout. "
    "convert-vector-to-amx takes only that form, and goes wrong where it meets a mask.",
    [](Rewrites &rewrites) { rewrites.add<vector::ContractionOp>("FitContractionToTiles", fit); });

PlainPass<amx::AMXDialect>
    unsignedPass("tile-amx-unsigned",
                 "Turns contractions of zero-extended bytes into tdpbusd, tdpbsud and tdpbuud. "
                 "convert-vector-to-amx knows only signed bytes.",
                 [](Rewrites &rewrites) {
                   rewrites.add<vector::ContractionOp>("UnsignedContractionToAMX", convertUnsigned,
                                                       hasUnsigned);
                 });

} // namespace

llvm::Error checkTileTypes(Type lhs, Type rhs, Type sum) {
  if (sumsInWords(lhs, rhs, sum) && !lhs.isInteger(16))
    return llvm::Error::success();
  return makeError(
      "it multiplies {0} by {1} into {2}; AMX takes bf16 or f16 into f32, or i8 into i32", lhs, rhs,
      sum);
}

} // namespace tilescope
