// Calls, branches and sequential loops: func, cf, scf and ub.
#include "core/engine/reference/Meanings.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tilescope::reference {
namespace {

Action call(Machine &machine, Operation *op) {
  auto name = op->getAttrOfType<FlatSymbolRefAttr>("callee");
  auto callee =
      dyn_cast_or_null<FunctionOpInterface>(name ? machine.symbol(op, name.getValue()) : nullptr);
  if (!callee)
    unsupported("calls what is no function");
  if (callee.isExternal())
    return externalCall(machine, op, callee);
  machine.require(callee);
  return [&machine, callee, arguments = machine.operands(op->getOperands()),
          results = machine.slots(op->getResults())] { machine.call(callee, arguments, results); };
}

/// A function as a value is the address of its op.
Action functionConstant(Machine &machine, func::ConstantOp op) {
  auto callee = dyn_cast_or_null<FunctionOpInterface>(machine.symbol(op, op.getValue()));
  if (!callee || callee.isExternal())
    unsupported("names a function that has no body");
  machine.require(callee);
  return alwaysGive(machine, op, {Cell{reinterpret_cast<uint64_t>(callee.getOperation())}});
}

void callIndirect(Machine &machine, func::CallIndirectOp op) {
  auto *callee = reinterpret_cast<Operation *>(machine.decisive(op.getCallee()));
  machine.call(cast<FunctionOpInterface>(callee), machine.operands(op.getArgOperands()),
               machine.slots(op.getResults()));
}

/// A terminator that takes the successor which `choose` gives for its first operand.
Action branch(Machine &machine, Operation *op, const std::function<size_t(int64_t)> &choose) {
  SmallVector<std::pair<Block *, Operands>, 2> ways;
  for (auto [index, successor] : llvm::enumerate(op->getSuccessors()))
    ways.emplace_back(
        successor,
        machine.operands(
            cast<BranchOpInterface>(op).getSuccessorOperands(index).getForwardedOperands()));
  Datum *selector = choose ? &machine.at(op->getOperand(0)) : nullptr;
  return [&machine, ways, selector, choose] {
    const auto &[target, arguments] =
        ways[selector ? choose(machine.decisive(selector->cells.front())) : 0];
    machine.charge(8);
    machine.jump(machine.code(*target), arguments);
  };
}

Action alwaysBranch(Machine &machine, Operation *op) { return branch(machine, op, nullptr); }

Action conditionalBranch(Machine &machine, Operation *op) {
  return branch(machine, op, [](int64_t condition) { return condition ? 0 : 1; });
}

/// The index of the case that `key` chooses, where the default comes first.
size_t caseOf(ArrayRef<int64_t> cases, int64_t key) {
  const int64_t *found = llvm::find(cases, key);
  return found == cases.end() ? 0 : 1 + (found - cases.begin());
}

template <class Op>
Action switchBranch(Machine &machine, Op op) {
  Extents cases;
  if (op.getCaseValues())
    for (const APInt &value : op.getCaseValues()->template getValues<APInt>())
      cases.push_back(value.getSExtValue());
  return branch(machine, op, [&machine, cases](int64_t key) {
    machine.charge(cases.size() / 2);
    return caseOf(cases, key);
  });
}

void assertion(Machine &machine, cf::AssertOp op) {
  if (!machine.decisive(op.getArg()))
    undefined("fails: {0}", op.getMsg());
}

Action unreachable(Machine &, Operation *) {
  return [] { undefined("is reached"); };
}

Action poison(Machine &machine, Operation *op) {
  Type type = op->getResult(0).getType();
  Datum &out = machine.at(op->getResult(0));
  if (auto tensor = dyn_cast<TensorType>(type)) {
    if (!tensor.hasStaticShape())
      unsupported("makes a tensor of no known shape");
    return [&machine, &out, tensor] {
      out = machine.tensorOf(machine.numberType(tensor), {}, Cell::poison());
      out.cells = descriptor(0, 0, tensor.getShape(), Extents(tensor.getRank()));
    };
  }
  Cell cell = Cell().doubted(isa<LLVM::UndefOp>(op) ? State::Undefined : State::Poison);
  return alwaysGive(machine, op, Cells(machine.cellCount(type), cell));
}

Action forLoop(Machine &machine, scf::ForOp op) {
  NumberType type = NumberType::of(op.getInductionVar().getType());
  return [&machine, &body = machine.code(op.getRegion()), type, isUnsigned = op.getUnsignedCmp(),
          bounds = machine.slots(op->getOperands().take_front(3)),
          initial = machine.operands(op.getInitArgs()), results = machine.slots(op.getResults())] {
    auto bound = [&](size_t index) -> __int128 {
      int64_t value = machine.decisive(bounds[index]->cells.front());
      return isUnsigned ? __int128(type.asUnsigned(value)) : __int128(value);
    };
    __int128 end = bound(1), step = bound(2);
    if (step <= 0)
      undefined("has a step that is not positive");
    ArrayRef<Operand> carried = initial;
    for (__int128 index = bound(0); index < end; index += step) {
      machine.pass(carried, ArrayRef(body.arguments).drop_front());
      setScalar(body.arguments.front()->cells, Cell::ofInteger(type.wrap(index)));
      carried = machine.run(body).yielded;
      if (index + step > (isUnsigned ? __int128(type.asUnsigned(-1)) : ~type.leastInteger()))
        undefined("counts past the largest value of its type");
    }
    machine.pass(carried, results);
  };
}

Action whileLoop(Machine &machine, scf::WhileOp op) {
  return [&machine, &before = machine.code(op.getBefore()), &after = machine.code(op.getAfter()),
          initial = machine.operands(op.getInits()), results = machine.slots(op.getResults())] {
    machine.pass(initial, before.arguments);
    while (machine.decisive(machine.run(before).yielded.front().datum->cells.front())) {
      machine.pass(ArrayRef(before.yielded).drop_front(), after.arguments);
      machine.pass(machine.run(after).yielded, before.arguments);
    }
    machine.pass(ArrayRef(before.yielded).drop_front(), results);
  };
}

Action ifThenElse(Machine &machine, scf::IfOp op) {
  // Where rounding decides between two plain values, only those are in doubt.
  bool onlyChooses = isMemoryEffectFree(op) && llvm::all_of(op.getResultTypes(), [](Type type) {
                       return type.isIntOrIndexOrFloat() || isa<VectorType>(type);
                     });
  return [&machine, &condition = machine.at(op.getCondition()), onlyChooses,
          &ifTrue = machine.code(op.getThenRegion()), &ifFalse = machine.code(op.getElseRegion()),
          results = machine.slots(op.getResults())] {
    Cell flag = condition.cells.front();
    bool inDoubt = onlyChooses && flag.state == State::Unstable;
    bool holds = inDoubt ? flag.bits : machine.decisive(flag);
    machine.pass(machine.run(holds ? ifTrue : ifFalse).yielded, results);
    if (inDoubt)
      for (Datum *result : results)
        for (Cell &cell : result->cells)
          cell = cell.doubted(State::Unstable);
  };
}

void indexSwitch(Machine &machine, scf::IndexSwitchOp op) {
  machine.charge(op.getNumCases() / 2);
  size_t chosen = caseOf(op.getCases(), machine.decisive(op.getArg()));
  Region &region = chosen ? op.getCaseRegions()[chosen - 1] : op.getDefaultRegion();
  machine.pass(machine.run(machine.code(region)).yielded, machine.slots(op.getResults()));
}

Action runRegion(Machine &machine, Operation *op) {
  return [&machine, &body = machine.code(op->getRegion(0)),
          results = machine.slots(op->getResults())] {
    machine.pass(machine.run(body).yielded, results);
  };
}

} // namespace

void addControlFlow(Meanings &meanings) {
  const std::pair<const char *, Action (*)(Machine &, Operation *)> table[]{
      {"func.call llvm.call", call},
      {"cf.br llvm.br", alwaysBranch},
      {"cf.cond_br llvm.cond_br", conditionalBranch},
      {"ub.unreachable llvm.unreachable", unreachable},
      {"ub.poison llvm.mlir.poison llvm.mlir.undef", poison},
      {"scf.execute_region memref.alloca_scope", runRegion}};
  for (auto [names, meaning] : table)
    for (StringRef name : llvm::split(names, ' '))
      meanings.add(name, meaning);
  meanings.addAll(functionConstant, callIndirect, switchBranch<cf::SwitchOp>,
                  switchBranch<LLVM::SwitchOp>, assertion, forLoop, whileLoop, ifThenElse,
                  indexSwitch);
}

} // namespace tilescope::reference
