#pragma once

#include "core/model/figures/PackFigure.h"

namespace tilescope {

/// Bounds on what is drawn, far above the two packings of blocks and VNNI and their tiles.
constexpr size_t longestPackChain = 6;
constexpr int64_t largestTile = 1 << 24;

/// The layout of one packing. Its positions are indices of the packed tensor, on the axes `outer0`,
/// `outer1`, ..., `inner0`, ...
llvm::Expected<Layout> packedLayout(const Indices &shape, const Packing &packing, int64_t vscale);

/// Reads the parameters of a `linalg.pack` as its syntax has them, or of several with `;` between.
/// A scalable tile stands in brackets, and an element type may follow a colon at the end:
///
///     inner_dims_pos = [1, 0] inner_tiles = [8, [4]] outer_dims_perm = [1, 0] : bf16
llvm::Expected<PackFigure> parsePackFigure(llvm::StringRef text, llvm::ArrayRef<int64_t> shape);

/// For each dimension of the last packed tensor, the dimension of the first that it stems from.
std::vector<uint32_t> originsOf(const PackChain &chain);

/// A chain with its sizes filled in.
struct PackedLevel {
  std::string name;
  /// From the chain's first tensor to this one.
  Layout layout;
  /// Which of its dimensions a picture lays along the columns, so that blocks look like blocks.
  std::vector<bool> across;
  /// The shape of one block of the packing that made it.
  Indices block;
};

/// The chain's first tensor, then each packed one.
llvm::Expected<std::vector<PackedLevel>> levelsOf(const PackFigure &figure, const PackChain &chain);

/// How many elements share a 32-bit word in VNNI layout: 2 or 4. It is 0 for another layout.
int64_t vnniFactor(const PackChain &chain);

int64_t holderRows(Holder holder);
int64_t holderBytes(Holder holder);

/// `level` as loaded, a run of contiguous bytes to each row of a holder. The axes are `load`,
/// `row`, `lane` (32 bits, or one wider element) and `field` (within the lane). With `broadcast`,
/// each load is one lane's worth, copied to every lane.
llvm::Expected<Layout> loadedLayout(const PackedLevel &level, uint32_t elementBits, Holder holder,
                                    bool broadcast);

} // namespace tilescope
