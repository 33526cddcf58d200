#include "passes/amx/TileMemory.h"

#include "passes/common/Search.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/ValueBoundsOpInterface.h"

using namespace mlir;

namespace tilescope {

bool isPlainTransfer(VectorTransferOpInterface transfer) {
  auto buffer = transfer ? dyn_cast<MemRefType>(transfer.getShapedType()) : nullptr;
  return buffer && buffer.getElementType().isIntOrFloat() && buffer.isLastDimUnitStride() &&
         !transfer.hasOutOfBoundsDim() && transfer.getPermutationMap().isMinorIdentity() &&
         !transfer.getMask() && !isa<vector::MaskOp>(transfer->getParentOp());
}

Value allocateFor(OpBuilder &builder, Location loc, ShapedType type) {
  return memref::AllocaOp::create(builder, loc,
                                  MemRefType::get(type.getShape(), type.getElementType()),
                                  builder.getI64IntegerAttr(64));
}

SmallVector<Value> originOf(OpBuilder &builder, Value buffer) {
  return SmallVector<Value>(cast<MemRefType>(buffer.getType()).getRank(),
                            arith::ConstantIndexOp::create(builder, buffer.getLoc(), 0));
}

vector::TransferReadOp readWhole(OpBuilder &builder, Value buffer) {
  auto type = cast<MemRefType>(buffer.getType());
  return vector::TransferReadOp::create(
      builder, buffer.getLoc(), VectorType::get(type.getShape(), type.getElementType()), buffer,
      originOf(builder, buffer), std::nullopt, SmallVector<bool>(type.getRank(), true));
}

vector::TransferWriteOp writeWhole(OpBuilder &builder, Value vector, Value buffer) {
  SmallVector<Value> origin = originOf(builder, buffer);
  return vector::TransferWriteOp::create(builder, buffer.getLoc(), vector, buffer, origin,
                                         SmallVector<bool>(origin.size(), true));
}

std::optional<TileAccess> TileAccess::of(Operation *op) {
  if (auto load = dyn_cast<amx::TileLoadOp>(op))
    return TileAccess{op, load.getTileType(), load.getBase(), load.getIndices(), load.getStride()};
  if (auto store = dyn_cast<amx::TileStoreOp>(op))
    return TileAccess{op, store.getTileType(), store.getBase(), store.getIndices(),
                      store.getStride()};
  return std::nullopt;
}

SmallVector<Value> TileAccess::address() const {
  SmallVector<Value> operands = {base};
  llvm::append_range(operands, indices);
  if (stride)
    operands.push_back(stride);
  return operands;
}

/// Whether `cse` would make them one value.
static bool computeTheSame(Value first, Value second) {
  if (first == second)
    return true;
  auto one = dyn_cast<OpResult>(first), other = dyn_cast<OpResult>(second);
  return one && other && one.getResultNumber() == other.getResultNumber() &&
         isPure(one.getOwner()) && one.getOwner()->getNumRegions() == 0 &&
         OperationEquivalence::isEquivalentTo(
             one.getOwner(), other.getOwner(),
             [](Value a, Value b) { return success(computeTheSame(a, b)); }, nullptr,
             OperationEquivalence::IgnoreLocations);
}

bool TileAccess::sameAs(const TileAccess &other) const {
  return type == other.type && llvm::equal(address(), other.address(), computeTheSame);
}

static bool mayOverlap(Value first, Value second) {
  first = memref::skipViewLikeOps(cast<MemrefValue>(first));
  second = memref::skipViewLikeOps(cast<MemrefValue>(second));
  auto isFresh = [](Value root) {
    return isa_and_present<memref::AllocOp, memref::AllocaOp>(root.getDefiningOp());
  };
  auto isArgument = [](Value root) {
    return isa<BlockArgument>(root) && root.getParentBlock()->isEntryBlock() &&
           isa<FunctionOpInterface>(root.getParentBlock()->getParentOp());
  };
  auto isKnown = [&](Value root) {
    return isFresh(root) || isArgument(root) || root.getDefiningOp<memref::GetGlobalOp>();
  };
  if (first == second || !isKnown(first) || !isKnown(second))
    return true;
  auto isApart = [&](Value root) {
    if (!isArgument(root))
      return isFresh(root);
    auto function = cast<FunctionOpInterface>(root.getParentBlock()->getParentOp());
    return function.getArgAttr(cast<BlockArgument>(root).getArgNumber(), "llvm.noalias") != nullptr;
  };
  return !isApart(first) && !isApart(second);
}

namespace {

/// A block of a memref that holds all of an access.
struct Extent {
  Value buffer;
  SmallVector<OpFoldResult> offsets, sizes;
};

/// `convert-vector-to-amx` addresses each tile as a subview of its own size, and by hand one uses
/// indices. So an access has up to two extents.
SmallVector<Extent, 2> extentsOf(const TileAccess &access) {
  SmallVector<Extent, 2> extents;
  if (access.stride)
    return extents;
  SmallVector<int64_t> sizes(access.indices.size() - 2, 1);
  llvm::append_range(sizes, access.type.getShape());
  extents.push_back({access.base, getAsOpFoldResult(access.indices),
                     getAsIndexOpFoldResult(access.op->getContext(), sizes)});
  if (auto view = access.base.getDefiningOp<memref::SubViewOp>(); view && view.hasUnitStride())
    extents.push_back({view.getSource(), view.getMixedOffsets(), view.getMixedSizes()});
  return extents;
}

bool endsBefore(const Extent &first, const Extent &second, size_t dimension) {
  std::optional<int64_t> size = getConstantIntValue(first.sizes[dimension]);
  std::optional<int64_t> start = getConstantIntValue(first.offsets[dimension]),
                         next = getConstantIntValue(second.offsets[dimension]);
  if (!size || (start && next))
    return size && *next - *start >= *size;
  AffineExpr from, to;
  bindSymbols(first.buffer.getContext(), from, to);
  FailureOr<int64_t> distance = ValueBoundsConstraintSet::computeConstantBound(
      presburger::BoundType::EQ,
      {AffineMap::get(0, 2, to - from), ArrayRef<ValueBoundsConstraintSet::Variable>{
                                            first.offsets[dimension], second.offsets[dimension]}});
  return succeeded(distance) && *distance >= *size;
}

bool areApart(const TileAccess &first, const TileAccess &second) {
  for (const Extent &one : extentsOf(first))
    for (const Extent &other : extentsOf(second))
      if (computeTheSame(one.buffer, other.buffer))
        for (size_t dimension : llvm::reverse(llvm::seq(one.sizes.size())))
          if (endsBefore(one, other, dimension) || endsBefore(other, one, dimension))
            return true;
  return false;
}

bool conflicts(const TileAccess &access, Operation *op, bool withReads) {
  // The loads and `tile_zero` claim to write memory only so that nothing merges them.
  if (std::optional<TileAccess> other = TileAccess::of(op))
    return (withReads || isa<amx::TileStoreOp>(op)) && mayOverlap(access.base, other->base) &&
           !areApart(access, *other);
  if (isa<amx::TileZeroOp>(op))
    return false;
  auto described = dyn_cast<MemoryEffectOpInterface>(op);
  if (!described)
    return !op->hasTrait<OpTrait::HasRecursiveMemoryEffects>();
  SmallVector<MemoryEffects::EffectInstance> effects;
  described.getEffects(effects);
  return llvm::any_of(effects, [&](const MemoryEffects::EffectInstance &effect) {
    if (isa<MemoryEffects::Allocate>(effect.getEffect()) ||
        (!withReads && isa<MemoryEffects::Read>(effect.getEffect())))
      return false;
    Value buffer = effect.getValue();
    return !buffer || !isa<BaseMemRefType>(buffer.getType()) || mayOverlap(access.base, buffer);
  });
}

bool anyConflict(const TileAccess &access, Operation *root, bool withReads) {
  return anyOp(root, [&](Operation *op) { return conflicts(access, op, withReads); });
}

} // namespace

bool TileAccess::mayBeWrittenBy(Operation *other) const { return anyConflict(*this, other, false); }
bool TileAccess::mayBeTouchedBy(Operation *other) const { return anyConflict(*this, other, true); }

} // namespace tilescope
