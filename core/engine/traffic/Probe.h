#pragma once

#include "mlir/IR/Builders.h"

namespace tilescope::traffic {

/// Builds the code that tells a hook of an op. It stands before the op, or before its mask. A word
/// is an `i64`.
class Probe : public mlir::ImplicitLocOpBuilder {
public:
  explicit Probe(mlir::Operation *op);

  mlir::Value number(int64_t value);
  /// An integer, an index or a pointer as a word.
  mlir::Value word(mlir::OpFoldResult value);
  mlir::Value plus(mlir::Value a, mlir::Value b);
  mlir::Value times(mlir::Value a, mlir::Value b);

  /// The bytes from one value of `type` to the next in memory. It must have a size.
  mlir::Value sizeOf(mlir::Type type);
  static bool hasSize(mlir::Type type);
  mlir::Value extentOf(mlir::VectorType type, size_t dimension);

  /// A strided memref, in words.
  struct Strided {
    mlir::Value start, elementBytes;
    llvm::SmallVector<mlir::Value> sizes, strideBytes;
  };
  Strided layoutOf(mlir::Value memory);
  mlir::Value addressOf(const Strided &memory, mlir::ValueRange indices);
  /// Of a pointer, or of an element of a memref: by default its first.
  mlir::Value addressOf(mlir::Value memory, mlir::ValueRange indices = {});

  /// A vector in memory: booleans as bytes, and other integers and pointers as words.
  struct Spilled {
    mlir::Value address;
    /// In elements. Scalable dimensions have room for the longest vectors.
    llvm::SmallVector<int64_t> strides;
  };
  Spilled spill(mlir::Value vector);

  /// Hooks that take any number of words give how many are `fixed`.
  void call(llvm::StringRef hook, llvm::ArrayRef<mlir::Value> words,
            std::optional<size_t> fixed = {});
};

} // namespace tilescope::traffic
