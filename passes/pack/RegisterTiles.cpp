#include "passes/common/TilePass.h"
#include "passes/pack/KernelShape.h"
#include "passes/pack/PlainOperands.h"
#include "passes/pack/TileFusion.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tilescope {
namespace {

/// Builds the loops around one matmul:
///
///     forall share of the rows, batch, block of panels    B's block stays in the level 2 cache
///       for row tile                                      A's rows stay in the level 1 cache
///         for panel, column tile                          C's tile stays in registers
struct TileNest {
  IndexBuilder index;
  const Matmul &matmul;
  int64_t rows, columns, lanes;
  WorkSplit split;
  /// The row loop, if there is one, and the column loop.
  SmallVector<unsigned> tileLoops;
  TileFusion fusion;
  bool readsPlainRhs;

  /// The part of each loop that the current iteration of the forall has, and its slice of rhs.
  Box block = {};
  Value rhsBlock = {};
  Block *blockBody = nullptr;

  std::optional<unsigned> rowLoop() const {
    return tileLoops.size() > 1 ? std::optional(tileLoops.front()) : std::nullopt;
  }

  /// The loops that a tile's op has.
  SmallVector<unsigned> keptLoops() const {
    return llvm::to_vector(llvm::concat<const unsigned>(tileLoops, matmul.k));
  }

  /// Slices `tensor`, whose dimensions are the first of `operand`'s.
  Value sliceAs(OpOperand *operand, Value tensor, const Box &box) const {
    SmallVector<unsigned> loops = matmul.loopsOf(operand), kept = keptLoops();
    return sliceOf(index, tensor, box,
                   [&](unsigned dim) { return llvm::is_contained(kept, loops[dim]); });
  }

  /// The tile's rows of lhs. Narrow ones are extended here, into a buffer that stays in the cache.
  Value rowsOfLhs(Box tile) const {
    SmallVector<unsigned> loops = matmul.loopsOf(matmul.lhs);
    for (unsigned loop : loops)
      tile.offsets[loop] = index.add(block.offsets[loop], tile.offsets[loop]);
    Value lhs = matmul.lhs->get();
    auto groups = lhs.getDefiningOp<linalg::PackOp>();
    std::optional<Extension> extension =
        Extension::of(groups && onlyGroupsRows(groups) ? groups.getSource() : lhs);
    auto isReduced = [&](unsigned loop) { return llvm::is_contained(matmul.k, loop); };
    if (!extension || !llvm::all_of(ArrayRef(loops).take_back(groups ? 2 : 1), isReduced))
      return sliceAs(matmul.lhs, lhs, tile.pick(loops));

    OpBuilder &builder = index.builder;
    Box box = tile.pick(ArrayRef(loops).drop_back(groups ? 1 : 0));
    box.sizes.back() =
        tensor::getMixedSize(builder, index.loc, extension->source, box.sizes.size() - 1);
    extension->source = sliceAs(matmul.lhs, extension->source, box);
    Value wide = extension->create(builder, index.loc);
    wide.getDefiningOp()->setAttr(extendsRowsAttribute, builder.getUnitAttr());
    Operation *buffer = wide.getDefiningOp<linalg::GenericOp>().getOutputs()[0].getDefiningOp();
    if (buffer->getNumOperands() == 0)
      buffer->moveBefore(blockBody, blockBody->begin());
    if (!groups)
      return wide;
    int64_t last = cast<ShapedType>(wide.getType()).getRank() - 1;
    Value empty = linalg::PackOp::createDestinationTensor(builder, index.loc, wide,
                                                          groups.getMixedTiles(), last, {});
    Value padding = groups.getPaddingValue();
    return linalg::PackOp::create(builder, index.loc, wide, empty, ArrayRef(last),
                                  groups.getMixedTiles(),
                                  padding ? std::optional(padding) : std::nullopt)
        .getResult();
  }

  Value multiply(Value lhs, const Box &tile, bool whole, Value init) const {
    SmallVector<unsigned> kept = keptLoops();
    SmallVector<AffineMap> maps;
    for (OpOperand *operand : {matmul.lhs, matmul.rhs}) {
      SmallVector<unsigned> loops = matmul.loopsOf(operand);
      llvm::erase_if(loops, [&](unsigned loop) { return !llvm::is_contained(kept, loop); });
      maps.push_back(mapOnto(kept, loops, lhs.getContext()));
    }
    maps.push_back(AffineMap::getMultiDimIdentityMap(kept.size(), lhs.getContext())
                       .getMajorSubMap(tileLoops.size()));
    SmallVector<utils::IteratorType> iterators(tileLoops.size(), utils::IteratorType::parallel);
    iterators.resize(kept.size(), utils::IteratorType::reduction);
    Value rhs = sliceAs(matmul.rhs, rhsBlock, tile.pick(matmul.loopsOf(matmul.rhs)));
    auto product = matmul.body.create(index.builder, index.loc, lhs, rhs, init, maps, iterators);
    if (readsPlainRhs)
      product->setAttr(readsPlainRhsAttribute, index.builder.getUnitAttr());
    if (readsPlainRhs && whole)
      product->setAttr(wholePanelAttribute, index.builder.getUnitAttr());
    return product.getResult(0);
  }

  /// Loops over `loops` within the block, by one but for the column loop.
  Value forEach(ArrayRef<unsigned> loops, Box tile, Value result,
                function_ref<Value(const Box &, Value)> body) {
    auto levels = llvm::map_to_vector(loops, [&](unsigned loop) {
      return IndexBuilder::Level{block.sizes[loop], loop == tileLoops.back() ? columns : 1};
    });
    return index.nest(levels, result, [&](const Indices &at, ValueRange carried) {
      for (auto [loop, offset, level] : llvm::zip(loops, at, levels)) {
        tile.offsets[loop] = offset;
        tile.sizes[loop] = index.constant(level.step);
      }
      return SmallVector<Value>{body(tile, carried[0])};
    })[0];
  }

  /// Whole panels, then the one that overhangs, in as few registers as its columns need.
  Value computeRows(const Box &tile, Value result) {
    Value lhs = rowsOfLhs(tile);
    auto compute = [&](const Box &box, Value carried, bool whole = false) {
      return fusion.computeTile(index, box, block.offsets, whole, carried,
                                [&](Value init) { return multiply(lhs, box, whole, init); });
    };
    std::optional<OpFoldResult> allColumns = fusion.overhungColumns();
    if (!allColumns)
      return forEach(matmul.n, tile, result, compute);

    unsigned panel = matmul.n[matmul.n.size() - 2];
    OpFoldResult lastPanel = index.quotient(*allColumns, columns);
    OpFoldResult whole = index.clamp(block.sizes[panel], block.offsets[panel], lastPanel);
    int64_t left = getConstantIntValue(*allColumns).value_or(columns - 1) % columns;
    return forEach(ArrayRef(matmul.n).drop_back(2), tile, result, [&](Box box, Value outer) {
      box.sizes[panel] = index.constant(1);
      SmallVector<Value> done =
          index.loop(index.constant(0), whole, 1, outer, [&](OpFoldResult at, ValueRange carried) {
            box.offsets[panel] = at;
            return SmallVector<Value>{compute(box, carried[0], true)};
          });
      return index.loop(whole, block.sizes[panel], 1, done, [&](OpFoldResult, ValueRange carried) {
        box.offsets[panel] = index.add(lastPanel, block.offsets[panel], -1);
        box.sizes[tileLoops.back()] =
            index.constant(std::min<int64_t>(llvm::alignTo(left, lanes), columns));
        return SmallVector<Value>{compute(box, carried[0])};
      })[0];
    });
  }

  /// Whole tiles, then the rows left over: as one lower tile, or singly if their number is dynamic.
  Value tileRows(Box tile, Value result) {
    std::optional<unsigned> loop = rowLoop();
    if (!loop)
      return computeRows(tile, result);
    auto run = [&](OpFoldResult begin, OpFoldResult end, int64_t height, Value init) {
      return index.loop(begin, end, height, init, [&](OpFoldResult row, ValueRange carried) {
        tile.offsets[*loop] = row;
        tile.sizes[*loop] = index.constant(height);
        return SmallVector<Value>{computeRows(tile, carried[0])};
      })[0];
    };
    int64_t extent = matmul.extent(*loop), left = ShapedType::isDynamic(extent) ? 1 : extent % rows;
    if (left == 0 || rows == 1)
      return run(index.constant(0), block.sizes[*loop], rows, result);
    OpFoldResult whole = index.roundDown(block.sizes[*loop], rows);
    return run(whole, block.sizes[*loop], left, run(index.constant(0), whole, rows, result));
  }

  Value computeBlock(Value result) {
    blockBody = index.builder.getInsertionBlock();
    rhsBlock = sliceOf(index, matmul.rhs->get(), block.pick(matmul.loopsOf(matmul.rhs)));
    Box whole{Indices(block.sizes.size(), index.constant(0)), block.sizes};
    SmallVector<unsigned> outerRows = matmul.m;
    llvm::erase_if(outerRows, [&](unsigned loop) { return loop == rowLoop(); });
    return forEach(outerRows, whole, result,
                   [&](const Box &tile, Value carried) { return tileRows(tile, carried); });
  }

  /// The loops that the forall cuts, each with its step.
  SmallVector<std::pair<unsigned, OpFoldResult>> parallelLoops() const {
    SmallVector<std::pair<unsigned, OpFoldResult>> loops;
    const auto *shared = llvm::find_if(matmul.m, [&](unsigned m) { return matmul.extent(m) != 1; });
    if (split.rowShares > 1 && shared != matmul.m.end())
      loops.emplace_back(*shared, index.share(block.sizes[*shared], split.rowShares,
                                              *shared == rowLoop() ? rows : 1));
    for (unsigned loop : matmul.batch)
      loops.emplace_back(loop, index.constant(1));
    ArrayRef<unsigned> outer = ArrayRef(matmul.n).drop_back();
    for (unsigned loop : outer)
      loops.emplace_back(loop, index.constant(loop == outer.back() ? split.panelsPerBlock : 1));
    if (unsigned loop = matmul.n.back(); split.columnShares > 1)
      loops.emplace_back(loop, index.share(block.sizes[loop], split.columnShares, columns));
    llvm::erase_if(loops, [&](auto &cut) {
      std::optional<int64_t> step = getConstantIntValue(cut.second);
      return step && ShapedType::isStatic(matmul.extent(cut.first)) &&
             *step >= matmul.extent(cut.first);
    });
    return loops;
  }

  Value create() {
    OpBuilder &builder = index.builder;
    Indices zeros(linalg::LinalgOp(matmul.op).getNumLoops(), index.constant(0));
    block.offsets = zeros;
    for (unsigned loop : llvm::seq(zeros.size()))
      block.sizes.push_back(matmul.extent(builder, loop));
    Value destination = fusion.createDestination(index);
    auto cuts = parallelLoops();
    if (cuts.empty())
      return computeBlock(destination);

    auto ends = llvm::map_to_vector(cuts, [&](auto &cut) { return block.sizes[cut.first]; });
    auto steps = llvm::to_vector(llvm::make_second_range(cuts));
    auto forall = scf::ForallOp::create(builder, index.loc, Indices(cuts.size(), index.constant(0)),
                                        ends, steps, destination, std::nullopt);
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(forall.getBody());
    for (auto [cut, start, end] : llvm::zip(cuts, forall.getInductionVars(), ends)) {
      auto [loop, step] = cut;
      std::optional<int64_t> size = getConstantIntValue(step), total = getConstantIntValue(end);
      bool divides = size == 1 || (size && total && *total % *size == 0);
      block.offsets[loop] = start;
      block.sizes[loop] = divides ? step : index.clamp(step, start, end);
    }
    Box box = fusion.resultBox(index, block, zeros);
    Value shared = forall.getRegionIterArgs()[0];
    Value computed = computeBlock(sliceOf(index, shared, box));
    builder.setInsertionPointToStart(forall.getTerminator().getBody());
    tensor::ParallelInsertSliceOp::create(builder, index.loc, computed, shared, box.offsets,
                                          box.sizes, Indices(box.sizes.size(), index.constant(1)));
    return forall.getResult(0);
  }
};

/// Whether rhs is used so little, or is so small, that a packed copy would not pay for itself.
bool prefersPlainRhs(const Matmul &matmul, const Machine &cpu, int64_t rows) {
  int64_t allRows = matmul.extent(matmul.m), depth = matmul.extent(matmul.k),
          columns = matmul.extent(matmul.n);
  if (ShapedType::isStatic(allRows) && allRows <= rows)
    return true;
  std::optional<PackedTile> packed = PackedTile::of(matmul.rhs->get());
  std::optional<PackView> view = packed ? PackView::of(packed->pack) : std::nullopt;
  if (!view)
    return false;
  RankedTensorType plain = view->plain.getType();
  int64_t bytes = plain.getElementTypeBitWidth() / 8;
  if (bytes < 4 || ShapedType::isDynamic(depth) || ShapedType::isDynamic(columns))
    return false;
  // Before AVX-512, the mask for the last columns takes a register from the sums. Over many rows,
  // that costs more than packing.
  bool spills = cpu.vectorBits < 512 && allRows > 32 * rows &&
                plain.getShape().back() % lanesOf(matmul, cpu) != 0;
  if (!spills && depth * columns * bytes <= cpu.l1Bytes / 2)
    return true;
  // With narrow registers a tile takes one cache line of each row, which unpacked straddles two.
  int64_t mostRereads = cpu.vectorBits == 512 ? 64 : 8;
  // Rows that lie a multiple of 512 bytes apart fall into too few sets of the caches.
  return ShapedType::isStatic(allRows) && allRows <= mostRereads * rows &&
         plain.getShape().back() * bytes % 512 != 0;
}

struct RegisterTiles : TargetPass<RegisterTiles> {
  static constexpr llvm::StringLiteral argument = "tile-register-tiles";
  static constexpr llvm::StringLiteral description =
      "Cuts each matmul into tiles of C that fit in the vector registers, and pulls a fill, bias "
      "or ReLU into the same loops. Each element of C is then read and written once.";

  ListOption<int64_t> tileSizes{
      *this, "tile-sizes",
      llvm::cl::desc("The rows and columns of a tile; if absent they follow the registers")};
  Option<unsigned> threads{*this, "threads", llvm::cl::desc("How many threads will share the work"),
                           llvm::cl::init(1)};

  llvm::Error applyFor(const Machine &cpu) {
    if (llvm::Error error = checkSizes("tile-sizes", *tileSizes, 2))
      return error;
    if (threads == 0)
      return makeError("threads is 0; it must be at least 1");
    return rewriteMatmuls(getOperation(), "TileToRegisters", [&](auto &matmul, auto &rewriter) {
      return tile(matmul, rewriter, cpu);
    });
  }

  /// The widest tile that divides the columns, in whole registers if possible.
  llvm::Expected<int64_t> tileColumns(const Matmul &matmul, const Machine &cpu) const {
    int64_t extent = matmul.extent(matmul.n.back()), lanes = lanesOf(matmul, cpu);
    if (runsAlongK(matmul)) {
      // Each element of the tile takes a register.
      int64_t columns = std::min<int64_t>(8, cpu.vectorRegisters / 2 / matmul.extent(matmul.m));
      while (columns > 1 && (ShapedType::isDynamic(extent) || extent % columns))
        --columns;
      return columns;
    }
    if (ShapedType::isDynamic(extent))
      return makeError(
          "its rows have a dynamic length; pack it into blocks of a fixed width first");
    int64_t widest = tileSizes.empty() ? widestTile(matmul, cpu) : tileSizes[1];
    if (extent <= widest)
      return extent;
    if (tileSizes.empty() && extent % panelWidth(matmul, cpu) == 0)
      return panelWidth(matmul, cpu);
    for (int64_t unit : {lanes, int64_t(1)})
      for (int64_t columns = widest / unit * unit; columns >= std::min(lanes, widest);
           columns -= unit)
        if (extent % columns == 0)
          return columns;
    return makeError("no width from {0} to {1} divides its {2} columns; pack it first", lanes,
                     widest, extent);
  }

  llvm::Error tile(const Matmul &matmul, PatternRewriter &rewriter, const Machine &cpu) const {
    llvm::Expected<int64_t> columns = tileColumns(matmul, cpu);
    if (!columns)
      return columns.takeError();
    SmallVector<unsigned> tileLoops = {matmul.n.back()};
    int64_t rows = 1;
    if (std::optional<unsigned> loop = rowLoopOf(matmul)) {
      tileLoops.insert(tileLoops.begin(), *loop);
      rows = tileSizes.empty() ? tileRows(matmul, cpu, *columns) : tileSizes[0];
    }
    TileNest nest{{rewriter, matmul.op.getLoc()},
                  matmul,
                  rows,
                  *columns,
                  lanesOf(matmul, cpu),
                  splitWork(matmul, cpu, threads),
                  tileLoops,
                  TileFusion(matmul, tileLoops, *columns),
                  prefersPlainRhs(matmul, cpu, rows)};
    Operation *last = nest.fusion.last();
    rewriter.setInsertionPoint(last);
    Value result = rewriter.createOrFold<tensor::CastOp>(matmul.op.getLoc(), last->getResultTypes(),
                                                         nest.create());
    replaceAndPrune(rewriter, last, result);
    return llvm::Error::success();
  }
};

PassRegistration<RegisterTiles> registration;

} // namespace
} // namespace tilescope
