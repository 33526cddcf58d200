#include "passes/emulate/xegpu/Emitter.h"

#include "passes/version/XeGpu.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/XeVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/XeGPU/IR/XeGPU.h"

using namespace mlir;

namespace tilescope::simulator {

bool livesInMemory(Type type) {
  constexpr int64_t mostElementsOfValue = 64;
  auto vector = dyn_cast<VectorType>(type);
  return vector && vector.getNumElements() > mostElementsOfValue && vector.getRank() <= maxCopyRank;
}

bool isShared(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  if (!memref)
    return false;
  if (auto number = dyn_cast_if_present<IntegerAttr>(memref.getMemorySpace()))
    return number.getInt() == int64_t(xegpu::MemorySpace::SLM);
  if (auto space = dyn_cast_if_present<xegpu::MemorySpaceAttr>(memref.getMemorySpace()))
    return space.getValue() == xegpu::MemorySpace::SLM;
  if (auto space = dyn_cast_if_present<xevm::AddrSpaceAttr>(memref.getMemorySpace()))
    return space.getValue() == xevm::AddrSpace::SHARED;
  return gpu::GPUDialect::hasWorkgroupMemoryAddressSpace(memref);
}

Emitter::Emitter(ModuleOp module)
    : ImplicitLocOpBuilder(module.getLoc(), module.getContext()), module(module), symbols(module),
      llvmTypes(module.getContext()) {
  auto words = [this](int64_t count) -> Type { return VectorType::get({count}, getI64Type()); };
  hostTypes.addReplacement([words](xegpu::TensorDescType type) {
    std::optional<int64_t> chunk = version::scatteredChunk(type);
    return words(chunk ? type.getNumElements() / *chunk
                       : int64_t(sizeof(Surface) / sizeof(int64_t)));
  });
  hostTypes.addReplacement([words](xegpu::MemDescType) { return words(1); });
  hostTypes.addReplacement([words](xegpu::NbarrierType) { return words(2); });
  hostTypes.addReplacement([this](gpu::AsyncTokenType) -> Type { return getI64Type(); });
  hostTypes.addReplacement([this](LLVM::LLVMPointerType) { return pointerType(); });
  hostTypes.addReplacement([](MemRefType type) -> Type {
    return MemRefType::get(type.getShape(), type.getElementType(), type.getLayout());
  });
  hostTypes.addReplacement([](UnrankedMemRefType type) -> Type {
    return UnrankedMemRefType::get(type.getElementType(), Attribute());
  });
}

void Emitter::at(Operation *op) {
  setInsertionPoint(op);
  setLoc(op->getLoc());
}

int64_t Emitter::line() {
  auto place = getLoc()->findInstanceOf<FileLineColRange>();
  return place ? place.getStartLine() : 0;
}

Type Emitter::hostType(Type type) { return hostTypes.replace(type); }

/// The LLVM type that is loaded and stored for `type`.
Type Emitter::memoryType(Type type) {
  type = hostType(type);
  if (auto vector = dyn_cast<VectorType>(type))
    return VectorType::get({vector.getNumElements()}, memoryType(vector.getElementType()));
  return type.isInteger(1) ? getI8Type() : llvmTypes.convertType(type);
}

int64_t Emitter::bytesOf(Type type) {
  type = hostType(type);
  if (auto vector = dyn_cast<VectorType>(type))
    return vector.getNumElements() * bytesOf(vector.getElementType());
  return int64_t(DataLayout().getTypeSize(memoryType(type)).getFixedValue());
}

Value Emitter::number(int64_t value) { return arith::ConstantIntOp::create(*this, value, 64); }

Value Emitter::word(OpFoldResult mixed) {
  if (isa<Attribute>(mixed))
    return number(*getConstantIntValue(mixed));
  auto value = cast<Value>(mixed);
  Type type = value.getType();
  if (type.isIndex())
    return arith::IndexCastOp::create(*this, getI64Type(), value);
  if (isa<LLVM::LLVMPointerType>(type))
    return LLVM::PtrToIntOp::create(*this, getI64Type(), value);
  if (!type.isSignlessInteger())
    value = UnrealizedConversionCastOp::create(*this, memoryType(type), value).getResult(0);
  return type.isInteger(64) ? value : arith::ExtSIOp::create(*this, getI64Type(), value);
}

Value Emitter::fromWord(Value word, Type type) {
  if (type.isIndex())
    return arith::IndexCastOp::create(*this, type, word);
  return type.isInteger(64) ? word : arith::TruncIOp::create(*this, type, word);
}

Value Emitter::add(Value a, Value b) { return createOrFold<arith::AddIOp>(a, b); }
Value Emitter::multiply(Value a, Value b) { return createOrFold<arith::MulIOp>(a, b); }

Value Emitter::advance(Value pointer, Value index, int64_t scale) {
  return LLVM::GEPOp::create(*this, pointerType(), getI8Type(), pointer,
                             ValueRange{multiply(index, number(scale))});
}

Value Emitter::elementAddress(Value memref, ValueRange indices) {
  auto metadata = memref::ExtractStridedMetadataOp::create(*this, memref);
  Value offset = word(metadata.getOffset());
  for (auto [index, stride] : llvm::zip(indices, metadata.getStrides()))
    offset = add(offset, multiply(word(index), word(stride)));
  Value start = memref::ExtractAlignedPointerAsIndexOp::create(*this, metadata.getBaseBuffer());
  return advance(basePointer(start), offset, bytesOf(getElementTypeOrSelf(memref)));
}

Value Emitter::basePointer(Value source) {
  if (isa<MemRefType>(source.getType()))
    return elementAddress(source);
  return LLVM::IntToPtrOp::create(*this, pointerType(), word(source));
}

Value Emitter::buffer(int64_t bytes) {
  const int64_t alignment = bytes < 64 ? 16 : 64;
  allocated += bytes + alignment;
  InsertionGuard guard(*this);
  auto function = getInsertionBlock()->getParent()->getParentOfType<FunctionOpInterface>();
  setInsertionPointToStart(&function.front());
  Value one = LLVM::ConstantOp::create(*this, getI64Type(), 1);
  return LLVM::AllocaOp::create(*this, pointerType(), LLVM::LLVMArrayType::get(getI8Type(), bytes),
                                one, alignment);
}

Value Emitter::knownAddress(Value value) {
  Operation *definition = value.getDefiningOp();
  return values.contains(definition) ? definition->getOperand(0) : Value();
}

Value Emitter::addressOf(Value value) {
  if (Value address = knownAddress(value))
    return address;
  auto request = UnrealizedConversionCastOp::create(*this, pointerType(), value);
  addresses.insert(request);
  return request.getResult(0);
}

Value Emitter::valueAt(Value address, Type type) {
  auto request = UnrealizedConversionCastOp::create(*this, type, address);
  values.insert(request);
  return request.getResult(0);
}

/// `type` with a vector's shape made flat.
static Type flattened(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector ? VectorType::get({vector.getNumElements()}, vector.getElementType()) : type;
}

Value Emitter::load(Value address, Type type) {
  Type flat = flattened(type);
  Value value = LLVM::LoadOp::create(*this, memoryType(type), address, /*alignment=*/1);
  if (getElementTypeOrSelf(type).isInteger(1) && !isa<MemRefType, xegpu::TensorDescType>(type))
    value = arith::TruncIOp::create(*this, flat, value);
  else if (value.getType() != flat)
    value = UnrealizedConversionCastOp::create(*this, flat, value).getResult(0);
  return flat == type ? value : vector::ShapeCastOp::create(*this, cast<VectorType>(type), value);
}

void Emitter::store(Value value, Value address) {
  Type type = value.getType(), stored = memoryType(type);
  if (flattened(type) != type)
    value = vector::ShapeCastOp::create(*this, cast<VectorType>(flattened(type)), value);
  if (getElementTypeOrSelf(type).isInteger(1) && !isa<MemRefType, xegpu::TensorDescType>(type))
    value = arith::ExtUIOp::create(*this, stored, value);
  else if (value.getType() != stored)
    value = UnrealizedConversionCastOp::create(*this, stored, value).getResult(0);
  LLVM::StoreOp::create(*this, value, address, /*alignment=*/1);
}

void Emitter::copy(Value to, Value from, int64_t bytes) {
  LLVM::MemmoveOp::create(*this, to, from, number(bytes), /*isVolatile=*/false);
}

void Emitter::copyStrided(Value to, ArrayRef<int64_t> toStrides, Value from,
                          ArrayRef<int64_t> fromStrides, ArrayRef<int64_t> shape,
                          int64_t elementBytes) {
  CopySite box{{}, elementBytes};
  for (auto [size, toStride, fromStride] : llvm::zip_equal(shape, toStrides, fromStrides)) {
    if (size == 1)
      continue;
    const int64_t last = box.rank - 1;
    const bool continuesLast = last >= 0 && box.toStride[last] == size * toStride &&
                               box.fromStride[last] == size * fromStride;
    const int64_t d = continuesLast ? last : box.rank++;
    box.shape[d] = continuesLast ? box.shape[d] * size : size;
    box.toStride[d] = toStride;
    box.fromStride[d] = fromStride;
  }
  if (box.rank == 0)
    return copy(to, from, elementBytes);
  call("copyStrided", {site(box), to, from});
}

void Emitter::forEachIndex(ArrayRef<int64_t> shape, function_ref<void(ValueRange)> body) {
  InsertionGuard guard(*this);
  // Unrolling would cost the JIT far more time than it saves.
  auto rolled = LLVM::LoopUnrollAttr::get(getContext(), getBoolAttr(true), {}, {}, {}, {}, {}, {});
  auto annotation = LLVM::LoopAnnotationAttr::get(getContext(), {}, {}, {}, rolled, {}, {}, {}, {},
                                                  {}, {}, {}, {}, {}, {}, {});
  SmallVector<Value> indices;
  for (int64_t size : shape) {
    if (size == 1) {
      indices.push_back(number(0));
      continue;
    }
    auto loop = scf::ForOp::create(*this, number(0), number(size), number(1));
    loop->setAttr("loop_annotation", annotation);
    setInsertionPointToStart(loop.getBody());
    indices.push_back(loop.getInductionVar());
  }
  body(indices);
}

Value Emitter::constant(StringRef bytes) {
  OpBuilder detached(getContext());
  auto global = LLVM::GlobalOp::create(
      detached, getLoc(), LLVM::LLVMArrayType::get(getI8Type(), bytes.size()), /*isConstant=*/true,
      LLVM::Linkage::Internal, (runtimePrefix + Twine(constants++)).str(), getStringAttr(bytes),
      /*alignment=*/8);
  symbols.insert(global);
  return LLVM::AddressOfOp::create(*this, global);
}

Value Emitter::call(StringRef name, ValueRange arguments, Type result) {
  auto operands = llvm::map_to_vector(arguments, [&](Value argument) {
    return isa<LLVM::LLVMPointerType>(argument.getType()) ? argument : word(argument);
  });
  const std::string symbol = (runtimePrefix + name).str();
  auto callee = symbols.lookup<LLVM::LLVMFuncOp>(symbol);
  if (!callee) {
    OpBuilder detached(getContext());
    auto type = LLVM::LLVMFunctionType::get(result ? result : getType<LLVM::LLVMVoidType>(),
                                            llvm::to_vector(ValueRange(operands).getTypes()));
    callee = LLVM::LLVMFuncOp::create(detached, getLoc(), symbol, type);
    symbols.insert(callee);
  }
  auto call = LLVM::CallOp::create(*this, callee, operands);
  return result ? call.getResult() : Value();
}

Value Emitter::query(Query what, Value dimension) {
  return call("query", {number(int64_t(what)), dimension ? dimension : number(0)}, getI64Type());
}

/// Gives the big arguments of `block` buffers, which are filled on each edge that leads to it.
void Emitter::passInBuffers(Block &block) {
  SmallVector<std::pair<unsigned, Value>> buffers;
  setInsertionPointToStart(&block);
  for (BlockArgument argument : block.getArguments())
    if (livesInMemory(argument.getType())) {
      buffers.emplace_back(argument.getArgNumber(), buffer(argument.getType()));
      argument.replaceAllUsesWith(valueAt(buffers.back().second, argument.getType()));
    }
  if (buffers.empty())
    return;
  // A value may be a view of another argument's buffer, as when a loop rotates its tiles.
  auto mayBeOverwritten = [&](Value value, Value ownBuffer) {
    for (;;) {
      Operation *op = value.getDefiningOp();
      if (!values.contains(op) && !addresses.contains(op) && !isa_and_nonnull<LLVM::GEPOp>(op))
        return value != ownBuffer && llvm::is_contained(llvm::make_second_range(buffers), value);
      value = op->getOperand(0);
    }
  };
  for (BlockOperand &edge : llvm::make_early_inc_range(block.getUses())) {
    SuccessorOperands passed =
        cast<BranchOpInterface>(edge.getOwner()).getSuccessorOperands(edge.getOperandNumber());
    SmallVector<Value> operands = passed.getForwardedOperands(), sources;
    passed.erase(0, operands.size());
    edge.set(createBlock(&block));
    for (auto [index, own] : buffers) {
      sources.push_back(addressOf(operands[index]));
      if (mayBeOverwritten(operands[index], own)) {
        Value saved = buffer(operands[index].getType());
        copy(saved, std::exchange(sources.back(), saved), bytesOf(operands[index].getType()));
      }
    }
    for (auto [argument, source] : llvm::reverse(llvm::zip_equal(buffers, sources))) {
      copy(argument.second, source, bytesOf(operands[argument.first].getType()));
      operands.erase(operands.begin() + argument.first);
    }
    cf::BranchOp::create(*this, &block, operands);
  }
  block.eraseArguments([](BlockArgument argument) { return livesInMemory(argument.getType()); });
}

void Emitter::finish() {
  llvm::SetVector<Region *> bodies;
  for (Operation *request : llvm::concat<Operation *const>(addresses, values))
    bodies.insert(&request->getParentOfType<FunctionOpInterface>().getFunctionBody());
  for (Region *body : bodies)
    for (Block *block : llvm::to_vector(llvm::make_pointer_range(llvm::drop_begin(*body))))
      passInBuffers(*block);

  for (Operation *request : addresses) {
    at(request);
    Value value = request->getOperand(0), address = knownAddress(value);
    if (!address) {
      address = buffer(value.getType());
      store(value, address);
    }
    request->getResult(0).replaceAllUsesWith(address);
    request->erase();
  }
  for (Operation *request : values) {
    at(request);
    if (Value value = request->getResult(0); !value.use_empty())
      value.replaceAllUsesWith(load(request->getOperand(0), value.getType()));
    request->erase();
  }

  hostTypes.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true, /*replaceLocs=*/false,
                                         /*replaceTypes=*/true);
  module.walk([](Operation *op) {
    if (isa<LLVM::AddrSpaceCastOp, memref::MemorySpaceCastOp>(op)) {
      op->replaceAllUsesWith(op->getOperands());
      op->erase();
    } else if (auto global = dyn_cast<LLVM::GlobalOp>(op)) {
      global.setAddrSpace(0);
    }
  });
}

} // namespace tilescope::simulator
