// Calls of functions that have no body: the C library's, the runner's, and stand-ins.
#include "core/engine/reference/Boundary.h"
#include "core/engine/reference/Meanings.h"

using namespace mlir;

namespace tilescope::reference {
namespace {

Action standIn(Machine &machine, Operation *call, size_t index) {
  const External &external = machine.externals[index];
  Boundary boundary(machine, external.arguments, external.results, call->getOperandTypes(),
                    call->getResultTypes());
  if (!llvm::all_of(boundary.routes(), [](Route route) { return route == Route::Returned; }))
    unsupported("passes the results of @{0} in another way", external.name);
  return [&machine, call, index, &external, boundary]() mutable {
    machine.charge(2000);
    machine.calls.startCall(index);
    Cells given = boundary.flatten(machine.slots(call->getOperands()), call->getOperandTypes());
    ArrayRef<Cell> rest = given;
    SmallVector<View> buffers;
    for (auto [position, argument] : llvm::enumerate(external.arguments)) {
      View view = boundary.take(argument, rest);
      machine.calls.noteArgument(position, boundary.contentsOf(view, argument));
      if (argument.kind == ValueKind::MemRef && !view.buffer->readOnly)
        buffers.push_back(view);
    }
    for (const View &view : buffers) {
      ElementType type = elementTypeOf(view.buffer->type);
      machine.write(view,
                    cellsOf(machine.calls.invent(type, {view.sizes.begin(), view.sizes.end()})));
    }
    Cells results;
    for (const Parameter &result : external.results)
      results.append(boundary.give(result, machine.calls.invent(result.type, result.shape)));
    boundary.unflatten(results, machine.slots(call->getResults()), call->getResultTypes());
  };
}

Action mathCall(Machine &machine, Operation *call, StringRef name) {
  std::optional<FloatFunction> function = floatFunctionNamed(name);
  if (!function && name.consume_back("f"))
    function = floatFunctionNamed(name);
  if (!function || call->getNumResults() != 1 || call->getNumOperands() == 0 ||
      !isa<FloatType>(call->getResult(0).getType()) ||
      !llvm::all_of(call->getOperandTypes(), llvm::IsaPred<FloatType>))
    return nullptr;
  return [&machine, function, rules = machine.floats(call, call->getResult(0).getType()),
          in = machine.slots(call->getOperands()), &out = machine.at(call->getResult(0)).cells] {
    machine.charge(rules.margins ? 60 : 20);
    out = {rules.apply(*function, in.front()->cells.front(), in.back()->cells.front())};
  };
}

Action runtimeCall(Machine &machine, Operation *call, StringRef name) {
  auto operand = [&machine, call](unsigned index) {
    return machine.decisive(call->getOperand(index));
  };
  auto give = [&machine, call](Cell cell) { machine.at(call->getResult(0)).cells = {cell}; };
  unsigned operands = call->getNumOperands(), results = call->getNumResults();
  auto isOneCell = [&](Type type) {
    return !isa<ShapedType>(type) && machine.cellCount(type) == 1;
  };
  if (!llvm::all_of(call->getOperandTypes(), isOneCell) ||
      !llvm::all_of(call->getResultTypes(), isOneCell))
    return nullptr;
  if (name == "rtclock" && results == 1)
    return [give] { give(Cell::ofReal(standInSeconds)); };
  if ((name == "malloc" || name == "aligned_alloc") && operands > 0 && results == 1)
    return [=, &machine] {
      // The first use decides the type, so the widest one that fits wastes least.
      int64_t bytes = operand(operands - 1), each = int64_t(1)
                                                    << std::countr_zero<uint64_t>(bytes | 8);
      give({machine.allocate(NumberType(8 * each), bytes / each, Buffer::Heap)});
    };
  if (name == "free" && operands == 1 && results == 0)
    return [=, &machine] {
      if (operand(0))
        machine.free(operand(0));
    };
  if (name == "memrefCopy" && operands == 3 && results == 0)
    return [=, &machine] {
      machine.charge(500);
      const Buffer &source = machine.bufferAt(machine.descriptorAt(operand(1))[1].bits);
      int64_t bytes = operand(0);
      if (!llvm::is_contained({1, 2, 4, 8}, bytes))
        unsupported("copies elements of {0} bytes", bytes);
      NumberType type = source.type.bytes() == bytes ? source.type : NumberType(8 * bytes);
      machine.copy(machine.viewOfUnrankedAt(operand(1), type),
                   machine.viewOfUnrankedAt(operand(2), type));
    };
  if (name == "abort")
    return [] { undefined("aborts"); };
  if (name == "puts" && operands == 1 && results == 0)
    return [call, &machine] {
      printingCall(machine, call, "printString")();
      machine.printed += '\n';
    };
  return nullptr;
}

} // namespace

Action externalCall(Machine &machine, Operation *call, FunctionOpInterface callee) {
  StringRef name = callee.getName();
  for (auto [index, external] : llvm::enumerate(machine.externals))
    if (external.name == name)
      return standIn(machine, call, index);
  name.consume_front("_mlir_ciface_");
  for (auto library : {printingCall, mathCall, runtimeCall})
    if (Action action = library(machine, call, name))
      return action;
  unsupported("calls @{0}, which has no meaning in the reference", callee.getName());
}

} // namespace tilescope::reference
