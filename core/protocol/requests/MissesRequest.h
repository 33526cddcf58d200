#pragma once

#include "core/model/Diagnostic.h"

namespace tilescope {

/// The warnings of contractions that miss the preset's unit, for a run that was not traced that
/// far.
struct MissesRequest {
  static constexpr const char *name = "misses";
  using Answer = std::vector<Diagnostic>;

  /// As the user gave it, with the preset's name.
  std::string pipeline;
  /// There are none yet at a step before the preset's fallback.
  uint32_t step = 0;
  TILESCOPE_FIELDS(pipeline, step)
};

} // namespace tilescope
