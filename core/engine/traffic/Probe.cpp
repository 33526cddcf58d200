#include "core/engine/traffic/Probe.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tilescope::traffic {

constexpr int64_t largestVscale = 16;

static Operation *withItsMask(Operation *op) {
  return isa_and_nonnull<vector::MaskOp>(op->getParentOp()) ? op->getParentOp() : op;
}

Probe::Probe(Operation *op) : ImplicitLocOpBuilder(op->getLoc(), withItsMask(op)) {
  getContext()
      ->loadDialect<arith::ArithDialect, LLVM::LLVMDialect, memref::MemRefDialect, scf::SCFDialect,
                    vector::VectorDialect>();
}

Value Probe::number(int64_t value) { return arith::ConstantIntOp::create(*this, value, 64); }

Value Probe::word(OpFoldResult given) {
  if (std::optional<int64_t> known = getConstantIntValue(given))
    return number(*known);
  auto value = cast<Value>(given);
  Type type = value.getType();
  if (isa<LLVM::LLVMPointerType>(type))
    return LLVM::PtrToIntOp::create(*this, getI64Type(), value);
  if (type.isIndex())
    return arith::IndexCastOp::create(*this, getI64Type(), value);
  if (type.getIntOrFloatBitWidth() > 64)
    return arith::TruncIOp::create(*this, getI64Type(), value);
  return type.isInteger(64) ? value : arith::ExtSIOp::create(*this, getI64Type(), value);
}

Value Probe::plus(Value a, Value b) { return createOrFold<arith::AddIOp>(a, b); }
Value Probe::times(Value a, Value b) { return createOrFold<arith::MulIOp>(a, b); }

bool Probe::hasSize(Type type) {
  return type.isIntOrIndexOrFloat() ||
         isa<VectorType, ComplexType, MemRefType, DataLayoutTypeInterface>(type);
}

Value Probe::sizeOf(Type type) {
  constexpr int64_t wordBytes = 8;
  auto padded = [](uint64_t bits) {
    return int64_t(llvm::PowerOf2Ceil(llvm::divideCeil(bits, 8)));
  };
  if (auto memory = dyn_cast<MemRefType>(type))
    return number(wordBytes * (3 + 2 * memory.getRank()));
  if (auto array = dyn_cast<LLVM::LLVMArrayType>(type))
    return times(number(array.getNumElements()), sizeOf(array.getElementType()));
  if (type.isIntOrFloat())
    return number(padded(type.getIntOrFloatBitWidth()));
  auto vector = dyn_cast<VectorType>(type);
  if (!vector)
    return number(DataLayout().getTypeSize(type).getKnownMinValue());
  int64_t lanes = vector.getRank() ? vector.getShape().back() : 1;
  uint64_t bits = DataLayout().getTypeSizeInBits(vector.getElementType());
  Value bytes = number(vector.getNumElements() / lanes * padded(lanes * bits));
  for (size_t scaled = 0; scaled < vector.getNumScalableDims(); ++scaled)
    bytes = times(bytes, word(vector::VectorScaleOp::create(*this).getResult()));
  return bytes;
}

Value Probe::extentOf(VectorType type, size_t dimension) {
  Value extent = number(type.getDimSize(dimension));
  if (!type.getScalableDims()[dimension])
    return extent;
  return times(extent, word(vector::VectorScaleOp::create(*this).getResult()));
}

Probe::Strided Probe::layoutOf(Value memory) {
  auto fields = memref::ExtractStridedMetadataOp::create(*this, memory);
  Strided layout{word(memref::ExtractAlignedPointerAsIndexOp::create(*this, memory).getResult()),
                 sizeOf(cast<MemRefType>(memory.getType()).getElementType())};
  layout.start =
      plus(layout.start, times(word(fields.getConstifiedMixedOffset()), layout.elementBytes));
  for (OpFoldResult size : fields.getConstifiedMixedSizes())
    layout.sizes.push_back(word(size));
  for (OpFoldResult stride : fields.getConstifiedMixedStrides())
    layout.strideBytes.push_back(times(word(stride), layout.elementBytes));
  return layout;
}

Value Probe::addressOf(const Strided &memory, ValueRange indices) {
  Value address = memory.start;
  for (auto [index, stride] : llvm::zip(indices, memory.strideBytes))
    address = plus(address, times(word(index), stride));
  return address;
}

Value Probe::addressOf(Value memory, ValueRange indices) {
  return isa<MemRefType>(memory.getType()) ? addressOf(layoutOf(memory), indices) : word(memory);
}

/// Room on the stack, once for each call of the function or each thread of the kernel.
static Value reserveStack(Block *user, MemRefType type) {
  Operation *owner = user->getParentOp();
  while (!isa<FunctionOpInterface, gpu::LaunchOp>(owner))
    owner = owner->getParentOp();
  auto builder = OpBuilder::atBlockBegin(&owner->getRegion(0).front());
  return memref::AllocaOp::create(builder, owner->getLoc(), type);
}

Probe::Spilled Probe::spill(Value vector) {
  auto type = cast<VectorType>(vector.getType());
  Type element = type.getElementType();
  VectorType stored = type.clone(element.isInteger(1) ? getI8Type() : getI64Type());
  if (isa<LLVM::LLVMPointerType>(element))
    vector = LLVM::PtrToIntOp::create(*this, stored, vector);
  else if (element.isIndex())
    vector = arith::IndexCastOp::create(*this, stored, vector);
  else if (element.isInteger(1))
    vector = arith::ExtUIOp::create(*this, stored, vector);
  else if (type != stored)
    vector = arith::ExtSIOp::create(*this, stored, vector);
  SmallVector<int64_t> shape(type.getShape());
  for (auto [extent, scalable] : llvm::zip(shape, type.getScalableDims()))
    extent *= scalable ? largestVscale : 1;
  Value room = reserveStack(getBlock(), MemRefType::get(shape, stored.getElementType()));
  SmallVector<Value> origin(shape.size(), arith::ConstantIndexOp::create(*this, 0));
  vector::TransferWriteOp::create(*this, vector, room, origin,
                                  SmallVector<bool>(shape.size(), true));
  return {addressOf(room), computeStrides(shape)};
}

void Probe::call(StringRef hook, ArrayRef<Value> words, std::optional<size_t> fixed) {
  Operation *table = SymbolTable::getNearestSymbolTable(getBlock()->getParentOp());
  auto function = cast_or_null<LLVM::LLVMFuncOp>(SymbolTable::lookupSymbolIn(table, hook));
  if (!function) {
    auto declarer = OpBuilder::atBlockBegin(&table->getRegion(0).front());
    SmallVector<Type> types(fixed.value_or(words.size()), getI64Type());
    function = LLVM::LLVMFuncOp::create(
        declarer, getLoc(), hook,
        LLVM::LLVMFunctionType::get(getType<LLVM::LLVMVoidType>(), types, fixed.has_value()));
  }
  LLVM::CallOp::create(*this, function, words);
}

} // namespace tilescope::traffic
