// Tries each repair on a copy of its function, so that what is said of it is true of the IR.
#include "core/base/Error.h"
#include "passes/xegpu/Repair.h"

#include "llvm/ADT/StringExtras.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/OwningOpRef.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;

namespace tilescope::xe {

namespace {

using Cause = LayoutMismatch::Cause;

/// A function within empty copies of the ops around it, which name its chip.
class FunctionCopy {
public:
  explicit FunctionCopy(Operation *original) : root(original->clone(mapping)), function(*root) {
    for (Operation *inner = original; Operation *outer = inner->getParentOp(); inner = outer) {
      Operation *shell = outer->cloneWithoutRegions();
      Region &region = shell->getRegion(inner->getParentRegion()->getRegionNumber());
      region.emplaceBlock().push_back(root.release());
      root = shell;
    }
  }

  /// The same mismatch in the copy. Ask before the copy is changed.
  LayoutMismatch translate(LayoutMismatch mismatch) const {
    mismatch.op = mapping.lookupOrNull(mismatch.op);
    mismatch.value = mapping.lookupOrNull(mismatch.value);
    if (mismatch.use)
      mismatch.use = &mismatch.op->getOpOperand(mismatch.use->getOperandNumber());
    for (Slot *slot : {&mismatch.slot, &mismatch.have.reason.anchor, &mismatch.want.reason.anchor})
      *slot = translate(*slot);
    return mismatch;
  }
  Slot translate(Slot slot) const { return {mapping.lookupOrNull(slot.op), slot.index}; }

  Operation *get() const { return function; }

private:
  IRMapping mapping;
  OwningOpRef<Operation *> root;
  Operation *function;
};

bool verifies(Operation *function) {
  ScopedDiagnosticHandler silence(function->getContext(), [](Diagnostic &) { return success(); });
  return succeeded(verify(function));
}

bool isConflict(const LayoutMismatch &mismatch) {
  return mismatch.weight == LayoutMismatch::Weight::Conflict;
}

/// These two compare addresses only, as the repair may have erased the ops of `a`.
bool atSamePlace(const LayoutMismatch &a, const LayoutMismatch &b) {
  return std::tie(a.cause, a.kind, a.op, a.use, a.slot.index) ==
         std::tie(b.cause, b.kind, b.op, b.use, b.slot.index);
}
bool betweenSameAnchors(const LayoutMismatch &a, const LayoutMismatch &b) {
  return a.have.reason.anchor.op &&
         std::tie(a.cause, a.kind, a.have.reason.anchor.op, a.want.reason.anchor.op) ==
             std::tie(b.cause, b.kind, b.have.reason.anchor.op, b.want.reason.anchor.op);
}

/// The conflicts of `after` that `before` lacks, or has with fewer elements to send. One that only
/// lies elsewhere between its two anchors is not new.
std::vector<LayoutMismatch> newConflicts(std::vector<LayoutMismatch> before,
                                         std::vector<LayoutMismatch> after) {
  std::erase_if(before, std::not_fn(isConflict));
  std::erase_if(after, std::not_fn(isConflict));
  for (auto *matches : {atSamePlace, betweenSameAnchors})
    for (auto now = after.begin(); now != after.end();) {
      auto old = llvm::find_if(before, [&](const LayoutMismatch &each) {
        return matches(each, *now) && each.difference.owners.sent >= now->difference.owners.sent;
      });
      if (old == before.end()) {
        ++now;
        continue;
      }
      before.erase(old);
      now = after.erase(now);
    }
  return after;
}

/// What a function exchanges between owners on purpose.
struct Exchanges {
  explicit Exchanges(ArrayRef<LayoutMismatch> mismatches) {
    for (const LayoutMismatch &each : mismatches) {
      reductions += each.cause == Cause::CrossReduction;
      if (each.cause == Cause::Conversion)
        bytes[each.kind] += each.bytesCrossing();
    }
  }

  std::map<Kind, int64_t> bytes;
  int64_t reductions = 0;
};

/// Adds to the repair's cost what its plan did not foresee.
void chargeFor(Repair &repair, const LayoutMismatch &target, Exchanges before,
               const Exchanges &after, ArrayRef<LayoutMismatch> conflicts) {
  repair.exchanges = repair.way == Repair::Way::Convert;
  if (repair.exchanges)
    before.bytes[target.kind] += repair.bytes;
  std::vector<std::string> costs;
  for (auto [kind, bytes] : after.bytes)
    if (int64_t more = bytes - before.bytes[kind]; more > 0) {
      costs.push_back(
          formatText("{0} more cross {1}s in conversions", bytesText(more), kindName(kind)));
      repair.bytes += more;
    }
  if (after.reductions > before.reductions)
    costs.emplace_back("makes a reduction span subgroups, through shared local memory");
  if (!conflicts.empty()) {
    int64_t bytes = 0;
    for (const LayoutMismatch &conflict : conflicts)
      bytes += conflict.bytesCrossing();
    costs.push_back(formatText(
        "leaves {0} at {1}{2}",
        conflicts.size() == 1 ? "a new conflict"
                              : formatText("{0} new conflicts, the first", conflicts.size()),
        describeOp(conflicts.front().op),
        bytes > 0 ? formatText(", with {0} to move", bytesText(bytes)) : ""));
    repair.bytes += bytes;
  }
  if (costs.empty())
    return;
  repair.exchanges = true;
  if (!StringRef(repair.cost).starts_with("moves nothing"))
    costs.insert(costs.begin(), repair.cost);
  repair.cost = llvm::join(costs, "; ");
}

/// The repair with its true cost, unless it fails, leaves `target` there, or only moves it.
std::optional<Repair> tryOut(Repair repair, const LayoutMismatch &target, Operation *function,
                             ArrayRef<LayoutMismatch> before) {
  FunctionCopy copy(function);
  LayoutMismatch copiedTarget = copy.translate(target);
  auto isTarget = [&](const LayoutMismatch &each) { return atSamePlace(each, copiedTarget); };
  std::vector<LayoutMismatch> others;
  for (const LayoutMismatch &each : before)
    others.push_back(copy.translate(each));
  std::erase_if(others, isTarget);

  Repair copiedRepair = repair;
  copiedRepair.slot = copy.translate(repair.slot);
  IRRewriter rewriter(function->getContext());
  if (llvm::errorToBool(applyRepair(rewriter, copiedTarget, copiedRepair)) || !verifies(copy.get()))
    return std::nullopt;

  std::vector<LayoutMismatch> after = findMismatches(copy.get());
  // A conflict that has become a note is settled.
  bool stays = llvm::any_of(after, [&](const LayoutMismatch &each) {
    return isTarget(each) && each.weight <= target.weight;
  });
  std::vector<LayoutMismatch> conflicts = newConflicts(std::move(others), after);
  auto isAlike = [&](const LayoutMismatch &each) {
    return each.cause == target.cause && each.kind == target.kind;
  };
  bool noteMoves =
      !isConflict(target) && llvm::count_if(after, isAlike) >= llvm::count_if(before, isAlike);
  // A false claim has to go whatever follows from that. Any other anchor is the user's choice.
  bool onlyMoves =
      repair.way == Repair::Way::Reanchor && !target.isClaim() && (noteMoves || !conflicts.empty());
  if (stays || onlyMoves)
    return std::nullopt;
  chargeFor(repair, target, Exchanges(before), Exchanges(after), conflicts);
  return repair;
}

} // namespace

std::vector<Repair> RepairFinder::repairsFor(const LayoutMismatch &mismatch) {
  auto function = mismatch.op->getParentOfType<FunctionOpInterface>();
  if (!function || mismatch.shape.empty())
    return {};
  std::pair key(function.getOperation(), mismatch.kind);
  if (!propagations.contains(key))
    propagations.emplace(key,
                         llvm::cantFail(propagate(function, mismatch.kind, {.keepWritten = true})));
  if (!mismatches.contains(function))
    mismatches.emplace(function, findMismatches(function));

  std::vector<Repair> repairs;
  for (const Repair &planned : xe::repairsFor(mismatch, propagations.at(key)))
    if (std::optional<Repair> tried = tryOut(planned, mismatch, function, mismatches.at(function)))
      repairs.push_back(std::move(*tried));
  return repairs;
}

} // namespace tilescope::xe
