#include "passes/pack/AlongRows.h"

#include "core/base/Error.h"
#include "passes/pack/Elementwise.h"
#include "passes/pack/KernelShape.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace tilescope {

bool sumsBytes(linalg::GenericOp op) {
  Block *body = op.getBody();
  if (!op.hasPureTensorSemantics() || !op.isSingleInputOutput() || !op.getNumReductionLoops() ||
      body->getOperations().size() != 3 || !body->getArgument(0).getType().isInteger(8))
    return false;
  auto add = body->back().getOperand(0).getDefiningOp<arith::AddIOp>();
  Operation *extension = add ? add.getRhs().getDefiningOp() : nullptr;
  return isa_and_nonnull<arith::ExtSIOp, arith::ExtUIOp>(extension) &&
         add.getType().isInteger(32) && add.getLhs() == body->getArgument(1) &&
         extension->getOperand(0) == body->getArgument(0);
}

namespace {
/// One side of the products: rows of a tensor, or a row of ones if there is no tensor.
struct Rows {
  Value tensor;
  /// Each row's indices but the last.
  SmallVector<Indices> starts;
  bool isUnsigned;
};

struct RowProducts {
  IndexBuilder index;
  Rows lhs, rhs;
  VectorType sumType;
  /// How many neighbours along K go to one lane.
  int64_t group;

  SmallVector<Value> read(const Rows &rows, OpFoldResult column, bool inBounds) const {
    OpBuilder &builder = index.builder;
    Type element = getElementTypeOrSelf(rows.tensor ? rows.tensor : lhs.tensor);
    auto grouped = VectorType::get({sumType.getNumElements(), group}, element);
    return llvm::map_to_vector(rows.starts, [&](Indices at) {
      Value row;
      if (rows.tensor) {
        at.push_back(column);
        Value zero = arith::ConstantOp::create(builder, index.loc, builder.getZeroAttr(element));
        row = vector::TransferReadOp::create(
            builder, index.loc, VectorType::get({grouped.getNumElements()}, element), rows.tensor,
            index.values(at), zero, ArrayRef<bool>{inBounds});
        row = vector::ShapeCastOp::create(builder, index.loc, grouped, row);
      } else {
        row = arith::ConstantOp::create(builder, index.loc, builder.getOneAttr(grouped));
      }
      return extendTo(builder, index.loc, row, sumType.getElementType(), rows.isUnsigned);
    });
  }

  SmallVector<Value> accumulate(OpFoldResult begin, OpFoldResult end, ValueRange sums,
                                bool inBounds) const {
    AffineExpr lane, member;
    bindDims(index.loc.getContext(), lane, member);
    auto step = [&](OpFoldResult column, ValueRange carried) {
      SmallVector<Value> left = read(lhs, column, inBounds), right = read(rhs, column, inBounds);
      return llvm::map_to_vector(llvm::seq(carried.size()), [&](size_t sum) -> Value {
        return vector::ContractionOp::create(
            index.builder, index.loc, left[sum / right.size()], right[sum % right.size()],
            carried[sum], ArrayRef<ArrayRef<AffineExpr>>{{lane, member}, {lane, member}, {lane}},
            ArrayRef{vector::IteratorType::parallel, vector::IteratorType::reduction});
      });
    };
    return index.loop(begin, end, sumType.getNumElements() * group, sums, step);
  }

  SmallVector<Value> create(OpFoldResult length) const {
    Value zeros =
        arith::ConstantOp::create(index.builder, index.loc, index.builder.getZeroAttr(sumType));
    OpFoldResult whole = index.roundDown(length, sumType.getNumElements() * group);
    SmallVector<Value> sums(lhs.starts.size() * rhs.starts.size(), zeros);
    sums = accumulate(whole, length, accumulate(index.constant(0), whole, sums, true), false);
    return llvm::map_to_vector(sums, [&](Value sum) -> Value {
      return vector::ReductionOp::create(index.builder, index.loc, vector::CombiningKind::ADD, sum,
                                         arith::FastMathFlags::reassoc);
    });
  }
};
} // namespace

SmallVector<Value> multiplyRows(const IndexBuilder &index, const Matmul &tile, const Machine &cpu) {
  auto rowsOf = [&](OpOperand *operand, ArrayRef<unsigned> loops, bool isUnsigned) {
    Rows rows{operand->get(), {}, isUnsigned};
    for (int64_t row : llvm::seq(tile.extent(loops)))
      rows.starts.emplace_back(loops.size(), index.constant(row));
    return rows;
  };
  return RowProducts{index, rowsOf(tile.lhs, tile.m, tile.body.lhsUnsigned),
                     rowsOf(tile.rhs, tile.n, tile.body.rhsUnsigned),
                     VectorType::get({lanesOf(tile, cpu)}, tile.elementType(tile.init)),
                     hasDotProduct(tile, cpu) ? vnniFactor(tile.elementType(tile.lhs)) : 1}
      .create(tile.extent(index.builder, tile.k.back()));
}

llvm::Error vectorizeRowSums(linalg::GenericOp op, PatternRewriter &rewriter, const Machine &cpu) {
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  if (!maps[0].isIdentity() || maps[1] != maps[0].dropResult(op.getNumLoops() - 1))
    return makeError("it does not sum along the last dimension alone");
  IndexBuilder index(rewriter, op.getLoc());
  Value input = op.getInputs()[0];
  bool isUnsigned = !op.getBody()->getOps<arith::ExtUIOp>().empty();
  Indices sizes = tensor::getMixedSizes(rewriter, index.loc, input);
  OpFoldResult length = sizes.pop_back_val();
  auto sumRow = [&](const Indices &row, ValueRange totals) {
    // The ones get the other signedness, which is what vpdpbusd takes.
    RowProducts products{index,
                         {input, {row}, isUnsigned},
                         {nullptr, {row}, !isUnsigned},
                         VectorType::get({cpu.vectorBits / 32}, rewriter.getI32Type()),
                         4};
    Value sum = products.create(length)[0];
    Value before = tensor::ExtractOp::create(rewriter, index.loc, totals[0], index.values(row));
    Value total = arith::AddIOp::create(rewriter, index.loc, before, sum);
    return SmallVector<Value>{
        tensor::InsertOp::create(rewriter, index.loc, total, totals[0], index.values(row))};
  };
  auto levels =
      llvm::map_to_vector(sizes, [](OpFoldResult size) { return IndexBuilder::Level{size}; });
  rewriter.replaceOp(op, index.nest(levels, op.getOutputs(), sumRow));
  return llvm::Error::success();
}

llvm::Error vectorizeExtension(linalg::GenericOp op, PatternRewriter &rewriter,
                               const Machine &cpu) {
  std::optional<Extension> extension = Extension::of(op.getResult(0));
  auto type = cast<ShapedType>(op.getResult(0).getType());
  if (!extension || !type.hasStaticShape() || type.getRank() == 0)
    return makeError("it does not extend rows of a static size");
  IndexBuilder index(rewriter, op.getLoc());
  int64_t length = type.getShape().back();
  int64_t lanes = std::min<int64_t>(llvm::bit_floor<uint64_t>(length),
                                    cpu.vectorBits / type.getElementTypeBitWidth());
  auto narrow = VectorType::get({lanes}, getElementTypeOrSelf(extension->source));
  auto levels = llvm::map_to_vector(type.getShape().drop_back(), [&](int64_t size) {
    return IndexBuilder::Level{index.constant(size)};
  });
  auto extendRow = [&](const Indices &row, ValueRange buffer) {
    auto copy = [&](OpFoldResult column, ValueRange carried) {
      SmallVector<Value> at = index.values(row);
      at.push_back(index.value(column));
      Value read = vector::TransferReadOp::create(rewriter, index.loc, narrow, extension->source,
                                                  at, std::nullopt, ArrayRef<bool>{true});
      Value wide = extendTo(rewriter, index.loc, read, extension->element, extension->isUnsigned);
      return SmallVector<Value>{vector::TransferWriteOp::create(
                                    rewriter, index.loc, wide, carried[0], at, ArrayRef<bool>{true})
                                    .getResult()};
    };
    SmallVector<Value> done =
        index.loop(index.constant(0), index.constant(length / lanes * lanes), lanes, buffer, copy);
    // The last vector steps back to end with the row.
    return length % lanes ? copy(index.constant(length - lanes), done) : done;
  };
  rewriter.replaceOp(op, index.nest(levels, op.getOutputs(), extendRow));
  return llvm::Error::success();
}

} // namespace tilescope
