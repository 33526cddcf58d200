// A tile of f32 has 4,096 elements at the longest vector length, and LLVM takes minutes over code
// that holds such values in registers. So each n-D scalable vector gets a buffer of its own in its
// function's builder, and each op on one becomes a loop nest or a call.
#pragma once

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"

namespace tilescope::emulate::sme {

/// Positions are `i64` values, one for each dimension.
using Position = llvm::SmallVector<mlir::Value>;

/// Row-major elements in memory. A scalar has no dimensions. Elements take whole bytes.
struct Array {
  mlir::Value address;
  llvm::SmallVector<int64_t> shape;
  mlir::Type element;

  static Array of(mlir::Value address, mlir::Type type);
  int64_t elementBytes() const;
  int64_t bytes() const;
};

/// The buffers of one function, and a builder that stands at the op being replaced.
class BufferBuilder : public mlir::ImplicitLocOpBuilder {
public:
  /// `resident` are the values that live in buffers.
  BufferBuilder(mlir::Operation *function, const llvm::DenseSet<mlir::Value> &resident)
      : ImplicitLocOpBuilder(function->getLoc(), function->getContext()), function(function),
        resident(resident) {}

  bool isResident(mlir::Value value) const { return resident.contains(value); }
  /// The elements of any scalar or vector, to read.
  Array source(mlir::Value value);
  /// Where to write the elements of an op's result or of a block argument.
  Array target(mlir::Value value);
  /// Hands what was written to `target(value)` to the users of `value`.
  void publish(mlir::Value value);
  Array temporary(mlir::Type type);
  /// Allocates and frees the buffers. Call it last.
  void finish();

  mlir::Value number(int64_t value);
  /// Any integer or index as `i64`, and the other way.
  mlir::Value toNumber(mlir::Value value);
  mlir::Value toIndex(mlir::Value number);
  mlir::Value plus(mlir::Value a, mlir::Value b);
  mlir::Value times(mlir::Value a, int64_t b);
  mlir::Value offset(mlir::Value address, mlir::Value bytes);

  /// The part of `array` at a position in its leading dimensions.
  Array part(const Array &array, mlir::ValueRange position);
  mlir::Value get(const Array &array, mlir::ValueRange position);
  void set(const Array &array, mlir::ValueRange position, mlir::Value element);
  /// All of `array` as one value of `type`, and the other way.
  mlir::Value load(const Array &array, mlir::Type type);
  void store(const Array &array, mlir::Value value);
  void copy(const Array &to, const Array &from);
  void fillBytes(const Array &array, uint8_t byte);

  void forEach(llvm::ArrayRef<int64_t> shape, llvm::function_ref<void(const Position &)> body);
  /// Sets each element of `array` to `element(position)`.
  void generate(const Array &array, llvm::function_ref<mlir::Value(const Position &)> element);
  /// Emits `body` under `condition`, which may be null for always.
  void when(mlir::Value condition, llvm::function_ref<void()> body);

  /// Calls a function by name, and declares it if need be.
  mlir::Value call(llvm::StringRef name, mlir::ValueRange arguments = {}, mlir::Type result = {});
  mlir::Type addressType();

private:
  /// One allocation for each call of a function, or for each thread of a parallel region.
  struct Arena {
    mlir::Operation *size = nullptr;
    mlir::Value address;
    int64_t bytes = 0;
  };
  Array allocate(mlir::Region *user, mlir::Type type);

  mlir::Operation *function;
  const llvm::DenseSet<mlir::Value> &resident;
  llvm::MapVector<mlir::Region *, Arena> arenas;
  llvm::DenseMap<mlir::Value, Array> buffers;
};

/// The rules. Each emits the work of `op` and returns true, or emits nothing and returns false.
/// `op` has fixed-length types already.
bool emulateVectorOp(mlir::Operation *op, BufferBuilder &builder);
bool emulateSmeOp(mlir::Operation *op, BufferBuilder &builder, int64_t vectorBytes);
bool emulateSveOp(mlir::Operation *op, BufferBuilder &builder, int64_t vectorBytes);

} // namespace tilescope::emulate::sme
