// What an Xe GPU's instructions fix about layouts. The limits come from the target's uArch where
// MLIR has them, and from Intel's 2D block and matrix extensions where it does not.
#pragma once

#include "passes/xegpu/Tiling.h"

#include "llvm/Support/Error.h"

namespace mlir::xegpu::uArch {
struct uArch;
} // namespace mlir::xegpu::uArch

namespace tilescope::xe {

enum class Access : uint8_t { Load, Store, Prefetch };
/// How a block load arranges what it reads. Stores and prefetches are plain.
enum class BlockForm : uint8_t { Plain, Packed, Transposed };
/// The operands of `dpas`, in order.
enum class Matrix : uint8_t { A, B, C };

/// The bits of a scalar type, or of the elements of a shaped one.
int64_t elementBits(mlir::Type type);

class Hardware {
public:
  /// The chip of the enclosing `gpu.module`, or `pvc` where that names none.
  static llvm::Expected<Hardware> of(mlir::Operation *op);

  int64_t lanes() const;
  /// The most elements that a lane moves in one gather, scatter or matrix access.
  int64_t mostPerLane() const { return 16; }
  /// How many elements share one packed unit.
  int64_t packing(mlir::Type element) const;

  /// The form that a load must have to give `tiling`'s lanes.
  BlockForm formOf(const Tiling &tiling) const;
  /// A tile that divides `block` and that one instruction can move: `preferred` where that is one,
  /// else the largest.
  llvm::Expected<Dims> blockTile(Access access, BlockForm form, mlir::Type element, Extents block,
                                 Extents preferred = {}) const;
  /// Which lane gets which element of a tile, whatever any attribute says.
  Tiling blockLanes(BlockForm form, mlir::Type element, Extents tile) const;

  /// M, N and K of one `dpas` instruction, for a subgroup's m x n x k.
  llvm::Expected<Dims> dpasTile(mlir::Type element, int64_t m, int64_t n, int64_t k) const;
  Tiling dpasLanes(Matrix matrix, mlir::Type element) const;

  /// Cuts `shape` into `count` equal blocks of whole instruction tiles, as square as can be.
  llvm::Expected<Tiling> spread(Extents shape, int64_t count) const;

private:
  explicit Hardware(const mlir::xegpu::uArch::uArch *arch) : arch(arch) {}
  const mlir::xegpu::uArch::uArch *arch;
};

} // namespace tilescope::xe
