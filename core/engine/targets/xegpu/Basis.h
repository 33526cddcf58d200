#pragma once

#include "core/engine/Replay.h"
#include "core/model/StepRef.h"

#include "mlir/IR/IRMapping.h"

namespace tilescope {

/// The IR in which a step's layouts are decided. A propagation pass writes its results onto the
/// anchors, so after one that is the step before, which has the same ops.
class Basis {
public:
  Basis(mlir::ModuleOp shown, const StepRef &step, Replay &replay);

  /// The same op or value in the IR that the user sees.
  mlir::Operation *shown(mlir::Operation *op) const { return toShown.lookupOrDefault(op); }
  mlir::Value shown(mlir::Value value) const { return toShown.lookupOrDefault(value); }

  mlir::ModuleOp module;
  /// The propagation pass that has just run, or null.
  const PassSpec *pass = nullptr;

private:
  mlir::OwningOpRef<mlir::ModuleOp> before;
  mlir::IRMapping toShown;
};

} // namespace tilescope
