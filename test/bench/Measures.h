// The time and the memory of whole programs.
#pragma once

#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace tilescope {

using Words = std::vector<std::string>;

/// The wall time of a command that must succeed.
llvm::Expected<double> timed(const Words &command);

/// The most that a command's processes hold at one time, in MB, by a line of `/proc/PID/status`.
double peakMemory(const Words &command, llvm::StringRef field);

} // namespace tilescope
