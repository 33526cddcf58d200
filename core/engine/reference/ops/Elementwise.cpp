#include "core/engine/reference/ops/Elementwise.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/LLVMIR/LLVMTypes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace tilescope::reference {
namespace {

/// Runs an action on the elements of tensors.
Action onTensors(Machine &machine, Operation *op, OpResult result, const LaneMeaning &meaning) {
  Ports ports{machine, op, {}, machine.scratch()};
  for (Value operand : op->getOperands())
    ports.in.push_back(isa<TensorType>(operand.getType()) ? &machine.scratch()
                                                          : &machine.at(operand));
  return [ports, result, action = meaning(ports)]() mutable {
    Machine &machine = ports.machine;
    std::optional<Extents> shape;
    for (auto [operand, lanes] : llvm::zip(ports.op->getOperands(), ports.in)) {
      if (!isa<TensorType>(operand.getType()))
        continue;
      View view = machine.view(operand);
      if (shape && *shape != view.sizes)
        undefined("has operands of different shapes");
      shape = view.sizes;
      lanes->cells = machine.read(view);
    }
    ports.out.cells.clear();
    machine.chargeForCells(elementCount(*shape));
    if (elementCount(*shape) > 0)
      action();
    machine.at(result) =
        machine.tensorOf(NumberType::of(result.getType()), *shape, ports.out.cells);
  };
}

/// One condition chooses between whole values of any type.
Action select(Machine &machine, Operation *op) {
  Type type = op->getResult(0).getType();
  bool isFloat = isa<FloatType>(getElementTypeOrSelf(type));
  LaneMeaning meaning = [isFloat](const Ports &ports) {
    return lanewise(ports, 2, [=](Cell a, Cell b, Cell c) { return choose(a, b, c, isFloat); });
  };
  Slots in = machine.slots(op->getOperands());
  Datum &out = machine.at(op->getResult(0));
  if (isa<TensorType>(op->getOperand(0).getType()))
    return onTensors(machine, op, op->getResult(0), meaning);
  if (!isa<TensorType>(type))
    return meaning({machine, op, in, out});
  return [&machine, in, &out] { out = *in[machine.decisive(in[0]->cells.front()) ? 1 : 2]; };
}

Action constant(Machine &machine, Operation *op) {
  Value result = op->getResult(0);
  Attribute value = op->getAttr("value");
  auto tensor = dyn_cast<RankedTensorType>(result.getType());
  if (!tensor && isa<BaseMemRefType, LLVM::LLVMStructType>(result.getType()))
    unsupported("holds a constant of another kind");
  if (!tensor)
    return alwaysGive(machine, op, machine.cellsOf(value, result.getType()));
  return [&machine, &out = machine.at(result), value, tensor, made = Datum()]() mutable {
    if (auto splat = dyn_cast<SplatElementsAttr>(value); splat && !made.storage) {
      made = machine.tensorOf(NumberType::of(tensor), {},
                              machine.cellsOf(splat.getSplatValue<Attribute>(), tensor));
      made.cells = descriptor(0, 0, tensor.getShape(), Extents(tensor.getRank()));
    } else if (!made.storage) {
      made = machine.tensorOf(NumberType::of(tensor), tensor.getShape(),
                              machine.cellsOf(value, tensor));
    }
    out = made;
  };
}

} // namespace

void define(Meanings &meanings, StringRef names, const std::vector<LaneMeaning> &results) {
  auto prepare = [results](Machine &machine, Operation *op) -> Action {
    SmallVector<Action, 2> actions;
    for (auto [result, meaning] : llvm::zip(op->getResults(), results))
      actions.push_back(
          isa<TensorType>(result.getType())
              ? onTensors(machine, op, result, meaning)
              : meaning({machine, op, machine.slots(op->getOperands()), machine.at(result)}));
    if (actions.size() == 1)
      return std::move(actions.front());
    return [actions = std::move(actions)]() mutable {
      for (Action &action : actions)
        action();
    };
  };
  for (StringRef name : llvm::split(names, ' '))
    meanings.add(name, prepare);
}

bool worksOnLanes(Operation *op) {
  auto isScalar = [](Type type) { return type.isIntOrIndexOrFloat(); };
  if (!llvm::all_of(op->getResultTypes(), isScalar))
    return false;
  return isa<arith::ArithDialect, math::MathDialect, index::IndexDialect>(op->getDialect()) ||
         isa<linalg::IndexOp, affine::AffineApplyOp, tensor::ExtractOp>(op);
}

void addElementwise(Meanings &meanings) {
  addIntegerOps(meanings);
  addFloatOps(meanings);
  for (StringRef name : {"arith.select", "llvm.select"})
    meanings.add(name, select);
  for (StringRef name :
       {"arith.constant", "index.constant", "index.bool.constant", "llvm.mlir.constant"})
    meanings.add(name, constant);
  meanings.add(+[](Machine &machine, index::SizeOfOp op) {
    return alwaysGive(machine, op, {Cell::ofInteger(64)});
  });
}

} // namespace tilescope::reference
