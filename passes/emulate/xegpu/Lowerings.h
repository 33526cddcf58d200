// The parts of `tile-xegpu-simulate`. Each `lower` function replaces `op` if it is of its kind,
// and else leaves it alone. The emitter stands before `op`.
#pragma once

#include "passes/emulate/xegpu/Emitter.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace tilescope::simulator {

enum class Lowered : uint8_t { No, Yes, Refused };

/// Ops of the XeGPU dialect.
Lowered lowerXeGpuOp(Emitter &emit, mlir::Operation *op);
/// Ops of the XeVM dialect, and the OpenCL built-ins that it and the GPU dialect become.
Lowered lowerXeVmOp(Emitter &emit, mlir::Operation *op);
/// Ops of the GPU dialect inside a kernel, and ordinary stores there.
Lowered lowerGpuOp(Emitter &emit, mlir::Operation *op);
/// Ops on vectors that live in memory.
Lowered lowerVectorOp(Emitter &emit, mlir::Operation *op);

/// Makes branches of `op`, whose region may have several blocks by now.
void lowerWarpRegion(Emitter &emit, mlir::gpu::WarpExecuteOnLane0Op op);

/// The value of the lane that `mode` and `offset` name, and that lane's id.
std::pair<mlir::Value, mlir::Value> emitShuffle(Emitter &emit, mlir::gpu::ShuffleMode mode,
                                                mlir::Value value, mlir::Value offset);

/// Replaces `op` with D = C + A B, or says what the matrix unit cannot do. `c` may be null.
Lowered replaceWithDpas(Emitter &emit, mlir::Operation *op, const DpasSite &site, mlir::Value a,
                        mlir::Value b, mlir::Value c);

/// Erases `op`, whose users take `results`.
inline Lowered replace(mlir::Operation *op, mlir::ValueRange results = {}) {
  op->replaceAllUsesWith(results);
  op->erase();
  return Lowered::Yes;
}

inline Lowered refuse(mlir::Operation *op, const llvm::Twine &reason) {
  mlir::emitError(op->getLoc()) << "cannot simulate " << op->getName() << ": " << reason;
  return Lowered::Refused;
}

/// Replaces the result of `op`, if it has one, with what lies at `address`.
inline Lowered replaceWithBuffer(Emitter &emit, mlir::Operation *op, mlir::Value address) {
  if (op->getNumResults() == 0)
    return replace(op);
  return replace(op, emit.valueAt(address, op->getResult(0).getType()));
}

/// Whether `op` is of the GPU, XeGPU or XeVM dialect.
inline bool isDeviceOp(mlir::Operation *op) {
  return llvm::is_contained({"gpu", "xegpu", "xevm"}, op->getName().getDialectNamespace());
}

/// The name of the OpenCL built-in that `op` calls, without its mangling; else empty.
llvm::StringRef builtinName(mlir::Operation *op);

/// Reports a hazard unless OpenCL has the matrix multiply that `call` names, with those types.
void checkMultiplyExists(Emitter &emit, mlir::Operation *call);
/// Reports a hazard and refuses, unless the module itself defines what `call` names.
Lowered refuseUnknownBuiltin(Emitter &emit, mlir::Operation *call);

/// What one run of `kernel`'s body stands for. Nothing marks this but the ops' types and layouts.
Level levelOf(mlir::FunctionOpInterface kernel);

/// Whether `op` gives a number that differs between the subgroups of a workgroup.
bool readsSubgroupId(mlir::Operation *op);

/// How many subgroups the layouts in `kernel` spread over; 0 where there are none.
int64_t subgroupsOfLayouts(mlir::Operation *kernel);

/// Calls the host's `printf`, and gives what that returns.
mlir::Value emitPrintf(Emitter &emit, mlir::Value format, mlir::ValueRange values);

} // namespace tilescope::simulator
