#pragma once

#include <string>

namespace tilescope::version {

/// The transform op that lowers the `linalg.unpack` ops of the handle `%unpack`.
std::string unpackLowering();

} // namespace tilescope::version
