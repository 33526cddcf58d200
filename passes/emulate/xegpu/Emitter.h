// A workgroup's vectors hold tens of thousands of elements, far more than LLVM can compile as
// values, so the simulator keeps them in memory. Each lowered op asks for the address of its
// operands, and says that its results are at some address. Where two such ops meet, the address
// passes straight through; only an ordinary op in between causes a load or a store.
//
// Each op writes only buffers of its own, and each block argument has one too. SSA dominance
// then guarantees that a buffer is never overwritten while a value in it is still in use.
#pragma once

#include "passes/emulate/xegpu/runtime/Runtime.h"

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"

namespace tilescope::simulator {

/// What the runtime's functions are called in the IR.
constexpr llvm::StringLiteral runtimePrefix = "tilescope_xe_";

/// Whether `type` is a vector that is too big to be a value.
bool livesInMemory(mlir::Type type);

/// Whether `type` is a memref in shared local memory.
bool isShared(mlir::Type type);

class Emitter : public mlir::ImplicitLocOpBuilder {
public:
  /// Constants and declarations go into `module`.
  explicit Emitter(mlir::ModuleOp module);

  /// Goes on before `op`, with its location.
  void at(mlir::Operation *op);

  /// The line of the op being lowered in the user's file, or 0.
  int64_t line();

  /// `type` on the host: without address spaces, and with plain values for descriptors.
  mlir::Type hostType(mlir::Type type);
  /// The size of `type` in memory, where an `i1` takes a byte.
  int64_t bytesOf(mlir::Type type);
  mlir::Type pointerType() { return mlir::LLVM::LLVMPointerType::get(getContext()); }

  mlir::Value number(int64_t value);
  /// An integer, index or pointer as an `i64`.
  mlir::Value word(mlir::OpFoldResult value);
  /// An `i64` as the integer or index `type`.
  mlir::Value fromWord(mlir::Value word, mlir::Type type);
  mlir::Value add(mlir::Value a, mlir::Value b);
  mlir::Value multiply(mlir::Value a, mlir::Value b);
  /// `pointer` plus `index` times `scale` bytes.
  mlir::Value advance(mlir::Value pointer, mlir::Value index, int64_t scale = 1);
  mlir::Value advance(mlir::Value pointer, int64_t bytes) {
    return advance(pointer, number(bytes));
  }
  /// The address of a memref's element, or of its first where `indices` is empty.
  mlir::Value elementAddress(mlir::Value memref, mlir::ValueRange indices = {});
  /// The address that a memref, an integer or a pointer stands for.
  mlir::Value basePointer(mlir::Value source);

  /// Room on the stack that belongs to the op being lowered.
  mlir::Value buffer(int64_t bytes);
  mlir::Value buffer(mlir::Type type) { return buffer(bytesOf(type)); }
  /// Where `value` can be read.
  mlir::Value addressOf(mlir::Value value);
  /// The same if `value` is in memory already; else null.
  mlir::Value knownAddress(mlir::Value value);
  /// The value that `address` holds from here on.
  mlir::Value valueAt(mlir::Value address, mlir::Type type);

  mlir::Value load(mlir::Value address, mlir::Type type);
  void store(mlir::Value value, mlir::Value address);
  void copy(mlir::Value to, mlir::Value from, int64_t bytes);
  /// Copies a box of `shape`. Strides count elements of `elementBytes`.
  void copyStrided(mlir::Value to, llvm::ArrayRef<int64_t> toStrides, mlir::Value from,
                   llvm::ArrayRef<int64_t> fromStrides, llvm::ArrayRef<int64_t> shape,
                   int64_t elementBytes);

  /// Emits `body` in nested loops over `shape`, and gives it the indices as `i64`.
  void forEachIndex(llvm::ArrayRef<int64_t> shape, llvm::function_ref<void(mlir::ValueRange)> body);

  /// The address of a constant copy of `bytes`.
  mlir::Value constant(llvm::StringRef bytes);
  /// The address of a constant copy of `site`, for the op being lowered.
  template <class AnySite = Site>
  mlir::Value site(AnySite site = {}) {
    site.line = line();
    site.order = sites++;
    return constant({reinterpret_cast<const char *>(&site), sizeof site});
  }
  /// Calls the runtime's function `name`. Integers are passed as `i64`.
  mlir::Value call(llvm::StringRef name, mlir::ValueRange arguments, mlir::Type result = {});
  mlir::Value query(Query what, mlir::Value dimension = {});

  /// The size of all buffers so far.
  int64_t bufferBytes() const { return allocated; }
  /// Turns the requests of `addressOf` and `valueAt` into code, and all types into host types.
  void finish();

  mlir::ModuleOp module;
  /// The subgroup size of the code being lowered.
  int64_t lanes = xeLanes;
  mlir::SymbolTable symbols;
  mlir::LLVMTypeConverter llvmTypes;
  /// Buffers whose value has one user, which may therefore overwrite them.
  llvm::DenseSet<mlir::Value> unsharedBuffers;

private:
  mlir::Type memoryType(mlir::Type type);
  void passInBuffers(mlir::Block &block);

  mlir::AttrTypeReplacer hostTypes;
  llvm::SetVector<mlir::Operation *> addresses, values;
  int64_t sites = 0, constants = 0, allocated = 0;
};

} // namespace tilescope::simulator
