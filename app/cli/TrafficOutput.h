#pragma once

#include "viz/traffic/TrafficPicture.h"

#include "llvm/Support/JSON.h"

namespace tilescope {

/// A table of the levels, and one of the buffers.
void printTraffic(const StepTraffic &traffic);
/// A row for each step.
void printSideBySide(const viz::TrafficChart &chart);

llvm::json::Object trafficJson(const StepTraffic &traffic);

} // namespace tilescope
