// Ops on whole tiles that the stock passes cannot lower.
#include "passes/cpu/TilePass.h"
#include "passes/sme/Masks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ArmSME/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Pass/PassRegistry.h"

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

llvm::Error transposeInMemory(vector::TransposeOp op, PatternRewriter &rewriter) {
  Scratch scratch(op, op.getSourceVectorType(), rewriter);
  scratch.write(op.getVector());
  rewriter.replaceOp(op, scratch.read(op.getType(), op.getPermutation()[0] == 1));
  return llvm::Error::success();
}

struct TileOps : TilePass<TileOps> {
  static constexpr llvm::StringLiteral argument = "tile-sme-tile-ops";
  static constexpr llvm::StringLiteral description =
      "Sends elementwise ops on tiles, and transposes of several tiles, through memory. ZA can "
      "only "
      "accumulate outer products, and the stock passes have no other way.";

  llvm::Error apply() {
    return Rewrites(getOperation())
        .add<MemoryEffectOpInterface>("ElementwiseByRows", computeByRows, isElementwiseOnTiles)
        .add<vector::TransposeOp>("TransposeTilesInMemory", transposeInMemory,
                                  transposesSeveralTiles)
        .apply();
  }
};

PassRegistration<TileOps> registration;

} // namespace
} // namespace tilescope::sme
