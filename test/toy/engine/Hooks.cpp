#include "core/base/Error.h"
#include "core/engine/Diagnostics.h"
#include "core/engine/targets/TargetHooks.h"
#include "passes/common/Preset.h"
#include "test/toy/BeadsFigure.h"

namespace tilescope::toy {
namespace {

/// 0 for other ops than `toy.beads`.
int64_t widthOf(mlir::Operation *op) {
  if (!op || op->getName().getStringRef() != "toy.beads")
    return 0;
  return op->getAttrOfType<mlir::IntegerAttr>("width").getInt();
}

void readBeads(mlir::Operation *op, FigureSink &sink) {
  if (int64_t width = widthOf(op)) {
    auto type = mlir::cast<mlir::VectorType>(op->getResult(0).getType());
    sink.add(BeadsFigure{type.getNumElements(), width}, "Beads");
  }
}

std::vector<Conflict> findConflicts(mlir::ModuleOp module) {
  std::vector<Conflict> conflicts;
  PrintedModule printed(module);
  module.walk([&](mlir::Operation *op) {
    for (mlir::Value operand : op->getOperands()) {
      int64_t has = widthOf(operand.getDefiningOp()), wants = widthOf(op);
      if (has && wants && has != wants)
        conflicts.push_back({.cause = ConflictCause::Use,
                             .level = "wire",
                             .message = formatText("wires of {0} meet wires of {1}", has, wants),
                             .line = sourcePosition(op->getLoc()).line,
                             .printedLine = printed.lineOf(op)});
    }
  });
  return conflicts;
}

PresetSteps abacusSteps(const PresetOptions &) {
  return std::vector<std::string>{"sccp", "symbol-dce"};
}

PresetRegistration<> preset("abacus", "Slides beads", abacusSteps);
Registered<TargetHooks>
    hooks({.order = 25, .figures = {{.ofOp = readBeads}}, .findConflicts = findConflicts});

} // namespace
} // namespace tilescope::toy
