// What the AMX passes need to know about the memory that tiles and vectors move through.
#pragma once

#include "mlir/Dialect/AMX/AMXDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace tilescope {

/// The most rows or 32-bit columns, up to 16, of tiles that cover `size` evenly. LLVM gives each of
/// the eight registers one shape for a whole function, and fails where tiles have too many shapes.
inline int64_t tileExtentFor(int64_t size) {
  int64_t extent = 16;
  while (size % extent != 0)
    --extent;
  return extent;
}

/// Whether `transfer` moves a whole, unpermuted block of a memref of scalars with contiguous rows.
bool isPlainTransfer(mlir::VectorTransferOpInterface transfer);

/// A stack buffer for a vector or a tile.
mlir::Value allocateFor(mlir::OpBuilder &builder, mlir::Location loc, mlir::ShapedType type);
/// The indices of a buffer's first element.
llvm::SmallVector<mlir::Value> originOf(mlir::OpBuilder &builder, mlir::Value buffer);
mlir::vector::TransferReadOp readWhole(mlir::OpBuilder &builder, mlir::Value buffer);
mlir::vector::TransferWriteOp writeWhole(mlir::OpBuilder &builder, mlir::Value vector,
                                         mlir::Value buffer);

/// The memory that an `amx.tile_load` or `amx.tile_store` touches.
struct TileAccess {
  mlir::Operation *op;
  mlir::amx::TileType type;
  mlir::Value base;
  mlir::ValueRange indices;
  /// Null where the memref gives it.
  mlir::Value stride;

  static std::optional<TileAccess> of(mlir::Operation *op);

  /// The operands that make up the address.
  llvm::SmallVector<mlir::Value> address() const;
  bool sameAs(const TileAccess &other) const;
  /// Whether `other`, or an op inside it, may write this memory. Two arguments of a function may
  /// overlap, unless one is `llvm.noalias`.
  bool mayBeWrittenBy(mlir::Operation *other) const;
  /// The same for reading or writing.
  bool mayBeTouchedBy(mlir::Operation *other) const;
};

} // namespace tilescope
