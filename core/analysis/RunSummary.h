// Sentences about a run, which the terminal and the window share.
#pragma once

#include "core/model/requests/RunRequest.h"

namespace tilescope {

/// "native on znver5", "emulated (AMX)".
std::string howItRan(const Execution &execution);
/// "1.24 ms".
std::string durationText(double seconds);
/// "1.24 ms, 212 GFLOP/s, 93% of the peak of 228". Empty unless the run was native.
std::string speedText(const RunRequest::Answer &answer);

} // namespace tilescope
