#include "core/session/Engines.h"

#include "core/base/Error.h"
#include "core/base/Installation.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"

namespace tilescope {

constexpr uint32_t ownEngine = LLVM_VERSION_MAJOR, oldestEngine = 22, newestEngine = 23;

std::string enginePath(uint32_t mlir) {
  return programPath(mlir == ownEngine ? "tilescope-worker"
                                       : formatText("tilescope-worker-{0}", mlir));
}

std::vector<uint32_t> installedEngines() {
  std::vector<uint32_t> engines;
  for (uint32_t mlir = oldestEngine; mlir <= newestEngine; ++mlir)
    if (llvm::sys::fs::exists(enginePath(mlir)))
      engines.insert(mlir == ownEngine ? engines.begin() : engines.end(), mlir);
  if (engines.empty())
    engines.push_back(ownEngine);
  return engines;
}

std::string buildIdentityOn(uint32_t mlir) {
  return mlir == ownEngine ? buildIdentity()
                           : formatText("{0} on its engine for MLIR {1}", buildIdentity(), mlir);
}

static std::string howToGet(uint32_t mlir) {
  return formatText("the engine for MLIR {0} is not installed. `./dev build --mlir {0}` in "
                    "Tilescope's source folder builds it; see docs/engines.md",
                    mlir);
}

llvm::Error checkInstalled(std::optional<uint32_t> wanted) {
  if (!wanted || llvm::is_contained(installedEngines(), *wanted))
    return llvm::Error::success();
  if (*wanted < oldestEngine || *wanted > newestEngine)
    return makeError("--mlir is {0} or {1}, not {2}", oldestEngine, newestEngine, *wanted);
  return makeError("{0}", howToGet(*wanted));
}

llvm::Expected<uint32_t> otherEngine(uint32_t mlir) {
  uint32_t other = mlir == newestEngine ? oldestEngine : newestEngine;
  if (llvm::Error error = checkInstalled(other))
    return error;
  return other;
}

std::string adviceOnEngine(uint32_t mlir, bool newer) {
  uint32_t other = newer ? newestEngine : oldestEngine;
  if (other == mlir)
    return "";
  if (llvm::is_contained(installedEngines(), other))
    return formatText("--mlir {0} tries it on MLIR {0}", other);
  return howToGet(other);
}

} // namespace tilescope
