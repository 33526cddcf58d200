// LLVM's dialect, as far as the conversions of the other dialects make it. A step that is lowered
// in part then needs no further pass to run.
#include "core/engine/reference/Meanings.h"
#include "core/engine/reference/ops/Shared.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::LLVM;

namespace tilescope::reference {

NumberType storedType(Type type) {
  if (auto array = dyn_cast<LLVMArrayType>(type)) {
    auto vector = dyn_cast<VectorType>(array.getElementType());
    if (vector && !llvm::isPowerOf2_64(vector.getNumElements()))
      unsupported("keeps vectors with padding in memory");
    return storedType(array.getElementType());
  }
  if (auto record = dyn_cast<LLVMStructType>(type)) {
    auto types = llvm::map_to_vector(record.getBody(), storedType);
    if (types.empty() || !llvm::all_equal(types))
      unsupported("keeps a structure of several types in memory");
    return types.front();
  }
  NumberType number = NumberType::of(type);
  if (isa<VectorType>(type) && number.width % 8)
    unsupported("keeps a vector of bits in memory");
  return number;
}

namespace {

/// From one value of `type` to the next in an array.
int64_t strideBytes(Machine &machine, Type type) {
  return storedType(LLVMArrayType::get(type, 1)).bytes() * machine.cellCount(type);
}

/// The type at a position within an aggregate, and the cells that come before it.
std::pair<Type, int64_t> memberOf(Machine &machine, Type type, ArrayRef<int64_t> position) {
  int64_t first = 0;
  for (int64_t index : position) {
    if (auto record = dyn_cast<LLVMStructType>(type)) {
      for (Type earlier : record.getBody().take_front(index))
        first += machine.cellCount(earlier);
      type = record.getBody()[index];
    } else {
      type = cast<LLVMArrayType>(type).getElementType();
      first += index * machine.cellCount(type);
    }
  }
  return {type, first};
}

Action extractValue(Machine &machine, ExtractValueOp op) {
  return [&machine, first = memberOf(machine, op.getContainer().getType(), op.getPosition()).second,
          count = machine.cellCount(op.getType()), &in = machine.at(op.getContainer()).cells,
          &out = machine.at(op).cells] {
    machine.charge(count / 2);
    if (count == 1)
      setScalar(out, in[first]);
    else
      out.assign(in.begin() + first, in.begin() + first + count);
  };
}

Action insertValue(Machine &machine, InsertValueOp op) {
  return [&machine, first = memberOf(machine, op.getType(), op.getPosition()).second,
          whole = machine.operand(op.getContainerMutable()),
          &part = machine.at(op.getValue()).cells, &out = machine.at(op).cells] {
    machine.charge(whole.cost() + part.size() / 2);
    whole.handCellsTo(out);
    llvm::copy(part, out.begin() + first);
  };
}

Action extractElement(Machine &machine, ExtractElementOp op) {
  return [&machine, in = machine.slots(op->getOperands()), &out = machine.at(op).cells] {
    auto lane = static_cast<size_t>(machine.decisive(in[1]->cells.front()));
    setScalar(out, lane < in[0]->cells.size() ? in[0]->cells[lane] : Cell::poison());
  };
}

Action insertElement(Machine &machine, InsertElementOp op) {
  return [&machine, in = machine.slots(op->getOperands()), &out = machine.at(op).cells] {
    auto lane = static_cast<size_t>(machine.decisive(in[2]->cells.front()));
    machine.charge(in[0]->cells.size() / 2);
    out = in[0]->cells;
    if (lane < out.size())
      out[lane] = in[1]->cells.front();
    else
      out.assign(out.size(), Cell::poison());
  };
}

Action shuffleVector(Machine &machine, ShuffleVectorOp op) {
  return shuffle(machine, op, Extents(op.getMask().begin(), op.getMask().end()));
}

Action zero(Machine &machine, ZeroOp op) {
  return alwaysGive(machine, op, Cells(machine.cellCount(op.getType())));
}

void freeze(Machine &machine, FreezeOp op) {
  machine.charge(machine.at(op.getVal()).cells.size());
  for (Cell &cell : machine.at(op).cells = machine.at(op.getVal()).cells)
    cell.state = std::min(cell.state, State::Unstable);
}

Action addressOf(Machine &machine, AddressOfOp op) {
  Operation *global = machine.symbol(op, op.getGlobalName());
  if (!isa_and_nonnull<GlobalOp>(global))
    unsupported("takes the address of a function");
  return [&machine, global, &out = machine.at(op).cells] { out = {{machine.addressOf(global)}}; };
}

Action elementPointer(Machine &machine, GEPOp op) {
  int64_t fixed = 0;
  SmallVector<std::pair<Datum *, int64_t>> scaled;
  Type type = LLVMArrayType::get(op.getElemType(), 1);
  for (auto index : op.getIndices()) {
    auto constant = dyn_cast<IntegerAttr>(index);
    if (isa<VectorType>(type))
      unsupported("points into a vector");
    auto [member, before] = memberOf(machine, type, constant ? constant.getInt() : 0);
    fixed += before * storedType(type).bytes();
    if (!constant)
      scaled.emplace_back(&machine.at(cast<Value>(index)), strideBytes(machine, member));
    type = member;
  }
  return [&machine, fixed, scaled, lanes = machine.cellCount(op.getType()),
          &base = machine.at(op.getBase()).cells, &out = machine.at(op).cells] {
    machine.charge(2 * lanes);
    out.resize_for_overwrite(lanes);
    for (int64_t lane = 0; lane < lanes; ++lane) {
      Cell address = base[base.size() > 1 ? lane : 0];
      address.bits += fixed;
      for (auto [operand, bytes] : scaled) {
        Cell index = operand->cells[operand->cells.size() > 1 ? lane : 0];
        address = address.doubted(index.state);
        address.bits += index.bits * bytes;
      }
      out[lane] = address;
    }
  };
}

Action load(Machine &machine, LoadOp op) {
  return [&machine, type = storedType(op.getType()), count = machine.cellCount(op.getType()),
          isVector = isa<VectorType>(op.getType()), &address = machine.at(op.getAddr()).cells,
          &out = machine.at(op).cells] {
    auto [buffer, offset] = machine.locate(machine.decisive(address.front()), type);
    machine.charge(6);
    if (isVector)
      return loadRow(machine, *buffer, offset, count, out);
    out.resize_for_overwrite(count);
    machine.read(*buffer, offset, 1, count, out.data());
  };
}

Action store(Machine &machine, StoreOp op) {
  return [&machine, type = storedType(op.getValue().getType()),
          &address = machine.at(op.getAddr()).cells, &in = machine.at(op.getValue()).cells] {
    auto [buffer, offset] = machine.locate(machine.decisive(address.front()), type);
    machine.charge(6);
    machine.write(*buffer, offset, 1, in.size(), in.data());
  };
}

void allocate(Machine &machine, AllocaOp op) {
  NumberType type = storedType(op.getElemType());
  int64_t count =
      elementCount({machine.decisive(op.getArraySize()), machine.cellCount(op.getElemType())});
  machine.at(op).cells = {{machine.allocate(type, count, Buffer::Stack)}};
}

/// A value and its lowered form have the same cells.
Action conversionCast(Machine &machine, UnrealizedConversionCastOp op) {
  if (op.getNumOperands() != 1 || op.getNumResults() != 1)
    unsupported("casts several values");
  Type from = op.getOperand(0).getType(), to = op.getResult(0).getType();
  for (Type type : {from, to}) {
    auto memref = dyn_cast<BaseMemRefType>(type);
    auto vector = memref ? dyn_cast<VectorType>(memref.getElementType()) : nullptr;
    if (vector && vector.getRank() > 0)
      storedType(LLVMArrayType::get(
          VectorType::get(vector.getShape().take_back(), vector.getElementType()), 1));
    if (isa<MemRefType>(type) && !cast<MemRefType>(type).isStrided())
      unsupported("looks beneath a layout that has no strides");
  }
  auto isAggregate = llvm::IsaPred<LLVMStructType, BaseMemRefType>;
  bool sameCells = isAggregate(from) || isAggregate(to)
                       ? isAggregate(from) && isAggregate(to)
                       : NumberType::of(from) == NumberType::of(to) &&
                             isa<TensorType>(from) == isa<TensorType>(to);
  if (!sameCells || machine.cellCount(from) != machine.cellCount(to))
    unsupported("changes the form of a value");
  return passThrough(machine, op);
}

} // namespace

void addLlvm(Meanings &meanings) {
  meanings.addAll(extractValue, insertValue, extractElement, insertElement, shuffleVector, zero,
                  freeze, addressOf, elementPointer, load, store, allocate, conversionCast);
  meanings.add("llvm.addrspacecast", passThrough);
}

} // namespace tilescope::reference
