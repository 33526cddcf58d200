#pragma once

#include "core/numerics/Calling.h"

#include "llvm/Support/Error.h"

namespace llvm {
class Module;
}

namespace tilescope {

/// The start of an image: the arguments' leaves and then the results', with no padding.
struct Leaves {
  std::vector<Leaf> arguments, results;
  size_t resultsStart = 0, size = 0;
};

struct Trampoline : Leaves {
  /// Where the call leaves a copy of each of the signature's globals. Empty for one that is gone.
  std::vector<std::optional<size_t>> globals;
  /// How each of the signature's externals is called.
  std::vector<Leaves> externals;
};

/// `void (int64_t external, void *image)`, which the body of each stand-in calls.
constexpr const char *standInSymbol = "tilescope_stand_in";

/// Adds the functions that CallFrame.h names, and a body to each of the signature's externals. With
/// `repeatable`, the start function gives the globals their first values again.
llvm::Expected<Trampoline> addTrampoline(llvm::Module &module, const Signature &signature,
                                         bool repeatable);

} // namespace tilescope
