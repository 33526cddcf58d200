#include "passes/xegpu/distribute/Splitter.h"

#include "core/base/Error.h"
#include "passes/xegpu/Ownership.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tilescope::xe {

namespace {

Dims samePiece(OpOperand &, Extents piece) { return Dims(piece); }

Dims without(Extents values, Extents dims) {
  Dims kept;
  for (auto [dim, value] : llvm::enumerate(values))
    if (!llvm::is_contained(dims, int64_t(dim)))
      kept.push_back(value);
  return kept;
}

} // namespace

Dims Splitter::Cut::indexOf(int64_t part) const {
  return Dims(Extents(delinearize(part, computeStrides(grid))));
}

int64_t Splitter::Cut::partAt(Extents index) const {
  int64_t part = 0;
  for (auto [count, place] : llvm::zip(grid, index.take_back(grid.size())))
    part = part * count + place % count;
  return part;
}

Splitter::Cut Splitter::cutOf(const Tiling &tiling, Extents shape) const {
  Cut cut{tiling, Dims(shape), bySubgroup() ? tiling.blockShape(shape) : tiling.tileShape(shape)};
  // The blocks of an array load stay together.
  if (tiling.rank() < shape.size())
    llvm::copy(shape.drop_back(tiling.rank()), cut.piece.begin());
  Dims owners = endingIn(shape.size(), bySubgroup() ? tiling.visible(tiling.sgLayout) : Dims());
  for (auto [extent, piece, count] : llvm::zip(shape, cut.piece, owners))
    cut.grid.push_back(std::max<int64_t>(1, extent / (piece * count)));
  return cut;
}

Tiling Splitter::remainderOf(const Tiling &tiling) const {
  Tiling rest = tiling.only(Kind::Lane);
  return bySubgroup() ? rest.with(Kind::Inst, tiling) : rest;
}

SmallVector<Rebuilder::Parts> Splitter::cornersOf(const Cut &cut, Location location) {
  if (bySubgroup() && cut.piece != cut.shape) {
    Value id = gpu::SubgroupIdOp::create(rewriter, location, IntegerAttr());
    Tiling tiling = cut.tiling.only(Kind::Subgroup).fittedTo(cut.shape);
    return *tiling.attribute(rewriter.getContext())
                .computeDistributedCoords(rewriter, location, id,
                                          Extents(cut.shape).take_back(tiling.rank()));
  }
  SmallVector<Parts> corners;
  for (SmallVector<int64_t> corner : StaticTileOffsetRange(cut.shape, cut.piece))
    corners.push_back(
        llvm::map_to_vector(corner, [&](int64_t at) { return number(location, at); }));
  return corners;
}

SmallVector<Type> Splitter::partTypes(Value vector, const Tiling &tiling) {
  Cut cut = cutOf(tiling, shapeOf(vector));
  return SmallVector<Type>(cut.count(), VectorType::get(cut.piece, getElementTypeOrSelf(vector)));
}

/// One box of a vector, from the tiles that it is in.
Value Splitter::assemble(Value vector, Extents corner, Extents piece) {
  const Bound &source = bound.at(vector);
  Cut cut = cutOf(source.tiling, shapeOf(vector));
  Location location = vector.getLoc();
  Dims ones(piece.size(), 1), grain;
  for (auto [own, other] : llvm::zip(cut.piece, piece))
    grain.push_back(std::gcd(own, other));
  Value box;
  for (SmallVector<int64_t> within : StaticTileOffsetRange(piece, grain)) {
    Dims index, inside;
    for (auto [start, offset, size] : llvm::zip(corner, within, cut.piece)) {
      index.push_back((start + offset) / size);
      inside.push_back((start + offset) % size);
    }
    Value part = rewriter.createOrFold<vector::ExtractStridedSliceOp>(
        location, source.parts[cut.partAt(index)], inside, grain, ones);
    if (Extents(grain) == piece)
      return part;
    if (!box)
      box = arith::ConstantOp::create(
          rewriter, location,
          rewriter.getZeroAttr(VectorType::get(piece, getElementTypeOrSelf(vector))));
    box = vector::InsertStridedSliceOp::create(rewriter, location, part, box, within, ones);
  }
  return box;
}

llvm::Expected<Rebuilder::Parts> Splitter::partsAs(Value vector, const Tiling &tiling) {
  const Bound &source = bound.at(vector);
  Extents shape = shapeOf(vector);
  Cut have = cutOf(source.tiling, shape), want = cutOf(tiling, shape);
  if (have.piece == want.piece && (!bySubgroup() || have.piece == have.shape ||
                                   compare(Kind::Subgroup, source.tiling, tiling, shape).none()))
    return source.parts;
  if (bySubgroup() && have.piece == have.shape)
    return llvm::map_to_vector(firstDims(want.count()), [&](int64_t round) {
      return ownBlock(source.parts.front(), want, round);
    });
  if (bySubgroup())
    return makeError("it needs an operand {0}, and that is spread as {1}",
                     tiling.empty() ? "whole" : "as " + tiling.brief(Kind::Subgroup),
                     source.tiling.brief(Kind::Subgroup));
  Parts parts;
  for (SmallVector<int64_t> corner : StaticTileOffsetRange(shape, want.piece))
    parts.push_back(assemble(vector, corner, want.piece));
  return parts;
}

llvm::Expected<Splitter::Operand> Splitter::operandIn(OpOperand &use, Extents piece) {
  Extents shape = shapeOf(use.get());
  // Tiles can be cut anew for each user, but blocks are where they are.
  Cut cut = cutOf(bySubgroup() ? layoutOf(use) : Tiling::tiles(Dims(piece)), shape);
  if (Extents(cut.piece) != piece)
    return makeError("operand {0} is in blocks of {1}, and it needs {2}", use.getOperandNumber(),
                     shapeText(cut.piece), shapeText(piece));
  llvm::Expected<Parts> parts = partsAs(use.get(), cut.tiling);
  if (!parts)
    return parts.takeError();
  return Operand{cut, *parts};
}

llvm::Expected<SmallVector<Operation *>>
Splitter::forEachPiece(Operation *op, const Cut &cut, PieceMap pieceOf, IndexMap indexOf) {
  std::vector<Operand> operands(op->getNumOperands());
  for (OpOperand &use : op->getOpOperands())
    if (isVector(use.get()))
      if (llvm::Error error =
              operandIn(use, pieceOf(use, cut.piece)).moveInto(operands[use.getOperandNumber()]))
        return error;
  SmallVector<Operation *> copies;
  for (int64_t part = 0; part < cut.count(); ++part) {
    Parts values(op->getOperands());
    Dims index = cut.indexOf(part);
    for (auto [place, operand] : llvm::enumerate(operands))
      if (!operand.parts.empty())
        values[place] = operand.parts[operand.cut.partAt(indexOf ? indexOf(place, index) : index)];
    copies.push_back(copy(op, values, cut.piece));
  }
  for (OpResult result : op->getResults())
    bind(result,
         llvm::map_to_vector(
             copies,
             [&](Operation *each) -> Value { return each->getResult(result.getResultNumber()); }),
         cut.tiling);
  return copies;
}

llvm::Error Splitter::splitAccess(Operation *op) {
  Slot slot = Slot::mainOf(op);
  Cut cut = cutOf(layoutOf(slot), slot.result() ? shapeOf(slot.result()) : slot.shape());
  if (OpOperand *descriptor = slot.descriptor()) {
    Cut own = cutOf(cut.tiling, slot.shape());
    if (own.piece != own.shape && slot.offsets().empty())
      return makeError("its offsets are in its descriptor, and must be on the access");
    if (own.piece != own.shape && cut.shape != own.shape)
      return makeError("an array of blocks cannot be cut");
    for (Value member : descriptorFamily(descriptor->get()))
      if (descriptors.try_emplace(member, own).first->second.piece != own.piece)
        return makeError("another user cuts its descriptor into {0}",
                         shapeText(descriptors.at(member).piece));
  }
  // The offsets and the mask of a gather in chunks lack the last dimension.
  bool chunked = false;
  auto leading = [&](Value operand, Extents dims) {
    chunked |= shapeOf(operand).size() < dims.size();
    return Dims(dims.take_front(shapeOf(operand).size()));
  };
  llvm::Expected<SmallVector<Operation *>> copies = forEachPiece(
      op, cut, [&](OpOperand &use, Extents piece) { return leading(use.get(), piece); },
      [&](unsigned operand, Extents index) { return leading(op->getOperand(operand), index); });
  if (!copies)
    return copies.takeError();
  rewriter.setInsertionPoint(copies->front());
  for (auto [access, corner] : llvm::zip(*copies, cornersOf(cut, op->getLoc()))) {
    Slot{access}.write(rewriter, remainderOf(cut.tiling), cut.piece);
    shift(access, corner);
    if (!chunked || cut.piece.back() == cut.shape.back())
      continue;
    rewriter.setInsertionPoint(access);
    OpOperand &offsets = access->getOpOperand(access->getNumOperands() - 2);
    Value start =
        vector::BroadcastOp::create(rewriter, op->getLoc(), offsets.get().getType(), corner.back());
    offsets.set(arith::AddIOp::create(rewriter, op->getLoc(), offsets.get(), start));
    access->setAttr("chunk_size", rewriter.getI64IntegerAttr(cut.piece.back()));
  }
  return llvm::Error::success();
}

llvm::Error Splitter::splitDpas(xegpu::DpasOp op) {
  Cut cut = cutOf(layoutOf(op.getResult()), shapeOf(op));
  int64_t whole = shapeOf(op.getLhs())[1];
  int64_t depth =
      bySubgroup() ? whole : cutOf(layoutOf(Slot{op, 0}), shapeOf(op.getLhs())).piece[1];
  const Dims pieces[] = {{cut.piece[0], depth}, {depth, cut.piece[1]}, cut.piece};
  std::vector<Operand> operands(op->getNumOperands());
  for (auto [use, operand, piece] : llvm::zip(op->getOpOperands(), operands, pieces))
    if (llvm::Error error = operandIn(use, piece).moveInto(operand))
      return error;
  Parts results;
  for (int64_t part = 0; part < cut.count(); ++part) {
    Dims index = cut.indexOf(part);
    Value sum = op.hasAcc() ? operands[2].parts[part] : Value();
    for (int64_t k = 0; k < whole / depth; ++k) {
      Parts values{operands[0].parts[operands[0].cut.partAt({index[0], k})],
                   operands[1].parts[operands[1].cut.partAt({k, index[1]})]};
      if (sum)
        values.push_back(sum);
      Operation *step = copy(op, values, cut.piece);
      for (Slot slot : Slot::allOf(op))
        Slot{step, slot.index}.write(rewriter, remainderOf(layoutOf(slot)));
      sum = step->getResult(0);
    }
    results.push_back(sum);
  }
  bind(op, results, cut.tiling);
  return llvm::Error::success();
}

/// Pieces are combined elementwise first, so that lanes exchange values only once.
llvm::Error Splitter::splitReduction(Operation *generic) {
  auto op = cast<vector::MultiDimReductionOp>(generic);
  Extents reduced = op.getReductionDims();
  Cut from = cutOf(layoutOf(op.getSourceMutable()), shapeOf(op.getSource()));
  for (int64_t dim : reduced)
    if (from.piece[dim] * from.grid[dim] != from.shape[dim])
      return makeError("dimension {0} spans subgroups; run tile-xegpu-lower-reductions first", dim);
  Cut cut = cutOf(layoutOf(op.getResult()), shapeOf(op));
  Operand source, start;
  if (llvm::Error error =
          llvm::joinErrors(operandIn(op.getSourceMutable(), from.piece).moveInto(source),
                           operandIn(op.getAccMutable(), cut.piece).moveInto(start)))
    return error;
  Parts results(cut.count());
  for (auto [part, value] : llvm::enumerate(source.parts)) {
    Value &sum = results[cut.partAt(without(from.indexOf(part), reduced))];
    sum = sum ? vector::makeArithReduction(rewriter, op.getLoc(), op.getKind(), sum, value) : value;
  }
  for (auto [sum, first] : llvm::zip(results, start.parts))
    sum = copy(op, {sum, first}, cut.piece)->getResult(0);
  bind(op, results, cut.tiling);
  return llvm::Error::success();
}

/// The running subgroup's block of a vector that all of them hold whole.
Value Splitter::ownBlock(Value whole, const Cut &cut, int64_t round) {
  Location location = whole.getLoc();
  Layout layout = llvm::cantFail(toLayout(cut.tiling.only(Kind::Subgroup), cut.shape));
  Value own;
  int64_t count = layout.axes().front().size();
  Value id = arith::RemUIOp::create(rewriter, location,
                                    gpu::SubgroupIdOp::create(rewriter, location, IntegerAttr()),
                                    number(location, count));
  for (int64_t subgroup = 0; subgroup < count; ++subgroup) {
    Value part = rewriter.createOrFold<vector::ExtractStridedSliceOp>(
        location, whole, *layout.elementAt({subgroup, round, 0}), cut.piece,
        Dims(cut.piece.size(), 1));
    Value mine = arith::CmpIOp::create(rewriter, location, arith::CmpIPredicate::eq, id,
                                       number(location, subgroup));
    own = own ? arith::SelectOp::create(rewriter, location, mine, part, own) : part;
  }
  return own;
}

/// Constants, steps and masks.
llvm::Error Splitter::splitSource(Operation *op, const Cut &cut) {
  Location location = op->getLoc();
  auto type = VectorType::get(cut.piece, getElementTypeOrSelf(op->getResult(0)));
  SplatElementsAttr splat;
  Parts parts, bounds(op->getOperands());
  if (auto mask = dyn_cast<vector::ConstantMaskOp>(op))
    for (int64_t size : mask.getMaskDimSizes())
      bounds.push_back(number(location, size));
  if (matchPattern(op, m_Constant(&splat))) {
    parts.assign(cut.count(),
                 arith::ConstantOp::create(rewriter, location, splat.resizeSplat(type)));
  } else if (isa<arith::ConstantOp>(op)) {
    return keepWhole(op);
  } else {
    for (Parts &corner : cornersOf(cut, location)) {
      for (auto [start, bound] : llvm::zip(corner, bounds))
        start = rewriter.createOrFold<arith::SubIOp>(location, bound, start);
      if (!bounds.empty()) {
        parts.push_back(vector::CreateMaskOp::create(rewriter, location, type, corner));
        continue;
      }
      Value first = vector::BroadcastOp::create(rewriter, location, type, corner.front());
      parts.push_back(arith::AddIOp::create(rewriter, location, first,
                                            vector::StepOp::create(rewriter, location, type)));
    }
  }
  bind(op->getResult(0), parts, cut.tiling);
  return llvm::Error::success();
}

llvm::Error Splitter::splitShapeCast(Operation *op, const Cut &cut) {
  OpOperand &use = op->getOpOperand(0);
  Cut source = cutOf(layoutOf(use), shapeOf(use.get()));
  // Pieces go one to one where they list the same elements, as when unit dimensions come or go.
  auto elementsOf = [&](const Cut &each) {
    Dims step = each.piece, elements;
    for (auto [size, extent, count] : llvm::zip(step, each.shape, each.grid))
      size = extent / count;
    SmallVector<int64_t> strides = computeStrides(each.shape);
    for (SmallVector<int64_t> corner : StaticTileOffsetRange(each.shape, step))
      for (SmallVector<int64_t> within : StaticTileOffsetRange(each.piece, Dims(step.size(), 1)))
        elements.push_back(linearize(corner, strides) + linearize(within, strides));
    return elements;
  };
  if (source.count() != cut.count() || elementsOf(source) != elementsOf(cut))
    return keepWhole(op);
  return forEachPiece(
             op, cut, [&](OpOperand &, Extents) { return source.piece; },
             [&](unsigned, Extents index) { return source.indexOf(cut.partAt(index)); })
      .takeError();
}

llvm::Error Splitter::keepWhole(Operation *op) {
  Parts operands(op->getOperands());
  for (Value &operand : operands) {
    if (!isVector(operand))
      continue;
    llvm::Expected<Parts> whole = partsAs(operand, {});
    if (!whole)
      return whole.takeError();
    operand = whole->front();
  }
  Operation *twin = copy(op, operands, op->getNumResults() ? shapeOf(op->getResult(0)) : Extents());
  for (auto [old, fresh] : llvm::zip(op->getResults(), twin->getResults())) {
    fresh.setType(old.getType());
    if (isVector(old))
      bind(old, {fresh}, {});
    else
      rewriter.replaceAllUsesWith(old, fresh);
  }
  return llvm::Error::success();
}

llvm::Error Splitter::rebuild(Operation *op) {
  if (auto dpas = dyn_cast<xegpu::DpasOp>(op))
    return splitDpas(dpas);
  // What is left of a conversion moves nothing at this level, and repair makes it again below.
  if (auto conversion = dyn_cast<xegpu::ConvertLayoutOp>(op)) {
    Bound source = bound.at(conversion.getSource());
    bind(conversion, source.parts, source.tiling);
    return llvm::Error::success();
  }
  if (layouts.anchors.contains(op))
    return splitAccess(op);
  if (op->getNumResults() == 0 || !layouts.find(op->getResult(0)) || !isVector(op->getResult(0)))
    return keepWhole(op);

  Cut cut = cutOf(layoutOf(op->getResult(0)), shapeOf(op->getResult(0)));
  if (isa<vector::MultiDimReductionOp>(op))
    return splitReduction(op);
  if (isa<arith::ConstantOp, vector::StepOp, vector::ConstantMaskOp, vector::CreateMaskOp>(op))
    return splitSource(op, cut);
  if (isa<vector::ShapeCastOp>(op))
    return splitShapeCast(op, cut);
  if (OpTrait::hasElementwiseMappableTraits(op))
    return forEachPiece(op, cut, samePiece).takeError();
  if (auto transpose = dyn_cast<vector::TransposeOp>(op)) {
    SmallVector<int64_t> inverse = invertPermutationVector(transpose.getPermutation());
    auto back = [&](auto &&, Extents dims) {
      return Dims(Extents(applyPermutation(dims, inverse)));
    };
    return forEachPiece(op, cut, back, back).takeError();
  }
  if (!isa<vector::BroadcastOp, vector::BitCastOp>(op))
    return keepWhole(op);
  auto scaled = [&](OpOperand &use, Extents piece) {
    Extents source = shapeOf(use.get());
    Dims own(piece.take_back(source.size()));
    for (auto [size, from, to] :
         llvm::zip(own, source, Extents(cut.shape).take_back(source.size())))
      size = std::max<int64_t>(1, size * from / to);
    return own;
  };
  return forEachPiece(op, cut, scaled).takeError();
}

LogicalResult Splitter::split(FunctionOpInterface function) {
  // A descriptor that nothing uses has no pieces, and must not keep its layout.
  function->walk([&](xegpu::CreateNdDescOp op) {
    if (op->use_empty())
      rewriter.eraseOp(op);
  });
  if (failed(run(function)))
    return failure();
  for (auto &[descriptor, cut] : descriptors)
    writeDescriptor(rewriter, descriptor, remainderOf(cut.tiling), cut.piece);
  return success();
}

} // namespace tilescope::xe
