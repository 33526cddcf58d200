#pragma once

#include <string>
#include <vector>

namespace tilescope {

/// The flags of all registered passes and pipelines, sorted.
std::vector<std::string> registeredPassNames();

} // namespace tilescope
