// Two passes that come before `convert-vector-to-amx`: one gives contractions the form that it
// takes, and one converts the unsigned ones that it ignores.

#include "passes/amx/TileMemory.h"
#include "passes/cpu/TilePass.h"
#include "passes/pack/Contraction.h"
#include "passes/pack/Indices.h"
#include "passes/x86/flat/FlatContraction.h"

#include "mlir/Conversion/VectorToAMX/VectorToAMX.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;

namespace tilescope {
namespace {

/// A contraction is unrolled, so one of more tiles than this is better tiled into loops first.
constexpr int64_t mostPieces = 256;

/// A contraction of types that AMX multiplies, with its loops sorted into roles.
struct TileContraction {
  vector::ContractionOp op;
  NarrowOperand lhs, rhs;
  SmallVector<AffineMap> maps;
  SmallVector<int64_t> sizes;
  /// The size of one piece along each loop.
  SmallVector<int64_t> piece;
  int64_t factor = 0;
  bool packed = false;

  static llvm::Expected<TileContraction> of(vector::ContractionOp op);
  bool isUnsigned() const { return lhs.isUnsigned() || rhs.isUnsigned(); }
  /// Whether it is one tile multiply in VNNI layout, without further dimensions.
  bool isOneMultiply() const { return packed && sizes.size() == 4 && sizes == piece; }
};

llvm::Expected<TileContraction> TileContraction::of(vector::ContractionOp op) {
  if (op.getKind() != vector::CombiningKind::ADD)
    return makeError("it combines by {0}; AMX adds", stringifyEnum(op.getKind()));
  TileContraction c{op, NarrowOperand::of(op.getLhs()), NarrowOperand::of(op.getRhs()),
                    op.getIndexingMapsArray()};
  Type element = c.lhs.element(), sum = getElementTypeOrSelf(op.getAccType());
  c.factor = vnniFactor(element);
  if (element != c.rhs.element() || !((c.factor == 2 && element.isFloat() && sum.isF32()) ||
                                      (c.factor == 4 && element.isInteger() && sum.isInteger(32))))
    return makeError(
        "it multiplies {0} by {1} into {2}; AMX takes bf16 or f16 into f32, or i8 into i32",
        element, c.rhs.element(), sum);
  if (op.getLhsType().isScalable() || op.getRhsType().isScalable())
    return makeError("its vectors are scalable, and a tile has a fixed size");
  op.getIterationBounds(c.sizes);

  // The loop of an operand's dimension, counted from its last, or a number that matches no other.
  auto loop = [&](int operand, unsigned fromEnd) -> int {
    unsigned rank = c.maps[operand].getNumResults();
    return fromEnd < rank ? c.maps[operand].getDimPosition(rank - 1 - fromEnd) : -1 - operand;
  };
  c.packed = loop(0, 0) == loop(1, 0);
  int m = loop(0, c.packed + 1), k = loop(0, c.packed), n = loop(1, c.packed);
  if (m != loop(2, 1) || n != loop(2, 0) || k != loop(1, c.packed + 1) ||
      c.maps[1].isFunctionOfDim(m) || c.maps[0].isFunctionOfDim(n) ||
      c.maps[2].isFunctionOfDim(k) || c.maps[2].isFunctionOfDim(loop(0, 0)))
    return makeError(
        "its operands do not end in (m, k), (k, n) and (m, n), with or without a VNNI dimension");
  int64_t last = c.sizes[loop(0, 0)];
  if (c.packed ? last != c.factor : last % c.factor != 0)
    return makeError("lhs ends in a dimension of {0}; {1} packs by {2}", last, element, c.factor);
  int64_t group = c.packed ? 1 : c.factor;
  c.piece.assign(c.sizes.size(), 1);
  c.piece[loop(0, 0)] = c.factor;
  c.piece[m] = tileExtentFor(c.sizes[m]);
  c.piece[n] = tileExtentFor(c.sizes[n]);
  c.piece[k] = tileExtentFor(c.sizes[k] / group) * group;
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
    SmallVector<int64_t> place = applyPermutationMap(c.maps[operand], offsets);
    Value &value = pieces[operand][place];
    if (value)
      return value;
    vector::TransferReadOp whole = reads[operand];
    SmallVector<int64_t> shape = applyPermutationMap<int64_t>(c.maps[operand], c.piece);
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
    if (c.isUnsigned()) {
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

/// `convert-vector-to-amx` would turn such a transfer into a tile op, and forget its mask.
bool touchesMaskedTransfer(const TileContraction &c) {
  auto isMasked = [](Operation *op) {
    auto transfer = dyn_cast_if_present<VectorTransferOpInterface>(op);
    return transfer && (transfer.getMask() || isa<vector::MaskOp>(op->getParentOp()));
  };
  vector::ContractionOp op = c.op;
  return isMasked(c.lhs.value.getDefiningOp()) || isMasked(c.rhs.value.getDefiningOp()) ||
         isMasked(op.getAcc().getDefiningOp()) || llvm::any_of(op->getUsers(), isMasked);
}

void setFactors(RewriterBase &rewriter, vector::ContractionOp op, Value lhs, Value rhs) {
  SmallVector<Value> old = {op.getLhs(), op.getRhs()};
  rewriter.modifyOpInPlace(op, [&] { op->setOperands(0, 2, {lhs, rhs}); });
  old.erase(llvm::unique(old), old.end());
  for (Value factor : old)
    if (Operation *extension = NarrowOperand::of(factor).extension)
      eraseIfDead(rewriter, extension);
}

/// AMX has no masks. With wide operands, `convert-vector-to-amx` leaves the contraction alone.
llvm::Error widenMasked(const TileContraction &c, PatternRewriter &rewriter) {
  vector::ContractionOp op = c.op;
  if (c.lhs.extension || c.rhs.extension)
    return makeError("it is masked, and AMX has no masks: pad or peel");
  Type wide = getElementTypeOrSelf(op.getType());
  rewriter.setInsertionPoint(op->getParentOp());
  Value lhs = extendTo(rewriter, op.getLoc(), op.getLhs(), wide, false);
  setFactors(rewriter, op, lhs, extendTo(rewriter, op.getLoc(), op.getRhs(), wide, false));
  return llvm::Error::success();
}

llvm::Error fit(vector::ContractionOp op, PatternRewriter &rewriter) {
  llvm::Expected<TileContraction> c = TileContraction::of(op);
  if (!c)
    return c.takeError();
  if (op.isMasked())
    return widenMasked(*c, rewriter);
  if (c->isOneMultiply() && !touchesMaskedTransfer(*c)) {
    if (c->isUnsigned() || (!c->lhs.extension && !c->rhs.extension))
      return makeError("it is one tile multiply already");
    setFactors(rewriter, op, c->lhs.value, c->rhs.value);
    return llvm::Error::success();
  }
  int64_t count = computeProduct(c->sizes) / computeProduct(c->piece);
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
  if (op.isMasked() || touchesMaskedTransfer(*c))
    return makeError("it or one of its transfers is masked, and AMX has no masks");
  if (!c->isOneMultiply())
    return makeError(
        "lhs is {0} and rhs is {1}, which is not one tile multiply: run tile-amx-fit first",
        op.getLhsType(), op.getRhsType());
  auto onTensor = [](Operation *other) {
    auto transfer = dyn_cast_if_present<VectorTransferOpInterface>(other);
    return transfer && isa<TensorType>(transfer.getShapedType());
  };
  if (onTensor(c->lhs.value.getDefiningOp()) || onTensor(c->rhs.value.getDefiningOp()) ||
      onTensor(op.getAcc().getDefiningOp()) || llvm::any_of(op->getUsers(), onTensor))
    return makeError("it reads or writes a tensor, and tiles move through memory: bufferize first");

  bool lhsUnsigned = c->lhs.isUnsigned(), rhsUnsigned = c->rhs.isUnsigned();
  setFactors(rewriter, op, c->lhs.value, c->rhs.value);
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

struct Fit : TilePass<Fit> {
  static constexpr llvm::StringLiteral argument = "tile-amx-fit";
  static constexpr llvm::StringLiteral description =
      "Splits bf16, f16 and i8 contractions on memrefs into single tile multiplies in VNNI layout. "
      "convert-vector-to-amx takes only that form, and goes wrong where it meets a mask.";

  llvm::Error apply() {
    return Rewrites(getOperation())
        .add<vector::ContractionOp>("FitContractionToTiles", fit)
        .apply();
  }
};

struct Unsigned : TilePass<Unsigned> {
  static constexpr llvm::StringLiteral argument = "tile-amx-unsigned";
  static constexpr llvm::StringLiteral description =
      "Turns contractions of zero-extended bytes into tdpbusd, tdpbsud and tdpbuud. "
      "convert-vector-to-amx knows only signed bytes.";

  void getDependentDialects(DialectRegistry &registry) const override {
    insertTileDialects(registry);
    registry.insert<amx::AMXDialect>();
  }
  llvm::Error apply() {
    auto hasUnsigned = [](vector::ContractionOp op) {
      return NarrowOperand::of(op.getLhs()).isUnsigned() ||
             NarrowOperand::of(op.getRhs()).isUnsigned();
    };
    return Rewrites(getOperation())
        .add<vector::ContractionOp>("UnsignedContractionToAMX", convertUnsigned, hasUnsigned)
        .apply();
  }
};

PassRegistration<Fit> fitRegistration;
PassRegistration<Unsigned> unsignedRegistration;

} // namespace
} // namespace tilescope
