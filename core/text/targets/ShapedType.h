#pragma once

#include "core/model/Layout.h"

namespace tilescope {

/// The parts of a type such as `tensor<4x8xf16, #a, ...>`, as written.
struct ShapedType {
  /// What stands before the `<`, which may be nothing.
  llvm::StringRef kind;
  Indices shape;
  llvm::StringRef element;
  /// What follows the element, one for each comma.
  llvm::SmallVector<llvm::StringRef> parameters;

  /// Absent for a type without a fixed shape.
  static std::optional<ShapedType> read(llvm::StringRef type);
  /// What an element takes in memory: at least a byte, and 64 bits for a pointer or an index.
  int64_t elementBits() const;
};

} // namespace tilescope
