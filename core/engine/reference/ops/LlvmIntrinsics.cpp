// The intrinsics and atomic ops of LLVM's dialect that the conversions of the other dialects make.
#include "core/engine/reference/Meanings.h"
#include "core/engine/reference/ops/Shared.h"

#include "llvm/ADT/StringSwitch.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::LLVM;

namespace tilescope::reference {
namespace {

/// Finds the element of each lane of a masked access. One pointer is that of the first lane.
class ActiveLanes {
public:
  ActiveLanes(Machine &machine, Operation *op, Value pointers, Value mask, Type lanes)
      : machine(machine), type(storedType(lanes)), addresses(machine.at(pointers).cells),
        flags(machine.at(mask).cells), separate(isa<VectorType>(pointers.getType())),
        compressed(isa<masked_expandload, masked_compressstore>(op)) {}

  /// Calls `visit(lane, buffer, offset, count)` for each run of lanes that are on.
  template <class Visitor>
  void forEachRun(Visitor visit) const {
    machine.charge((separate ? 15 : 2) * flags.size());
    for (size_t lane = 0, taken = 0; lane < flags.size(); ++lane) {
      if (!machine.decisive(flags[lane]))
        continue;
      size_t first = lane;
      while (!separate && lane + 1 < flags.size() && machine.decisive(flags[lane + 1]))
        ++lane;
      auto [buffer, offset] =
          machine.locate(machine.decisive(addresses[separate ? lane : 0]), type);
      if (!separate)
        offset += compressed ? taken : first;
      visit(first, *buffer, offset, lane + 1 - first);
      taken += lane + 1 - first;
    }
  }

private:
  Machine &machine;
  NumberType type;
  const Cells &addresses, &flags;
  bool separate, compressed;
};

Action readLanes(Machine &machine, Operation *op) {
  Value result = op->getResult(0);
  return [&machine,
          lanes = ActiveLanes(machine, op, op->getOperand(0), op->getOperand(1), result.getType()),
          otherwise = op->getNumOperands() > 2 ? &machine.at(op->getOperand(2)) : nullptr,
          count = machine.cellCount(result.getType()), &out = machine.at(result).cells] {
    if (otherwise)
      out = otherwise->cells;
    else
      out.assign(count, Cell::poison());
    lanes.forEachRun([&](size_t lane, Buffer &buffer, int64_t offset, int64_t length) {
      machine.read(buffer, offset, 1, length, &out[lane]);
    });
  };
}

Action writeLanes(Machine &machine, Operation *op) {
  Value value = op->getOperand(0);
  return [&machine, &in = machine.at(value).cells,
          lanes = ActiveLanes(machine, op, op->getOperand(1), op->getOperand(2), value.getType())] {
    lanes.forEachRun([&](size_t lane, Buffer &buffer, int64_t offset, int64_t length) {
      machine.write(buffer, offset, 1, length, &in[lane]);
    });
  };
}

View bytesAt(Machine &machine, uint64_t address, int64_t bytes, NumberType type) {
  if (bytes < 0)
    undefined("has a negative length");
  auto [buffer, offset] = machine.locate(address, type);
  return {buffer, offset, {bytes / type.bytes()}, {1}};
}

template <class Op>
void copyBytes(Machine &machine, Op op) {
  int64_t bytes = machine.decisive(op.getLen());
  if (bytes == 0)
    return;
  uint64_t source = machine.decisive(op.getSrc()), target = machine.decisive(op.getDst());
  // Elements are copied whole where they can be, which keeps their margins.
  const Buffer &from = machine.bufferAt(source);
  NumberType type = from.untyped ? machine.bufferAt(target).type : from.type;
  if ((bytes | source | target) % type.bytes())
    type = NumberType(8);
  machine.copy(bytesAt(machine, source, bytes, type), bytesAt(machine, target, bytes, type));
}

void fillBytes(Machine &machine, MemsetOp op) {
  int64_t bytes = machine.decisive(op.getLen());
  if (bytes == 0)
    return;
  View target = bytesAt(machine, machine.decisive(op.getDst()), bytes, NumberType(8));
  machine.chargeForCells(bytes);
  machine.write(target, Cells(bytes, machine.at(op.getVal()).cells.front()));
}

void saveStack(Machine &machine, StackSaveOp op) {
  machine.at(op).cells = {Cell{machine.stackDepth()}};
}

void restoreStack(Machine &machine, StackRestoreOp op) {
  machine.unwindStack(machine.decisive(op.getPtr()));
}

Cell updateAtomically(Machine &machine, Value pointer, Value value,
                      function_ref<Cell(Cell)> update) {
  if (isa<VectorType>(value.getType()))
    unsupported("updates a vector");
  auto [buffer, offset] =
      machine.locate(machine.decisive(pointer), machine.numberType(value.getType()));
  return machine.updateAtomically(*buffer, offset, update);
}

void atomicUpdate(Machine &machine, AtomicRMWOp op) {
  StringRef kind = llvm::StringSwitch<StringRef>(stringifyEnum(op.getBinOp()))
                       .Case("xchg", "assign")
                       .Cases({"add", "fadd"}, "add")
                       .Case("_and", "and")
                       .Case("_or", "or")
                       .Case("_xor", "xor")
                       .Case("max", "maxs")
                       .Case("min", "mins")
                       .Case("umax", "maxu")
                       .Case("umin", "minu")
                       .Case("fmax", "maxnumf")
                       .Case("fmin", "minnumf")
                       .Case("fmaximum", "maximumf")
                       .Case("fminimum", "minimumf")
                       .Default("");
  if (kind.empty())
    unsupported("updates in a way that has no meaning in the reference");
  Combiner combine(machine, op, kind, op.getType());
  Cell term = machine.at(op.getVal()).cells.front();
  machine.at(op).cells = {updateAtomically(machine, op.getPtr(), op.getVal(),
                                           [&](Cell old) { return combine(old, term); })};
}

void compareAndExchange(Machine &machine, AtomicCmpXchgOp op) {
  Cell expected = machine.at(op.getCmp()).cells.front();
  Cell old = updateAtomically(machine, op.getPtr(), op.getVal(), [&](Cell found) {
    return found.bits == expected.bits ? machine.at(op.getVal()).cells.front() : found;
  });
  machine.at(op).cells = {old, Cell::ofTruth(old.bits == expected.bits)};
}

/// The lanes of an op's operand, for an op that takes up to `cost` for each.
const Cells &lanesOf(Machine &machine, Operation *op, unsigned operand, int64_t cost) {
  const Cells &lanes = machine.at(op->getOperand(operand)).cells;
  machine.charge(cost * lanes.size());
  return lanes;
}

void addWithCarry(Machine &machine, UAddWithOverflowOp op) {
  Integers rules{machine.numberType(op->getOperand(0).getType())};
  Cells &out = machine.at(op).cells = {};
  for (IntegerOp part : {IntegerOp::Add, IntegerOp::Carry})
    for (auto [a, b] : llvm::zip(lanesOf(machine, op, 0, 4), lanesOf(machine, op, 1, 4)))
      out.push_back(rules.compute(part, a, b));
}

void sineAndCosine(Machine &machine, SincosOp op) {
  Floats rules = machine.floats(op, op->getOperand(0).getType());
  Cells &out = machine.at(op).cells = {};
  for (FloatFunction function : {*floatFunctionNamed("sin"), *floatFunctionNamed("cos")})
    for (Cell lane : lanesOf(machine, op, 0, 40))
      out.push_back(rules.apply(function, lane));
}

void deinterleave(Machine &machine, vector_deinterleave2 op) {
  const Cells &in = lanesOf(machine, op, 0, 2);
  Cells &out = machine.at(op).cells = {};
  for (size_t parity : {0, 1})
    for (size_t lane = parity; lane < in.size(); lane += 2)
      out.push_back(in[lane]);
}

void classify(Machine &machine, IsFPClass op) {
  NumberType type = machine.numberType(op.getIn().getType());
  Cells &out = machine.at(op).cells = {};
  for (Cell lane : lanesOf(machine, op, 0, 50)) {
    APFloat number(*type.semantics, APInt(type.width, type.encode(lane.bits)));
    out.push_back(
        Cell::ofTruth(static_cast<uint32_t>(number.classify()) & op.getBit(), lane.state));
  }
}

void activeLaneMask(Machine &machine, GetActiveLaneMaskOp op) {
  NumberType type = machine.numberType(op.getBase().getType());
  uint64_t first = type.asUnsigned(machine.decisive(op.getBase())),
           end = type.asUnsigned(machine.decisive(op.getN()));
  Cells &out = machine.at(op).cells;
  out.resize(machine.cellCount(op.getType()));
  machine.charge(out.size());
  for (auto [lane, flag] : llvm::enumerate(out))
    flag = Cell::ofTruth(first < end && lane < end - first);
}

} // namespace

void addLlvmIntrinsics(Meanings &meanings) {
  meanings.addAll(copyBytes<MemcpyOp>, copyBytes<MemmoveOp>, fillBytes, saveStack, restoreStack,
                  atomicUpdate, compareAndExchange, addWithCarry, sineAndCosine, deinterleave,
                  classify, activeLaneMask);
  for (StringRef name : {"load", "gather", "expandload"})
    meanings.add(formatText("llvm.intr.masked.{0}", name), readLanes);
  for (StringRef name : {"store", "scatter", "compressstore"})
    meanings.add(formatText("llvm.intr.masked.{0}", name), writeLanes);
  for (StringRef name : {"assume", "prefetch", "lifetime.start", "lifetime.end"})
    meanings.add(formatText("llvm.intr.{0}", name), doNothing);
}

} // namespace tilescope::reference
