// Ops on whole tiles that the stock passes cannot lower.
#include "passes/common/TilePass.h"
#include "passes/sme/Masks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ArmSME/IR/ArmSME.h"
#include "mlir/Dialect/ArmSME/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

using namespace mlir;

namespace tilescope::sme {
namespace {

bool isMadeOfTiles(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector && (arm_sme::isValidSMETileVectorType(vector) ||
                    arm_sme::isMultipleOfSMETileVectorType(vector));
}

/// Stack memory that holds one value, for the whole of the function.
class Scratch {
public:
  Scratch(Operation *user, VectorType type, OpBuilder &builder)
      : builder(builder), loc(user->getLoc()), type(type) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(&user->getParentOfType<FunctionOpInterface>().front());
    zero = arith::ConstantIndexOp::create(builder, loc, 0);
    memory = memref::AllocaOp::create(
        builder, loc,
        MemRefType::get({ShapedType::kDynamic, ShapedType::kDynamic}, type.getElementType()),
        ValueRange{lengthOf(builder, loc, type, 0), lengthOf(builder, loc, type, 1)});
  }

  void write(Value whole) {
    vector::TransferWriteOp::create(builder, loc, whole, memory, ValueRange{zero, zero},
                                    ArrayRef{true, true});
  }

  Value read(VectorType as, bool transposed) {
    AffineMap map = AffineMap::getPermutationMap(ArrayRef<unsigned>{transposed, !transposed},
                                                 builder.getContext());
    return vector::TransferReadOp::create(builder, loc, as, memory, ValueRange{zero, zero},
                                          std::nullopt, map, ArrayRef{true, true});
  }

  VectorType rowType() const { return VectorType::Builder(type).dropDim(0); }
  Value readRow(Value row) {
    return vector::LoadOp::create(builder, loc, rowType(), memory, ValueRange{row, zero});
  }
  void writeRow(Value row, Value lanes) {
    vector::StoreOp::create(builder, loc, lanes, memory, ValueRange{row, zero});
  }

private:
  OpBuilder &builder;
  Location loc;
  VectorType type;
  Value zero, memory;
};

bool isElementwiseOnTiles(MemoryEffectOpInterface op) {
  return op->hasTrait<OpTrait::Elementwise>() && op->getNumResults() == 1 &&
         isMadeOfTiles(op->getResult(0).getType()) && op->getParentOfType<FunctionOpInterface>();
}

llvm::Error computeByRows(Operation *op, PatternRewriter &rewriter) {
  for (Type type : op->getOperandTypes())
    if (isa<VectorType>(type) && !isMadeOfTiles(type))
      return makeError("its operand of {0} is not made of tiles", type);
  Location loc = op->getLoc();
  auto type = cast<VectorType>(op->getResult(0).getType());
  SmallVector<std::optional<Scratch>> inputs;
  for (Value operand : op->getOperands()) {
    inputs.emplace_back();
    if (auto vector = dyn_cast<VectorType>(operand.getType()))
      inputs.back().emplace(op, vector, rewriter).write(operand);
  }
  Scratch output(op, type, rewriter);
  scf::ForOp::create(
      rewriter, loc, arith::ConstantIndexOp::create(rewriter, loc, 0),
      lengthOf(rewriter, loc, type, 0), arith::ConstantIndexOp::create(rewriter, loc, 1),
      ValueRange(), [&](OpBuilder &, Location, Value row, ValueRange) {
        SmallVector<Value> lanes;
        for (auto [input, operand] : llvm::zip(inputs, op->getOperands()))
          lanes.push_back(input ? input->readRow(row) : operand);
        Operation *onRow = rewriter.create(loc, op->getName().getIdentifier(), lanes,
                                           output.rowType(), op->getAttrDictionary().getValue());
        output.writeRow(row, onRow->getResult(0));
        scf::YieldOp::create(rewriter, loc);
      });
  rewriter.replaceOp(op, output.read(type, /*transposed=*/false));
  return llvm::Error::success();
}

bool transposesSeveralTiles(vector::TransposeOp op) {
  return arm_sme::isMultipleOfSMETileVectorType(op.getType()) &&
         op->getParentOfType<FunctionOpInterface>();
}

void transposeInMemory(vector::TransposeOp op, PatternRewriter &rewriter) {
  Scratch scratch(op, op.getSourceVectorType(), rewriter);
  scratch.write(op.getVector());
  rewriter.replaceOp(op, scratch.read(op.getType(), op.getPermutation()[0] == 1));
}

/// Whether the op works on this operand in place, so that its old contents are lost.
bool isOverwritten(OpOperand &use) {
  Operation *op = use.getOwner();
  if (!arm_sme::isValidSMETileVectorType(use.get().getType()))
    return false;
  if (auto tileOp = dyn_cast<arm_sme::ArmSMETileOpInterface>(op))
    return arm_sme::hasTileResult(tileOp);
  return isa<scf::ForOp, scf::WhileOp, scf::YieldOp>(op);
}

/// Whether the operand's value is read again after this use, as far as structured code shows.
bool isNeededLater(OpOperand &use) {
  Operation *op = use.getOwner();
  Block *home = use.get().getParentBlock();
  for (Operation *at = op; at && at->getBlock() != home; at = at->getParentOp())
    if (isa_and_nonnull<LoopLikeOpInterface>(at->getParentOp()))
      return true;
  return llvm::any_of(use.get().getUses(), [&](OpOperand &other) {
    for (Operation *at = op; at && &other != &use; at = at->getParentOp())
      if (Operation *user =
              at->getBlock() ? at->getBlock()->findAncestorOpInBlock(*other.getOwner()) : nullptr)
        return at == user ? at == op : at->isBeforeInBlock(user);
    return false;
  });
}

bool needsCopy(OpOperand &use) {
  auto maker = use.get().getDefiningOp<arm_sme::ArmSMETileOpInterface>();
  return isOverwritten(use) && !(maker && arm_sme::isTriviallyCloneableTileOp(maker)) &&
         isNeededLater(use);
}

struct CopyOverwrittenTile : RewritePattern {
  explicit CopyOverwrittenTile(MLIRContext *context)
      : RewritePattern(MatchAnyOpTypeTag(), 1, context) {}

  LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override {
    bool changed = false;
    for (OpOperand &use : op->getOpOperands()) {
      if (!needsCopy(use))
        continue;
      rewriter.setInsertionPoint(op);
      Value empty = arm_sme::GetTileOp::create(rewriter, op->getLoc(), use.get().getType());
      scf::ForOp copy = arm_sme::createLoopOverTileSlices(
          rewriter, op->getLoc(), empty,
          [&](OpBuilder &builder, Location loc, Value slice, Value tile) {
            Value lanes = arm_sme::ExtractTileSliceOp::create(builder, loc, use.get(), slice);
            return arm_sme::InsertTileSliceOp::create(builder, loc, lanes, tile, slice);
          });
      rewriter.modifyOpInPlace(op, [&] { use.set(copy.getResult(0)); });
      changed = true;
    }
    return success(changed);
  }
};

llvm::Error copyTiles(Operation *root) {
  RewritePatternSet patterns(root->getContext());
  patterns.add<CopyOverwrittenTile>(root->getContext());
  walkAndApplyPatterns(root, std::move(patterns));
  return llvm::Error::success();
}

PlainPass<arm_sme::ArmSMEDialect> copyTilesPass(
    "tile-sme-copy-tiles",
    "Copies a tile, slice by slice, where an op would overwrite it while it is still needed. SME "
    "cannot move a whole tile, and the stock allocator gives up when it would have to.",
    copyTiles);

llvm::Error negateProduct(arm_sme::OuterProductOp op, PatternRewriter &rewriter) {
  if (!isa<FloatType>(op.getLhsType().getElementType()))
    return makeError("a product of {0} has no instruction of its own", op.getLhsType());
  Value negated = arith::NegFOp::create(rewriter, op.getLoc(), op.getLhs());
  rewriter.modifyOpInPlace(op, [&] {
    op.getLhsMutable().assign(negated);
    op.setKind(arm_sme::CombiningKind::Add);
  });
  return llvm::Error::success();
}

PlainPass negateProductsPass(
    "tile-sme-negate-products",
    "Turns an outer product that subtracts, and did not fuse, into one that adds the negated lhs. "
    "The stock conversion to intrinsics takes only the second.",
    [](Rewrites &rewrites) {
      rewrites.add<arm_sme::OuterProductOp>(
          "NegateProduct", negateProduct,
          [](arm_sme::OuterProductOp op) { return op.getKind() == arm_sme::CombiningKind::Sub; });
    });

PlainPass
    tileOpsPass("tile-sme-tile-ops",
                "Sends elementwise ops on tiles, and transposes of several tiles, through memory. "
                "ZA can only accumulate outer products, and the stock passes have no other way.",
                [](Rewrites &rewrites) {
                  rewrites
                      .add<MemoryEffectOpInterface>("ElementwiseByRows", computeByRows,
                                                    isElementwiseOnTiles)
                      .add<vector::TransposeOp>("TransposeTilesInMemory", transposeInMemory,
                                                transposesSeveralTiles);
                });

} // namespace
} // namespace tilescope::sme
