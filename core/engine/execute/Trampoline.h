#pragma once

#include "llvm/Support/Error.h"

#include <vector>

namespace llvm {
class Module;
}

namespace tilescope {

/// A scalar, a pointer or a one-dimensional vector within a lowered function's signature.
struct Leaf {
  bool pointer;
  size_t bytes;
};

/// The start of an image: the arguments' leaves and then the results', with no padding.
struct Trampoline {
  std::vector<Leaf> arguments, results;
  size_t resultsStart = 0, size = 0;
};

/// Adds the functions that CallFrame.h names.
llvm::Expected<Trampoline> addTrampoline(llvm::Module &module, llvm::StringRef entry);

} // namespace tilescope
