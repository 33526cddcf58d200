#include "core/engine/inside/Arithmetic.h"

#include "core/model/TargetDescriptor.h"

#include "llvm/ADT/StringMap.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/TypeUtilities.h"

namespace tilescope {

using Words = std::initializer_list<llvm::StringRef>;

static bool holdsAny(llvm::StringRef text, Words words) {
  return llvm::any_of(words, [&](llvm::StringRef word) { return text.contains(word); });
}

static Arithmetic arithmeticOfBody(mlir::Region &body) {
  Arithmetic most = Arithmetic::None;
  bool adds = false;
  for (mlir::Operation &op : body.getOps()) {
    Arithmetic each = arithmeticOf(&op);
    most = std::max(most, each);
    adds |= each == Arithmetic::Add;
  }
  return most == Arithmetic::Multiply && adds ? Arithmetic::MultiplyAdd : most;
}

/// The function or intrinsic that a call names, or else the op's name without its dialect.
static llvm::StringRef verbOf(mlir::Operation *op) {
  if (auto callee = op->getAttrOfType<mlir::FlatSymbolRefAttr>("callee");
      callee && op->getName().getDialectNamespace() == "llvm")
    return callee.getValue();
  if (auto intrinsic = op->getAttrOfType<mlir::StringAttr>("intrin"))
    return intrinsic.getValue();
  return op->getName().stripDialect();
}

/// `computes` is for the dialects in which every op does arithmetic or converts.
static Arithmetic arithmeticOfVerb(llvm::StringRef verb, bool computes) {
  if (holdsAny(verb,
               {"matmul", "conv2d", "conv3d", "contract", "dot", "fmuladd", "outerproduct"}) ||
      holdsTargetWord(verb, &TargetDescriptor::matrixProducts) ||
      holdsTargetWord(verb, &TargetDescriptor::otherMultiplyAdds) || verb.ends_with("fma") ||
      verb.ends_with("mma"))
    return Arithmetic::MultiplyAdd;
  if (llvm::is_contained(Words{"mul", "mulf", "muli", "fmul"}, verb))
    return Arithmetic::Multiply;
  if (llvm::is_contained(Words{"add", "addf", "addi", "fadd", "sub", "subf", "subi", "fsub"},
                         verb) ||
      holdsAny(verb, {"reduction", "reduce.", "reduce_"}))
    return Arithmetic::Add;
  bool onlyConverts = verb.starts_with("ext") || holdsAny(verb, {"trunc", "cast"});
  return computes && !onlyConverts ? Arithmetic::Other : Arithmetic::None;
}

Arithmetic arithmeticOf(mlir::Operation *op) {
  llvm::StringRef dialect = op->getName().getDialectNamespace();
  bool wraps = dialect == "linalg" || op->getName().getStringRef() == "vector.mask";
  if (wraps && op->getNumRegions() == 1)
    return arithmeticOfBody(op->getRegion(0));
  auto isIndex = [](mlir::Type type) { return mlir::getElementTypeOrSelf(type).isIndex(); };
  bool onIndices = llvm::any_of(op->getResultTypes(), isIndex) ||
                   (op->getNumOperands() > 0 && llvm::all_of(op->getOperandTypes(), isIndex));
  if (onIndices || dialect == "transform" || op->hasTrait<mlir::OpTrait::ConstantLike>())
    return Arithmetic::None;

  // A large module has a hundred thousand ops, and a few hundred verbs.
  thread_local llvm::StringMap<Arithmetic> known[2];
  bool computes = dialect == "arith" || dialect == "math";
  llvm::StringRef verb = verbOf(op);
  auto [entry, isNew] = known[computes].try_emplace(verb);
  if (isNew)
    entry->second = arithmeticOfVerb(verb, computes);
  return entry->second;
}

} // namespace tilescope
