// Runs scalable vectors, SVE and SME on any host, at any level from linalg to intrinsics.
#include "core/base/Error.h"
#include "passes/emulate/Emulator.h"
#include "passes/emulate/sme/BufferBuilder.h"
#include "passes/emulate/sme/Lengths.h"
#include "passes/emulate/sme/Runtime.h"
#include "passes/version/Modes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/Pass.h"

#include <cstdlib>

using namespace mlir;

namespace tilescope::emulate::sme {
namespace {

/// Replaces the ops of one function that touch a value in memory or belong to an Arm dialect.
class FunctionEmulation {
public:
  FunctionEmulation(FunctionOpInterface function, const FixedLengths &fixed)
      : function(function), fixed(fixed), builder(function, fixed.multiDimensional) {}

  LogicalResult run() {
    SmallVector<Operation *> ops;
    function->walk<WalkOrder::PreOrder>([&](Operation *op) {
      ops.push_back(op);
      return isa<vector::MaskOp>(op) ? WalkResult::skip() : WalkResult::advance();
    });
    for (Operation *op : ops)
      if (failed(replace(op)))
        return failure();
    for (Operation *op : replaced)
      op->dropAllDefinedValueUses();
    for (Operation *op : replaced)
      op->erase();
    for (Value value : forwarded)
      value.setType(builder.addressType());
    emulateModes();
    builder.finish();
    return success();
  }

private:
  bool anyResident(ValueRange values) const {
    return llvm::any_of(values, [&](Value value) { return builder.isResident(value); });
  }

  bool touchesMemoryValue(Operation *op) const {
    auto masked = dyn_cast<vector::MaskOp>(op);
    return anyResident(op->getOperands()) || anyResident(op->getResults()) ||
           (masked && touchesMemoryValue(&masked.getMaskBlock()->front()));
  }

  /// Whether `op` only passes values on, so that it can as well pass their addresses.
  static bool forwards(Operation *op) {
    return isa<BranchOpInterface, RegionBranchOpInterface>(op) ||
           (op->hasTrait<OpTrait::IsTerminator>() &&
            isa<RegionBranchOpInterface>(op->getParentOp()));
  }

  LogicalResult replace(Operation *op) {
    builder.setLoc(op->getLoc());
    for (Region &region : op->getRegions())
      for (Block &block : region) {
        builder.setInsertionPointToStart(&block);
        receive(block.getArguments(), forwards(op) || !block.isEntryBlock());
      }
    int64_t vectorBytes = fixed.vectorBytes.lookup(op);
    if (!vectorBytes && !touchesMemoryValue(op))
      return success();
    builder.setInsertionPoint(op);
    bool done = !vectorBytes ? emulateVectorOp(op, builder)
                : op->getName().getDialectNamespace() == "arm_sme"
                    ? emulateSmeOp(op, builder, vectorBytes)
                    : emulateSveOp(op, builder, vectorBytes);
    if (done) {
      for (Value result : op->getResults())
        builder.publish(result);
      replaced.push_back(op);
    } else if (vectorBytes) {
      return emitError(op->getLoc()) << "the emulator does not know " << op->getName();
    } else {
      keep(op);
    }
    return success();
  }

  /// An op without a rule stays, on addresses if it only passes values on, else on whole vectors.
  void keep(Operation *op) {
    auto supply = [&](Operation *user) {
      for (OpOperand &operand : user->getOpOperands()) {
        Value value = operand.get();
        if (builder.isResident(value) && !op->isAncestor(value.getParentRegion()->getParentOp()))
          operand.set(forwards(op) ? builder.source(value).address
                                   : builder.load(builder.source(value), value.getType()));
      }
    };
    supply(op);
    if (auto masked = dyn_cast<vector::MaskOp>(op))
      supply(&masked.getMaskBlock()->front());
    builder.setInsertionPointAfter(op);
    receive(op->getResults(), forwards(op));
  }

  /// Puts values that arrive from elsewhere into their own buffers. One may arrive from the buffer
  /// of another, as when a loop swaps two, so all are read before any is written.
  void receive(ValueRange values, bool asAddresses) {
    SmallVector<std::pair<Array, Array>> copies;
    for (Value value : values) {
      if (!builder.isResident(value))
        continue;
      if (!asAddresses) {
        builder.store(builder.target(value), value);
        continue;
      }
      Array staged = builder.temporary(value.getType());
      builder.copy(staged, Array::of(value, value.getType()));
      copies.emplace_back(builder.target(value), staged);
      forwarded.push_back(value);
    }
    for (const auto &[to, from] : copies)
      builder.copy(to, from);
  }

  void emulateModes() {
    if (version::hasMode(function, "arm_new_za")) {
      builder.setInsertionPointToStart(&function.front());
      builder.call("tilescope_sme_enter_za");
      for (Block &block : function.getFunctionBody()) {
        if (!block.hasNoSuccessors())
          continue;
        builder.setInsertionPoint(block.getTerminator());
        builder.call("tilescope_sme_leave_za");
      }
    }
    for (StringRef mode :
         {"arm_streaming", "arm_locally_streaming", "arm_streaming_compatible", "arm_new_za",
          "arm_in_za", "arm_out_za", "arm_inout_za", "arm_preserves_za"})
      version::removeMode(function, mode);
  }

  FunctionOpInterface function;
  const FixedLengths &fixed;
  BufferBuilder builder;
  SmallVector<Operation *> replaced;
  SmallVector<Value> forwarded;
};

struct EmulateSme : PassWrapper<EmulateSme, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(EmulateSme)
  EmulateSme() = default;
  EmulateSme(const EmulateSme &other) : PassWrapper(other) {}

  StringRef getArgument() const override { return "tile-emulate-sme"; }
  StringRef getDescription() const override {
    return "Replaces scalable vectors, SVE and SME with portable code for one vector length. A "
           "step can then run on a host that has none of them.";
  }
  void getDependentDialects(DialectRegistry &registry) const override {
    registry
        .insert<arith::ArithDialect, cf::ControlFlowDialect, LLVM::LLVMDialect, math::MathDialect,
                memref::MemRefDialect, scf::SCFDialect, vector::VectorDialect>();
  }

  void runOnOperation() override {
    FailureOr<FixedLengths> fixed = fixLengths(getOperation(), bits);
    if (failed(fixed))
      return signalPassFailure();
    SmallVector<FunctionOpInterface> functions;
    getOperation().walk([&](FunctionOpInterface function) {
      if (!function.isExternal())
        functions.push_back(function);
    });
    for (FunctionOpInterface function : functions)
      if (failed(FunctionEmulation(function, *fixed).run()))
        return signalPassFailure();
  }

  Option<unsigned> bits{*this, "svl", llvm::cl::desc("The vector length in bits"),
                        llvm::cl::init(512)};
};

bool needsEmulation(ModuleOp module, Emulation) { return holdsOp(module, dependsOnLength); }

std::vector<std::string> emulationSteps(const Target &target) {
  return {formatText("tile-emulate-sme{{svl={0}}", target.svlBits)};
}

template <class Function>
RuntimeSymbol symbol(StringRef name, Function *function) {
  return {("tilescope_sme_" + name).str(), reinterpret_cast<void *>(function)};
}

std::vector<RuntimeSymbol> runtimeSymbols() {
  return {symbol("allocate", std::malloc),
          symbol("free", std::free),
          symbol("za", zaArray),
          symbol("enter_za", enterNewZa),
          symbol("leave_za", leaveNewZa),
          symbol("zero", zeroZa),
          symbol("copy_lanes", copyLanes),
          symbol("load_lanes", loadLanes),
          symbol("store_lanes", storeLanes),
          symbol("outer_product", outerProduct),
          symbol("refuse_length", refuseLength)};
}

PassRegistration<EmulateSme> pass;
Registered<Emulator> emulator({.name = "SME",
                               .order = 10,
                               .needed = needsEmulation,
                               .steps = emulationSteps,
                               .runtime = runtimeSymbols});

} // namespace
} // namespace tilescope::emulate::sme
