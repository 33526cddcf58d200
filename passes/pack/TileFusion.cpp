#include "passes/pack/TileFusion.h"

#include "passes/pack/Elementwise.h"

#include "mlir/Dialect/Tensor/Utils/Utils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;

namespace tilescope {

Box Box::pick(ArrayRef<unsigned> dims) const {
  Box picked;
  for (unsigned dim : dims) {
    picked.offsets.push_back(offsets[dim]);
    picked.sizes.push_back(sizes[dim]);
  }
  return picked;
}

Value sliceOf(const IndexBuilder &index, Value tensor, const Box &box,
              function_ref<bool(unsigned)> keep) {
  SmallVector<int64_t> shape;
  for (auto [dim, size] : llvm::enumerate(decomposeMixedValues(box.sizes).first))
    if (!keep || keep(dim))
      shape.push_back(size);
  auto type = RankedTensorType::get(shape, getElementTypeOrSelf(tensor));
  return index.builder.createOrFold<tensor::ExtractSliceOp>(
      index.loc, type, tensor, box.offsets, box.sizes,
      Indices(box.sizes.size(), index.constant(1)));
}

/// The unpack of the matmul's result, if it only undoes a pack of the init into panels of
/// `columns`.
static linalg::UnPackOp panelUnpack(const Matmul &matmul, int64_t columns) {
  Operation *op = matmul.op;
  auto pack = matmul.init->get().getDefiningOp<linalg::PackOp>();
  auto unpack = op->hasOneUse() ? dyn_cast<linalg::UnPackOp>(*op->user_begin()) : nullptr;
  auto makesPanels = [&](auto relayout) {
    return relayout.getStaticInnerTiles() == ArrayRef(columns) &&
           relayout.getOuterDimsPerm().empty() &&
           relayout.getInnerDimsPos() == pack.getInnerDimsPos();
  };
  if (!pack || !unpack || !makesPanels(pack) || !makesPanels(unpack) ||
      unpack.getDest() != pack.getSource() || unpack->getBlock() != op->getBlock() ||
      matmul.n.size() < 2)
    return nullptr;
  SmallVector<unsigned> loops = matmul.loopsOf(matmul.init);
  bool alongColumns = loops.back() == matmul.n.back() &&
                      loops[pack.getInnerDimsPos()[0]] == matmul.n[matmul.n.size() - 2];
  return alongColumns ? unpack : nullptr;
}

/// Whether `from` can be delayed until `to` without passing a side effect.
static bool nothingHappensBetween(Operation *from, Operation *to) {
  return llvm::all_of(llvm::make_range(from->getIterator(), to->getIterator()),
                      [](Operation &op) { return isMemoryEffectFree(&op); });
}

/// The op that makes `tensor`, if it is worth doing again for each tile.
static linalg::LinalgOp fusibleProducer(Value tensor) {
  linalg::LinalgOp op = asFusibleElementwise(tensor.getDefiningOp());
  if (!op)
    return nullptr;
  bool expands = llvm::none_of(op->getOpOperands(), [&](OpOperand &operand) {
    return op.payloadUsesValueFromOperand(&operand) &&
           op.getMatchingIndexingMap(&operand).isPermutation();
  });
  auto onlyTakesShape = [](Operation *user) { return isa<tensor::DimOp, linalg::UnPackOp>(user); };
  return expands || llvm::count_if(op->getUsers(), std::not_fn(onlyTakesShape)) == 1 ? op : nullptr;
}

TileFusion::TileFusion(const Matmul &matmul, ArrayRef<unsigned> tileLoops, int64_t columns)
    : chain{matmul.op}, init(matmul.init->get()), resultLoops(matmul.loopsOf(matmul.init)),
      columnLoop(tileLoops.back()), columns(columns) {
  if (linalg::UnPackOp unpack = panelUnpack(matmul, columns)) {
    chain.push_back(unpack);
    init = unpack.getDest();
    panelDim = unpack.getInnerDimsPos()[0];
    int64_t size = unpack.getDestType().getDimSize(*panelDim);
    overhangs = ShapedType::isDynamic(size) || size % columns;
    resultLoops.pop_back();
  }
  for (auto [dim, loop] : llvm::enumerate(resultLoops))
    if (llvm::is_contained(tileLoops, loop) || dim == panelDim)
      tileDims.push_back(dim);
  size_t bare = chain.size();
  while (linalg::LinalgOp user = fusibleUserOf(last()->getResult(0))) {
    if (!nothingHappensBetween(last(), user))
      break;
    chain.push_back(user);
  }
  // A function must not return its argument's buffer, or the caller would have to be given a copy.
  auto argument = dyn_cast<BlockArgument>(init);
  bool belongsToCaller = argument && isa<FunctionOpInterface>(argument.getOwner()->getParentOp());
  inPlace = chain.size() == bare && !belongsToCaller && !fusibleProducer(init) &&
            !matchPattern(init, m_Constant());
}

Value TileFusion::createDestination(const IndexBuilder &index) {
  resultSizes = sizesOf(index.builder, index.loc, init);
  if (inPlace)
    return init;
  return tensor::EmptyOp::create(index.builder, index.loc, resultSizes,
                                 getElementTypeOrSelf(last()->getResult(0)));
}

std::optional<OpFoldResult> TileFusion::overhungColumns() const {
  return overhangs ? std::optional(resultSizes[*panelDim]) : std::nullopt;
}

Box TileFusion::resultBox(const IndexBuilder &index, const Box &loops, const Indices &origin,
                          bool whole) const {
  Box box = loops.pick(resultLoops);
  if (!panelDim)
    return box;
  OpFoldResult &offset = box.offsets[*panelDim], &size = box.sizes[*panelDim];
  offset = index.add(index.constant(0), offset, columns);
  size = index.add(index.constant(0), size, columns);
  if (overhangs && !whole)
    size = index.clamp(size, index.add(offset, origin[resultLoops[*panelDim]], columns),
                       resultSizes[*panelDim]);
  return box;
}

struct TileFusion::Tile {
  const IndexBuilder &index;
  /// Where the tile lies in the whole result.
  Box box;
  /// The size of each of the result's dimensions in a tile that does not overhang.
  SmallVector<int64_t> shape;
  /// The tile of each tensor that is computed here.
  IRMapping computed;
};

/// The tile of an operand that `map` indexes, padded with zeros where it overhangs.
Value TileFusion::tileOf(Tile &tile, Value tensor, AffineMap map) const {
  if (!isa<RankedTensorType>(tensor.getType()))
    return tensor;
  if (map.isIdentity() && tile.computed.contains(tensor))
    return tile.computed.lookup(tensor);
  if (linalg::LinalgOp producer = map.isIdentity() ? fusibleProducer(tensor) : nullptr)
    return cloneOnTile(tile, producer);
  SmallVector<unsigned> dims = loopsIn(map);
  SmallVector<int64_t> shape;
  for (unsigned dim : dims)
    if (llvm::is_contained(tileDims, dim))
      shape.push_back(tile.shape[dim]);
  Value slice = sliceOf(tile.index, tensor, tile.box.pick(dims), [&](unsigned result) {
    return llvm::is_contained(tileDims, dims[result]);
  });
  auto whole = RankedTensorType::get(shape, getElementTypeOrSelf(tensor));
  if (slice.getType() == whole)
    return slice;
  OpBuilder &builder = tile.index.builder;
  Value zero = arith::ConstantOp::create(builder, tile.index.loc,
                                         builder.getZeroAttr(whole.getElementType()));
  return tensor::createPadHighOp(whole, slice, zero, false, tile.index.loc, builder);
}

Value TileFusion::cloneOnTile(Tile &tile, linalg::LinalgOp op) const {
  OpBuilder &builder = tile.index.builder;
  llvm::SmallBitVector dropped(resultLoops.size(), true);
  for (unsigned dim : tileDims)
    dropped.reset(dim);
  SmallVector<Value> operands;
  SmallVector<AffineMap> maps;
  for (OpOperand &operand : op->getOpOperands()) {
    AffineMap map = op.getMatchingIndexingMap(&operand);
    maps.push_back(projectDims(map, dropped, /*compressDimsFlag=*/true).dropZeroResults());
    SplatElementsAttr splat;
    if (op.isDpsInput(&operand) && matchPattern(operand.get(), m_Constant(&splat))) {
      // As a tensor, it would be read from memory.
      operands.push_back(
          arith::ConstantOp::create(builder, op.getLoc(), splat.getSplatValue<TypedAttr>()));
      maps.back() = AffineMap::get(tileDims.size(), 0, builder.getContext());
    } else if (op.isDpsInit(&operand) && !op.payloadUsesValueFromOperand(&operand))
      operands.push_back(tensor::EmptyOp::create(
          builder, op.getLoc(),
          llvm::map_to_vector(tileDims, [&](unsigned dim) { return tile.shape[dim]; }),
          getElementTypeOrSelf(operand.get())));
    else
      operands.push_back(tileOf(tile, operand.get(), map));
  }
  SmallVector<utils::IteratorType> iterators(tileDims.size(), utils::IteratorType::parallel);
  Operation *copy =
      isa<linalg::FillOp>(op)
          ? mlir::clone(builder, op.getOperation(), operands.back().getType(), operands)
          : cloneAsGeneric(builder, op, ArrayRef(operands).drop_back(), operands.back(), maps,
                           iterators);
  tile.computed.map(op->getResult(0), copy->getResult(0));
  return copy->getResult(0);
}

Value TileFusion::computeTile(const IndexBuilder &index, const Box &loops, const Indices &origin,
                              bool whole, Value block, function_ref<Value(Value)> multiply) {
  Box inBlock = resultBox(index, loops, origin, whole);
  Tile tile{index, inBlock, decomposeMixedValues(loops.pick(resultLoops).sizes).first};
  if (panelDim)
    tile.shape[*panelDim] = *getConstantIntValue(loops.sizes[columnLoop]);
  AffineMap identity = index.builder.getMultiDimIdentityMap(resultLoops.size());
  if (!inPlace)
    for (auto [dim, loop] : llvm::enumerate(resultLoops))
      tile.box.offsets[dim] =
          index.add(inBlock.offsets[dim], origin[loop], dim == panelDim ? columns : 1);
  Value value = multiply(tileOf(tile, inPlace ? block : init, identity));
  for (Operation *op : chain) {
    if (op != chain.front() && !isa<linalg::UnPackOp>(op))
      value = cloneOnTile(tile, cast<linalg::LinalgOp>(op));
    tile.computed.map(op->getResult(0), value);
  }
  Box inside = inBlock.pick(tileDims);
  inside.offsets.assign(tileDims.size(), index.constant(0));
  return tensor::InsertSliceOp::create(index.builder, index.loc, sliceOf(index, value, inside),
                                       block, inBlock.offsets, inBlock.sizes,
                                       Indices(resultLoops.size(), index.constant(1)));
}

} // namespace tilescope
