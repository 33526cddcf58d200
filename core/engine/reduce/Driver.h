#pragma once

#include "core/engine/reduce/Comparer.h"
#include "core/engine/reduce/Specimen.h"

namespace tilescope {

/// A `main` that makes a witness's call and prints what comes of it.
struct Driver {
  /// Ops to add to the module, with a CHECK line for each line that they print. Only those lines,
  /// where the entry is a `main` that prints its own results.
  std::string text;
  /// What a right compiler prints.
  std::string expected;
};

/// It renames a function of the specimen that is in the way. The error says why there can be none.
llvm::Expected<Driver> makeDriver(const Specimen &specimen, const Witness &witness,
                                  const Target &target);

} // namespace tilescope
