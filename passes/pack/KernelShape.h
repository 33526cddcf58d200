// How a matmul is cut to fit a CPU. The kernel keeps a tile of C in vector registers while it walks
// all of K, and takes B from panels, as wide as that tile, which stay in the level 2 cache.
#pragma once

#include "core/model/Machine.h"
#include "passes/common/Contraction.h"

namespace tilescope {

/// Marks a tile whose rhs is better read from the plain matrix than from a packed copy.
constexpr llvm::StringLiteral readsPlainRhsAttribute = "tile.reads_plain_rhs";

/// Marks a tile whose columns all lie within the plain matrix.
constexpr llvm::StringLiteral wholePanelAttribute = "tile.whole_panel";

/// Marks the op that extends a tile's rows of lhs into a buffer.
constexpr llvm::StringLiteral extendsRowsAttribute = "tile.extends_rows";

/// Checks that a list option is absent, or holds `count` sizes that a kernel can be unrolled to.
llvm::Error checkSizes(llvm::StringRef option, llvm::ArrayRef<int64_t> sizes, size_t count);

/// How many of the result's elements one register holds.
int64_t lanesOf(const Matmul &matmul, const Machine &cpu);

/// Whether the CPU has a dot product for the contraction's types.
bool hasDotProduct(const Contraction &contraction, const Machine &cpu);

/// Whether the contraction is like a matrix times a vector: so few rows that packing cannot pay,
/// and K innermost in both inputs. Its vectors then run along K, and nothing is packed.
bool runsAlongK(const Contraction &contraction);

/// The type to extend both inputs to before packing, or why they are best left as they are.
llvm::Expected<mlir::Type> widerInputType(const Matmul &matmul, const Machine &cpu);

/// The reason that the packing steps give for leaving such a contraction alone.
llvm::Error declineAlongK(const Contraction &contraction);

/// The loop that a tile's rows come from: the innermost m loop of more than one iteration.
std::optional<unsigned> rowLoopOf(const Matmul &matmul);

/// The most columns that leave a register tile enough rows.
int64_t widestTile(const Matmul &matmul, const Machine &cpu);

/// The most rows that a register tile of `columns` can have.
int64_t tileRows(const Matmul &matmul, const Machine &cpu, int64_t columns);

/// The width of B's panels that wastes least on padding and on loads.
int64_t panelWidth(const Matmul &matmul, const Machine &cpu);

/// The longest K for which a panel stays in the cache, or nothing if the whole of K does.
std::optional<int64_t> reductionChunk(const Matmul &matmul, const Machine &cpu);

/// How the work is dealt out: each piece is a block of panels and a share of the rows.
struct WorkSplit {
  int64_t panelsPerBlock = 1;
  int64_t rowShares = 1;
  /// For a matmul without panels.
  int64_t columnShares = 1;
};
/// For a matmul whose last n loop is the panel's width.
WorkSplit splitWork(const Matmul &matmul, const Machine &cpu, int64_t threads);

} // namespace tilescope
