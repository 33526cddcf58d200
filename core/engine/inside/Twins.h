#pragma once

namespace mlir {
class Operation;
}

namespace tilescope {

/// For an op that a pattern has made next to a region, the op within that region which it stands
/// for: one of the same name on the same values. Null where there is none.
mlir::Operation *twinInRegion(mlir::Operation *made);

} // namespace tilescope
