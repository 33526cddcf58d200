#pragma once

#include "core/model/Execution.h"
#include "core/model/NestFrame.h"

namespace tilescope {

/// Runs a step, and takes its own accesses through caches that start empty.
struct TrafficRequest {
  static constexpr const char *name = "traffic";
  using Answer = StepTraffic;

  StepRef step;
  ExecutionSettings settings;
  /// As `readCaches` gives them.
  std::vector<CacheLevel> caches;
  TILESCOPE_FIELDS(step, settings, caches)
};

/// Makes that run again, and records some turns of one loop.
struct FilmRequest {
  static constexpr const char *name = "film";
  using Answer = std::vector<NestFrame>;

  TrafficRequest run;
  NestShot shot;
  /// It records `count` turns, which are `stride` apart.
  int64_t first = 0, stride = 1, count = 1;
  TILESCOPE_FIELDS(run, shot, first, stride, count)
};

} // namespace tilescope
