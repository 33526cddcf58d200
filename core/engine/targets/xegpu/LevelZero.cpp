// Runs a step whose kernels are SPIR-V on an Intel GPU, through MLIR's Level Zero runtime.
#include "core/engine/Isolated.h"
#include "core/engine/execute/Jit.h"
#include "core/engine/execute/Lowering.h"
#include "core/engine/targets/xegpu/Parts.h"
#include "passes/common/Search.h"

#include "llvm/Support/FileSystem.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/XeVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

using namespace mlir;

namespace tilescope {
namespace {

BackendId levelZeroId() { return {"level-zero"}; }

bool holdsSpirV(ModuleOp module) {
  bool found = false;
  module.walk([&](gpu::BinaryOp binary) {
    for (auto object : binary.getObjects().getAsRange<gpu::ObjectAttr>())
      found |= isa<xevm::XeVMTargetAttr>(object.getTarget());
  });
  return found;
}

/// The runtime ends its process where there is no device, so a copy of this one tries.
bool findsDevice(MLIRContext &context, const std::string &library) {
  constexpr double patienceSeconds = 20;
  auto attempt = [&](const IsolatedLink &link) {
    const int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    llvm::SmallString<128> path;
    if (llvm::sys::fs::real_path(library, path))
      path = library;
    if (void *handle = dlopen(path.c_str(), RTLD_LAZY); handle && dlsym(handle, "mgpuLaunchKernel"))
      if (void *open = dlsym(handle, "mgpuStreamCreate");
          open && reinterpret_cast<void *(*)()>(open)())
        link.send("found");
    return llvm::Error::success();
  };
  return !runIsolated(context, attempt, patienceSeconds).messages.empty();
}

/// A runtime that finds a device: one that is given, or else the one beside MLIR.
std::optional<std::string> workingRuntime(MLIRContext &context, const ExecutionSettings &settings) {
  std::vector<std::string> candidates = settings.sharedLibraries;
  if (std::string installed = mlirLibrary("mlir_levelzero_runtime");
      llvm::sys::fs::exists(installed))
    candidates.push_back(installed);
  for (const std::string &library : candidates)
    if (findsDevice(context, library))
      return library;
  return std::nullopt;
}

/// A device cannot reach the host's memory, so a bare kernel works on copies of its arguments.
llvm::Error copyArgumentsToDevice(gpu::LaunchFuncOp launch) {
  ImplicitLocOpBuilder builder(launch.getLoc(), launch.getContext());
  for (OpOperand &operand : launch.getKernelOperandsMutable()) {
    Value host = operand.get();
    auto type = dyn_cast<MemRefType>(host.getType());
    if (!type)
      continue;
    if (!type.getLayout().isIdentity())
      return makeError("only memrefs of the plain layout can be copied to the GPU");
    builder.setInsertionPoint(launch);
    SmallVector<Value> sizes;
    for (int64_t d = 0; d < type.getRank(); ++d)
      if (type.isDynamicDim(d))
        sizes.push_back(memref::DimOp::create(builder, host, d));
    Value device =
        gpu::AllocOp::create(builder, type, Type(), ValueRange(), sizes, ValueRange()).getMemref();
    gpu::MemcpyOp::create(builder, Type(), ValueRange(), device, host);
    operand.set(device);
    builder.setInsertionPointAfter(launch);
    gpu::MemcpyOp::create(builder, Type(), ValueRange(), host, device);
    gpu::DeallocOp::create(builder, Type(), ValueRange(), device);
  }
  return llvm::Error::success();
}

llvm::Error lowerHostSide(ModuleOp module, bool isBareKernel) {
  module.getContext()->loadDialect<memref::MemRefDialect>();
  if (isBareKernel)
    if (llvm::Error error = copyArgumentsToDevice(collect<gpu::LaunchFuncOp>(module).front()))
      return error;
  if (!holdsOps(module, {"func.func"}))
    return llvm::Error::success();
  return runPasses(module, {"convert-linalg-to-loops", "convert-vector-to-scf",
                            "func.func(gpu-async-region)", "expand-strided-metadata",
                            "lower-affine", "convert-scf-to-cf", "gpu-to-llvm"});
}

Compiled compileForDevice(const Invocation &invocation) {
  ModuleOp module = invocation.module;
  if (!holdsSpirV(module))
    return makeError("only a step after gpu-module-to-binary can run on a GPU");
  std::optional<std::string> runtime = workingRuntime(*module.getContext(), invocation.settings);
  if (!runtime)
    return makeError("SPIR-V needs an Intel GPU, and no Level Zero runtime that finds one is "
                     "installed or given with --shared-libs");
  if (llvm::Error error = lowerHostSide(module, invocation.experiment.signature.launch.has_value()))
    return error;

  ExecutionSettings settings = invocation.settings;
  std::erase(settings.sharedLibraries, *runtime);
  settings.sharedLibraries.insert(settings.sharedLibraries.begin(), *runtime);
  Compiled code = compileForHost({module, invocation.experiment, settings, invocation.target,
                                  invocation.mode, invocation.giveUp, invocation.symbols},
                                 Emulation::None);
  if (code) {
    (*code)->facts.machine = "Intel GPU";
    (*code)->facts.offloaded = true;
  }
  return code;
}

} // namespace

Backend levelZeroBackend() { return {levelZeroId(), compileForDevice, holdsSpirV}; }

std::optional<std::string> missingGpu(ModuleOp module, const ExecutionSettings &settings) {
  bool insists = settings.backend == levelZeroId() || settings.backend == BackendId::native();
  if (insists || !holdsSpirV(module))
    return std::nullopt;
  bool wantsDevice = settings.backend != BackendId::emulated();
  if (wantsDevice && workingRuntime(*module.getContext(), settings))
    return std::nullopt;
  return "is SPIR-V, which needs an Intel GPU";
}

} // namespace tilescope
