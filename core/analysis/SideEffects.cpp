#include "core/analysis/SideEffects.h"

#include "core/analysis/PipelineText.h"
#include "core/model/Error.h"

#include "llvm/ADT/STLExtras.h"

namespace tilescope {

std::string sideEffectOf(const PassSpec &pass) {
  if (pass.name == "snapshot-op-locations")
    return "writes a file";
  if (pass.name != "gpu-module-to-binary")
    return "";
  // Assembly and bitcode are made in memory. Binaries take a vendor's assembler and linker.
  bool inMemory = false;
  for (const auto &[name, value] : splitOptions(pass.options))
    if (name == "format")
      inMemory =
          llvm::is_contained({"isa", "assembly", "llvm", "offloading"}, llvm::StringRef(value));
  return inMemory ? "" : "starts a GPU vendor's tools";
}

std::string refusalOf(const PassSpec &pass, llvm::StringRef effect) {
  return formatText(
      "{0} {1}, and a file may not ask for that on its own. If you trust the file, pass --trust",
      pass.name, effect);
}

} // namespace tilescope
