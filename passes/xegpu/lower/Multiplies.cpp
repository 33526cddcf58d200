// MLIR 22 lowers `xevm.mma` to built-ins that do not exist where the operands are integers or have
// one row: it writes `s8` for `i8`, leaves out the unsigned types, and passes vectors of one
// element.
#include "passes/common/TilePass.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/LLVMIR/XeVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tilescope::xe {
namespace {

using xevm::ElemType;

/// An OpenCL type: a scalar, or a vector of `count`. `code` is the scalar's in a mangled name.
struct Parameter {
  Type element;
  StringRef code;
  int64_t count;

  Type type() const { return count == 1 ? element : VectorType::get(count, element); }
};

struct Builtin {
  std::string name;
  /// A, B and the sum.
  std::array<Parameter, 3> parameters;

  /// In the Itanium scheme, a vector type that comes again refers back to its first use.
  std::string mangled() const {
    std::string text = formatText("_Z{0}{1}", name.size(), name);
    SmallVector<std::string> vectors;
    for (const Parameter &parameter : parameters) {
      const std::string vector = formatText("Dv{0}_{1}", parameter.count, parameter.code);
      if (parameter.count == 1)
        text += parameter.code;
      else if (!llvm::is_contained(vectors, vector))
        text += vectors.emplace_back(vector);
      else
        text += vector == vectors.front() ? "S_" : "S0_";
    }
    return text;
  }
};

bool isUnsigned(ElemType type) { return type == ElemType::U8 || type == ElemType::U4; }

/// 0 for a type that is no operand's.
int64_t bitsOf(ElemType type) {
  if (type == ElemType::S4 || type == ElemType::U4)
    return 4;
  if (type == ElemType::S8 || type == ElemType::U8)
    return 8;
  if (type == ElemType::F16 || type == ElemType::BF16)
    return 16;
  return type == ElemType::TF32 ? 32 : 0;
}

std::string openClName(ElemType type) {
  if (bitsOf(type) > 8)
    return stringifyElemType(type).str();
  return formatText("{0}{1}", isUnsigned(type) ? "u" : "i", bitsOf(type));
}

bool canMultiply(ElemType a, ElemType b, ElemType sum) {
  if (bitsOf(a) == 4 || bitsOf(a) == 8)
    return bitsOf(b) == bitsOf(a) && sum == ElemType::S32;
  return bitsOf(a) > 0 && b == a && (sum == ElemType::F32 || (sum == a && bitsOf(a) == 16));
}

Parameter sumParameter(Builder &builder, ElemType type, int64_t rows) {
  if (type == ElemType::F16)
    return {builder.getF16Type(), "Dh", rows};
  if (type == ElemType::BF16)
    return {builder.getI16Type(), "s", rows};
  if (type == ElemType::F32)
    return {builder.getF32Type(), "f", rows};
  return {builder.getI32Type(), "i", rows};
}

llvm::Expected<Builtin> builtinFor(xevm::MMAOp op) {
  const ElemType a = op.getTypes().getA(), b = op.getTypes().getB(), sum = op.getTypes().getD();
  const int64_t m = op.getShape().getM(), n = op.getShape().getN(), k = op.getShape().getK();
  if (!canMultiply(a, b, sum) || (op.getC() && op.getTypes().getC() != sum))
    return makeError("no built-in multiplies {0}", op.getTypes());
  if (!llvm::is_contained({1, 2, 4, 8}, m) || n != 16 || k * bitsOf(a) != 256)
    return makeError("M, N and K are {0}, {1} and {2}; the built-ins have 1, 2, 4 or 8, 16 and {3}",
                     m, n, k, 256 / bitsOf(a));
  Builder builder(op);
  Parameter left{builder.getI16Type(), isUnsigned(a) ? "t" : "s", m};
  Parameter right{builder.getI32Type(), isUnsigned(b) ? "j" : "i", 8};
  if (a == ElemType::TF32) {
    left = {builder.getF32Type(), "f", (m + 1) / 2};
    right = {builder.getF32Type(), "f", 8};
  }
  return Builtin{
      formatText("intel_sub_group_{0}_{1}_matrix_mad_k{2}", openClName(a), openClName(b), k),
      {left, right, sumParameter(builder, sum, m)}};
}

llvm::Error checkSizes(xevm::MMAOp op, const Builtin &builtin) {
  auto bitsIn = [](Type type) {
    auto vector = dyn_cast<VectorType>(type);
    return (vector ? vector.getNumElements() : 1) *
           getElementTypeOrSelf(type).getIntOrFloatBitWidth();
  };
  const std::array<Value, 3> values{op.getA(), op.getB(), op.getD()};
  for (auto [value, parameter] : llvm::zip(values, builtin.parameters))
    if (getElementTypeOrSelf(value).isTF32() || bitsIn(value.getType()) != bitsIn(parameter.type()))
      return makeError("{0} has {1} where this op has {2}", builtin.name, parameter.type(),
                       value.getType());
  return llvm::Error::success();
}

LLVM::LLVMFuncOp declare(RewriterBase &rewriter, Operation *user, const Builtin &builtin) {
  Operation *module = SymbolTable::getNearestSymbolTable(user);
  const std::string name = builtin.mangled();
  if (auto known = dyn_cast_if_present<LLVM::LLVMFuncOp>(SymbolTable::lookupSymbolIn(module, name)))
    return known;
  OpBuilder::InsertionGuard guard(rewriter);
  rewriter.setInsertionPointToStart(&module->getRegion(0).front());
  auto types = llvm::map_to_vector(builtin.parameters, std::mem_fn(&Parameter::type));
  auto function = LLVM::LLVMFuncOp::create(
      rewriter, user->getLoc(), name, LLVM::LLVMFunctionType::get(types.back(), types),
      LLVM::Linkage::External, /*dsoLocal=*/false, LLVM::CConv::SPIR_FUNC);
  function.setConvergent(true);
  function.setNoUnwind(true);
  function.setWillReturn(true);
  return function;
}

/// The LLVM dialect has no `ui8` or `si8`.
Value withoutSign(RewriterBase &rewriter, TypedValue<VectorType> value) {
  auto element = dyn_cast<IntegerType>(value.getType().getElementType());
  if (!element || element.isSignless())
    return value;
  Type signless = value.getType().clone(rewriter.getIntegerType(element.getWidth()));
  return vector::BitCastOp::create(rewriter, value.getLoc(), signless, value);
}

llvm::Error callBuiltin(xevm::MMAOp op, PatternRewriter &rewriter) {
  llvm::Expected<Builtin> builtin = builtinFor(op);
  if (!builtin)
    return builtin.takeError();
  if (llvm::Error error = checkSizes(op, *builtin))
    return error;
  auto as = [&](Type type, Value value) -> Value {
    if (!value)
      return LLVM::ZeroOp::create(rewriter, op.getLoc(), type);
    return rewriter.createOrFold<LLVM::BitcastOp>(op.getLoc(), type, value);
  };
  const auto &[a, b, sum] = builtin->parameters;
  const SmallVector<Value> operands{as(a.type(), withoutSign(rewriter, op.getA())),
                                    as(b.type(), withoutSign(rewriter, op.getB())),
                                    as(sum.type(), op.getC())};
  auto call =
      LLVM::CallOp::create(rewriter, op.getLoc(), declare(rewriter, op, *builtin), operands);
  call.setCConv(LLVM::CConv::SPIR_FUNC);
  call.setConvergent(true);
  rewriter.replaceOp(op, as(op.getType(), call.getResult()));
  return llvm::Error::success();
}

struct LowerMmaPass : TilePass<LowerMmaPass, LLVM::LLVMDialect> {
  static constexpr const char *argument = "tile-xegpu-lower-mma";
  static constexpr const char *description =
      "Turns xevm.mma into a call of the OpenCL built-in. For integers, and for a single row, "
      "MLIR's own conversion calls one that does not exist.";

  llvm::Error apply() {
    auto callOrFail = required("this multiply has no OpenCL built-in: ", callBuiltin);
    return Rewrites(getOperation()).add<xevm::MMAOp>("CallMultiplyBuiltin", callOrFail).apply();
  }
};

PassRegistration<LowerMmaPass> registration;

} // namespace
} // namespace tilescope::xe
