#pragma once

#include "core/model/Traffic.h"
#include "viz/Picture.h"

namespace tilescope::viz {

/// A, B and C have the hues that they have in the pictures of tiles.
Color colorOf(const BufferTraffic &buffer);

struct TrafficChart {
  struct Step {
    std::string title;
    StepTraffic traffic;
  };
  /// The parts of its hits. Their index is that of a step, or of a buffer of the chosen one.
  enum Part : uint8_t { StepBar, BufferRow };

  /// All through the same caches. The others are compared with the first.
  std::vector<Step> steps;
  size_t chosen = 0, level = 0;
};

/// The misses of steps side by side, and those of each buffer of the chosen step.
std::unique_ptr<Picture> trafficPicture(TrafficChart chart);

} // namespace tilescope::viz
