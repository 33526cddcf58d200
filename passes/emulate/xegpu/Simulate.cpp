// The pass that turns a GPU program into a host program. Kernels become functions of one pointer,
// which the runtime calls for each workgroup, subgroup or lane.
#include "core/base/Error.h"
#include "passes/emulate/Emulator.h"
#include "passes/emulate/xegpu/Device.h"
#include "passes/emulate/xegpu/SharedMemory.h"

#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace tilescope::simulator {
namespace {

/// Where each argument lies in the block that a launch hands to its kernel; last, its size. A
/// memref lies as its fields would one by one, so either side may have been lowered to LLVM.
SmallVector<int64_t> argumentOffsets(Emitter &emit, TypeRange types) {
  SmallVector<int64_t> offsets{0};
  for (Type type : types)
    offsets.push_back(offsets.back() + llvm::alignTo(emit.bytesOf(type), sizeof(int64_t)));
  return offsets;
}

/// At workgroup level, subgroups can be told apart only by `sg_id_range`. Some take each branch.
LogicalResult runAllSubgroupRanges(FunctionOpInterface kernel) {
  IRRewriter rewriter(kernel.getContext());
  kernel.walk([&](scf::IfOp branch) {
    if (!branch->hasAttr("sg_id_range") || branch.getNumResults() > 0)
      return;
    for (Region &region : branch->getRegions())
      if (!region.empty()) {
        rewriter.eraseOp(region.front().getTerminator());
        rewriter.inlineBlockBefore(&region.front(), branch);
      }
    rewriter.eraseOp(branch);
  });
  (void)runRegionDCE(rewriter, kernel->getRegions());
  return failure(holdsOp(kernel, [](Operation *op) {
    if (!readsSubgroupId(op))
      return false;
    refuse(op, "the kernel has workgroup layouts, so it runs once for all its subgroups, which "
               "have no ids yet");
    return true;
  }));
}

/// Leaves one kind of control flow for big vectors to pass through: branches.
LogicalResult lowerToBranches(Emitter &emit, FunctionOpInterface function) {
  ConversionTarget target(*function.getContext());
  target.markUnknownOpDynamicallyLegal([&](Operation *op) {
    if (!isa<scf::ForOp, scf::IfOp, scf::WhileOp, scf::IndexSwitchOp, scf::ExecuteRegionOp>(op))
      return true;
    Operation *parent = op->getParentOp();
    return parent != function && !isa<gpu::WarpExecuteOnLane0Op>(parent);
  });
  RewritePatternSet patterns(function.getContext());
  populateSCFToControlFlowConversionPatterns(patterns);
  if (failed(applyPartialConversion(function, target, std::move(patterns))))
    return failure();
  SmallVector<gpu::WarpExecuteOnLane0Op> regions;
  function.walk([&](gpu::WarpExecuteOnLane0Op op) { regions.push_back(op); });
  for (gpu::WarpExecuteOnLane0Op op : regions) {
    if (!op->getParentOfType<gpu::GPUModuleOp>())
      return failure(refuse(op, "outside a kernel there are no other lanes") == Lowered::Refused);
    if (int64_t(op.getWarpSize()) != emit.lanes)
      return failure(refuse(op, "a subgroup has " + Twine(emit.lanes) + " lanes here") ==
                     Lowered::Refused);
    lowerWarpRegion(emit, op);
  }
  return success();
}

LogicalResult checkLanes(FunctionOpInterface kernel, int64_t lanes) {
  if (lanes > maxLanes || !llvm::isPowerOf2_64(lanes))
    return emitError(kernel.getLoc()) << "cannot simulate subgroups of " << lanes
                                      << " lanes; their size is a power of two up to " << maxLanes;
  if (std::optional<int64_t> required = requiredLanes(kernel); required && *required != lanes)
    return emitError(kernel.getLoc()) << "cannot simulate @" << kernel.getName() << ": it asks for "
                                      << *required << " lanes, and its module needs " << lanes;
  return success();
}

/// A GPU asks only that a vector's elements be aligned, and MLIR's lowering counts on that.
void adaptToHost(Operation *op) {
  if (auto call = dyn_cast<LLVM::CallOp>(op))
    call.setCConv(LLVM::CConv::C);
  else if (auto load = dyn_cast<LLVM::LoadOp>(op); load && isa<VectorType>(load.getType()))
    load.setAlignment(1);
  else if (auto store = dyn_cast<LLVM::StoreOp>(op);
           store && isa<VectorType>(store.getValue().getType()))
    store.setAlignment(1);
}

class Simulation {
public:
  explicit Simulation(ModuleOp module) : emit(module) {}

  LogicalResult run() {
    SmallVector<gpu::GPUModuleOp> devices;
    SmallVector<FunctionOpInterface> hostFunctions;
    emit.module.walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (auto device = dyn_cast<gpu::GPUModuleOp>(op))
        devices.push_back(device);
      else if (auto function = dyn_cast<FunctionOpInterface>(op))
        hostFunctions.push_back(function);
      return isa<ModuleOp>(op) ? WalkResult::advance() : WalkResult::skip();
    });
    // Lowering removes the ops that tell the size.
    const auto deviceLanes = llvm::map_to_vector(devices, lanesAt);
    for (auto [device, lanes] : llvm::zip(devices, deviceLanes)) {
      emit.lanes = lanes;
      if (failed(lowerDevice(device)))
        return failure();
    }
    emit.lanes = xeLanes; // As the runtime has it outside a launch.
    for (FunctionOpInterface function : hostFunctions)
      if (failed(lowerHost(function)))
        return failure();
    for (gpu::GPUModuleOp device : devices)
      device.erase();
    emit.finish();
    return success();
  }

private:
  struct Kernel {
    KernelSite site;
    func::FuncOp body;
    int64_t argumentBytes;
  };

  /// Calls `lower` on the ops that `root` holds now, in program order.
  LogicalResult lowerEach(Operation *root, function_ref<Lowered(Operation *)> lower) {
    SmallVector<Operation *> ops;
    root->walk([&](Operation *op) { ops.push_back(op); });
    for (Operation *op : ArrayRef(ops).drop_back()) {
      emit.at(op);
      if (lower(op) == Lowered::Refused)
        return failure();
    }
    return success();
  }

  LogicalResult lowerDeviceCode(FunctionOpInterface function, SharedMemory &shared) {
    if (failed(lowerToBranches(emit, function)))
      return failure();
    return lowerEach(function, [&](Operation *op) {
      if (isa<gpu::ReturnOp>(op)) {
        func::ReturnOp::create(emit, op->getOperands());
        return replace(op);
      }
      adaptToHost(op);
      Lowered lowered = shared.lower(op);
      for (auto lower : {lowerXeGpuOp, lowerXeVmOp, lowerGpuOp, lowerVectorOp})
        lowered = lowered == Lowered::No ? lower(emit, op) : lowered;
      if (lowered == Lowered::No && isDeviceOp(op))
        return refuse(op, "the simulator does not have this op");
      return lowered;
    });
  }

  /// Replaces the block arguments that stand for a `gpu.func`'s own memory.
  void lowerAttributions(gpu::GPUFuncOp function, SharedMemory &shared) {
    Block &entry = function.front();
    emit.at(&entry.front());
    for (BlockArgument memory : entry.getArguments().slice(
             function.getFirstWorkgroupAttributionIndex(), function.getNumWorkgroupAttributions()))
      memory.replaceAllUsesWith(shared.memory(nullptr, cast<MemRefType>(memory.getType())));
    for (BlockArgument memory : function.getPrivateAttributions())
      memory.replaceAllUsesWith(
          memref::AllocaOp::create(emit, cast<MemRefType>(emit.hostType(memory.getType()))));
  }

  /// Moves the body of `function` into a function of the host. A kernel takes packed arguments.
  func::FuncOp moveBody(FunctionOpInterface function, bool isKernel) {
    const SmallVector<Type> types(function.getArgumentTypes());
    emit.at(function);
    auto moved = func::FuncOp::create(emit, function.getName(),
                                      isKernel ? emit.getFunctionType(emit.pointerType(), {})
                                               : cast<FunctionType>(function.getFunctionType()));
    moved.setPrivate();
    moved.getBody().takeBody(function.getFunctionBody());
    function.erase();
    Block &entry = moved.front();
    entry.eraseArguments(types.size(), entry.getNumArguments() - types.size());
    if (!isKernel)
      return moved;
    Value packed = entry.addArgument(emit.pointerType(), moved.getLoc());
    emit.setInsertionPointToStart(&entry);
    for (auto [argument, type, offset] :
         llvm::zip(entry.getArguments(), types, argumentOffsets(emit, types)))
      argument.replaceAllUsesWith(emit.valueAt(emit.advance(packed, offset), type));
    entry.eraseArguments(0, types.size());
    moved.walk([&](LLVM::ReturnOp exit) {
      emit.at(exit);
      func::ReturnOp::create(emit);
      exit.erase();
    });
    return moved;
  }

  LogicalResult lowerDevice(gpu::GPUModuleOp device) {
    auto functions = llvm::to_vector(device.getOps<FunctionOpInterface>());
    DenseMap<Operation *, Level> levels;
    for (FunctionOpInterface function : functions) {
      auto gpuFunction = dyn_cast<gpu::GPUFuncOp>(*function);
      if (gpuFunction ? gpuFunction.isKernel() : function->hasAttr("gpu.kernel"))
        levels[function] = levelOf(function);
      if (failed(checkLanes(function, emit.lanes)))
        return failure();
    }

    SharedMemory shared(emit);
    const int64_t earlierBytes = emit.bufferBytes();
    SmallVector<Kernel *> launchable;
    for (FunctionOpInterface function : functions) {
      auto level = levels.find(function);
      const bool isKernel = level != levels.end();
      if (auto llvmFunction = dyn_cast<LLVM::LLVMFuncOp>(*function))
        llvmFunction.setCConv(LLVM::CConv::C);
      if (function.isExternal())
        continue;
      if (isKernel && level->second == Level::Workgroup && failed(runAllSubgroupRanges(function)))
        return failure();
      if (auto gpuFunction = dyn_cast<gpu::GPUFuncOp>(*function))
        lowerAttributions(gpuFunction, shared);
      if (failed(lowerDeviceCode(function, shared)))
        return failure();
      if (isKernel) {
        const int64_t argumentBytes = argumentOffsets(emit, function.getArgumentTypes()).back();
        Kernel &kernel = kernels[{device.getName().str(), function.getName().str()}];
        kernel = {{{}, level->second, emit.lanes}, moveBody(function, true), argumentBytes};
        launchable.push_back(&kernel);
      } else if (isa<gpu::GPUFuncOp>(*function)) {
        moveBody(function, false);
      }
    }
    for (Kernel *kernel : launchable) {
      kernel->site.frameBytes = emit.bufferBytes() - earlierBytes;
      kernel->site.sharedBytes = shared.bytes;
    }
    return moveSymbols(device);
  }

  /// Definitions get the device module's name in front. Declarations keep theirs.
  LogicalResult moveSymbols(gpu::GPUModuleOp device) {
    auto ops = llvm::to_vector(device.getOps<SymbolOpInterface>());
    for (SymbolOpInterface symbol : ops) {
      auto function = dyn_cast<FunctionOpInterface>(*symbol);
      if (function && function.isExternal())
        continue;
      StringAttr name = emit.getStringAttr(device.getName() + "." + symbol.getName());
      if (failed(SymbolTable::replaceAllSymbolUses(symbol, name, device)))
        return failure();
      symbol.setName(name);
    }
    for (SymbolOpInterface symbol : ops)
      if (!emit.symbols.lookup(symbol.getName())) {
        symbol->remove();
        emit.symbols.insert(symbol);
      }
    return success();
  }

  Lowered lowerLaunch(gpu::LaunchFuncOp launch) {
    auto found = kernels.find({launch.getKernelModuleName().str(), launch.getKernelName().str()});
    if (found == kernels.end())
      return refuse(launch, "its kernel is a binary");
    Kernel &kernel = found->second;
    const SmallVector<int64_t> offsets =
        argumentOffsets(emit, launch.getKernelOperands().getTypes());
    // No device could run it, so this is the program's fault and no limit of the simulator.
    if (offsets.back() != kernel.argumentBytes)
      stopExecution(
          formatText("gpu.launch_func passes {0} bytes of arguments to a kernel that takes {1}",
                     offsets.back(), kernel.argumentBytes),
          emit.line());
    Value packed = emit.buffer(offsets.back());
    SharedMemory matrices(emit);
    for (auto [operand, offset] : llvm::zip(launch.getKernelOperands(), offsets))
      emit.store(matrices.lend(operand, launch), emit.advance(packed, offset));
    if (matrices.bytes > sharedLimitBytes)
      return refuse(launch, "its matrices take more than 8 MB of shared local memory");
    Value body =
        func::ConstantOp::create(emit, kernel.body.getFunctionType(), kernel.body.getName());
    Value shared = launch.getDynamicSharedMemorySize();
    emit.call("launch",
              {emit.site(kernel.site),
               UnrealizedConversionCastOp::create(emit, emit.pointerType(), body).getResult(0),
               packed, launch.getGridSizeX(), launch.getGridSizeY(), launch.getGridSizeZ(),
               launch.getBlockSizeX(), launch.getBlockSizeY(), launch.getBlockSizeZ(),
               shared ? shared : emit.number(0)});
    return Lowered::Yes;
  }

  /// Device memory starts as zeros, so that two runs can be compared.
  void lowerAlloc(gpu::AllocOp op) {
    Value memory =
        memref::AllocOp::create(emit, op.getType(), op.getDynamicSizes(), op.getSymbolOperands(),
                                emit.getI64IntegerAttr(cacheLineBytes));
    if (TypedAttr zero = emit.getZeroAttr(op.getType().getElementType());
        zero && zero.getType().isSignlessIntOrIndexOrFloat())
      linalg::FillOp::create(emit, ValueRange{arith::ConstantOp::create(emit, zero)}, memory);
    op.getMemref().replaceAllUsesWith(memory);
  }

  /// Everything happens at once and in program order, so tokens carry nothing.
  Lowered lowerHostOp(Operation *op) {
    if (auto call = dyn_cast<LLVM::CallOp>(op);
        call && call.getCallee().value_or("").starts_with("mgpu")) {
      Value result = emit.call(*call.getCallee(), call.getArgOperands(),
                               op->getNumResults() ? call.getResult().getType() : Type());
      return replace(op, result ? ValueRange(result) : ValueRange());
    }
    if (!isa_and_nonnull<gpu::GPUDialect>(op->getDialect()))
      return Lowered::No;
    if (auto launch = dyn_cast<gpu::LaunchFuncOp>(op)) {
      if (lowerLaunch(launch) == Lowered::Refused)
        return Lowered::Refused;
    } else if (auto alloc = dyn_cast<gpu::AllocOp>(op)) {
      lowerAlloc(alloc);
    } else if (auto dealloc = dyn_cast<gpu::DeallocOp>(op)) {
      memref::DeallocOp::create(emit, dealloc.getMemref());
    } else if (auto copy = dyn_cast<gpu::MemcpyOp>(op)) {
      memref::CopyOp::create(emit, copy.getSrc(), copy.getDst());
    } else if (auto set = dyn_cast<gpu::MemsetOp>(op)) {
      linalg::FillOp::create(emit, set.getValue(), set.getDst());
    } else if (!isa<gpu::WaitOp, gpu::HostRegisterOp, gpu::HostUnregisterOp,
                    gpu::SetDefaultDeviceOp>(op)) {
      return Lowered::No;
    }
    return replace(op, SmallVector<Value>(op->getNumResults(), emit.number(0)));
  }

  /// XeGPU ops in a host function run as one subgroup.
  LogicalResult lowerHost(FunctionOpInterface function) {
    bool hasDeviceOps = false;
    if (failed(lowerEach(function, [&](Operation *op) {
          const Lowered lowered = lowerHostOp(op);
          hasDeviceOps |= lowered == Lowered::No && isDeviceOp(op);
          return lowered;
        })))
      return failure();
    SharedMemory shared(emit);
    return hasDeviceOps ? lowerDeviceCode(function, shared) : success();
  }

  Emitter emit;
  std::map<std::pair<std::string, std::string>, Kernel> kernels;
};

struct SimulatePass : PassWrapper<SimulatePass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SimulatePass)
  StringRef getArgument() const override { return "tile-xegpu-simulate"; }
  StringRef getDescription() const override {
    return "Turns GPU kernels and their launches into host code that calls the simulator. This "
           "lets GPU, XeGPU and XeVM ops run without a GPU.";
  }
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<arith::ArithDialect, cf::ControlFlowDialect, func::FuncDialect,
                    linalg::LinalgDialect, LLVM::LLVMDialect, math::MathDialect,
                    memref::MemRefDialect, scf::SCFDialect, vector::VectorDialect>();
  }
  void runOnOperation() override {
    if (failed(Simulation(getOperation()).run()))
      signalPassFailure();
  }
};

PassRegistration<SimulatePass> registration;

} // namespace
} // namespace tilescope::simulator
