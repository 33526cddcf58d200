#include "passes/xegpu/HostBuilder.h"

#include "passes/common/Search.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace tilescope::xe {

/// Marks a GPU module that is ours.
constexpr llvm::StringLiteral offloadedName = "tile.offloaded";

bool hasOwnKernels(Operation *root) {
  return anyOp(
      root, [](Operation *op) { return isa<gpu::GPUModuleOp>(op) && !op->hasAttr(offloadedName); });
}

Value HostBuilder::allocate(ArrayRef<OpFoldResult> sizes, Type element) {
  auto [shape, dynamic] = decomposeMixedValues(sizes);
  return gpu::AllocOp::create(*this, MemRefType::get(shape, element), Type(), ValueRange(), dynamic,
                              ValueRange(), /*hostShared=*/true)
      .getMemref();
}

void HostBuilder::release(Value buffer) {
  gpu::DeallocOp::create(*this, Type(), ValueRange(), buffer);
}

Value HostBuilder::sliceAt(Value buffer, unsigned dim, Value at) {
  auto type = cast<MemRefType>(buffer.getType());
  SmallVector<OpFoldResult> offsets(type.getRank(), getIndexAttr(0)),
      ones(type.getRank(), getIndexAttr(1)), sizes = memref::getMixedSizes(*this, getLoc(), buffer);
  offsets[dim] = at;
  sizes[dim] = getIndexAttr(1);
  SmallVector<int64_t> shape(type.getShape()), strides = type.getStridesAndOffset().first;
  shape.erase(shape.begin() + dim);
  strides.erase(strides.begin() + dim);
  auto layout = StridedLayoutAttr::get(getContext(), ShapedType::kDynamic, strides);
  auto sliced = MemRefType::get(shape, type.getElementType(), layout, type.getMemorySpace());
  return memref::SubViewOp::create(*this, sliced, buffer, offsets, sizes, ones);
}

Value HostBuilder::piecesOf(Value extent, int64_t piece) {
  Value rounded = createOrFold<arith::AddIOp>(extent, index(piece - 1));
  return createOrFold<arith::DivUIOp>(rounded, index(piece));
}

gpu::GPUFuncOp HostBuilder::makeKernel(Operation *user, StringRef name, TypeRange arguments,
                                       int32_t threads) {
  InsertionGuard guard(*this);
  auto root = user->getParentOfType<ModuleOp>();
  root->setAttr(gpu::GPUDialect::getContainerModuleAttrName(), getUnitAttr());
  setInsertionPointToStart(root.getBody());
  unsigned suffix = llvm::range_size(root.getOps<gpu::GPUModuleOp>());
  auto taken = [&](StringRef candidate) { return root.lookupSymbol(candidate) != nullptr; };
  auto module = gpu::GPUModuleOp::create(
      *this, SymbolTable::generateSymbolName<32>((name + "_module").str(), taken, suffix));
  module->setAttr(offloadedName, getUnitAttr());
  setInsertionPointToStart(module.getBody());
  auto kernel = gpu::GPUFuncOp::create(*this, name, getFunctionType(arguments, {}));
  kernel->setAttr(gpu::GPUDialect::getKernelFuncAttrName(), getUnitAttr());
  kernel.setKnownBlockSize(ArrayRef{threads, 1, 1});
  return kernel;
}

void HostBuilder::launch(gpu::GPUFuncOp kernel, Value groupsX, Value groupsY,
                         ValueRange arguments) {
  Value one = index(1), threads = index(kernel.getKnownBlockSize()->front());
  gpu::LaunchFuncOp::create(*this, kernel, gpu::KernelDim3{groupsX, groupsY, one},
                            gpu::KernelDim3{threads, one, one}, Value(), arguments);
}

} // namespace tilescope::xe
