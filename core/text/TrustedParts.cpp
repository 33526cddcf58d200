#include "core/text/TrustedParts.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace tilescope {

/// An escape can spell the op's name in another way.
static bool mayRunPasses(llvm::StringRef file) {
  return file.contains("apply_registered_pass") || file.contains('\0') ||
         llvm::any_of(llvm::split(file, '\n'), [](llvm::StringRef line) {
           return !line.ltrim().starts_with("//") && line.contains('\\');
         });
}

std::vector<std::string> trustedParts(llvm::ArrayRef<std::string> files) {
  bool runsPasses = llvm::any_of(files, mayRunPasses);
  std::vector<std::string> parts;
  for (llvm::StringRef file : files) {
    if (file.contains('\0')) {
      parts.push_back(file.str());
      continue;
    }
    // A GPU target names libraries and flags for its vendor's tools.
    bool givesOptions = runsPasses || file.contains(".target");
    bool inResources = false;
    for (llvm::StringRef line : llvm::split(file, '\n')) {
      line = line.trim();
      inResources |= line.contains("{-#");
      bool isDirective = line.contains("RUN:") || line.contains("DEFINE:");
      bool isComment = line.empty() || (line.starts_with("//") && !line.contains('\r'));
      bool isPlainOp = line.contains('%') && !line.contains('"') && !line.contains("transform.");
      if (isDirective || (!isComment && (inResources || (givesOptions && !isPlainOp))))
        parts.push_back(line.str());
    }
  }
  return parts;
}

} // namespace tilescope
