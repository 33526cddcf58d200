// The control that every SME picture has.
#pragma once

#include "viz/Picture.h"

#include "llvm/Support/MathExtras.h"

namespace tilescope::viz {

inline Control lengthControl(uint32_t initialBits) {
  return Control::choice("svl", "Vector length",
                         {"128 bits", "256 bits", "512 bits", "1024 bits", "2048 bits"},
                         llvm::Log2_32(std::clamp(initialBits, 128U, 2048U) / 128));
}

/// How many times longer than 128 bits the chosen vectors are.
inline int64_t vscaleOf(const View &view) { return int64_t(1) << view["svl"]; }

} // namespace tilescope::viz
