// The worker's other role: a fresh process that is `mlir-opt`, flags and all, with our passes and
// with a `PassGuard`.
#pragma once

#include <string>
#include <vector>

namespace tilescope {

/// Its exit status where a pass was held back for want of trust.
constexpr int standInRefusalStatus = 77;

/// The words that start it, to which `mlir-opt`'s arguments are added.
std::vector<std::string> standInCommand(bool trusted);

/// Where `main`'s arguments are those of `standInCommand`, plays that role and ends the process.
void actAsStandInIfAsked(int count, char **arguments);

} // namespace tilescope
