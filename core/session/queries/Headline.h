#pragma once

#include "core/protocol/Report.h"

namespace tilescope {

/// The finding on which a report opens: a step that broke, is wrong or has a conflict or a hazard;
/// else one on the edge, a contraction that was declined, or an op that was left unlowered.
std::optional<Report::Headline> headlineOf(const Trace &trace, const Report &report);

} // namespace tilescope
