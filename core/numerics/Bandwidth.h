#pragma once

#include <cstddef>

namespace tilescope {

/// Billions of bytes a second that one core of this computer loads, with its widest vectors, from a
/// buffer of `bytes` that it reads again and again.
double readBandwidth(size_t bytes);

} // namespace tilescope
