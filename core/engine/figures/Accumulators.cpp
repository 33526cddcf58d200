#include "core/engine/figures/Accumulators.h"

#include "llvm/ADT/StringSwitch.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace tilescope {

llvm::StringRef instructionName(mlir::Operation *op) {
  auto call = llvm::dyn_cast<mlir::LLVM::CallIntrinsicOp>(op);
  return call ? call.getIntrin() : op->getName().getStringRef();
}

mlir::OpOperand *accumulatorOf(mlir::Operation *op) {
  llvm::StringRef name = instructionName(op);
  constexpr unsigned none = -1;
  unsigned operand =
      llvm::StringSwitch<unsigned>(name)
          .Cases({"x86vector.avx512.dot", "x86vector.avx.dot.i8"}, 0)
          .Cases({"vector.contract", "vector.fma", "vector.outerproduct", "math.fma"}, 2)
          .Cases({"llvm.intr.fma", "llvm.intr.fmuladd", "xegpu.dpas"}, 2)
          .StartsWith("amx.tile_mul", 2)
          .Default(none);
  bool isX86Dot = name.starts_with("llvm.x86.") && name.contains("dp") && !name.contains(".dp.");
  if (isX86Dot)
    operand = name.contains(".tdp") ? 3 : 0;
  bool isSmeProduct =
      name == "arm_sme.outerproduct" || (name.starts_with("arm_sme.") && name.ends_with("way"));
  if (isSmeProduct && op->getOperands().back().getType() == op->getResult(0).getType())
    operand = op->getNumOperands() - 1;
  return operand < op->getNumOperands() ? &op->getOpOperand(operand) : nullptr;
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
