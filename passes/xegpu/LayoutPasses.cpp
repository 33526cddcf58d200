// The passes that propagate layouts and repair their conflicts.
#include "passes/common/TilePass.h"
#include "passes/xegpu/Repair.h"

using namespace mlir;

namespace tilescope::xe {
namespace {

auto kindValues() {
  return llvm::cl::values(clEnumValN(Kind::Subgroup, "subgroup", "sg_layout and sg_data"),
                          clEnumValN(Kind::Inst, "inst", "inst_data"),
                          clEnumValN(Kind::Lane, "lane", "lane_layout and lane_data"));
}

struct PropagatePass : TilePass<PropagatePass, xegpu::XeGPUDialect> {
  static constexpr const char *argument = "tile-xegpu-propagate";
  static constexpr const char *description =
      "Gives every vector and descriptor a layout of one kind, working back from dpas, loads and "
      "stores. It has the rules that MLIR 22 lacks, and replaces stale temporary layouts.";

  Option<Kind> kind{*this, "layout-kind", llvm::cl::desc("The fields to propagate"),
                    llvm::cl::init(Kind::Lane), kindValues()};
  Option<bool> ifNeeded{*this, "if-needed",
                        llvm::cl::desc("Leave functions that need no layouts of this kind")};

  void apply() {
    IRRewriter rewriter(&getContext());
    for (FunctionOpInterface function : xegpuFunctions(getOperation())) {
      if (levelOf(function) == Level::Lane || (ifNeeded && !needsLayouts(function, kind)))
        continue;
      llvm::Expected<Propagation> propagation = propagate(function, kind);
      if (!propagation)
        return fail(function, llvm::toString(propagation.takeError()));
      for (const LayoutMismatch &mismatch : findMismatches(function, *propagation))
        report(mismatch);
      writeLayouts(rewriter, function, *propagation);
    }
  }

  void report(const LayoutMismatch &mismatch) {
    bool broken = mismatch.cause == LayoutMismatch::Cause::Rule ||
                  mismatch.cause == LayoutMismatch::Cause::Misfit;
    if (broken && !isa<xegpu::PrefetchNdOp, xegpu::PrefetchOp>(mismatch.op))
      fail(mismatch.op, mismatch.message);
    else if (broken || (!ifNeeded && (mismatch.weight == LayoutMismatch::Weight::Conflict ||
                                      mismatch.cause == LayoutMismatch::Cause::NarrowInsert)))
      emitWarning(mismatch.op->getLoc(), mismatch.message);
  }
};

struct ResolveConflictsPass : TilePass<ResolveConflictsPass, xegpu::XeGPUDialect> {
  static constexpr const char *argument = "tile-xegpu-resolve-conflicts";
  static constexpr const char *description =
      "Makes each value reach its users in the layout that they want, by a conversion, a copy of a "
      "cheap producer or a second descriptor. Without it MLIR 22 lowers a conflict to wrong "
      "numbers.";

  Option<bool> subgroupsOnly{*this, "subgroups-only",
                             llvm::cl::desc("Leave functions below workgroup level")};

  void apply() {
    IRRewriter rewriter(&getContext());
    for (FunctionOpInterface function : xegpuFunctions(getOperation()))
      for (Kind kind : kindsToResolve(function)) {
        llvm::Expected<std::vector<LayoutMismatch>> left =
            resolveMismatches(rewriter, function, kind);
        if (!left)
          return fail(function, llvm::toString(left.takeError()));
        for (const LayoutMismatch &mismatch : *left)
          fail(mismatch.op, "this cannot be repaired: " + mismatch.message);
        if (!left->empty())
          return;
      }
  }

  /// What differs within a subgroup is repaired once the function is at that level.
  SmallVector<Kind> kindsToResolve(FunctionOpInterface function) const {
    if (std::optional<Level> level = levelOf(function); level != Level::Subgroup || subgroupsOnly)
      return level == Level::Workgroup ? SmallVector{Kind::Subgroup} : SmallVector<Kind>();
    auto untiled = [](xegpu::AnchorLayoutInterface op) {
      Slot slot = Slot::mainOf(op);
      return WalkResult(failure(!slot.shape().empty() && !slot.written().has(Kind::Inst)));
    };
    auto uncut = [](xegpu::AnchorLayoutInterface op) {
      Slot slot = Slot::mainOf(op);
      return WalkResult(failure(Extents(slot.written().tileShape(slot.shape())) != slot.shape()));
    };
    // Tiles matter from when all are chosen until blocking has cut them.
    if (!function->walk(untiled).wasInterrupted() && function->walk(uncut).wasInterrupted())
      return {Kind::Lane, Kind::Inst};
    return {Kind::Lane};
  }
};

struct RepairPass : TilePass<RepairPass, xegpu::XeGPUDialect> {
  static constexpr const char *argument = "tile-xegpu-repair";
  static constexpr const char *description =
      "Applies one chosen repair to one layout conflict. The numbers are those that 'tilescope "
      "conflicts' lists for the step before.";

  Option<unsigned> conflict{*this, "conflict", llvm::cl::desc("Which conflict, from 1"),
                            llvm::cl::init(1)};
  Option<unsigned> repair{*this, "repair", llvm::cl::desc("Which of its repairs, from 1"),
                          llvm::cl::init(1)};
  Option<bool> minimal{*this, "minimal",
                       llvm::cl::desc("Leave the layouts that follow from the repair unwritten")};

  void apply() {
    std::vector<LayoutMismatch> mismatches = findMismatches(getOperation());
    if (conflict < 1 || conflict > mismatches.size())
      return fail(getOperation(), formatText("there is no conflict {0}: the IR has {1}",
                                             conflict.getValue(), mismatches.size()));
    const LayoutMismatch &mismatch = mismatches[conflict - 1];
    std::vector<Repair> repairs = RepairFinder().repairsFor(mismatch);
    if (repair < 1 || repair > repairs.size())
      return fail(mismatch.op, formatText("there is no repair {0}: this conflict has {1}",
                                          repair.getValue(), repairs.size()));
    IRRewriter rewriter(&getContext());
    if (minimal)
      return applyRepairAlone(rewriter, mismatch, repairs[repair - 1]);
    if (llvm::Error error = applyRepair(rewriter, mismatch, repairs[repair - 1]))
      fail(getOperation(), llvm::toString(std::move(error)));
  }
};

PassRegistration<PropagatePass> propagateRegistration;
PassRegistration<ResolveConflictsPass> resolveRegistration;
PassRegistration<RepairPass> repairRegistration;

} // namespace
} // namespace tilescope::xe
