// An engine is a worker that is built on one MLIR, and goes by that MLIR's major version.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <string>
#include <vector>

namespace tilescope {

/// The engines in the app's folder: first the one that was built with it, then the others from old
/// to new. Where there is none, the first still stands there, and fails to start.
std::vector<uint32_t> installedEngines();

/// The worker of an engine.
std::string enginePath(uint32_t mlir);

/// Our version, and the MLIR that does the work.
std::string buildIdentityOn(uint32_t mlir);

/// Unless `wanted` is installed, an error that says how to get it.
llvm::Error checkInstalled(std::optional<uint32_t> wanted);

/// The engine to hold `mlir` against, or an error that says how to get one.
llvm::Expected<uint32_t> otherEngine(uint32_t mlir);

/// For IR that `mlir` does not load: how to get or choose a newer engine, or an older one. Empty
/// where Tilescope has none.
std::string adviceOnEngine(uint32_t mlir, bool newer);

} // namespace tilescope
