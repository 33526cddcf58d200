// At lane level a vector is flat: it holds the running lane's elements, in its layout's order.
#pragma once

#include "passes/xegpu/Tiling.h"

#include "mlir/IR/PatternMatch.h"

#include <map>

namespace tilescope::xe {

/// Which element each lane has in each slot. Elements are numbered row by row.
class LaneMap {
public:
  /// An empty tiling gives every lane every element.
  LaneMap(const Tiling &tiling, Extents shape, int64_t lanes);

  int64_t elementAt(int64_t lane, int64_t slot) const { return elements[lane * slots + slot]; }
  /// The lane and slot that have `element`: in `lane` itself where that has it.
  std::pair<int64_t, int64_t> placeOf(int64_t element, int64_t lane) const;

  int64_t slots = 0;

private:
  std::vector<int64_t> elements;
  /// The lanes and slots of each element.
  std::vector<llvm::SmallVector<std::pair<int32_t, int32_t>, 1>> places;
};

/// Builds what differs from lane to lane.
class LaneValues {
public:
  /// What it makes once goes at the start of `entry`.
  LaneValues(mlir::RewriterBase &rewriter, mlir::Block &entry, int64_t lanes)
      : rewriter(rewriter), entry(entry), lanes(lanes) {}

  const LaneMap &mapOf(const Tiling &tiling, Extents shape);

  /// The index that `of` gives for the running lane.
  mlir::Value indexByLane(mlir::Location location, llvm::function_ref<int64_t(int64_t lane)> of);
  /// The scalar constant that `of` gives for it.
  mlir::Value constantByLane(mlir::Location location,
                             llvm::function_ref<mlir::TypedAttr(int64_t lane)> of);

  /// The vector in the layout `to` whose element `e` is element `sourceOf(e)` of `flat`, or
  /// anything where that is negative. It takes shuffles only for what another lane has.
  mlir::Value move(mlir::Location location, mlir::Value flat, const LaneMap &from,
                   const LaneMap &to, llvm::function_ref<int64_t(int64_t)> sourceOf);

  /// `scalar` as the lane `other` has it, or with `flip`, the lane whose id differs in those bits.
  mlir::Value shuffle(mlir::Location location, mlir::Value scalar, mlir::Value other, bool flip);
  mlir::Value pack(mlir::Location location, mlir::ValueRange scalars);

private:
  using Places = llvm::SmallVector<std::pair<int64_t, int64_t>, 16>;
  mlir::Value fetch(mlir::Location location, mlir::Value flat, const Places &places);

  mlir::RewriterBase &rewriter;
  mlir::Block &entry;
  int64_t lanes;
  mlir::Value laneId;
  std::map<std::pair<const void *, Dims>, LaneMap> maps;
};

} // namespace tilescope::xe
