#include "passes/xegpu/distribute/LaneDistributor.h"

#include "core/base/Error.h"
#include "passes/version/XeGpu.h"
#include "passes/xegpu/distribute/LaneValues.h"
#include "passes/xegpu/distribute/Rebuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tilescope::xe {
namespace {

using Index = SmallVector<int64_t>;

Index offsetsOf(ArrayAttr offsets) {
  return llvm::map_to_vector(offsets.getAsValueRange<IntegerAttr>(),
                             [](const APInt &offset) { return offset.getSExtValue(); });
}

/// For an op that only rearranges its first operand: the element of that operand behind an element
/// of its result, or -1 where an insertion keeps the old one. Null for any other op.
std::function<int64_t(int64_t)> sourceMapOf(Operation *op) {
  if (isa<vector::ShapeCastOp, xegpu::ConvertLayoutOp>(op))
    return [](int64_t element) { return element; };
  if (op->getNumOperands() == 0 || op->getNumResults() != 1 || !isVector(op->getOperand(0)))
    return nullptr;
  Extents from = shapeOf(op->getOperand(0)), to = shapeOf(op->getResult(0));
  std::function<void(Index &)> back;
  if (isa<vector::BroadcastOp>(op)) {
    back = [=](Index &index) {
      for (auto [place, extent] : llvm::zip(llvm::reverse(index), llvm::reverse(from)))
        place %= extent;
      index.erase(index.begin(), index.end() - from.size());
    };
  } else if (auto transpose = dyn_cast<vector::TransposeOp>(op)) {
    back = [inverse = invertPermutationVector(transpose.getPermutation())](Index &index) {
      applyPermutationToVector(index, inverse);
    };
  } else if (auto extract = dyn_cast<vector::ExtractOp>(op);
             extract && !extract.hasDynamicPosition()) {
    back = [at = extract.getStaticPosition()](Index &index) {
      index.insert(index.begin(), at.begin(), at.end());
    };
  } else if (isa<vector::ExtractStridedSliceOp, vector::InsertStridedSliceOp>(op)) {
    back = [=, offsets = offsetsOf(op->getAttrOfType<ArrayAttr>("offsets"))](Index &index) {
      for (auto [place, offset] : llvm::zip(index, offsets))
        place += isa<vector::ExtractStridedSliceOp>(op) ? offset : -offset;
    };
  } else {
    return nullptr;
  }
  return [=, strides = computeStrides(to)](int64_t element) -> int64_t {
    Index index = to.empty() ? Index() : delinearize(element, strides);
    back(index);
    int64_t source = 0;
    for (auto [place, extent] : llvm::zip(index, endingIn(index.size(), from))) {
      if (place < 0 || place >= extent)
        return -1;
      source = source * extent + place;
    }
    return source;
  };
}

/// Lanes read what other lanes wrote, so a load must not pass a store, nor a store a load.
bool needsFence(Operation *access) {
  Operation *op = access->getPrevNode();
  while (op && op->getNumRegions() == 0 &&
         !isa<gpu::BarrierOp, xegpu::LoadMatrixOp, xegpu::StoreMatrixOp>(op))
    op = op->getPrevNode();
  return !op || !(isa<gpu::BarrierOp>(op) || op->getName() == access->getName());
}

class LaneDistributor : public Rebuilder {
public:
  LaneDistributor(RewriterBase &rewriter, FunctionOpInterface function, const Propagation &layouts)
      : Rebuilder(rewriter, layouts), hardware(layouts.context.hardware),
        values(rewriter, function.front(), hardware.lanes()) {}

private:
  const LaneMap &mapOf(Value vector, const Tiling &tiling) {
    return values.mapOf(tiling, shapeOf(vector));
  }

  SmallVector<Type> partTypes(Value vector, const Tiling &tiling) override {
    return {VectorType::get(mapOf(vector, tiling).slots, getElementTypeOrSelf(vector))};
  }

  Value flatAs(Value vector, const Tiling &tiling) {
    const Bound &source = bound.at(vector);
    const LaneMap &from = mapOf(vector, source.tiling), &to = mapOf(vector, tiling);
    if (&from == &to)
      return source.parts.front();
    return values.move(vector.getLoc(), source.parts.front(), from, to,
                       [](int64_t e) { return e; });
  }

  llvm::Expected<Parts> partsAs(Value vector, const Tiling &tiling) override {
    return Parts{flatAs(vector, tiling)};
  }

  Parts partsOfWhole(Value vector) override {
    return {rewriter.createOrFold<vector::ShapeCastOp>(vector.getLoc(),
                                                       partTypes(vector, {}).front(), vector)};
  }

  Value slotOf(Value flat, int64_t slot) {
    return rewriter.createOrFold<vector::ExtractOp>(flat.getLoc(), flat, slot);
  }

  /// The operands of `op`, with each vector flat and in the layout that `op` wants.
  Parts flatOperands(Operation *op) {
    return llvm::map_to_vector(op->getOpOperands(), [&](OpOperand &use) {
      return isVector(use.get()) ? flatAs(use.get(), layoutOf(use)) : use.get();
    });
  }

  /// For an op that means the same on flat vectors.
  Operation *copyFlat(Operation *op) {
    Value first = op->getNumResults() ? op->getResult(0) : Value();
    Operation *twin = copy(op, flatOperands(op), first ? mapOf(first, layoutOf(first)).slots : 1);
    for (auto [old, fresh] : llvm::zip(op->getResults(), twin->getResults()))
      bind(old, {fresh}, layoutOf(first));
    return twin;
  }

  /// Binds `vector` to a scalar for each slot.
  void build(Value vector, llvm::function_ref<Value(const LaneMap &, int64_t slot)> scalarAt) {
    const LaneMap &map = mapOf(vector, layoutOf(vector));
    Parts scalars = llvm::map_to_vector(firstDims(map.slots),
                                        [&](int64_t slot) { return scalarAt(map, slot); });
    bind(vector, {values.pack(vector.getLoc(), scalars)}, layoutOf(vector));
  }

  /// The indices of the running lane's element in `slot`.
  Parts indexAt(Location location, const LaneMap &map, Extents shape, int64_t slot) {
    Parts index;
    for (auto [extent, stride] : llvm::zip(shape, computeStrides(shape)))
      index.push_back(values.indexByLane(
          location, [&](int64_t lane) { return map.elementAt(lane, slot) / stride % extent; }));
    return index;
  }

  llvm::Error distributeInstruction(Operation *op) {
    if (exceedsOneInstruction(hardware, op))
      return makeError("one instruction cannot take {0}; cut it into tiles first",
                       shapeText(Slot::mainOf(op).shape()));
    auto load = dyn_cast<xegpu::LoadNdOp>(op);
    BlockForm form = load ? hardware.formOf(layoutOf(Slot{op})) : BlockForm::Plain;
    if (load && (load.getTranspose() || load.getPacked()))
      return makeError(
          "its layout must say that it transposes or packs; tile-xegpu-prepare sees to that");
    if (form == BlockForm::Transposed && elementBits(load.getType()) != 32)
      return makeError("only 32-bit elements are transposed; run {0} first",
                       version::xeGpuPasses().transposedLoads);
    Operation *twin = copyFlat(op);
    if (form == BlockForm::Transposed)
      cast<xegpu::LoadNdOp>(twin).setTranspose(Extents{1, 0});
    if (form == BlockForm::Packed)
      cast<xegpu::LoadNdOp>(twin).setPacked(true);
    return llvm::Error::success();
  }

  /// A lane makes one access for each of its offsets.
  llvm::Error distributeScattered(Operation *op) {
    Slot slot = Slot::mainOf(op);
    if (slot.descriptor())
      return makeError("at lane level it takes a base and offsets, not a descriptor");
    Parts operands = flatOperands(op), scalars;
    size_t firstAddress = slot.operand() ? 2 : 1;
    int64_t count = shapeOf(operands[firstAddress]).front();
    int64_t chunk =
        llvm::product_of(slot.shape()) / llvm::product_of(shapeOf(op->getOperand(firstAddress)));
    if (values.mapOf(layoutOf(slot), slot.shape()).slots != count * chunk ||
        (chunk > 1 && !llvm::is_contained({int64_t(1), chunk}, layoutOf(slot).laneData.back()) &&
         count > 1))
      return makeError("a lane must hold whole chunks of {0}, and has {1}", chunk,
                       layoutOf(slot).brief(Kind::Lane));
    for (int64_t index = 0; index < count; ++index) {
      Parts own = operands;
      for (Value &address : MutableArrayRef(own).drop_front(firstAddress))
        address = slotOf(address, index);
      if (slot.operand())
        own[0] = rewriter.createOrFold<vector::ExtractStridedSliceOp>(
            op->getLoc(), own[0], Extents(index * chunk), Extents(chunk), Extents(1));
      Operation *access = copy(op, own, chunk);
      for (int64_t place = 0; slot.result() && place < chunk; ++place)
        scalars.push_back(slotOf(access->getResult(0), place));
    }
    if (slot.result())
      bind(slot.result(), {values.pack(op->getLoc(), scalars)}, layoutOf(slot));
    return llvm::Error::success();
  }

  void distributeMatrixAccess(Operation *op) {
    Slot slot = Slot::mainOf(op);
    if (needsFence(op))
      xegpu::FenceOp::create(rewriter, op->getLoc(), xegpu::MemorySpace::SLM,
                             xegpu::FenceScope::Workgroup);
    const LaneMap &map = values.mapOf(layoutOf(slot), slot.shape());
    Parts operands = flatOperands(op), scalars;
    for (int64_t index = 0; index < map.slots; ++index) {
      Parts own = operands, place = indexAt(op->getLoc(), map, slot.shape(), index);
      if (slot.operand())
        own[0] = slotOf(own[0], index);
      Operation *access = copy(op, own, 1);
      shift(access, place);
      if (auto store = dyn_cast<xegpu::StoreMatrixOp>(access)) {
        store.removeSubgroupBlockIoAttr();
        continue;
      }
      cast<xegpu::LoadMatrixOp>(access).removeSubgroupBlockIoAttr();
      scalars.push_back(access->getResult(0));
      scalars.back().setType(getElementTypeOrSelf(slot.result()));
    }
    if (slot.result())
      bind(slot.result(), {values.pack(op->getLoc(), scalars)}, layoutOf(slot));
  }

  /// Each lane combines its own values, and then lanes that hold different ones swap and combine.
  void distributeReduction(Operation *op, vector::CombiningKind kind, Extents reduced) {
    Location location = op->getLoc();
    Value source = op->getOperand(0), result = op->getResult(0);
    Extents shape = shapeOf(source);
    Tiling from = isVector(result) ? layoutOf(op->getOpOperand(0)) : bound.at(source).tiling;
    const LaneMap &map = mapOf(source, from), &to = mapOf(result, layoutOf(result));
    auto target = [&, strides = computeStrides(shape)](int64_t element) {
      int64_t kept = 0;
      for (auto [dim, extent, place] : llvm::enumerate(shape, delinearize(element, strides)))
        kept = llvm::is_contained(reduced, int64_t(dim)) ? kept : kept * extent + place;
      return kept;
    };
    auto combine = [&](Value a, Value b) {
      return a ? vector::makeArithReduction(rewriter, location, kind, a, b) : b;
    };
    Parts sums(to.slots), operands = flatOperands(op);
    Value flat = flatAs(source, from);
    for (int64_t slot = 0; slot < map.slots; ++slot) {
      Value &sum = sums[to.placeOf(target(map.elementAt(0, slot)), 0).second];
      sum = combine(sum, slotOf(flat, slot));
    }
    for (auto [slot, sum] : llvm::enumerate(sums)) {
      for (int64_t bit = 1, first = map.elementAt(0, 0); bit < hardware.lanes(); bit *= 2)
        if (int64_t other = map.elementAt(bit, 0); other != first && target(other) == target(first))
          sum = combine(sum, values.shuffle(location, sum, number(location, bit), /*flip=*/true));
      if (operands.size() > 1)
        sum = combine(sum, isVector(result) ? slotOf(operands[1], slot) : operands[1]);
    }
    if (isVector(result))
      bind(result, {values.pack(location, sums)}, layoutOf(result));
    else
      rewriter.replaceAllUsesWith(result, sums.front());
  }

  void distributeMove(Operation *op, llvm::function_ref<int64_t(int64_t)> sourceOf) {
    Value source = op->getOperand(0), result = op->getResult(0);
    const Bound from = bound.at(source);
    const LaneMap &to = mapOf(result, layoutOf(result));
    Value moved =
        values.move(op->getLoc(), from.parts.front(), mapOf(source, from.tiling), to, sourceOf);
    if (!isVector(result))
      return rewriter.replaceAllUsesWith(result, slotOf(moved, 0));
    if (isa<vector::InsertStridedSliceOp>(op))
      moved = merge(
          op, moved, flatAs(op->getOperand(1), layoutOf(result)),
          [&](int64_t lane, int64_t slot) { return sourceOf(to.elementAt(lane, slot)) >= 0; });
    bind(result, {moved}, layoutOf(result));
  }

  /// `fresh` in the slots that `takesFresh` names, and `old` in the others.
  Value merge(Operation *op, Value fresh, Value old,
              llvm::function_ref<bool(int64_t, int64_t)> takesFresh) {
    Location location = op->getLoc();
    int64_t slots = shapeOf(old).front();
    Dims mask;
    bool uniform = true;
    for (int64_t slot = 0; slot < slots; ++slot) {
      mask.push_back(takesFresh(0, slot) ? slot : slots + slot);
      for (int64_t lane = 1; lane < hardware.lanes(); ++lane)
        uniform &= takesFresh(lane, slot) == takesFresh(0, slot);
    }
    if (uniform)
      return rewriter.createOrFold<vector::ShuffleOp>(location, fresh, old, mask);
    return values.pack(
        location, llvm::map_to_vector(firstDims(slots), [&](int64_t slot) -> Value {
          Value takes = arith::CmpIOp::create(
              rewriter, location, arith::CmpIPredicate::ne,
              values.indexByLane(location, [&](int64_t lane) { return takesFresh(lane, slot); }),
              number(location, 0));
          return arith::SelectOp::create(rewriter, location, takes, slotOf(fresh, slot),
                                         slotOf(old, slot));
        }));
  }

  void distributeConstant(Value result, DenseElementsAttr dense) {
    if (dense.isSplat()) {
      auto type = cast<ShapedType>(partTypes(result, layoutOf(result)).front());
      return bind(result,
                  {arith::ConstantOp::create(rewriter, result.getLoc(), dense.resizeSplat(type))},
                  layoutOf(result));
    }
    build(result, [&](const LaneMap &map, int64_t slot) {
      return values.constantByLane(result.getLoc(), [&](int64_t lane) {
        return cast<TypedAttr>(dense.getValues<Attribute>()[map.elementAt(lane, slot)]);
      });
    });
  }

  /// Steps and masks, which are functions of an element's indices.
  void distributeIndexed(Operation *op) {
    Location location = op->getLoc();
    Parts bounds(op->getOperands());
    if (auto mask = dyn_cast<vector::ConstantMaskOp>(op))
      for (int64_t size : mask.getMaskDimSizes())
        bounds.push_back(number(location, size));
    build(op->getResult(0), [&](const LaneMap &map, int64_t slot) {
      Parts index = indexAt(location, map, shapeOf(op->getResult(0)), slot);
      Value all;
      for (auto [place, bound] : llvm::zip(index, bounds)) {
        Value inside =
            arith::CmpIOp::create(rewriter, location, arith::CmpIPredicate::slt, place, bound);
        all = all ? arith::AndIOp::create(rewriter, location, all, inside) : inside;
      }
      return all ? all : index.front();
    });
  }

  /// Every lane gets all of each operand, and does all of the work.
  void replicate(Operation *op) {
    Parts operands(op->getOperands());
    for (Value &operand : operands)
      if (isVector(operand))
        operand = rewriter.createOrFold<vector::ShapeCastOp>(op->getLoc(), operand.getType(),
                                                             flatAs(operand, {}));
    Operation *twin = copy(op, operands, 1);
    for (auto [old, fresh] : llvm::zip(op->getResults(), twin->getResults())) {
      fresh.setType(old.getType());
      if (isVector(old))
        bind(old, partsOfWhole(fresh), {});
      else
        rewriter.replaceAllUsesWith(old, fresh);
    }
  }

  llvm::Error rebuild(Operation *op) override {
    DenseElementsAttr dense;
    if (blockAccessOf(op) || isa<xegpu::DpasOp>(op))
      return distributeInstruction(op);
    if (isa<xegpu::LoadGatherOp, xegpu::StoreScatterOp, xegpu::PrefetchOp>(op))
      return distributeScattered(op);
    if (isa<xegpu::LoadMatrixOp, xegpu::StoreMatrixOp>(op))
      distributeMatrixAccess(op);
    else if (std::function<int64_t(int64_t)> sourceOf = sourceMapOf(op))
      distributeMove(op, sourceOf);
    else if (isa<xegpu::XeGPUDialect>(op->getDialect()))
      return makeError("it has no form at lane level");
    else if (auto reduction = dyn_cast<vector::MultiDimReductionOp>(op))
      distributeReduction(op, reduction.getKind(), reduction.getReductionDims());
    else if (auto whole = dyn_cast<vector::ReductionOp>(op))
      distributeReduction(op, whole.getKind(), {0});
    else if (matchPattern(op, m_Constant(&dense)))
      distributeConstant(op->getResult(0), dense);
    else if (isa<vector::StepOp, vector::ConstantMaskOp, vector::CreateMaskOp>(op))
      distributeIndexed(op);
    else if (OpTrait::hasElementwiseMappableTraits(op) ||
             isa<vector::BroadcastOp, vector::BitCastOp>(op))
      copyFlat(op);
    else
      replicate(op);
    return llvm::Error::success();
  }

  Hardware hardware;
  LaneValues values;
};

/// Whether sixteen lanes that each do `op` do something else than one subgroup that does it once.
bool countsItsRuns(Operation *op) {
  return !isa<xegpu::XeGPUDialect>(op->getDialect()) && op->getNumRegions() == 0 &&
         !isa<gpu::BarrierOp>(op) && hasEffect<MemoryEffects::Write>(op) &&
         hasEffect<MemoryEffects::Read>(op) && op->getNumResults() > 0;
}

void confineToFirstLane(RewriterBase &rewriter, Operation *op) {
  rewriter.setInsertionPoint(op);
  Value lane = gpu::LaneIdOp::create(rewriter, op->getLoc(), IntegerAttr());
  Value first = arith::CmpIOp::create(rewriter, op->getLoc(), arith::CmpIPredicate::eq, lane,
                                      arith::ConstantIndexOp::create(rewriter, op->getLoc(), 0));
  rewriter.moveOpBefore(op, scf::IfOp::create(rewriter, op->getLoc(), first).thenYield());
}

} // namespace

LogicalResult distributeToLanes(RewriterBase &rewriter, FunctionOpInterface function,
                                const Propagation &lanes) {
  WalkResult checked = function->walk([](Operation *op) -> WalkResult {
    if (!countsItsRuns(op))
      return WalkResult::advance();
    return emitError(op->getLoc()) << op->getName().getStringRef()
                                   << " would run once in each lane, and is meant for the subgroup";
  });
  if (checked.wasInterrupted() || failed(LaneDistributor(rewriter, function, lanes).run(function)))
    return failure();
  function->walk([&](gpu::PrintfOp op) { confineToFirstLane(rewriter, op); });
  auto dropLayouts = [&](ValueRange all) {
    for (Value value : all)
      if (isa<xegpu::TensorDescType>(value.getType()))
        writeDescriptor(rewriter, value, {});
  };
  function->walk([&](Block *block) {
    dropLayouts(block->getArguments());
    for (Operation &op : *block)
      dropLayouts(op.getResults());
  });
  clearTemporaries(rewriter, function);
  return success();
}

} // namespace tilescope::xe
