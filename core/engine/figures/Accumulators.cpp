#include "core/engine/figures/Accumulators.h"

#include "core/engine/targets/TargetHooks.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace tilescope {

llvm::StringRef instructionName(mlir::Operation *op) {
  auto call = llvm::dyn_cast<mlir::LLVM::CallIntrinsicOp>(op);
  return call ? call.getIntrin() : op->getName().getStringRef();
}

mlir::OpOperand *operandAt(mlir::Operation *op, unsigned index) {
  return index < op->getNumOperands() ? &op->getOpOperand(index) : nullptr;
}

mlir::OpOperand *accumulatorOf(mlir::Operation *op) {
  static constexpr llvm::StringLiteral names[] = {"vector.contract",     "vector.fma",
                                                  "vector.outerproduct", "math.fma",
                                                  "llvm.intr.fma",       "llvm.intr.fmuladd"};
  if (llvm::is_contained(names, instructionName(op)))
    return operandAt(op, 2);
  for (const TargetHooks &target : allTargetHooks())
    if (target.accumulatorOf)
      if (mlir::OpOperand *accumulator = target.accumulatorOf(op))
        return accumulator;
  return nullptr;
}

bool isReshaping(mlir::Operation *op) {
  static constexpr llvm::StringLiteral names[] = {
      "vector.shape_cast", "vector.bitcast",    "vector.broadcast",
      "vector.extract",    "vector.insert",     "vector.extract_strided_slice",
      "arith.extf",        "arith.extsi",       "arith.extui",
      "arith.bitcast",     "llvm.extractvalue", "builtin.unrealized_conversion_cast",
      "llvm.bitcast",      "llvm.fpext"};
  return op->getNumOperands() > 0 && llvm::is_contained(names, op->getName().getStringRef());
}

} // namespace tilescope
