// The layouts that ops give their results by themselves.
#include "core/base/Error.h"
#include "passes/xegpu/Rules.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tilescope::xe {

namespace {

/// The last `lanes` lanes side by side, each with `data` elements; as a tile for the inst kind.
Tiling alongLast(const RuleContext &context, size_t rank, int64_t data) {
  int64_t lanes = context.hardware.lanes();
  if (context.kind == Kind::Inst)
    return Tiling::tiles(endingIn(rank, {lanes * data}));
  return Tiling::lanes(endingIn(rank, {lanes}), endingIn(rank, {data}));
}

/// The last `inst_data` or `lane_data` of `user`, or 0.
int64_t lastData(Kind kind, const Tiling &user) {
  Dims data = user.visible(kind == Kind::Inst ? user.instData : user.laneData);
  return data.empty() ? 0 : data.back();
}

llvm::Expected<Tiling> spreadReduction(const Tiling &user, Extents shape, Extents reduced) {
  Dims layout(shape.size(), 1), wanted = user.visible(user.sgLayout);
  for (size_t dim = 0, kept = 0; dim < shape.size(); ++dim)
    if (!llvm::is_contained(reduced, int64_t(dim)))
      layout[dim] = wanted[kept++];
  int64_t total = computeProduct(user.sgLayout), remaining = total / computeProduct(wanted);
  for (int64_t dim : llvm::reverse(reduced)) {
    layout[dim] = std::min(shape[dim], remaining);
    if (remaining % layout[dim] != 0)
      break;
    remaining /= layout[dim];
  }
  if (remaining != 1)
    return makeError("{0} subgroups do not fit a reduction of {1} over {2}: after sg_layout {3}, a "
                     "factor of {4} remains",
                     total, shapeText(shape), indicesText(reduced), indicesText(layout), remaining);
  return Tiling::subgroups(layout, {});
}

llvm::Expected<Tiling> setUpReduction(const RuleContext &context, vector::MultiDimReductionOp op,
                                      const Tiling &user) {
  Extents shape = shapeOf(op.getSource());
  Dims reduced(op.getReductionDims());
  llvm::sort(reduced);
  bool slicedAlike = user.sliced == reduced && user.parentRank() == shape.size();
  Tiling source = user.only(Kind::Subgroup);
  source.sliced.clear();
  if (context.kind != Kind::Subgroup) {
    Tiling own = alongLast(context, shape.size(), 1);
    if (slicedAlike)
      own.order = user.order;
    own = own.slice(reduced);
    return slicedAlike || user.sliced.empty() ? user.with(context.kind, own) : own;
  }
  // A user that names the source's layout has chosen among the ways to place the subgroups.
  source.sgData.clear();
  if (!slicedAlike || source.misfit(Kind::Subgroup, shape))
    if (llvm::Error error = spreadReduction(user, shape, reduced).moveInto(source))
      return error;
  if (std::optional<std::string> problem = source.misfit(Kind::Subgroup, shape))
    return makeError("{0}", *problem);
  return source.fittedTo(shape).slice(reduced);
}

llvm::Expected<Tiling> setUpBitcast(const RuleContext &context, vector::BitCastOp op, Tiling user) {
  int64_t ratio = elementBits(op.getSourceVectorType()) / elementBits(op.getResultVectorType());
  if (ratio <= 1 || context.kind == Kind::Subgroup)
    return user;
  bool tiles = context.kind == Kind::Inst;
  int64_t &last = (tiles ? user.instData : user.laneData)[user.visibleDims().back()];
  int64_t unit = tiles ? context.hardware.lanes() * ratio : ratio, extent = shapeOf(op).back();
  while (last % unit != 0 && last <= extent)
    last *= 2;
  if (extent % last != 0)
    return makeError("the last {0} must be a multiple of {1}, and {2} does not divide the result's "
                     "last extent, {3}",
                     tiles ? "inst_data" : "lane_data", unit, last, extent);
  // A tile holds what its lanes do.
  if (!tiles && user.has(Kind::Inst)) {
    int64_t dim = user.visibleDims().back();
    user.instData[dim] = std::lcm(user.instData[dim], user.laneLayout[dim] * last);
  }
  return user;
}

llvm::Expected<Tiling> setUpInsert(const RuleContext &context, vector::InsertStridedSliceOp op,
                                   const Tiling &user) {
  if (context.kind == Kind::Subgroup)
    return user;
  Extents source = shapeOf(op.getValueToStore());
  int64_t lanes = context.hardware.lanes();
  if (context.kind == Kind::Inst && shapeOf(op).back() < lanes)
    return user;
  // Blocking assembles operands from tiles that are packed, transposed or shared already.
  if (context.kind == Kind::Lane &&
      (!user.sliced.empty() || context.hardware.formOf(user) != BlockForm::Plain ||
       user.laneLayout.back() != lanes || shapeOf(op).back() < lanes) &&
      user.only(Kind::Lane).fittedTo(source) == user.only(Kind::Lane))
    return user;
  if (source.back() < lanes)
    return makeError("the inserted vector's last extent, {0}, is less than the {1} lanes",
                     source.back(), lanes);
  // A lane keeps as much of the user's run as the inserted vector, and its place, leave room for.
  int64_t wanted = lastData(context.kind, user) / (context.kind == Kind::Inst ? lanes : 1);
  int64_t offset = cast<IntegerAttr>(op.getOffsets().getValue().back()).getInt();
  int64_t room = std::max<int64_t>(1, std::gcd(source.back(), offset) / lanes);
  int64_t kept = std::gcd(std::max<int64_t>(wanted, 1), room);
  return user.with(context.kind, alongLast(context, user.rank(), kept));
}

/// Gathers, scatters and accesses to shared local memory.
llvm::Expected<Tiling> setUpScattered(const RuleContext &context, Slot slot, const Tiling &user) {
  Extents shape = slot.shape();
  int64_t lanes = context.hardware.lanes(), most = context.hardware.mostPerLane();
  bool reads = isa<xegpu::LoadGatherOp, xegpu::LoadMatrixOp>(slot.op);
  auto isMask = [&](Value value) {
    return isVector(value) && shapeOf(value).size() < shape.size();
  };
  int64_t wanted = reads ? lastData(context.kind, user) : 0;
  if (llvm::any_of(slot.op->getOperands(), isMask)) {
    int64_t chunk = std::min(wanted ? wanted : shape.back(), most);
    if (context.kind == Kind::Inst)
      return Tiling::tiles(endingIn(shape.size(), {lanes, chunk}));
    return Tiling::lanes(endingIn(shape.size(), {lanes, 1}), endingIn(shape.size(), {chunk}));
  }
  if (wanted && context.kind == Kind::Inst)
    return Tiling::tiles(endingIn(shape.size(), {std::min(wanted, most * lanes)}));
  // A lane's run must leave a run for each of the others.
  int64_t room = std::max<int64_t>(1, slot.written().tileShape(shape).back() / lanes);
  return alongLast(context, shape.size(), std::gcd(std::clamp<int64_t>(wanted, 1, most), room));
}

Type blockElement(Slot slot) { return getElementTypeOrSelf(slot.descriptor()->get()); }

/// The hardware's lanes for a block access in `form`, where it has that form for this block.
std::optional<Tiling> blockLanes(const Hardware &hardware, Slot slot, const Tiling &own,
                                 BlockForm form) {
  Dims tile = own.tileShape(slot.shape());
  llvm::Expected<Dims> legal =
      hardware.blockTile(*blockAccessOf(slot.op), form, blockElement(slot), tile);
  if (!legal) {
    llvm::consumeError(legal.takeError());
    if (form != BlockForm::Plain)
      return std::nullopt;
  } else if (!own.has(Kind::Inst)) {
    // Blocking is still to come.
    tile = *legal;
  } else if (form == BlockForm::Transposed && tile.end()[-2] != hardware.lanes()) {
    return std::nullopt;
  }
  return hardware.blockLanes(form, blockElement(slot), tile);
}

/// The lanes nearest to `wanted` that a block access can have.
Tiling nearestBlockLanes(const Hardware &hardware, Slot slot, const Tiling &own,
                         const Tiling &wanted) {
  std::optional<Tiling> lanes;
  if (auto load = dyn_cast<xegpu::LoadNdOp>(slot.op); load && !load.getTranspose())
    lanes = blockLanes(hardware, slot, own, hardware.formOf(wanted));
  return lanes ? *lanes : *blockLanes(hardware, slot, own, BlockForm::Plain);
}

llvm::Expected<Tiling> setUpBlock(const RuleContext &context, Slot slot, const Tiling &user) {
  Tiling own = slot.written();
  if (context.kind == Kind::Lane)
    return nearestBlockLanes(context.hardware, slot, own, user);
  Dims block = own.blockShape(slot.shape());
  // Blocking does not cut an array of blocks.
  if (cast<xegpu::TensorDescType>(slot.descriptor()->get().getType()).getArrayLength() > 1)
    return Tiling::tiles(block);
  Access access = *blockAccessOf(slot.op);
  BlockForm form = access == Access::Load ? context.hardware.formOf(own) : BlockForm::Plain;
  llvm::Expected<Dims> tile = context.hardware.blockTile(access, form, blockElement(slot), block,
                                                         user.visible(user.instData));
  if (!tile)
    return tile.takeError();
  return Tiling::tiles(*tile);
}

/// The subgroup that computes a block of C needs all of K, for that block's rows or columns.
Tiling wholeK(Slot slot, const Tiling &result) {
  Tiling layout = result.only(Kind::Subgroup).fittedTo(shapeOf(slot.op->getResult(0)));
  size_t k = slot.index == 0 ? 1 : 0;
  layout.sgData[layout.visibleDims()[k]] = slot.shape()[k];
  return layout;
}

llvm::Expected<Tiling> setUpDpas(const RuleContext &context, Slot slot, const Tiling &result) {
  auto dpas = cast<xegpu::DpasOp>(slot.op);
  Type element = dpas.getLhsType().getElementType();
  if (dpas.getLhsType().getRank() != 2 || dpas.getRhsType().getRank() != 2)
    return makeError("layouts describe matrices, and this multiplies {0} by {1}", dpas.getLhsType(),
                     dpas.getRhsType());
  if (context.kind == Kind::Lane)
    return context.hardware.dpasLanes(Matrix(slot.index), element);
  if (context.kind == Kind::Subgroup)
    return wholeK(slot, result);
  Dims block = Slot::mainOf(dpas).written().blockShape(shapeOf(dpas));
  Dims tile;
  if (llvm::Error error =
          context.hardware.dpasTile(element, block[0], block[1], shapeOf(dpas.getLhs())[1])
              .moveInto(tile))
    return error;
  if (result.has(Kind::Inst) && result.rank() == 2)
    tile[0] = std::gcd(tile[0], result.visible(result.instData)[0]);
  return Tiling::tiles({slot.index == 1 ? tile[2] : tile[0], slot.index == 0 ? tile[2] : tile[1]});
}

} // namespace

bool hasSetUpRule(Operation *op) {
  return isa<vector::MultiDimReductionOp, vector::BitCastOp, vector::InsertStridedSliceOp>(op);
}

llvm::Expected<Tiling> setUpResult(const RuleContext &context, Operation *op, const Tiling &user) {
  Tiling full = user.withRank(shapeOf(op->getResult(0)).size());
  if (auto reduce = dyn_cast<vector::MultiDimReductionOp>(op))
    return setUpReduction(context, reduce, full);
  if (auto bitcast = dyn_cast<vector::BitCastOp>(op))
    return setUpBitcast(context, bitcast, full);
  if (auto insert = dyn_cast<vector::InsertStridedSliceOp>(op))
    return setUpInsert(context, insert, full);
  return user;
}

bool followsItsUser(Kind kind, Operation *anchor) {
  if (kind == Kind::Subgroup)
    return true;
  return isa<xegpu::LoadNdOp, xegpu::LoadGatherOp, xegpu::LoadMatrixOp, xegpu::ConvertLayoutOp>(
      anchor);
}

llvm::Expected<Tiling> setUpAnchor(const RuleContext &context, Slot slot, const Tiling &given) {
  bool isDpas = isa<xegpu::DpasOp>(slot.op);
  if (isDpas && (context.kind != Kind::Subgroup || slot.index < 2))
    return setUpDpas(context, slot, given);
  Tiling user = given.withRank(slot.shape().size());
  if (user.has(context.kind) &&
      (context.kind == Kind::Subgroup || isa<xegpu::ConvertLayoutOp>(slot.op)))
    return user;
  if (context.kind != Kind::Subgroup)
    return blockAccessOf(slot.op) ? setUpBlock(context, slot, user)
                                  : setUpScattered(context, slot, user);
  if (!isDpas && !blockAccessOf(slot.op))
    return makeError("its sg_layout must be given");
  if (context.subgroups == 0)
    return makeError("it has no sg_layout, and neither another layout nor known_block_size says "
                     "how many subgroups there are");
  return context.hardware.spread(slot.shape(), context.subgroups);
}

bool exceedsOneInstruction(const Hardware &hardware, Operation *op) {
  Slot slot = Slot::mainOf(op);
  if (slot.shape().empty() || isa<xegpu::ConvertLayoutOp>(op))
    return false;
  Tiling shaped = Tiling::tiles(Dims(slot.shape()));
  for (Slot each : Slot::allOf(op)) {
    llvm::Expected<Tiling> tile = setUpAnchor({hardware, Kind::Inst}, each, shaped);
    if (!tile) {
      llvm::consumeError(tile.takeError());
      return true;
    }
    if (Extents(tile->instData) != each.shape())
      return true;
  }
  return false;
}

std::optional<Tiling> requiredOfAnchor(const RuleContext &context, Slot slot, const Tiling &claim,
                                       const Tiling &result) {
  if (context.kind == Kind::Inst && (isa<xegpu::DpasOp>(slot.op) || blockAccessOf(slot.op)))
    return llvm::expectedToOptional(
        setUpAnchor(context, slot, isa<xegpu::DpasOp>(slot.op) ? result : claim));
  if (auto dpas = dyn_cast<xegpu::DpasOp>(slot.op)) {
    if (slot.shape().size() != 2)
      return std::nullopt;
    if (context.kind == Kind::Lane)
      return context.hardware.dpasLanes(Matrix(slot.index), dpas.getLhsType().getElementType());
    if (slot.index < 2 && result.has(Kind::Subgroup) && result.rank() == 2)
      return wholeK(slot, result);
  }
  if (context.kind == Kind::Lane && blockAccessOf(slot.op))
    return nearestBlockLanes(context.hardware, slot, claim, claim);
  return std::nullopt;
}

} // namespace tilescope::xe
