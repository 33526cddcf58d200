// The fields of a `#xegpu.layout` or `#xegpu.slice` as a plain value that rules can compute with.
#pragma once

#include "core/model/Layout.h"

#include "mlir/Dialect/XeGPU/IR/XeGPU.h"

#include <optional>
#include <string>

namespace tilescope::xe {

using Dims = llvm::SmallVector<int64_t, 4>;
using Extents = llvm::ArrayRef<int64_t>;

/// The three groups of fields, each of which is propagated by itself.
enum class Kind : uint8_t { Subgroup, Inst, Lane };

llvm::StringRef kindName(Kind kind);
/// 0, 1 and so on.
Dims firstDims(size_t count);
/// `rank` ones, the last of which are `last`.
Dims endingIn(size_t rank, Extents last);

struct Tiling {
  /// An absent field is empty. Each has an entry for every dimension of the slice's parent.
  Dims sgLayout, sgData, instData, laneLayout, laneData, order;
  /// The parent's dimensions that a slice drops, ascending.
  Dims sliced;

  /// Empty for null and for any other attribute. Nested slices are flattened.
  static Tiling of(mlir::Attribute attribute);
  static Tiling subgroups(Dims layout, Dims data);
  static Tiling tiles(Dims data);
  static Tiling lanes(Dims layout, Dims data);
  /// Null where this is empty.
  mlir::xegpu::DistributeLayoutAttr attribute(mlir::MLIRContext *context) const;

  /// The same for a place where MLIR verifies that it divides `shape`. That takes shared lanes, and
  /// shared subgroups beside rounds, only when they are spelled as a slice.
  mlir::xegpu::DistributeLayoutAttr attributeFor(Extents shape, mlir::MLIRContext *context) const;

  bool has(Kind kind) const;
  bool empty() const { return parentRank() == 0; }
  size_t parentRank() const;
  size_t rank() const { return parentRank() - sliced.size(); }
  /// The parent's dimension behind each of the value's.
  Dims visibleDims() const;
  /// One of the fields without its sliced dimensions.
  Dims visible(const Dims &field) const;
  /// `order`, or the default: the last dimension is fastest.
  Dims effectiveOrder() const;

  /// The fields of one kind alone.
  Tiling only(Kind kind) const;
  /// This with the fields of `kind` taken from `other`, which has the same rank.
  Tiling with(Kind kind, const Tiling &other) const;
  /// This with each kind that it lacks taken from `other`, where that has the same rank.
  Tiling completedBy(const Tiling &other) const;

  /// The layout of what is left when `dims` of the value are dropped and their owners share it.
  Tiling slice(Extents dims) const;
  /// The layout whose parent dimensions are the given ones of this; -1 adds a unit dimension.
  Tiling rearranged(Extents parentDims) const;
  /// Dimension `i` of the result is dimension `permutation[i]` of this, with the same owners.
  Tiling permuted(Extents permutation) const;
  /// Drops leading dimensions, or adds unit ones.
  Tiling withRank(size_t rank) const;
  /// With `sg_data` spelled out and no block larger than what it is cut from. A layout of lower
  /// rank than `shape` is about its last dimensions.
  Tiling fittedTo(Extents shape) const;
  /// The block that a subgroup gets in each round, and the part of it that one instruction takes.
  Dims blockShape(Extents shape) const;
  Dims tileShape(Extents shape) const;

  /// Why the fields of `kind` cannot cut up `shape`, with the numbers.
  std::optional<std::string> misfit(Kind kind, Extents shape) const;
  /// The fields of `kind` in a few words: `sg [2, 2] x [32, 32], order [0, 1]`.
  std::string brief(Kind kind) const;

  bool operator==(const Tiling &) const = default;
};

} // namespace tilescope::xe
