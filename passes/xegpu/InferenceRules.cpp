// How a result's layout gives an operand's, and the reverse.
#include "core/base/Error.h"
#include "passes/xegpu/Rules.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tilescope::xe {

namespace {

llvm::Expected<Tiling> inferReductionSource(const Tiling &result, Extents reduced, size_t rank) {
  // The source may be a slice itself. Its own sliced dimensions are any that leave the reduced ones
  // in their places.
  Tiling source = result;
  Dims unexplained(reduced);
  llvm::sort(unexplained, std::greater());
  source.sliced.clear();
  for (int64_t dim : result.sliced)
    if (!unexplained.empty() && unexplained.back() == dim - std::ssize(source.sliced))
      unexplained.pop_back();
    else
      source.sliced.push_back(dim);
  if (unexplained.empty() && source.rank() == rank)
    return source;
  return makeError(
      "the result's layout must be a slice over the reduced dimensions {0}, and is {1}",
      indicesText(reduced),
      result.sliced.empty() ? "no slice" : "one over " + indicesText(result.sliced));
}

llvm::Expected<Tiling> inferBitcastSource(Kind kind, Tiling layout, int64_t resultBits,
                                          int64_t sourceBits) {
  int64_t last = layout.visibleDims().back();
  auto scale = [&](Kind owner, StringRef name, Dims &data, Dims *owners) -> llvm::Error {
    if (data.empty())
      return llvm::Error::success();
    if (data[last] * resultBits % sourceBits == 0) {
      data[last] = data[last] * resultBits / sourceBits;
      return llvm::Error::success();
    }
    if (owner == kind)
      return makeError("the last {0} is {1}: that many {2}-bit elements make no whole number of "
                       "{3}-bit ones",
                       name, data[last], resultBits, sourceBits);
    // That kind is set up in its own turn.
    data.clear();
    if (owners)
      owners->clear();
    return llvm::Error::success();
  };
  if (llvm::Error error = llvm::joinErrors(
          scale(Kind::Subgroup, "sg_data", layout.sgData, &layout.sgLayout),
          llvm::joinErrors(scale(Kind::Inst, "inst_data", layout.instData, nullptr),
                           scale(Kind::Lane, "lane_data", layout.laneData, &layout.laneLayout))))
    return error;
  return layout;
}

/// The unit dimensions that `longer` has beyond `shorter`, where they differ in nothing else.
std::optional<Dims> addedUnitDims(Extents shorter, Extents longer) {
  Dims added;
  for (auto [dim, extent] : llvm::enumerate(longer)) {
    if (!shorter.empty() && shorter.front() == extent)
      shorter = shorter.drop_front();
    else if (extent == 1)
      added.push_back(dim);
    else
      return std::nullopt;
  }
  return shorter.empty() ? std::optional(added) : std::nullopt;
}

Tiling withUnitDims(const Tiling &layout, Extents added) {
  Dims dims(firstDims(layout.parentRank()));
  Tiling grown = layout;
  for (int64_t dim : added) {
    Dims visible = grown.visibleDims();
    dims.insert(dim < std::ssize(visible) ? dims.begin() + visible[dim] : dims.end(), -1);
    grown = layout.rearranged(dims);
  }
  return grown;
}

/// Where each of the source's dimensions is split into a run of the result's.
std::optional<Tiling> inferSplitSource(Tiling layout, Extents source, Extents result) {
  Dims visible = layout.visibleDims(), kept(firstDims(layout.parentRank()));
  size_t next = 0;
  for (auto [index, extent] : llvm::enumerate(source)) {
    if (next == result.size())
      return std::nullopt;
    int64_t covered = result[next];
    while (next + 1 < result.size() && (covered < extent || index + 1 == source.size())) {
      for (Dims *field : {&layout.sgLayout, &layout.sgData, &layout.instData, &layout.laneLayout,
                          &layout.laneData})
        if (!field->empty())
          (*field)[visible[next + 1]] *= (*field)[visible[next]];
      llvm::erase(kept, visible[next]);
      covered *= result[++next];
    }
    ++next;
    if (covered != extent)
      return std::nullopt;
  }
  return layout.rearranged(kept);
}

/// The block of `shape` that a run of `count` consecutive elements makes, where it makes one.
std::optional<Dims> blockOfRun(int64_t count, Extents shape) {
  Dims block(shape.size(), 1);
  for (size_t dim = shape.size(); dim-- > 0;) {
    block[dim] = std::min(count, shape[dim]);
    if (count % block[dim] != 0 || shape[dim] % block[dim] != 0)
      return std::nullopt;
    count /= block[dim];
  }
  return count == 1 ? std::optional(block) : std::nullopt;
}

/// Each element keeps its tile and its lane.
llvm::Expected<Tiling> inferCollapsedSource(Kind kind, const Tiling &result, Extents source) {
  auto last = [&](const Dims &field) { return result.visible(field).back(); };
  Tiling layout;
  if (result.has(Kind::Inst))
    layout.instData = blockOfRun(last(result.instData), source).value_or(Dims());
  if (result.has(Kind::Lane)) {
    std::optional<Dims> data = blockOfRun(last(result.laneData), source),
                        round = blockOfRun(last(result.laneData) * last(result.laneLayout), source);
    if (data && round) {
      layout.laneData = *data;
      for (auto [all, each] : llvm::zip(*round, *data))
        layout.laneLayout.push_back(all / each);
    }
  }
  if (layout.has(kind))
    return layout;
  int64_t run =
      kind == Kind::Inst ? last(result.instData) : last(result.laneData) * last(result.laneLayout);
  return makeError("{0} {1} consecutive elements, which make no block of {2}",
                   kind == Kind::Inst ? "a tile holds" : "the lanes hold", run, shapeText(source));
}

llvm::Expected<Tiling> inferShapeCastSource(Kind kind, const Tiling &layout, Extents source,
                                            Extents result) {
  if (std::optional<Dims> added = addedUnitDims(source, result))
    return layout.slice(*added);
  if (std::optional<Dims> dropped = addedUnitDims(result, source))
    return withUnitDims(layout, *dropped);
  if (std::optional<Tiling> merged = inferSplitSource(layout, source, result))
    return *merged;
  bool flat = result.size() == 1 || (result.size() == 2 && result[0] == 1);
  if (flat && kind != Kind::Subgroup)
    return inferCollapsedSource(kind, layout, source);
  return makeError("a {0} layout cannot be taken through a cast from {1} to {2}, which {3}",
                   kindName(kind), shapeText(source), shapeText(result),
                   flat ? "collapses dimensions"
                        : "neither adds unit dimensions, nor splits, nor collapses them all");
}

} // namespace

bool hasInferenceRule(Operation *op) {
  return op->getNumResults() > 0 && isVector(op->getResult(0)) &&
         (OpTrait::hasElementwiseMappableTraits(op) ||
          isa<vector::BroadcastOp, vector::MultiDimReductionOp, vector::BitCastOp,
              vector::InsertStridedSliceOp, vector::ExtractStridedSliceOp, vector::ShapeCastOp,
              vector::TransposeOp, vector::ExtractOp, vector::InsertOp>(op));
}

llvm::Expected<Tiling> inferOperand(Kind kind, OpOperand &operand, const Tiling &given) {
  Operation *op = operand.getOwner();
  Extents source = shapeOf(operand.get()), shape = shapeOf(op->getResult(0));
  // The blocks of an array load keep a layout of their own rank.
  auto load = operand.get().getDefiningOp<xegpu::LoadNdOp>();
  bool ofArray =
      isa<vector::ExtractOp>(op) && load && load.getTensorDescType().getArrayLength() > 1;
  if (ofArray || OpTrait::hasElementwiseMappableTraits(op))
    return given;
  Tiling result = given.withRank(shape.size());
  if (isa<vector::BroadcastOp>(op))
    return result.slice(firstDims(shape.size() - source.size()));
  if (auto reduce = dyn_cast<vector::MultiDimReductionOp>(op);
      reduce && &operand == &reduce.getSourceMutable())
    return inferReductionSource(result, reduce.getReductionDims(), source.size());
  if (isa<vector::BitCastOp>(op))
    return inferBitcastSource(kind, result, elementBits(op->getResult(0).getType()),
                              elementBits(operand.get().getType()));
  if (isa<vector::ShapeCastOp>(op))
    return inferShapeCastSource(kind, result, source, shape);
  if (auto transpose = dyn_cast<vector::TransposeOp>(op))
    return result.permuted(invertPermutationVector(transpose.getPermutation()));
  return result.withRank(source.size());
}

std::optional<Tiling> inferResult(OpOperand &operand, const Tiling &given) {
  Operation *op = operand.getOwner();
  if (!hasInferenceRule(op))
    return std::nullopt;
  Extents source = shapeOf(operand.get()), shape = shapeOf(op->getResult(0));
  if (OpTrait::hasElementwiseMappableTraits(op))
    return given;
  Tiling layout = given.withRank(source.size());
  if (isa<vector::ExtractStridedSliceOp, vector::ExtractOp>(op))
    return layout.withRank(shape.size());
  if (auto transpose = dyn_cast<vector::TransposeOp>(op))
    return layout.permuted(transpose.getPermutation());
  if (auto reduce = dyn_cast<vector::MultiDimReductionOp>(op); reduce && source != shape)
    return layout.slice(reduce.getReductionDims());
  return std::nullopt;
}

Tiling inferAddresses(const Tiling &data, size_t rank) {
  if (rank >= data.rank())
    return data;
  Dims dims(firstDims(data.parentRank()));
  llvm::erase(dims, data.visibleDims().back());
  return data.rearranged(dims);
}

std::string ruleName(Operation *op) {
  if (OpTrait::hasElementwiseMappableTraits(op))
    return "elementwise";
  if (isa<xegpu::LoadGatherOp>(op))
    return "gather";
  if (isa<xegpu::StoreScatterOp>(op))
    return "scatter";
  return op->getName().stripDialect().str();
}

} // namespace tilescope::xe
