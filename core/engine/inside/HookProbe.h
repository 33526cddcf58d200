#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace tilescope {

/// What a group of hooks lets an `Observer` see.
enum class Sight : uint8_t {
  Patterns,
  Drivers,
  Folds,
  Erasures,
  Replacements,
  Transforms,
  Verifier
};

/// A function of libMLIR that Hooks.cpp stands in for.
struct Hook {
  /// Mangled.
  std::string name;
  Sight sight;
};

/// The hooks that libMLIR would not reach, because it lacks the function or calls its own directly.
std::vector<Hook> findLostHooks(llvm::ArrayRef<Hook> hooks);

/// An error that names those of `lost` without which a feature cannot see what it `needs`.
llvm::Error checkSights(llvm::ArrayRef<Sight> needs, llvm::ArrayRef<Hook> lost);

} // namespace tilescope
