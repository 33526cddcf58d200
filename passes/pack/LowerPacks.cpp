#include "passes/common/Elements.h"
#include "passes/common/TilePass.h"
#include "passes/pack/PackView.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/Utils/Utils.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace tilescope {
namespace {

/// Copies move a cache line at a time, whatever the target's vector width.
constexpr int64_t lineBits = 512;

llvm::Error checkVectorizable(const std::optional<PackView> &view) {
  if (!view)
    return makeError("a tile size is not a constant");
  if (view->axes.empty() || !fillsVectors(view->plain.getType().getElementType()))
    return makeError("{0} does not fill vectors", view->plain.getType());
  return llvm::Error::success();
}

/// How many columns one vector moves: a divisor of their number, unless a row is long enough for a
/// masked tail to be cheaper.
int64_t columnStep(const PackView &view) {
  int64_t line = lineBits / view.element().getIntOrFloatBitWidth();
  int64_t size = view.axes[view.columnAxis()].size;
  if (view.group() == 1 && view.keepsRows() && (ShapedType::isDynamic(size) || size > 4 * line))
    return line;
  return ShapedType::isDynamic(size) ? 1 : std::gcd(size, line);
}

bool leavesTail(const PackView::Axis &axis, int64_t step) {
  return step > 1 && (ShapedType::isDynamic(axis.size) || axis.size % step);
}

/// Loops over a packed space in the order in which the plain tensor lies in memory.
Value forEachInPlainOrder(const IndexBuilder &index, const PackView &view, const Indices &sizes,
                          ArrayRef<int64_t> steps, Value init,
                          function_ref<Value(const Indices &, Value)> body) {
  auto order = llvm::to_vector(llvm::seq<int64_t>(view.axes.size()));
  std::ranges::stable_sort(order, {}, [&](int64_t axis) {
    return std::pair(view.axes[axis].dim, -view.axes[axis].stride);
  });
  auto levels = llvm::map_to_vector(
      order, [&](int64_t axis) { return IndexBuilder::Level{sizes[axis], steps[axis]}; });
  return index.nest(levels, init, [&](const Indices &indices, ValueRange carried) {
    return SmallVector<Value>{
        body(applyPermutation(indices, invertPermutationVector(order)), carried[0])};
  })[0];
}

/// Copies a box of a packed tensor out of the plain one.
struct PackCopy {
  IndexBuilder index;
  PackView view;
  /// The most rows that are transposed at once.
  int64_t largestSquare;
  Indices offsets, sizes;

  Type elementType() const { return view.element(); }

  /// The axis along the plain rows, where the pack turns those into columns.
  std::optional<unsigned> transposedAxis() const {
    unsigned last = view.plain.getType().getRank() - 1;
    if (view.axes[view.columnAxis()].stride != 1 ||
        (view.group() > 1 && view.axes.back().dim != last) ||
        view.group() * elementType().getIntOrFloatBitWidth() > 64)
      return std::nullopt;
    for (unsigned axis : llvm::seq(view.columnAxis()))
      if (view.axes[axis].dim == last && view.axes[axis].stride == view.group())
        return axis;
    return std::nullopt;
  }

  Indices absolute(const Indices &position) const {
    return llvm::map_to_vector(llvm::seq(position.size()), [&](size_t axis) {
      return index.add(offsets[axis], position[axis]);
    });
  }

  Value write(Value flat, Value tensor, const Indices &position, bool mayOverrun) const {
    auto type = cast<VectorType>(flat.getType());
    SmallVector<bool> inBounds{!mayOverrun};
    if (int64_t group = view.group(); group > 1) {
      type = VectorType::get({type.getNumElements() / group, group}, elementType());
      inBounds.push_back(true);
    }
    Value shaped = index.builder.createOrFold<vector::ShapeCastOp>(index.loc, type, flat);
    return vector::TransferWriteOp::create(index.builder, index.loc, shaped, tensor,
                                           index.values(position), ArrayRef<bool>(inBounds))
        .getResult();
  }

  /// Transposes a square of 1-D vectors, whose number is a power of two, by perfect shuffles.
  void transposeSquare(SmallVector<Value> &rows) const {
    int64_t count = rows.size();
    for (int64_t round = 1; round < count; round *= 2) {
      SmallVector<Value> next;
      for (int64_t row : llvm::seq(count)) {
        auto mask = llvm::map_to_vector(llvm::seq(count), [&](int64_t lane) {
          return row % 2 * count / 2 + lane / 2 + lane % 2 * count;
        });
        next.push_back(vector::ShuffleOp::create(index.builder, index.loc, rows[row / 2],
                                                 rows[row / 2 + count / 2], mask));
      }
      rows = next;
    }
  }

  Value copySquare(Indices position, Value tensor, unsigned axis, int64_t side) const {
    OpBuilder &builder = index.builder;
    Type word = builder.getIntegerType(view.group() * elementType().getIntOrFloatBitWidth());
    // The last square steps back to end with the axis, and copies some elements a second time.
    if (getConstantIntValue(sizes[axis]).value_or(0) % side)
      position[axis] = index.clamp(position[axis], index.constant(side), sizes[axis]);
    SmallVector<Indices> starts;
    for (int64_t row : llvm::seq(side)) {
      Indices shifted = absolute(position);
      shifted[view.columnAxis()] = index.add(shifted[view.columnAxis()], index.constant(row));
      starts.push_back(view.plainIndices(index, shifted));
    }
    SmallVector<Value> rows = view.readRows(index, starts, side * view.group(), false);
    for (Value &row : rows)
      row = builder.createOrFold<vector::BitCastOp>(index.loc, VectorType::get({side}, word), row);
    transposeSquare(rows);
    SmallVector<int64_t> shape = {side, side};
    SmallVector<unsigned> axes = {axis, view.columnAxis()};
    if (view.group() > 1) {
      shape.push_back(view.group());
      axes.push_back(view.columnAxis() + 1);
    }
    auto type = VectorType::get(shape, elementType());
    Value square = ub::PoisonOp::create(builder, index.loc, type);
    for (auto [row, words] : llvm::enumerate(rows)) {
      Value flat = builder.createOrFold<vector::BitCastOp>(
          index.loc, VectorType::get({side * view.group()}, elementType()), words);
      Value shaped = builder.createOrFold<vector::ShapeCastOp>(
          index.loc, VectorType(VectorType::Builder(type).dropDim(0)), flat);
      square = vector::InsertOp::create(builder, index.loc, shaped, square, int64_t(row));
    }
    return vector::TransferWriteOp::create(
               builder, index.loc, square, tensor, index.values(position),
               AffineMap::getMultiDimMapWithTargets(position.size(), axes, builder.getContext()),
               ArrayRef<bool>(SmallVector<bool>(shape.size(), true)))
        .getResult();
  }

  Value create() const {
    Value empty = tensor::EmptyOp::create(index.builder, index.loc, sizes, elementType());
    SmallVector<int64_t> steps(sizes.size(), 1);
    steps.back() = view.group();
    int64_t &step = steps[view.columnAxis()] = columnStep(view);
    if (view.keepsRows()) {
      bool tail = leavesTail(view.axes[view.columnAxis()], step);
      return forEachInPlainOrder(index, view, sizes, steps, empty, [&](auto &at, Value tensor) {
        return write(view.readPacked(index, absolute(at), step, tail), tensor, at, tail);
      });
    }
    unsigned axis = *transposedAxis();
    uint64_t length = getConstantIntValue(sizes[axis]).value_or(1);
    int64_t columns = getConstantIntValue(sizes[view.columnAxis()]).value_or(1);
    steps[axis] = step =
        std::gcd(columns, std::clamp<int64_t>(llvm::bit_floor(length), 1, largestSquare));
    return forEachInPlainOrder(index, view, sizes, steps, empty, [&](auto &at, Value tensor) {
      return copySquare(at, tensor, axis, step);
    });
  }

  bool movesNothing() const {
    return !view.flip && !view.extension &&
           int64_t(view.axes.size()) == view.plain.getType().getRank() &&
           llvm::all_of(llvm::enumerate(view.axes), [&](auto axis) {
             return axis.value().dim == axis.index() && !view.overhangs(axis.index());
           });
  }
};

/// Joins the last two axes where they are one run of the plain tensor, as in A's VNNI pack.
bool mergeLastAxes(PackView &view) {
  if (view.axes.size() < 2)
    return false;
  PackView::Axis last = view.axes.back(), &before = view.axes[view.axes.size() - 2];
  if (last.dim != before.dim || last.stride != 1 || before.stride != last.size)
    return false;
  before.stride = 1;
  before.size *= ShapedType::isDynamic(before.size) ? 1 : last.size;
  view.axes.pop_back();
  return true;
}

/// The slice that is the pack's only use, if a parallel loop takes it and it keeps whole blocks.
/// Packing just that part there keeps it in the cache of the core that needs it.
tensor::ExtractSliceOp onlySliceOf(linalg::PackOp pack, const PackView &view) {
  auto slice = pack->hasOneUse() ? dyn_cast<tensor::ExtractSliceOp>(*pack->user_begin()) : nullptr;
  if (!slice || !isa<scf::ForallOp>(slice->getParentOp()) || !slice.hasUnitStride() ||
      slice->getParentOp()->getBlock() != pack->getBlock() ||
      slice.getType().getRank() != pack.getDestType().getRank())
    return nullptr;
  ArrayRef<int64_t> block = pack.getDestType().getShape().drop_front(view.columnAxis());
  bool whole = ShapedType::isStaticShape(block) &&
               slice.getType().getShape().drop_front(view.columnAxis()) == block;
  return whole ? slice : nullptr;
}

llvm::Error packByVectors(linalg::PackOp pack, PatternRewriter &rewriter, int64_t lanes) {
  std::optional<PackView> view = PackView::of(pack);
  if (llvm::Error reason = checkVectorizable(view))
    return reason;
  PackCopy copy{{rewriter, pack.getLoc()}, *view, lanes};
  int64_t lastSize = view->axes.back().size;
  bool merged = mergeLastAxes(copy.view);
  if (!copy.view.keepsRows() && !copy.transposedAxis())
    return makeError("no axis of the result runs along the source's rows");

  Operation *replaced = pack;
  if (tensor::ExtractSliceOp slice = merged ? nullptr : onlySliceOf(pack, *view)) {
    rewriter.setInsertionPoint(replaced = slice);
    copy.offsets = slice.getMixedOffsets();
    copy.sizes = slice.getMixedSizes();
  } else {
    copy.sizes = tensor::getMixedSizes(rewriter, pack.getLoc(), pack.getDest());
    copy.offsets.assign(copy.view.axes.size(), copy.index.constant(0));
  }
  Indices sizes = copy.sizes;
  if (merged) {
    copy.sizes.pop_back();
    copy.sizes.back() = copy.index.add(copy.index.constant(0), copy.sizes.back(), lastSize);
  }
  Value result = copy.movesNothing() ? Value(view->plain) : copy.create();
  auto type = cast<RankedTensorType>(replaced->getResult(0).getType());
  if (merged) {
    auto groups = llvm::map_to_vector(llvm::seq<int64_t>(copy.sizes.size()),
                                      [](int64_t dim) { return ReassociationIndices{dim}; });
    groups.back().push_back(groups.size());
    SmallVector<int64_t> shape = decomposeMixedValues(sizes).first;
    result = rewriter.createOrFold<tensor::CastOp>(
        pack.getLoc(), type.clone(decomposeMixedValues(copy.sizes).first), result);
    result = tensor::ExpandShapeOp::create(rewriter, pack.getLoc(), type.clone(shape), result,
                                           groups, sizes);
  }
  replaceAndPrune(rewriter, replaced,
                  rewriter.createOrFold<tensor::CastOp>(pack.getLoc(), type, result));
  return llvm::Error::success();
}

llvm::Error unpackByVectors(linalg::UnPackOp unpack, PatternRewriter &rewriter) {
  std::optional<PackView> view = PackView::of(unpack);
  if (llvm::Error reason = checkVectorizable(view))
    return reason;
  if (view->group() > 1 || !view->keepsRows())
    return makeError("the source's last axis does not run along the result's rows");
  IndexBuilder index(rewriter, unpack.getLoc());
  SmallVector<int64_t> steps(view->axes.size(), 1);
  steps.back() =
      std::gcd(view->axes.back().size < 0 ? 1 : view->axes.back().size, columnStep(*view));
  auto type = VectorType::get({steps.back()}, getElementTypeOrSelf(view->plain));
  Value empty = tensor::EmptyOp::create(
      rewriter, index.loc, view->plain.getType(),
      tensor::createDynamicDimValues(rewriter, index.loc, unpack.getDest()));
  Indices sizes = tensor::getMixedSizes(rewriter, index.loc, unpack.getSource());
  Value result =
      forEachInPlainOrder(index, *view, sizes, steps, empty, [&](auto &at, Value tensor) {
        Value row =
            vector::TransferReadOp::create(rewriter, index.loc, type, unpack.getSource(),
                                           index.values(at), std::nullopt, ArrayRef<bool>{true});
        return view->writeRow(index, row, tensor, view->plainIndices(index, at));
      });
  replaceAndPrune(rewriter, unpack, result);
  return llvm::Error::success();
}

/// Replaces `op` with a generic op that computes each element of `destination` from its indices.
void replaceWithGather(PatternRewriter &rewriter, Operation *op, Value destination,
                       function_ref<Value(SmallVector<Value>)> element) {
  int64_t rank = cast<ShapedType>(destination.getType()).getRank();
  auto gather = linalg::GenericOp::create(
      rewriter, op->getLoc(), destination.getType(), ValueRange(), destination,
      rewriter.getMultiDimIdentityMap(rank),
      SmallVector<utils::IteratorType>(rank, utils::IteratorType::parallel),
      [&](OpBuilder &, Location loc, ValueRange) {
        Value value = element(llvm::map_to_vector(llvm::seq(rank), [&](int64_t dim) -> Value {
          return linalg::IndexOp::create(rewriter, loc, dim);
        }));
        linalg::YieldOp::create(rewriter, loc, value);
      });
  rewriter.replaceOp(op, gather);
}

void packByElements(linalg::PackOp pack, PatternRewriter &rewriter) {
  IndexBuilder index(rewriter, pack.getLoc());
  SmallVector<Value> tiles = index.values(pack.getMixedTiles());
  SmallVector<Value> sizes =
      index.values(tensor::getMixedSizes(rewriter, index.loc, pack.getSource()));
  replaceWithGather(rewriter, pack, pack.getDest(), [&](SmallVector<Value> packed) -> Value {
    SmallVector<Value> at(packed.begin(), packed.begin() + sizes.size());
    if (!pack.getOuterDimsPerm().empty())
      applyPermutationToVector(at, invertPermutationVector(pack.getOuterDimsPerm()));
    Value inside = arith::ConstantIntOp::create(rewriter, index.loc, 1, 1);
    for (auto [dim, tile, within] :
         llvm::zip(pack.getInnerDimsPos(), tiles, llvm::drop_begin(packed, sizes.size()))) {
      Value start = arith::MulIOp::create(rewriter, index.loc, at[dim], tile);
      Value position = arith::AddIOp::create(rewriter, index.loc, start, within);
      Value fits = arith::CmpIOp::create(rewriter, index.loc, arith::CmpIPredicate::ult, position,
                                         sizes[dim]);
      inside = rewriter.createOrFold<arith::AndIOp>(index.loc, fits, inside);
      at[dim] = arith::SelectOp::create(rewriter, index.loc, fits, position,
                                        index.value(index.constant(0)));
    }
    Value element = tensor::ExtractOp::create(rewriter, index.loc, pack.getSource(), at);
    if (!pack.getPaddingValue())
      return element;
    return arith::SelectOp::create(rewriter, index.loc, inside, element, pack.getPaddingValue());
  });
}

void unpackByElements(linalg::UnPackOp unpack, PatternRewriter &rewriter) {
  IndexBuilder index(rewriter, unpack.getLoc());
  SmallVector<Value> tiles = index.values(unpack.getMixedTiles());
  replaceWithGather(rewriter, unpack, unpack.getDest(), [&](SmallVector<Value> at) -> Value {
    SmallVector<Value> within;
    for (auto [dim, tile] : llvm::zip(unpack.getInnerDimsPos(), tiles)) {
      within.push_back(arith::RemUIOp::create(rewriter, index.loc, at[dim], tile));
      at[dim] = arith::DivUIOp::create(rewriter, index.loc, at[dim], tile);
    }
    if (!unpack.getOuterDimsPerm().empty())
      applyPermutationToVector(at, unpack.getOuterDimsPerm());
    at.append(within);
    return tensor::ExtractOp::create(rewriter, index.loc, unpack.getSource(), at);
  });
}

struct LowerPacks : TilePass<LowerPacks> {
  static constexpr llvm::StringLiteral argument = "tile-lower-packs";
  static constexpr llvm::StringLiteral description =
      "Turns each linalg.pack and linalg.unpack into a loop of vector copies. A pack of a pack "
      "becomes one copy, so the data moves only once.";

  Option<unsigned> lanes{*this, "lanes",
                         llvm::cl::desc("The 32-bit lanes of a register, which bound a transpose"),
                         llvm::cl::init(16)};

  llvm::Error apply() {
    if (!llvm::isPowerOf2_32(lanes) || lanes > 64)
      return makeError("lanes is {0}; it must be a power of two up to 64", unsigned(lanes));
    return Rewrites(getOperation())
        .add<linalg::PackOp>(
            "PackByVectors",
            [&](auto op, auto &rewriter) { return packByVectors(op, rewriter, lanes); })
        .add<linalg::PackOp>("PackByElements", packByElements)
        .add<linalg::UnPackOp>("UnpackByVectors", unpackByVectors)
        .add<linalg::UnPackOp>("UnpackByElements", unpackByElements)
        .apply(Rewrites::Order::UsersFirst);
  }
};

PassRegistration<LowerPacks> registration;

} // namespace
} // namespace tilescope
