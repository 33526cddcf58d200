#include "core/base/Installation.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace tilescope {

std::string buildIdentity() {
  return "tilescope " TILESCOPE_VERSION " (MLIR " LLVM_VERSION_STRING ")";
}

static llvm::StringRef programFolder() {
  static const std::string self = llvm::sys::fs::getMainExecutable(nullptr, nullptr);
  return llvm::sys::path::parent_path(self);
}

std::string programPath(llvm::StringRef name) { return (programFolder() + "/" + name).str(); }

std::string dataPath(llvm::StringRef name) {
  return (llvm::sys::path::parent_path(programFolder()) + "/share/tilescope/" + name).str();
}

} // namespace tilescope
