#include "passes/emulate/sme/BufferBuilder.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace tilescope::emulate::sme {
namespace {

Type withElement(Type type, Type element) {
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.clone(element) : element;
}

/// The type in which an element lies in memory.
Type storedType(const Array &array) {
  if (array.elementBytes() > 1 && isa<FloatType>(array.element))
    return array.element;
  return IntegerType::get(array.element.getContext(), 8 * array.elementBytes());
}

/// Converts between an element type and its stored type, in either direction.
Value convert(BufferBuilder &builder, Value value, Type element) {
  Type from = getElementTypeOrSelf(value), to = withElement(value.getType(), element);
  if (from == element)
    return value;
  if (from.isIndex() || element.isIndex())
    return arith::IndexCastOp::create(builder, to, value);
  if (isa<FloatType>(from) || isa<FloatType>(element))
    return arith::BitcastOp::create(builder, to, value);
  if (from.getIntOrFloatBitWidth() < element.getIntOrFloatBitWidth())
    return arith::ExtUIOp::create(builder, to, value);
  if (from.getIntOrFloatBitWidth() > element.getIntOrFloatBitWidth())
    return arith::TruncIOp::create(builder, to, value);
  return UnrealizedConversionCastOp::create(builder, to, value).getResult(0);
}

/// The innermost region around `region` that several threads, or calls, may be in at once.
Region *arenaRegion(Region *region) {
  while (isa<scf::ForOp, scf::IfOp, scf::WhileOp, scf::ExecuteRegionOp, scf::IndexSwitchOp,
             affine::AffineForOp, affine::AffineIfOp, vector::MaskOp, memref::AllocaScopeOp>(
      region->getParentOp()))
    region = region->getParentRegion();
  return region;
}

} // namespace

Array Array::of(Value address, Type type) {
  Array array{address, {}, getElementTypeOrSelf(type)};
  if (auto vector = dyn_cast<VectorType>(type))
    array.shape.assign(vector.getShape().begin(), vector.getShape().end());
  return array;
}

int64_t Array::elementBytes() const {
  return element.isIndex()
             ? 8
             : llvm::PowerOf2Ceil(llvm::divideCeil(element.getIntOrFloatBitWidth(), 8));
}

int64_t Array::bytes() const { return ShapedType::getNumElements(shape) * elementBytes(); }

Array BufferBuilder::allocate(Region *user, Type type) {
  InsertionGuard guard(*this);
  Region *region = arenaRegion(user);
  Arena &arena = arenas[region];
  if (!arena.address) {
    setInsertionPointToStart(&region->front());
    arena.size = number(0).getDefiningOp();
    arena.address = call("tilescope_sme_allocate", arena.size->getResult(0), addressType());
  }
  setInsertionPointAfterValue(arena.address);
  Array array = Array::of(offset(arena.address, number(arena.bytes)), type);
  arena.bytes += llvm::alignTo(array.bytes(), 16);
  return array;
}

void BufferBuilder::finish() {
  for (auto &[region, arena] : arenas) {
    cast<arith::ConstantOp>(arena.size).setValueAttr(getI64IntegerAttr(arena.bytes));
    for (Block &block : *region) {
      if (!block.hasNoSuccessors())
        continue;
      setInsertionPoint(block.getTerminator());
      call("tilescope_sme_free", arena.address);
    }
  }
}

Array BufferBuilder::temporary(Type type) {
  return allocate(getInsertionBlock()->getParent(), type);
}

Array BufferBuilder::source(Value value) {
  if (isResident(value))
    return target(value);
  Array array = temporary(value.getType());
  store(array, value);
  return array;
}

Array BufferBuilder::target(Value value) {
  if (!buffers.contains(value)) {
    Array array = allocate(value.getParentRegion(), value.getType());
    buffers[value] = array;
  }
  return buffers[value];
}

void BufferBuilder::publish(Value value) {
  if (!isResident(value) && buffers.contains(value))
    value.replaceAllUsesWith(load(buffers[value], value.getType()));
}

Value BufferBuilder::number(int64_t value) {
  return arith::ConstantIntOp::create(*this, value, 64);
}

Value BufferBuilder::toNumber(Value value) {
  if (value.getType().isIndex())
    return arith::IndexCastOp::create(*this, getI64Type(), value);
  return convert(*this, value, getI64Type());
}

Value BufferBuilder::toIndex(Value number) {
  return arith::IndexCastOp::create(*this, getIndexType(), number);
}

Value BufferBuilder::plus(Value a, Value b) { return createOrFold<arith::AddIOp>(a, b); }

Value BufferBuilder::times(Value a, int64_t b) { return createOrFold<arith::MulIOp>(a, number(b)); }

Value BufferBuilder::offset(Value address, Value bytes) {
  return LLVM::GEPOp::create(*this, addressType(), getI8Type(), address, ValueRange{bytes});
}

Type BufferBuilder::addressType() { return LLVM::LLVMPointerType::get(getContext()); }

Array BufferBuilder::part(const Array &array, ValueRange position) {
  Array result = array;
  for (Value index : position) {
    result.shape.erase(result.shape.begin());
    result.address = offset(result.address, times(index, result.bytes()));
  }
  return result;
}

Value BufferBuilder::get(const Array &array, ValueRange position) {
  return load(part(array, position), array.element);
}

void BufferBuilder::set(const Array &array, ValueRange position, Value element) {
  store(part(array, position), element);
}

Value BufferBuilder::load(const Array &array, Type type) {
  auto vector = dyn_cast<VectorType>(type);
  if (vector && vector.getRank() == 0)
    return vector::BroadcastOp::create(*this, type, load(array, array.element));
  if (!vector || vector.getRank() == 1) {
    Value stored = LLVM::LoadOp::create(*this, withElement(type, storedType(array)), array.address,
                                        /*alignment=*/1);
    return convert(*this, stored, array.element);
  }
  Value whole = arith::ConstantOp::create(*this, getZeroAttr(type));
  for (int64_t row = 0; row < vector.getDimSize(0); ++row) {
    Value piece =
        load(part(array, number(row)), VectorType(VectorType::Builder(vector).dropDim(0)));
    whole = vector::InsertOp::create(*this, piece, whole, row);
  }
  return whole;
}

void BufferBuilder::store(const Array &array, Value value) {
  auto vector = dyn_cast<VectorType>(value.getType());
  if (vector && vector.getRank() == 0)
    return store(array, vector::ExtractOp::create(*this, value));
  if (!vector || vector.getRank() == 1) {
    LLVM::StoreOp::create(*this, convert(*this, value, storedType(array)), array.address,
                          /*alignment=*/1);
    return;
  }
  for (int64_t row = 0; row < vector.getDimSize(0); ++row)
    store(part(array, number(row)), vector::ExtractOp::create(*this, value, row));
}

void BufferBuilder::copy(const Array &to, const Array &from) {
  LLVM::MemmoveOp::create(*this, to.address, from.address, number(to.bytes()),
                          /*isVolatile=*/false);
}

void BufferBuilder::fillBytes(const Array &array, uint8_t byte) {
  LLVM::MemsetOp::create(*this, array.address, arith::ConstantIntOp::create(*this, int8_t(byte), 8),
                         number(array.bytes()), /*isVolatile=*/false);
}

void BufferBuilder::forEach(ArrayRef<int64_t> shape, function_ref<void(const Position &)> body) {
  InsertionGuard guard(*this);
  // Unrolling and vectorizing these loops would take longer than running them.
  BoolAttr yes = getBoolAttr(true);
  auto plain = LLVM::LoopAnnotationAttr::get(
      getContext(), {}, LLVM::LoopVectorizeAttr::get(getContext(), yes, {}, {}, {}, {}, {}, {}), {},
      LLVM::LoopUnrollAttr::get(getContext(), yes, {}, {}, {}, {}, {}, {}), {}, {}, {}, {}, {}, {},
      {}, {}, {}, {}, {});
  Position position;
  for (int64_t size : shape) {
    auto loop = scf::ForOp::create(*this, number(0), number(size), number(1));
    loop->setAttr("loop_annotation", plain);
    position.push_back(loop.getInductionVar());
    setInsertionPointToStart(loop.getBody());
  }
  body(position);
}

void BufferBuilder::generate(const Array &array, function_ref<Value(const Position &)> element) {
  forEach(array.shape, [&](const Position &position) { set(array, position, element(position)); });
}

void BufferBuilder::when(Value condition, function_ref<void()> body) {
  InsertionGuard guard(*this);
  if (condition)
    setInsertionPointToStart(scf::IfOp::create(*this, condition, /*withElse=*/false).thenBlock());
  body();
}

Value BufferBuilder::call(StringRef name, ValueRange arguments, Type result) {
  auto module = function->getParentOfType<ModuleOp>();
  auto callee = module.lookupSymbol<LLVM::LLVMFuncOp>(name);
  if (!callee) {
    InsertionGuard guard(*this);
    setInsertionPointToStart(module.getBody());
    callee = LLVM::LLVMFuncOp::create(
        *this, name,
        LLVM::LLVMFunctionType::get(result ? result : LLVM::LLVMVoidType::get(getContext()),
                                    llvm::to_vector(arguments.getTypes())));
  }
  return LLVM::CallOp::create(*this, callee, arguments).getResult();
}

} // namespace tilescope::emulate::sme
