// Sentences about a run, which the terminal and the window share.
#pragma once

#include "core/protocol/requests/ExecuteRequest.h"

namespace tilescope {

/// "native on znver5", "emulated (AMX)".
std::string howItRan(const Execution &execution);
/// "1.24 ms".
std::string durationText(double seconds);
/// "1.24 ms, 212 GFLOP/s, 93% of the peak of 228". Empty unless the run was native.
std::string speedText(const ExecuteRequest::Answer &answer);
/// The figures that are 0 are left out.
std::string speedText(double seconds, double gflops, double peakGflops);
/// `0.647`, `90.5`, `1204`.
std::string threeDigits(double value);
/// "step 3 did not finish: it crashed with SIGSEGV".
std::string failureText(const StepRef &step, const Execution &execution);
/// "visit 5 of 0 to 11: %i = 32, %k = 1", or why there are no contents.
std::string visitText(const InspectRequest &request, const InspectRequest::Answer &answer);

} // namespace tilescope
