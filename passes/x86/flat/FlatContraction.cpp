#include "passes/x86/flat/FlatContraction.h"

#include "core/base/Error.h"

#include "mlir/Interfaces/ValueBoundsOpInterface.h"

using namespace mlir;

namespace tilescope {

llvm::Expected<FlatContraction> FlatContraction::of(vector::ContractionOp op) {
  VectorContraction c(op);
  if (!c.adds())
    return makeError("it combines by {0}; a dot product adds", stringifyEnum(op.getKind()));
  if (op.isMasked())
    return makeError("it is masked, and a flat pair takes whole rows");
  Type element = c.lhs.element();
  if (!c.sumsInWords() || !(element.isBF16() || element.isSignlessInteger(8)))
    return makeError("it multiplies {0} by {1} into {2}; a flat pair takes bf16 into f32, or i8 "
                     "into i32",
                     element, c.rhs.element(), c.sumElement);
  FlatContraction flat{op, c.lhs, c.rhs, vnniFactor(element)};

  auto longLoops = [&](AffineMap map) {
    return llvm::filter_to_vector(loopsIn(map), [&](unsigned loop) { return c.sizes[loop] != 1; });
  };
  SmallVector<unsigned> unit = longLoops(c.lhs.map), rows = longLoops(c.rhs.map);
  if (unit.size() > rows.size()) {
    std::swap(unit, rows);
    std::swap(flat.unit, flat.rows);
  }
  bool combinesRows = unit.size() == 1 && rows.size() == 2 && rows[0] == unit[0] &&
                      longLoops(c.sumMap) == SmallVector<unsigned>{rows[1]};
  if (!combinesRows || c.extent(unit) != flat.depth || c.isScalable())
    return makeError("its operands are {0} and {1}; a flat pair takes {2} values and {2} unpacked "
                     "rows",
                     op.getLhsType(), op.getRhsType(), flat.depth);
  flat.lanes = c.sizes[rows[1]];
  if (flat.lanes != 8 && flat.lanes != 16)
    return makeError("its accumulator has {0} lanes; a flat pair takes 8 or 16", flat.lanes);
  return flat;
}

static Operation *producerBehindCasts(Value value) {
  while (auto reshape = value.getDefiningOp<vector::ShapeCastOp>())
    value = reshape.getSource();
  return value.getDefiningOp();
}

static bool isStepAlongLast(ValueRange low, ValueRange high, int64_t step) {
  for (auto [position, from, to] : llvm::enumerate(low, high)) {
    FailureOr<int64_t> distance =
        from == to ? 0 : ValueBoundsConstraintSet::computeConstantDelta(to, from);
    if (failed(distance) || *distance != (position + 1 == low.size() ? step : 0))
      return false;
  }
  return true;
}

template <class Read>
static bool readsNextColumns(Operation *low, Operation *high, int64_t lanes) {
  auto first = dyn_cast<Read>(low), second = dyn_cast<Read>(high);
  return first && second && first.getBase() == second.getBase() &&
         first.getVectorType().getShape().back() == lanes &&
         isStepAlongLast(first.getIndices(), second.getIndices(), lanes);
}

static bool slicesNextColumns(Operation *low, Operation *high, int64_t lanes) {
  auto first = dyn_cast<vector::ExtractStridedSliceOp>(low);
  auto second = dyn_cast<vector::ExtractStridedSliceOp>(high);
  if (!first || !second || first.getSource() != second.getSource())
    return false;
  SmallVector<int64_t> from, to;
  first.getOffsets(from);
  second.getOffsets(to);
  if (static_cast<int64_t>(from.size()) != first.getSourceVectorType().getRank())
    return false;
  from.back() += lanes;
  return from == to;
}

static bool areHalvesOfOneShuffle(Operation *low, Operation *high) {
  auto first = dyn_cast<vector::ShuffleOp>(low), second = dyn_cast<vector::ShuffleOp>(high);
  return first && second && first.getV1() == second.getV1() && first.getV2() == second.getV2() &&
         first.getMask().front() < second.getMask().front();
}

bool FlatContraction::pairsWith(const FlatContraction &high) const {
  Operation *first = producerBehindCasts(rows.value),
            *second = producerBehindCasts(high.rows.value);
  return first && second && op->getBlock() == high.op->getBlock() &&
         unit.value == high.unit.value && unit.isUnsigned() == high.unit.isUnsigned() &&
         rows.isUnsigned() == high.rows.isUnsigned() && lanes == high.lanes &&
         (readsNextColumns<vector::TransferReadOp>(first, second, lanes) ||
          readsNextColumns<vector::LoadOp>(first, second, lanes) ||
          slicesNextColumns(first, second, lanes) || areHalvesOfOneShuffle(first, second));
}

/// The flat contractions that use `value`, directly or through an extension.
static void collectUsers(Value value, SmallVectorImpl<FlatContraction> &found) {
  for (Operation *user : value.getUsers()) {
    if (auto contraction = dyn_cast<vector::ContractionOp>(user)) {
      if (std::optional<FlatContraction> flat =
              expectedToOptional(FlatContraction::of(contraction)))
        found.push_back(*flat);
    } else if (isExtension(user)) {
      collectUsers(user->getResult(0), found);
    }
  }
}

llvm::Expected<FlatPair> FlatPair::around(const FlatContraction &member) {
  SmallVector<FlatContraction> others;
  collectUsers(member.unit.value, others);
  auto before = [&](const FlatContraction &high) {
    return llvm::find_if(others, [&](const FlatContraction &low) { return low.pairsWith(high); });
  };
  bool isHigh = false;
  for (auto *neighbour = before(member); neighbour != others.end(); neighbour = before(*neighbour))
    isHigh = !isHigh;
  if (isHigh)
    return FlatPair{*before(member), member};
  for (const FlatContraction &high : others)
    if (member.pairsWith(high))
      return FlatPair{member, high};
  return makeError("it has no partner: no other contraction in its block shares its {0} operand "
                   "and takes the next {1} columns of the same buffer",
                   member.unit.value.getType(), member.lanes);
}

} // namespace tilescope
