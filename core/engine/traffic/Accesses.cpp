#include "core/engine/traffic/Accesses.h"

#include "core/base/Error.h"
#include "core/engine/traffic/Probe.h"

#include "llvm/ADT/TypeSwitch.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tilescope::traffic {
namespace {

bool isMemory(Value value) { return isa<BaseMemRefType, LLVM::LLVMPointerType>(value.getType()); }

bool hasAddresses(Value value) {
  auto type = dyn_cast<BaseMemRefType>(value.getType());
  return !type || (type.hasRank() && cast<MemRefType>(type).isStrided() &&
                   Probe::hasSize(type.getElementType()));
}

/// Part of a memref that a vector covers.
struct Box {
  Value memory;
  ValueRange indices;
  VectorType type;
  /// From the memref's dimensions to the vector's leading ones.
  AffineMap map;
  /// Empty where nothing is checked.
  SmallVector<bool> inBounds;
  /// It has the dimensions that `map` keeps, in the memref's order.
  Value mask;
  bool isStore;

  /// The dimension of the vector that runs along one of the memref.
  std::optional<unsigned> axisAlong(unsigned dimension) const {
    return map.getResultPosition(getAffineDimExpr(dimension, map.getContext()));
  }
};

template <class Op>
Box minorBox(Op op, VectorType type, Value mask, bool isStore) {
  bool ofVectors = isa<VectorType>(op.getMemRefType().getElementType());
  auto map = AffineMap::getMinorIdentityMap(op.getIndices().size(), ofVectors ? 0 : type.getRank(),
                                            op.getContext());
  return {op.getBase(), op.getIndices(), type, map, {}, mask, isStore};
}

Value maskAround(Operation *op) {
  auto masked = dyn_cast<vector::MaskOp>(op->getParentOp());
  return masked ? masked.getMask() : Value();
}

std::optional<Box> boxOf(Operation *op) {
  return TypeSwitch<Operation *, std::optional<Box>>(op)
      .Case([&](VectorTransferOpInterface transfer) {
        Value mask = transfer.getMask() ? transfer.getMask() : maskAround(op);
        return Box{transfer.getBase(),
                   transfer.getIndices(),
                   transfer.getVectorType(),
                   transfer.getPermutationMap(),
                   transfer.getInBoundsValues(),
                   mask,
                   isa<vector::TransferWriteOp>(op)};
      })
      .Case<vector::LoadOp, vector::StoreOp>([&](auto access) {
        return minorBox(access, access.getVectorType(), {}, isa<vector::StoreOp>(op));
      })
      .Case<vector::MaskedLoadOp, vector::MaskedStoreOp>([&](auto access) {
        return minorBox(access, access.getVectorType(), access.getMask(),
                        isa<vector::MaskedStoreOp>(op));
      })
      .Default(std::nullopt);
}

std::optional<PlainAccess> asPlainAccess(const Box &box) {
  auto type = dyn_cast<MemRefType>(box.memory.getType());
  if (!type || box.mask || box.type.isScalable() || llvm::is_contained(box.inBounds, false))
    return std::nullopt;
  int64_t count = 1;
  auto strides = type.getStridesAndOffset().first;
  for (int64_t dimension = type.getRank() - 1; dimension >= 0; --dimension) {
    std::optional<unsigned> axis = box.axisAlong(dimension);
    int64_t extent = axis ? box.type.getDimSize(*axis) : 1;
    if (extent > 1 && strides[dimension] != count)
      return std::nullopt;
    count *= extent;
  }
  return PlainAccess{box.memory, box.indices, type.getElementType(), count, box.isStore};
}

PlainAccess throughPointer(Value pointer, Type type, bool isStore) {
  auto vector = dyn_cast<VectorType>(type);
  // A vector of three lanes takes the room of four, but moves only three.
  if (vector && !vector.isScalable() && !vector.getElementType().isInteger(1))
    return {pointer, {}, vector.getElementType(), vector.getNumElements(), isStore};
  return {pointer, {}, type, 1, isStore};
}

/// Whether `op` may read or write memory through one of its operands.
bool mayAccessMemory(Operation *op) {
  if (op->getNumRegions() > 0 && llvm::none_of(op->getOperands(), isMemory))
    return false;
  if (op->hasTrait<OpTrait::IsTerminator>() ||
      isa<RegionBranchOpInterface, LLVM::LifetimeStartOp, LLVM::LifetimeEndOp, LLVM::StackRestoreOp,
          LLVM::AssumeOp, gpu::HostRegisterOp, gpu::HostUnregisterOp>(op))
    return false;
  if (!isa<MemoryEffectOpInterface>(op))
    return llvm::any_of(op->getOperands(), isMemory);
  auto mayHoldAddress = [](Value value) {
    return isMemory(value) || value.getType().getDialect().getNamespace() != "builtin";
  };
  return (hasEffect<MemoryEffects::Read>(op) || hasEffect<MemoryEffects::Write>(op)) &&
         llvm::any_of(op->getOperands(), mayHoldAddress);
}

class AccessProbe : Probe {
public:
  AccessProbe(Operation *op, std::optional<uint32_t> loop, Plan &plan)
      : Probe(op), op(op), loop(loop), plan(plan) {}

  /// False for an op that it does not know.
  bool emitKnown() {
    if (!llvm::all_of(op->getOperands(), hasAddresses))
      return false;
    if (std::optional<PlainAccess> access = plainAccessOf(op))
      return emit(*access), true;
    if (std::optional<Box> box = boxOf(op); box && isMemory(box->memory))
      return emit(*box), true;
    return emitScattered() || emitUpdate() || emitCopy();
  }

  void emitForeign(uint32_t printedLine) {
    auto callee = op->getAttrOfType<FlatSymbolRefAttr>("callee");
    std::string name =
        callee ? "the call of @" + callee.getValue().str() : op->getName().getStringRef().str();
    call(hook::foreign, site(false));
    plan.sites.back().foreignOp = formatText("{0} on printed line {1}", name, printedLine);
  }

private:
  Value site(bool isStore) {
    plan.sites.push_back({loop, isStore});
    return number(int64_t(plan.sites.size()) - 1);
  }

  void emit(const PlainAccess &access) {
    call(hook::touch, {site(access.isStore), addressOf(access.memory, access.indices),
                       times(sizeOf(access.type), number(access.count))});
  }

  void emit(const Box &box) {
    Strided layout = layoutOf(box.memory);
    Spilled mask = box.mask ? spill(box.mask) : Spilled{number(0)};
    SmallVector<Value> dimensions;
    size_t rank = 0;
    for (auto [dimension, index] : llvm::enumerate(box.indices)) {
      std::optional<unsigned> axis = box.axisAlong(dimension);
      if (!axis)
        continue;
      Value count = extentOf(box.type, *axis);
      if (!box.inBounds.empty() && !box.inBounds[*axis])
        count = arith::MinSIOp::create(
            *this, count, arith::SubIOp::create(*this, layout.sizes[dimension], word(index)));
      dimensions.append(
          {count, layout.strideBytes[dimension], number(box.mask ? mask.strides[rank] : 0)});
      ++rank;
    }
    emitBox(box.isStore, addressOf(layout, box.indices), layout.elementBytes, mask.address,
            dimensions);
  }

  void emitBox(bool isStore, Value address, Value elementBytes, Value mask,
               ArrayRef<Value> dimensions) {
    SmallVector<Value> words{site(isStore), address, elementBytes, mask,
                             number(int64_t(dimensions.size()) / 3)};
    size_t fixed = words.size();
    llvm::append_range(words, dimensions);
    call(hook::box, words, fixed);
  }

  /// `offsets` count elements from `base`. Without a base they are pointers.
  void emitLanes(Value base, Value offsets, Value mask, Type moved) {
    auto type = cast<VectorType>(moved);
    Value bytes = sizeOf(type.getElementType());
    Value lanes = number(type.getNumElements() / type.getShape().back());
    call(hook::scatter,
         {site(op->getNumResults() == 0), base ? base : number(0), base ? bytes : number(1),
          offsets ? spill(offsets).address : number(0), bytes, spill(mask).address,
          times(lanes, extentOf(type, type.getRank() - 1))});
  }

  bool emitScattered() {
    Type moved = op->getNumResults() ? op->getResult(0).getType() : op->getOperand(0).getType();
    return TypeSwitch<Operation *, bool>(op)
        .Case<vector::GatherOp, vector::ScatterOp>([&](auto access) {
          VectorType type = access.getVectorType();
          if (!isMemory(access.getBase()) || (type.isScalable() && type.getRank() > 1))
            return false;
          Value mask = access.getMask();
          if (Value outer = maskAround(op))
            mask = arith::AndIOp::create(*this, mask, outer);
          emitLanes(addressOf(access.getBase(), access.getOffsets()), access.getIndices(), mask,
                    type);
          return true;
        })
        .Case<vector::ExpandLoadOp, vector::CompressStoreOp>([&](auto access) {
          emitLanes(addressOf(access.getBase(), access.getIndices()), {}, access.getMask(),
                    access.getVectorType());
          return true;
        })
        .Case<LLVM::masked_gather, LLVM::masked_scatter>([&](auto access) {
          return emitLanes({}, access.getPtrs(), access.getMask(), moved), true;
        })
        .Case<LLVM::masked_expandload, LLVM::masked_compressstore>([&](auto access) {
          return emitLanes(word(access.getPtr()), {}, access.getMask(), moved), true;
        })
        .Case<LLVM::MaskedLoadOp, LLVM::MaskedStoreOp>([&](auto access) {
          auto type = cast<VectorType>(moved);
          Value bytes = sizeOf(type.getElementType());
          emitBox(op->getNumResults() == 0, word(access.getData()), bytes,
                  spill(access.getMask()).address, {extentOf(type, 0), bytes, number(1)});
          return true;
        })
        .Default(false);
  }

  bool emitUpdate() {
    auto both = [&](Value memory, ValueRange indices, Type type) {
      for (bool isStore : {false, true})
        emit(PlainAccess{memory, indices, type, 1, isStore});
      return true;
    };
    return TypeSwitch<Operation *, bool>(op)
        .Case<memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(
            [&](auto rmw) { return both(rmw.getMemref(), rmw.getIndices(), rmw.getType()); })
        .Case<LLVM::AtomicRMWOp, LLVM::AtomicCmpXchgOp>(
            [&](auto rmw) { return both(rmw.getPtr(), {}, rmw.getVal().getType()); })
        .Default(false);
  }

  bool emitCopy() {
    auto copyWith = [&](const char *hook) {
      Value load = site(false);
      site(true);
      call(hook, {load, word(op->getOperand(0)), word(op->getOperand(1)), word(op->getOperand(2))});
      return true;
    };
    if (auto called = dyn_cast<LLVM::CallOp>(op))
      return called.getCallee() == "memrefCopy" && op->getNumOperands() == 3 &&
             copyWith(hook::copyStrided);
    if (auto fill = dyn_cast<LLVM::MemsetOp>(op))
      return call(hook::touch, {site(true), word(fill.getDst()), word(fill.getLen())}), true;
    return isa<LLVM::MemcpyOp, LLVM::MemmoveOp>(op) && copyWith(hook::copy);
  }

  Operation *op;
  std::optional<uint32_t> loop;
  Plan &plan;
};

} // namespace

bool runsOnDevice(Operation *op) {
  return op->getParentOfType<gpu::GPUModuleOp>() || op->getParentOfType<gpu::LaunchOp>();
}

bool isWorkgroupMemory(Value value) {
  constexpr int64_t numberedSpace = 3;
  if (auto pointer = dyn_cast<LLVM::LLVMPointerType>(value.getType()))
    return pointer.getAddressSpace() == numberedSpace;
  auto type = dyn_cast<BaseMemRefType>(value.getType());
  Attribute space = type ? type.getMemorySpace() : Attribute();
  return gpu::GPUDialect::isWorkgroupMemoryAddressSpace(space) ||
         (space && getConstantIntValue(space) == numberedSpace);
}

std::optional<PlainAccess> plainAccessOf(Operation *op) {
  if (!llvm::all_of(op->getOperands(), hasAddresses))
    return std::nullopt;
  if (std::optional<Box> box = boxOf(op))
    return asPlainAccess(*box);
  return TypeSwitch<Operation *, std::optional<PlainAccess>>(op)
      .Case<memref::LoadOp, memref::StoreOp>([&](auto access) {
        return PlainAccess{access.getMemRef(), access.getIndices(),
                           access.getMemRefType().getElementType(), 1, isa<memref::StoreOp>(op)};
      })
      .Case([](LLVM::LoadOp load) { return throughPointer(load.getAddr(), load.getType(), false); })
      .Case([](LLVM::StoreOp store) {
        return throughPointer(store.getAddr(), store.getValue().getType(), true);
      })
      .Default(std::nullopt);
}

void probeAccesses(Operation *op, std::optional<uint32_t> loop, uint32_t printedLine, Plan &plan) {
  bool takesPointers = isa<LLVM::masked_gather, LLVM::masked_scatter>(op);
  if (!takesPointers && !mayAccessMemory(op))
    return;
  if (runsOnDevice(op) && llvm::any_of(op->getOperands(), isWorkgroupMemory))
    return;
  AccessProbe probe(op, loop, plan);
  if (!probe.emitKnown())
    probe.emitForeign(printedLine);
}

} // namespace tilescope::traffic
