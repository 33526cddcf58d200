#pragma once

#include "passes/emulate/xegpu/Lowerings.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Dialect/LLVMIR/XeVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/XeGPU/IR/XeGPU.h"

namespace tilescope::simulator {

constexpr int64_t cacheLineBytes = 64;

/// Lays out the shared local memory of one `gpu.module`.
class SharedMemory {
public:
  explicit SharedMemory(Emitter &emit) : emit(emit) {}

  /// The memory of `type` that belongs to `owner`, a global; or memory of its own, for null.
  mlir::Value memory(const void *owner, mlir::MemRefType type) {
    return view(address(owner, type.getNumElements() * emit.bytesOf(type.getElementType())), type);
  }

  /// What `launch` passes for `operand`. A host memref that stands for a matrix is copied into
  /// shared local memory before the launch, and back after it.
  mlir::Value lend(mlir::Value operand, mlir::Operation *launch) {
    auto cast = operand.getDefiningOp<mlir::UnrealizedConversionCastOp>();
    if (!cast || !llvm::isa<mlir::xegpu::MemDescType>(operand.getType()))
      return operand;
    auto type = llvm::cast<mlir::ShapedType>(operand.getType());
    const int64_t size = type.getNumElements() * emit.bytesOf(type.getElementType());
    mlir::Value host = emit.basePointer(cast.getOperand(0));
    mlir::Value device = emit.advance(address(nullptr, size), 2 * sharedLimitBytes);
    emit.copy(device, host, size);
    mlir::OpBuilder::InsertionGuard guard(emit);
    emit.setInsertionPointAfter(launch);
    emit.copy(host, device, size);
    return device;
  }

  Lowered lower(mlir::Operation *op) {
    // This is how XeVM takes the address of a matrix that is an argument.
    if (llvm::isa<mlir::UnrealizedConversionCastOp>(op) && op->getNumOperands() == 1 &&
        llvm::isa<mlir::xegpu::MemDescType>(op->getOperand(0).getType()) &&
        op->getResult(0).getType().isInteger(32))
      return replace(op, emit.load(emit.addressOf(op->getOperand(0)), emit.getI32Type()));
    if (auto get = llvm::dyn_cast<mlir::memref::GetGlobalOp>(op); get && isShared(get.getType()))
      return replace(op, memory(get.getNameAttr().getAsOpaquePointer(), get.getType()));
    if (llvm::isa<mlir::memref::AllocOp, mlir::memref::AllocaOp>(op) &&
        isShared(op->getResult(0).getType())) {
      auto type = llvm::cast<mlir::MemRefType>(op->getResult(0).getType());
      if (!type.hasStaticShape() || !type.getLayout().isIdentity())
        return refuse(op, "shared local memory needs a static shape and the plain layout");
      return replace(op, memory(nullptr, type));
    }
    if (llvm::isa<mlir::memref::DeallocOp>(op) && isShared(op->getOperand(0).getType()))
      return replace(op);
    if (auto dynamic = llvm::dyn_cast<mlir::gpu::DynamicSharedMemoryOp>(op))
      return replace(op, view(at(sharedLimitBytes), dynamic.getType()));
    if (auto get = llvm::dyn_cast<mlir::LLVM::AddressOfOp>(op); get && isSharedPointer(get)) {
      auto global = mlir::SymbolTable::lookupNearestSymbolFrom<mlir::LLVM::GlobalOp>(
          op, get.getGlobalNameAttr());
      return replace(op, address(global, emit.bytesOf(global.getType())));
    }
    if (auto alloca = llvm::dyn_cast<mlir::LLVM::AllocaOp>(op); alloca && isSharedPointer(alloca)) {
      auto count = mlir::getConstantIntValue(alloca.getArraySize());
      if (!count)
        return refuse(op, "shared local memory needs a static size");
      return replace(op, address(nullptr, *count * emit.bytesOf(alloca.getElemType())));
    }
    return Lowered::No;
  }

  int64_t bytes = 0;

private:
  static bool isSharedPointer(mlir::Value pointer) {
    return llvm::cast<mlir::LLVM::LLVMPointerType>(pointer.getType()).getAddressSpace() ==
           unsigned(mlir::xevm::AddrSpace::SHARED);
  }

  mlir::Value at(int64_t offset) {
    return emit.advance(emit.basePointer(emit.query(Query::SharedBase)), offset);
  }

  mlir::Value address(const void *owner, int64_t size) {
    if (owner && offsets.contains(owner))
      return at(offsets[owner]);
    offsets[owner] = std::exchange(bytes, bytes + llvm::alignTo(size, cacheLineBytes));
    return at(offsets[owner]);
  }

  mlir::Value view(mlir::Value address, mlir::MemRefType type) {
    auto host = llvm::cast<mlir::MemRefType>(emit.hostType(type));
    mlir::MemRefDescriptor fields = mlir::MemRefDescriptor::fromStaticShape(
        emit, emit.getLoc(), emit.llvmTypes,
        host.hasStaticShape() ? host : mlir::MemRefType::get({0}, host.getElementType()), address);
    if (!host.hasStaticShape())
      fields.setSize(emit, emit.getLoc(), 0, emit.query(Query::DynamicSharedBytes));
    return mlir::UnrealizedConversionCastOp::create(emit, type, mlir::Value(fields)).getResult(0);
  }

  Emitter &emit;
  llvm::DenseMap<const void *, int64_t> offsets;
};

} // namespace tilescope::simulator
