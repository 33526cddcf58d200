#pragma once

namespace mlir {
class DialectRegistry;
}

namespace tilescope {

/// Registers every upstream dialect, extension, LLVM translation and pass. Our own passes register
/// themselves. Call it once.
void registerUpstream(mlir::DialectRegistry &registry);

} // namespace tilescope
