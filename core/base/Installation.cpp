#include "core/base/Installation.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace tilescope {

std::string buildIdentity() {
  return "tilescope " TILESCOPE_VERSION " (MLIR " LLVM_VERSION_STRING ")";
}

std::string ownPath() {
  static const std::string self = llvm::sys::fs::getMainExecutable(nullptr, nullptr);
  return self;
}

static std::string programFolder() { return llvm::sys::path::parent_path(ownPath()).str(); }

std::string programPath(llvm::StringRef name) { return programFolder() + "/" + name.str(); }

std::string dataPath(llvm::StringRef name) {
  return (llvm::sys::path::parent_path(programFolder()) + "/share/tilescope/" + name).str();
}

} // namespace tilescope
