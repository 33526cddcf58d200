// What is worth playing in a step.
#pragma once

#include "core/model/NestFrame.h"

namespace tilescope {

/// Loops that lie one within the other, the outermost first.
using Nest = std::vector<uint32_t>;

/// One for each loop that accesses memory and has no such loop within it, those that
/// multiply first and then the busiest.
std::vector<Nest> nestsOf(const StepTraffic &traffic);
/// "linalg.matmul, line 26: 97% of the accesses".
std::string describe(const Nest &nest, const StepTraffic &traffic);

/// Chooses the buffers to show, and by default the loop in whose turns there is most to see.
NestShot shotOf(const StepTraffic &traffic, const Nest &nest, uint32_t level,
                std::optional<uint32_t> depth = {});
/// Whether its sheets are A, B and C.
bool showsProduct(const NestShot &shot);

/// The turn of the nest's loop at `depth` that `frame` is part of, or else begins with.
int64_t turnAtDepth(const NestFrame &frame, const NestShot &shot, uint32_t depth);

} // namespace tilescope
