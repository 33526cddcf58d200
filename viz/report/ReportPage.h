#pragma once

#include "core/protocol/Report.h"

namespace tilescope::viz {

/// One HTML file that loads nothing and runs no script but its own.
std::string reportPage(const Trace &trace, const Report &report);

} // namespace tilescope::viz
