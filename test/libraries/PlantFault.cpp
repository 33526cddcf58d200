// A pass plugin that breaks one op on purpose: `plant-fault{kind=swapped-load seed=3}`.
#include "llvm/ADT/StringMap.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

#include <random>

using namespace mlir;

namespace {

using Builder = ImplicitLocOpBuilder;
/// Returns false, and changes nothing, where the op is not one that it can break.
using Fault = std::function<bool(Operation *)>;

template <class Op>
Fault on(bool (*plant)(Op, Builder &)) {
  return [plant](Operation *op) {
    Builder builder(op->getLoc(), op);
    return isa<Op>(op) && plant(cast<Op>(op), builder);
  };
}

bool swap(OpOperand &a, OpOperand &b) {
  Value first = a.get();
  a.set(b.get());
  b.set(first);
  return a.get() != b.get();
}

template <class Op>
bool swapIndices(Op op, Builder &) {
  MutableOperandRange indices = op.getIndicesMutable();
  return indices.size() >= 2 && swap(indices[indices.size() - 2], indices[indices.size() - 1]);
}

bool shift(OpOperand &operand, Value by, Builder &builder) {
  operand.set(arith::AddIOp::create(builder, operand.get(), by));
  return true;
}

bool addOne(OpOperand &operand, Builder &builder) {
  return shift(operand, arith::ConstantIndexOp::create(builder, 1), builder);
}

template <class Op>
bool shiftLastIndex(Op op, Builder &builder) {
  return !op.getIndices().empty() &&
         addOne(op.getIndicesMutable()[op.getIndices().size() - 1], builder);
}

bool zero(OpOperand &operand, Builder &builder) {
  auto shaped = dyn_cast<ShapedType>(operand.get().getType());
  if (shaped && (isa<MemRefType>(shaped) || !shaped.hasStaticShape()))
    return false;
  operand.set(arith::ConstantOp::create(builder, builder.getZeroAttr(operand.get().getType())));
  return true;
}

template <class From, class To>
bool replaceBy(From op, Builder &builder) {
  op->replaceAllUsesWith(To::create(builder, op->getResultTypes(), op->getOperands()));
  op->erase();
  return true;
}

template <class Op>
bool drop(Op op, Builder &) {
  if constexpr (Op::template hasTrait<DestinationStyleOpInterface::Trait>())
    if (op->getNumResults())
      op->replaceAllUsesWith(op.getDpsInits());
  op->erase();
  return true;
}

/// Zeros in one operand hide the other's padding, so all packs of the function get the same.
bool padWithOnes(linalg::PackOp first, Builder &) {
  if (!first.getPaddingValue())
    return false;
  first->getParentOp()->walk([](linalg::PackOp pack) {
    Builder builder(pack.getLoc(), pack);
    if (Value padding = pack.getPaddingValue())
      pack.getPaddingValueMutable().assign(
          arith::ConstantOp::create(builder, builder.getOneAttr(padding.getType())));
  });
  return true;
}

template <class Op>
bool transposeTiles(Op op, Builder &) {
  SmallVector<int64_t> dimensions(op.getInnerDimsPos());
  if (dimensions.size() != 2 || !llvm::all_equal(op.getStaticInnerTiles()))
    return false;
  op.setInnerDimsPos({dimensions[1], dimensions[0]});
  return true;
}

bool transposeOperand(linalg::GenericOp op, Builder &builder) {
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  ArrayRef<int64_t> shape = op.getShape(&op->getOpOperand(0));
  if (op.getNumDpsInputs() != 2 || shape.size() < 2 || shape.back() != shape.end()[-2])
    return false;
  SmallVector<AffineExpr> results(maps[0].getResults());
  std::swap(results.back(), results.end()[-2]);
  maps[0] = AffineMap::get(op.getNumLoops(), 0, results, op.getContext());
  op.setIndexingMapsAttr(builder.getAffineMapArrayAttr(maps));
  return true;
}

bool dropMask(vector::CreateMaskOp op, Builder &builder) {
  op.replaceAllUsesWith(
      arith::ConstantOp::create(builder, builder.getOneAttr(op.getType())).getResult());
  return true;
}

bool forgetLoopResult(scf::ForOp loop, Builder &) {
  if (loop.getNumResults() == 0)
    return false;
  loop.getBody()->getTerminator()->setOperand(0, loop.getInitArgs().front());
  return true;
}

bool endEarly(scf::ForOp loop, Builder &builder) {
  loop.setUpperBound(arith::SubIOp::create(builder, loop.getUpperBound(), loop.getStep()));
  return true;
}

bool includeBound(LLVM::ICmpOp compare, Builder &) {
  if (compare.getPredicate() != LLVM::ICmpPredicate::slt)
    return false;
  compare.setPredicate(LLVM::ICmpPredicate::sle);
  return true;
}

bool bumpStride(LLVM::MulOp product, Builder &builder) {
  product.getRhsMutable().set(LLVM::AddOp::create(
      builder, product.getRhs(),
      LLVM::ConstantOp::create(builder, builder.getOneAttr(product.getType()))));
  return true;
}

const llvm::StringMap<Fault> faults{
    {"swapped-load", on(swapIndices<memref::LoadOp>)},
    {"swapped-store", on(swapIndices<memref::StoreOp>)},
    {"swapped-read", on(swapIndices<vector::TransferReadOp>)},
    {"shifted-load", on(shiftLastIndex<memref::LoadOp>)},
    {"shifted-write", on(shiftLastIndex<vector::TransferWriteOp>)},
    {"transposed-pack", on(transposeTiles<linalg::PackOp>)},
    {"transposed-unpack", on(transposeTiles<linalg::UnPackOp>)},
    {"transposed-operand", on(transposeOperand)},
    {"wrong-pad", on(padWithOnes)},
    {"dropped-mask", on(dropMask)},
    {"short-mask", on(+[](vector::CreateMaskOp op, Builder &builder) {
       return shift(op->getOpOperands().back(), arith::ConstantIndexOp::create(builder, -1),
                    builder);
     })},
    {"lost-init", on(+[](linalg::GenericOp op, Builder &builder) {
       return zero(*op.getDpsInitOperand(0), builder);
     })},
    {"lost-accumulator", on(+[](vector::ContractionOp op, Builder &builder) {
       return zero(op.getAccMutable(), builder);
     })},
    {"lost-loop-result", on(forgetLoopResult)},
    {"early-end", on(endEarly)},
    {"late-start", on(+[](scf::ForOp op, Builder &builder) {
       return shift(op.getLowerBoundMutable(), op.getStep(), builder);
     })},
    {"one-too-many", on(+[](scf::ForOp op, Builder &builder) {
       return addOne(op.getUpperBoundMutable(), builder);
     })},
    {"double-step", on(+[](scf::ForOp op, Builder &builder) {
       return shift(op.getStepMutable(), op.getStep(), builder);
     })},
    {"subtract", on(replaceBy<arith::AddFOp, arith::SubFOp>)},
    {"add-for-multiply", on(replaceBy<arith::MulIOp, arith::AddIOp>)},
    {"unsigned", on(replaceBy<arith::ExtSIOp, arith::ExtUIOp>)},
    {"swapped-fma",
     on(+[](vector::FMAOp op, Builder &) { return swap(op.getRhsMutable(), op.getAccMutable()); })},
    {"dropped-store", on(drop<vector::TransferWriteOp>)},
    {"inclusive-bound", on(includeBound)},
    {"wrong-stride", on(bumpStride)},
};

struct PlantFault : PassWrapper<PlantFault, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PlantFault)
  PlantFault() = default;
  PlantFault(const PlantFault &other) : PassWrapper(other) {}
  StringRef getArgument() const override { return "plant-fault"; }

  void runOnOperation() override {
    std::vector<Operation *> ops;
    getOperation()->walk([&](Operation *op) { ops.push_back(op); });
    std::ranges::shuffle(ops, std::mt19937(seed));
    if (!faults.contains(kind) || llvm::none_of(ops, faults.at(kind)))
      signalPassFailure();
  }

  Option<std::string> kind{*this, "kind"};
  Option<unsigned> seed{*this, "seed"};
};

} // namespace

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "PlantFault", "1", [] { PassRegistration<PlantFault>(); }};
}
