#include "core/engine/targets/xegpu/Conflicts.h"

#include "core/engine/inside/Moment.h"
#include "core/text/RepairedPipeline.h"
#include "passes/xegpu/Repair.h"

namespace tilescope {

namespace {

using xe::LayoutMismatch;

std::vector<ConflictSide> sidesOf(const LayoutMismatch &mismatch, const PrintedModule &printed) {
  bool claim = mismatch.slot.op != nullptr;
  bool converts = mismatch.cause == LayoutMismatch::Cause::Conversion;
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
    add(claim ? "Claims" : converts ? "From" : "Has", mismatch.have);
    add(claim ? "Needs" : converts ? "To" : "Wants", mismatch.want);
  }
  return sides.size() == 2 ? sides : std::vector<ConflictSide>();
}

} // namespace

llvm::Error findConflicts(Replay &replay, const ConflictsRequest &request,
                          Progress<ConflictsRequest> progress) {
  for (const StepRef &step : request.steps) {
    llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> module = moduleAt(replay, step);
    if (!module)
      return module.takeError();
    replay.client().announce("checking the layouts of step " + step.text());
    ConflictsAtStep answer{step};
    if (std::vector<LayoutMismatch> found = xe::findMismatches(**module); !found.empty())
      answer.found = describeConflicts(found, PrintedModule(**module));
    progress(answer);
  }
  return llvm::Error::success();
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
                      xe::causeName(mismatch.cause).str(),
                      xe::kindName(mismatch.kind).str(),
                      xe::axisName(mismatch.kind),
                      mismatch.message,
                      sourcePosition(mismatch.op->getLoc()).line,
                      printed.lineOf(mismatch.op),
                      mismatch.value ? printed.nameOf(mismatch.value) : "",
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
                                  formatText("{0}{{conflict={1} repair={2}}", repairPassName,
                                             conflicts.size() + 1, index + 1)});
    conflicts.push_back(std::move(conflict));
  }
  return conflicts;
}

} // namespace tilescope
