#include "passes/common/TilePass.h"
#include "passes/pack/AlongRows.h"
#include "passes/pack/Elementwise.h"
#include "passes/pack/KernelShape.h"
#include "passes/pack/Piece.h"
#include "passes/pack/PlainOperands.h"

#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tilescope {
namespace {

constexpr int64_t mostAccumulators = 256;

/// Builds the loops over K, which carry one accumulator for each piece.
struct Kernel {
  IndexBuilder index;
  const Matmul &matmul;
  ArrayRef<Piece> pieces;
  /// The k loops that are walked, and the VNNI group, which is not.
  ArrayRef<unsigned> walked;
  std::optional<unsigned> group;
  int64_t depthStep;
  std::optional<PlainRhs> plainRhs = {};
  std::optional<PlainLhs> plainLhs = {};
  /// Whether the current loop is the one over the group that `plainLhs` has to pad.
  bool inTail = false;

  /// The operands that the current iteration has read, by their row or column.
  std::map<int64_t, Value> rows = {}, columns = {}, plainRuns = {};

  /// The loops that a vector of `operand` spans, in the order that the instructions want.
  SmallVector<unsigned> vectorLoops(OpOperand *operand, const Piece &piece) const {
    SmallVector<unsigned> loops;
    if (operand != matmul.rhs && piece.shape.size() > 1)
      loops.push_back(matmul.m.back());
    if (operand != matmul.init)
      loops.push_back(walked.back());
    if (operand != matmul.lhs)
      loops.push_back(matmul.n.back());
    if (operand != matmul.init && group)
      loops.push_back(*group);
    return loops;
  }

  Indices indicesOf(OpOperand *operand, const Indices &depth, int64_t row, int64_t column) const {
    return llvm::map_to_vector(matmul.loopsOf(operand), [&](unsigned loop) {
      if (llvm::is_contained(walked, loop))
        return depth[positionOf(loop, walked)];
      if (loop == group)
        return index.constant(0);
      return index.constant(loop == matmul.n.back() ? column : row);
    });
  }

  /// Interleaves a cache line of each plain row at a time, and hands out the pieces of that.
  Value readPlain(const Piece &piece, const Indices &depth, VectorType type) {
    int64_t factor = plainRhs->view.group();
    int64_t run = std::gcd(matmul.extent(matmul.n.back()), piece.columns() * factor);
    int64_t start = piece.column / run * run;
    Value &whole = plainRuns[start];
    if (!whole)
      whole = plainRhs->read(index, indicesOf(matmul.rhs, depth, 0, start), run);
    Value part = index.builder.createOrFold<vector::ExtractStridedSliceOp>(
        index.loc, whole, (piece.column - start) * factor, piece.columns() * factor, 1);
    return vector::ShapeCastOp::create(index.builder, index.loc, type, part);
  }

  Value read(OpOperand *operand, const Piece &piece, const Indices &depth) {
    bool isLhs = operand == matmul.lhs;
    Value &vector = isLhs ? rows[piece.row] : columns[piece.column];
    if (vector)
      return vector;
    SmallVector<unsigned> loops = vectorLoops(operand, piece);
    auto shape = llvm::map_to_vector(loops, [&](unsigned loop) {
      if (loop == group)
        return matmul.extent(loop);
      if (loop == walked.back())
        return depthStep;
      return loop == matmul.n.back() ? piece.columns() : piece.rows();
    });
    auto type = VectorType::get(shape, matmul.elementType(operand));
    if (!isLhs && plainRhs)
      vector = readPlain(piece, depth, type);
    else if (isLhs && plainLhs)
      vector = vector::ShapeCastOp::create(
          index.builder, index.loc, type,
          plainLhs->read(index, indicesOf(operand, depth, piece.row, 0), !inTail));
    else
      vector = vector::TransferReadOp::create(
          index.builder, index.loc, type, operand->get(),
          index.values(indicesOf(operand, depth, piece.row, piece.column)), std::nullopt,
          mapOnto(matmul.loopsOf(operand), loops, type.getContext()),
          ArrayRef<bool>(SmallVector<bool>(shape.size(), true)));
    // A vector.contract extends its operands itself, but only as signed and only both alike.
    const MultiplyAdd &body = matmul.body;
    if (body.lhsUnsigned || body.rhsUnsigned ||
        matmul.elementType(matmul.lhs) != matmul.elementType(matmul.rhs))
      vector = extendTo(index.builder, index.loc, vector, matmul.elementType(matmul.init),
                        isLhs ? body.lhsUnsigned : body.rhsUnsigned);
    return vector;
  }

  Value contract(const Piece &piece, const Indices &depth, Value sum) {
    Value rhs = read(matmul.rhs, piece, depth), lhs = read(matmul.lhs, piece, depth);
    SmallVector<unsigned> loops = vectorLoops(matmul.init, piece);
    SmallVector<vector::IteratorType> iterators(loops.size(), vector::IteratorType::parallel);
    loops.push_back(walked.back());
    if (group)
      loops.push_back(*group);
    iterators.resize(loops.size(), vector::IteratorType::reduction);
    auto indices = [&](OpOperand *operand) {
      return mapOnto(loops, vectorLoops(operand, piece), sum.getContext()).getResults();
    };
    return vector::ContractionOp::create(
        index.builder, index.loc, lhs, rhs, sum,
        ArrayRef{indices(matmul.lhs), indices(matmul.rhs), indices(matmul.init)}, iterators);
  }

  SmallVector<Value> create(ValueRange inits) {
    auto levels = llvm::map_to_vector(walked, [&](unsigned loop) {
      return IndexBuilder::Level{matmul.extent(index.builder, loop)};
    });
    levels.back().step = depthStep;
    auto step = [&](const Indices &depth, ValueRange sums) {
      rows = columns = plainRuns = {};
      return llvm::map_to_vector(llvm::seq(pieces.size()), [&](size_t piece) {
        return contract(pieces[piece], depth, sums[piece]);
      });
    };
    if (!plainLhs)
      return index.nest(levels, inits, step);
    OpFoldResult end = levels[0].end;
    levels[0].end = index.clamp(plainLhs->wholeGroups(index), index.constant(0), end);
    SmallVector<Value> sums = index.nest(levels, inits, step);
    inTail = true;
    return index.loop(levels[0].end, end, 1, sums, [&](OpFoldResult depth, ValueRange carried) {
      return step({depth}, carried);
    });
  }
};

/// Where a tile's last value goes: straight into the tensor that it is inserted into, if any.
struct Destination {
  /// The op whose result the written tensor replaces.
  Operation *replaced;
  tensor::InsertSliceOp insert;

  explicit Destination(Operation *last) : replaced(last) {
    auto onlyUser = [](Operation *op) { return op->hasOneUse() ? *op->user_begin() : nullptr; };
    Operation *source = last;
    if (auto crop = dyn_cast_or_null<tensor::ExtractSliceOp>(onlyUser(last));
        crop && cropsColumns(crop))
      source = crop;
    auto user = dyn_cast_or_null<tensor::InsertSliceOp>(onlyUser(source));
    if (user && user.getSource() == source->getResult(0) && user->getBlock() == last->getBlock()) {
      replaced = source;
      insert = user;
    }
  }

  static bool cropsColumns(tensor::ExtractSliceOp crop) {
    return crop.hasZeroOffset() && crop.hasUnitStride() &&
           crop.getType().getShape().drop_back() == crop.getSourceType().getShape().drop_back() &&
           crop.getType().getRank() == crop.getSourceType().getRank();
  }

  Value create(OpBuilder &builder) {
    if (!insert)
      return cast<linalg::LinalgOp>(replaced).getDpsInits()[0];
    return tensor::ExtractSliceOp::create(builder, insert.getLoc(), insert.getSourceType(),
                                          insert.getDest(), insert.getMixedOffsets(),
                                          insert.getMixedSizes(), insert.getMixedStrides());
  }
};

void addRowProducts(const IndexBuilder &index, const Matmul &matmul, const Machine &cpu,
                    ArrayRef<Piece> pieces, MutableArrayRef<Value> sums) {
  SmallVector<Value> products = multiplyRows(index, matmul, cpu);
  for (auto [piece, sum] : llvm::zip(pieces, sums)) {
    Value part = vector::FromElementsOp::create(
        index.builder, index.loc, sum.getType(),
        ArrayRef(products).slice(piece.row * matmul.extent(matmul.n) + piece.column,
                                 piece.columns()));
    sum =
        vector::makeArithReduction(index.builder, index.loc, vector::CombiningKind::ADD, part, sum);
  }
}

struct Vectorize : TargetPass<Vectorize> {
  static constexpr llvm::StringLiteral argument = "tile-vectorize";
  static constexpr llvm::StringLiteral description =
      "Turns each register tile into a loop over K of vector.contract ops, one for each register. "
      "The loop carries the accumulators, so they never go through memory.";

  ListOption<int64_t> vectorSizes{
      *this, "vector-sizes",
      llvm::cl::desc("The M, N and K of one contraction; if absent, one row of one register")};

  llvm::Error applyFor(const Machine &cpu) {
    if (llvm::Error error = checkSizes("vector-sizes", *vectorSizes, 3))
      return error;
    return Rewrites(getOperation())
        .add<linalg::LinalgOp>(
            "VectorizeRegisterTile",
            [&](auto op, auto &rewriter) { return vectorize(op, rewriter, cpu); },
            resemblesContraction)
        .add<linalg::GenericOp>(
            "VectorizeRowSums",
            [&](auto op, auto &rewriter) { return vectorizeRowSums(op, rewriter, cpu); }, sumsBytes)
        .add<linalg::GenericOp>(
            "VectorizeRowExtension",
            [&](auto op, auto &rewriter) { return vectorizeExtension(op, rewriter, cpu); },
            [](linalg::GenericOp op) { return op->hasAttr(extendsRowsAttribute); })
        .apply();
  }

  /// In the order that keeps fewest operands live: the shorter side of the tile is the inner one.
  llvm::Expected<SmallVector<Piece>> cutIntoPieces(const Matmul &matmul, const Machine &cpu) const {
    auto type = cast<ShapedType>(matmul.init->get().getType());
    if (!type.hasStaticShape() || !matmul.batch.empty() || matmul.m.size() > 1 ||
        matmul.n.size() > 1 || matmul.loopsOf(matmul.init).back() != matmul.n.back())
      return makeError("its result is {0}; a register tile has fixed rows and columns only", type);
    int64_t rows = matmul.extent(matmul.m), columns = matmul.extent(matmul.n);
    int64_t height = vectorSizes.empty() ? 1 : std::gcd(rows, vectorSizes[0]);
    int64_t width = vectorSizes.empty() ? lanesOf(matmul, cpu) : vectorSizes[1];
    int64_t down = rows / height, across = llvm::divideCeilSigned(columns, width);
    if (down * across > mostAccumulators)
      return makeError("{0} needs {1} accumulators, and the limit is {2}; tile it first", type,
                       down * across, mostAccumulators);
    SmallVector<Piece> pieces;
    for (int64_t row = 0; row < rows; row += height)
      for (int64_t column = 0; column < columns; column += width) {
        pieces.push_back({row, column, {height, std::min(width, columns - column)}});
        if (height == 1)
          pieces.back().shape.erase(pieces.back().shape.begin());
      }
    if (down < across)
      std::ranges::stable_sort(pieces, {}, &Piece::column);
    return pieces;
  }

  Kernel planKernel(const IndexBuilder &index, const Matmul &matmul, ArrayRef<Piece> pieces) const {
    Kernel kernel{index, matmul, pieces, matmul.k, std::nullopt, 1};
    if (matmul.endsInVnniGroup())
      kernel.group = kernel.walked.consume_back();
    if (int64_t depth = matmul.extent(kernel.walked.back());
        !vectorSizes.empty() && ShapedType::isStatic(depth))
      kernel.depthStep = std::gcd(depth, vectorSizes[2]);
    if (matmul.op->hasAttr(readsPlainRhsAttribute) && kernel.depthStep == 1 &&
        matmul.endsInVnniGroup() == matmul.inVnniLayout() &&
        pieces.front().columns() == pieces.back().columns())
      kernel.plainRhs = PlainRhs::of(matmul);
    if (vectorSizes.empty())
      kernel.plainLhs = PlainLhs::of(matmul);
    return kernel;
  }

  llvm::Error vectorize(linalg::LinalgOp op, PatternRewriter &rewriter, const Machine &cpu) const {
    // A tile that runs along K has one column where their number is dynamic or prime.
    llvm::Expected<Matmul> matmul = Matmul::of(op, /*fewestColumns=*/1);
    if (!matmul)
      return matmul.takeError();
    if (matmul->extent(matmul->n) == 1 && !runsAlongK(*matmul))
      return Matmul::of(op).takeError();
    llvm::Expected<SmallVector<Piece>> pieces = cutIntoPieces(*matmul, cpu);
    if (!pieces)
      return pieces.takeError();
    IndexBuilder index(rewriter, op.getLoc());
    AffineMap identity = rewriter.getMultiDimIdentityMap(op.getRank(matmul->init));
    SmallVector<Value> sums = llvm::map_to_vector(*pieces, [&](const Piece &piece) {
      return PieceBuilder{index, piece}.read(matmul->init->get(), identity);
    });
    if (vectorSizes.empty() && runsAlongK(*matmul) &&
        matmul->loopsOf(matmul->lhs).back() == matmul->loopsOf(matmul->rhs).back())
      addRowProducts(index, *matmul, cpu, *pieces, sums);
    else
      sums = planKernel(index, *matmul, *pieces).create(sums);

    Operation *last = op;
    while (linalg::LinalgOp user = fusibleUserOf(last->getResult(0)))
      last = user;
    Destination destination(last);
    rewriter.setInsertionPoint(destination.insert ? destination.insert : last);
    if (vectorSizes.empty()) {
      // Bufferization takes cubic time over a chain of writes, so registers go out as one vector.
      auto tile = cast<ShapedType>(op->getResult(0).getType());
      Value whole = ub::PoisonOp::create(rewriter, index.loc,
                                         VectorType::get(tile.getShape(), tile.getElementType()));
      for (auto [piece, sum] : llvm::zip(*pieces, sums))
        whole = rewriter.createOrFold<vector::InsertStridedSliceOp>(
            index.loc, sum, whole, piece.position(tile.getRank()), ArrayRef<int64_t>{1});
      *pieces = {{0, 0, llvm::to_vector(tile.getShape())}};
      sums = {whole};
    }
    for (auto [piece, sum] : llvm::zip(*pieces, sums)) {
      PieceBuilder builder{index, piece};
      builder.known.map(op->getResult(0), sum);
      sum = builder.read(last->getResult(0), identity);
    }
    Value tensor = destination.create(rewriter);
    for (auto [piece, sum] : llvm::zip(*pieces, sums))
      tensor = PieceBuilder{index, piece}.write(sum, tensor, identity);
    replaceAndPrune(rewriter, destination.replaced, tensor);
    return llvm::Error::success();
  }
};

PassRegistration<Vectorize> registration;

} // namespace
} // namespace tilescope
