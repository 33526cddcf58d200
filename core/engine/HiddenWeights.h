#pragma once

#include "mlir/IR/AsmState.h"
#include "mlir/IR/Operation.h"

namespace tilescope {

/// Whether `root` has constants that `HiddenWeights` would hide.
bool holdsWeights(mlir::Operation *root);

/// While it lives, the long constants below `root` are short markers, so that a printer spends no
/// time on them. No other thread may look at the IR or its resources meanwhile.
class HiddenWeights {
public:
  explicit HiddenWeights(mlir::Operation *root);
  HiddenWeights(const HiddenWeights &) = delete;
  ~HiddenWeights();

  /// What was printed meanwhile, with the stand-ins of core/model/Weights.h for all long constants.
  std::string withStandIns(std::string printed) const;

private:
  std::vector<std::pair<mlir::Operation *, mlir::NamedAttribute>> attributes;
  std::vector<std::pair<mlir::AsmResourceBlob *, mlir::AsmResourceBlob>> resources;
};

} // namespace tilescope
