#include "core/engine/targets/xegpu/Conflicts.h"

#include "core/base/Error.h"
#include "core/engine/Diagnostics.h"
#include "core/engine/targets/xegpu/Parts.h"
#include "passes/xegpu/Repair.h"

namespace tilescope {

namespace {

using xe::LayoutMismatch;

std::pair<const char *, const char *> rolesOf(const LayoutMismatch &mismatch) {
  if (mismatch.slot.op)
    return {"Claims", "Needs"};
  if (mismatch.cause == ConflictCause::Conversion)
    return {"From", "To"};
  return {"Has", "Wants"};
}

std::vector<ConflictSide> sidesOf(const LayoutMismatch &mismatch, const PrintedModule &printed) {
  xe::Dims scope = mismatch.kind == xe::Kind::Subgroup
                       ? mismatch.shape
                       : mismatch.have.tiling.blockShape(mismatch.shape);
  std::vector<ConflictSide> sides;
  auto add = [&](const char *role, const xe::Decision &decision) {
    mlir::Operation *anchor = decision.reason.anchor.op;
    if (auto layout =
            llvm::expectedToOptional(xe::toLayout(decision.tiling.only(mismatch.kind), scope)))
      sides.push_back({role, decision.tiling.brief(mismatch.kind),
                       attributeText(decision.tiling, anchor->getContext()), *layout,
                       xe::describeAnchor(decision.reason), sourcePosition(anchor->getLoc()).line,
                       printed.lineOf(anchor)});
  };
  if (!mismatch.shape.empty()) {
    auto [having, wanting] = rolesOf(mismatch);
    add(having, mismatch.have);
    add(wanting, mismatch.want);
  }
  return sides.size() == 2 ? sides : std::vector<ConflictSide>();
}

} // namespace

std::vector<Conflict> findXeConflicts(mlir::ModuleOp module) {
  std::vector<LayoutMismatch> found = xe::findMismatches(module);
  if (found.empty())
    return {};
  return describeConflicts(found, PrintedModule(module));
}

std::string attributeText(const xe::Tiling &tiling, mlir::MLIRContext *context) {
  return tiling.empty() ? "" : formatText("{0}", mlir::Attribute(tiling.attribute(context)));
}

std::vector<Conflict> describeConflicts(llvm::ArrayRef<LayoutMismatch> mismatches,
                                        const PrintedModule &printed) {
  std::vector<Conflict> conflicts;
  xe::RepairFinder finder;
  // To try a repair takes as long as to check its whole function.
  constexpr size_t mostTried = 16;
  llvm::DenseMap<mlir::Operation *, size_t> tried;
  for (const LayoutMismatch &mismatch : mismatches) {
    bool note = mismatch.weight != LayoutMismatch::Weight::Conflict;
    Conflict conflict{note,
                      mismatch.cause,
                      xe::kindName(mismatch.kind).str(),
                      xe::axisName(mismatch.kind),
                      mismatch.message,
                      sourcePosition(mismatch.op->getLoc()).line,
                      printed.lineOf(mismatch.op),
                      mismatch.value ? printed.printedNameOf(mismatch.value) : "",
                      mismatch.difference.owners.total,
                      mismatch.difference.owners.changed,
                      mismatch.bytesCrossing(),
                      sidesOf(mismatch, printed)};
    std::vector<xe::Repair> repairs;
    if (!mismatch.shape.empty() &&
        ++tried[mismatch.op->getParentOfType<mlir::FunctionOpInterface>()] <= mostTried)
      repairs = finder.repairsFor(mismatch);
    for (auto [index, repair] : llvm::enumerate(repairs))
      conflict.repairs.push_back({repair.title, repair.cost, repair.bytes,
                                  repair.exchanges || mismatch.isClaim(),
                                  formatText("tile-xegpu-repair{{conflict={0} repair={1}}",
                                             conflicts.size() + 1, index + 1)});
    conflicts.push_back(std::move(conflict));
  }
  return conflicts;
}

} // namespace tilescope
