#pragma once

#include <cstdint>

namespace tilescope::simulator {

/// Calls `action` with an integer as wide as an element, so that loops which only move elements
/// are compiled once for each width.
template <class Action>
void withElementSize(int64_t bytes, Action action) {
  if (bytes == 1)
    action(uint8_t{0});
  else if (bytes == 2)
    action(uint16_t{0});
  else if (bytes == 4)
    action(uint32_t{0});
  else
    action(uint64_t{0});
}

} // namespace tilescope::simulator
