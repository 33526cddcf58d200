// Which OpenCL built-ins there are. Intel's compiler accepts a call to any other, and leaves it
// unresolved.
#include "passes/emulate/Emulator.h"
#include "passes/emulate/xegpu/Lowerings.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

namespace tilescope::simulator {
namespace {

/// Some overloads of a multiply, one for each of 1, 2, 4 and 8 rows. Types are as in C.
struct Multiply {
  const char *name, *a, *b, *sum;
  int rowsPerElementOfA = 1;
};

/// Those for 16 lanes, from cl_intel_subgroup_matrix_multiply_accumulate and its tf32 extension.
constexpr Multiply multiplies[] = {
    {"i8_i8_matrix_mad_k32", "short", "int", "int"},
    {"i8_u8_matrix_mad_k32", "short", "unsigned int", "int"},
    {"u8_i8_matrix_mad_k32", "unsigned short", "int", "int"},
    {"u8_u8_matrix_mad_k32", "unsigned short", "unsigned int", "int"},
    {"i4_i4_matrix_mad_k64", "short", "int", "int"},
    {"i4_u4_matrix_mad_k64", "short", "unsigned int", "int"},
    {"u4_i4_matrix_mad_k64", "unsigned short", "int", "int"},
    {"u4_u4_matrix_mad_k64", "unsigned short", "unsigned int", "int"},
    {"f16_f16_matrix_mad_k16", "short", "int", "float"},
    {"f16_f16_matrix_mad_k16", "short", "int", "half"},
    {"bf16_bf16_matrix_mad_k16", "short", "int", "float"},
    {"bf16_bf16_matrix_mad_k16", "short", "int", "short"},
    {"tf32_tf32_matrix_mad_k8", "float", "float", "float", 2}};

/// As a demangled name has it.
std::string typeText(StringRef element, int64_t count) {
  return count == 1 ? element.str() : llvm::formatv("{0} vector[{1}]", element, count).str();
}

bool isMultiply(StringRef signature) {
  for (const Multiply &multiply : multiplies)
    for (int rows : {1, 2, 4, 8}) {
      const std::string overload =
          llvm::formatv("intel_sub_group_{0}({1}, {2}, {3})", multiply.name,
                        typeText(multiply.a, llvm::divideCeil(rows, multiply.rowsPerElementOfA)),
                        typeText(multiply.b, 8), typeText(multiply.sum, rows));
      if (signature == overload)
        return true;
    }
  return false;
}

std::string signatureOf(Operation *call) {
  return llvm::demangle(cast<LLVM::CallOp>(call).getCallee().value_or(""));
}

} // namespace

void checkMultiplyExists(Emitter &emit, Operation *call) {
  if (const std::string signature = signatureOf(call); !isMultiply(signature))
    reportHazard("OpenCL has no built-in " + signature +
                     " for 16 lanes, so a GPU could not load this kernel",
                 emit.line());
}

Lowered refuseUnknownBuiltin(Emitter &emit, Operation *call) {
  Operation *callee = cast<CallOpInterface>(call).resolveCallable();
  if (auto function = dyn_cast_if_present<FunctionOpInterface>(callee);
      function && !function.isExternal())
    return Lowered::No;
  const std::string signature = signatureOf(call);
  reportHazard("the kernel calls the unknown built-in " + signature +
                   "; a GPU cannot load it unless its driver has that",
               emit.line());
  return refuse(call, "the simulator does not have " + signature);
}

} // namespace tilescope::simulator
