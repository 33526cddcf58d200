#pragma once

#include "core/base/Fields.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace tilescope {

constexpr size_t mostCacheLevels = 4;

struct CacheLevel {
  int64_t bytes = 0, ways = 0, lineBytes = 0;

  int64_t sets() const { return bytes / (ways * lineBytes); }
  bool operator==(const CacheLevel &) const = default;
  TILESCOPE_FIELDS(bytes, ways, lineBytes)
};

/// Reads a `BYTES,WAYS,LINE` for each level, the nearest first. `BYTES` may end in K or M. With
/// none, it gives the data caches of this machine.
llvm::Expected<std::vector<CacheLevel>> readCaches(llvm::ArrayRef<std::string> texts);

} // namespace tilescope
