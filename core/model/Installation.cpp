#include "core/model/Installation.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace tilescope {

static llvm::StringRef programFolder() {
  static const std::string self = llvm::sys::fs::getMainExecutable(nullptr, nullptr);
  return llvm::sys::path::parent_path(self);
}

std::string programPath(llvm::StringRef name) { return (programFolder() + "/" + name).str(); }

std::string dataPath(llvm::StringRef name) {
  return (llvm::sys::path::parent_path(programFolder()) + "/share/tilescope/" + name).str();
}

} // namespace tilescope
