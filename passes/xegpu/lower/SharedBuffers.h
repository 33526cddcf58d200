// The shared local memory that conversions pass their data through.
#pragma once

#include "core/base/Error.h"
#include "passes/xegpu/Hardware.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/PatternMatch.h"

namespace tilescope::xe {

/// What a workgroup has on pvc and on bmg.
constexpr int64_t sharedMemoryBytes = 128 << 10;

inline int64_t bytesOf(mlir::ShapedType type) {
  return type.getNumElements() * elementBits(type) / 8;
}

/// The buffers that `function` has already.
inline int64_t sharedBytesUsedBy(mlir::FunctionOpInterface function) {
  int64_t bytes = 0;
  auto count = [&](mlir::Type type) {
    auto memref = llvm::dyn_cast<mlir::MemRefType>(type);
    auto number =
        llvm::dyn_cast_if_present<mlir::IntegerAttr>(memref ? memref.getMemorySpace() : nullptr);
    if (memref && memref.hasStaticShape() && memref.getElementType().isIntOrFloat() &&
        (number ? number.getInt() == int64_t(mlir::xegpu::MemorySpace::SLM)
                : mlir::gpu::GPUDialect::hasWorkgroupMemoryAddressSpace(memref)))
      bytes += bytesOf(memref);
  };
  llvm::for_each(function.front().getArgumentTypes(), count);
  llvm::DenseSet<mlir::Attribute> globals;
  function.walk([&](mlir::Operation *op) {
    auto global = llvm::dyn_cast<mlir::memref::GetGlobalOp>(op);
    if (global ? globals.insert(global.getNameAttr()).second
               : llvm::isa<mlir::memref::AllocOp, mlir::memref::AllocaOp>(op))
      count(op->getResult(0).getType());
  });
  return bytes;
}

/// `count` elements for `op` to use. Ops of one function that ask alike take turns in one buffer.
/// On an error nothing has changed.
inline llvm::Expected<mlir::Value> sharedBuffer(mlir::RewriterBase &rewriter, mlir::Operation *op,
                                                llvm::StringRef purpose, mlir::Type element,
                                                int64_t count) {
  auto module = op->getParentOfType<mlir::gpu::GPUModuleOp>();
  auto function = op->getParentOfType<mlir::FunctionOpInterface>();
  if (!module)
    return makeError("only a gpu.module has shared local memory");
  auto type =
      mlir::MemRefType::get({count}, element, mlir::AffineMap(),
                            rewriter.getI64IntegerAttr(int64_t(mlir::xegpu::MemorySpace::SLM)));
  const std::string name =
      formatText("{0}_{1}_{2}x{3}", function.getName(), purpose, count, element);
  mlir::OpBuilder::InsertionGuard guard(rewriter);
  if (!module.lookupSymbol(name)) {
    if (int64_t free = sharedMemoryBytes - sharedBytesUsedBy(function); bytesOf(type) > free)
      return makeError("it needs {0} bytes of shared local memory, and {1} of {2} are free",
                       bytesOf(type), std::max<int64_t>(free, 0), sharedMemoryBytes);
    rewriter.setInsertionPoint(function);
    mlir::memref::GlobalOp::create(rewriter, op->getLoc(), name, rewriter.getStringAttr("private"),
                                   type, rewriter.getUnitAttr(), /*constant=*/false,
                                   rewriter.getI64IntegerAttr(64));
  }
  rewriter.setInsertionPointToStart(&function.front());
  return mlir::memref::GetGlobalOp::create(rewriter, op->getLoc(), type, name).getResult();
}

} // namespace tilescope::xe
