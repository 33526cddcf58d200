// What each op of the upstream dialects reads and writes. A target's own ops are left to its
// emulator.
#pragma once

#include "core/engine/traffic/Plan.h"

#include "mlir/IR/Operation.h"

namespace tilescope::traffic {

/// An access of adjacent bytes, whatever the data.
struct PlainAccess {
  /// A pointer, or a strided memref with its indices.
  mlir::Value memory;
  mlir::ValueRange indices;
  /// It moves so many values of that type.
  mlir::Type type;
  int64_t count = 1;
  bool isStore = false;
};
std::optional<PlainAccess> plainAccessOf(mlir::Operation *op);

/// Whether `value` is a memref or a pointer into the memory that a workgroup shares, which passes
/// through no cache.
bool isWorkgroupMemory(mlir::Value value);
bool runsOnDevice(mlir::Operation *op);

/// Has `op` report what it accesses, if anything, and adds its sites to `plan`.
void probeAccesses(mlir::Operation *op, std::optional<uint32_t> loop, uint32_t printedLine,
                   Plan &plan);

} // namespace tilescope::traffic
