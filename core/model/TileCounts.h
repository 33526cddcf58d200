#pragma once

#include "core/base/Fields.h"

#include <cstdint>

namespace tilescope {

/// The instructions of one kind that a matrix unit ran. `used` and `capacity` are sums over all of
/// them: bytes for loads and stores, and multiply-adds for multiplies.
struct TileWork {
  int64_t count = 0, used = 0, capacity = 0;

  double share() const { return capacity ? double(used) / double(capacity) : 0; }
  void add(const TileWork &more) {
    count += more.count;
    used += more.used;
    capacity += more.capacity;
  }
  TILESCOPE_FIELDS(count, used, capacity)
};

struct TileCounts {
  TileWork multiplies, loads, stores;

  bool any() const { return multiplies.count || loads.count || stores.count; }
  TILESCOPE_FIELDS(multiplies, loads, stores)
};

} // namespace tilescope
