#pragma once

#include "core/model/NestFrame.h"
#include "viz/Picture.h"

namespace tilescope::viz {

struct NestMoment {
  /// The parts of its hits. A loop's have its depth as their index, and the sheets' grids follow.
  enum Part : uint8_t { Loop, Back, Forward, FirstSheet };
  struct Total {
    std::string title;
    int64_t misses = 0;
  };

  std::vector<TracedLoop> loops;
  NestShot shot;
  NestFrame frame;
  /// The misses of the whole step, and of another to compare with.
  Total total;
  std::optional<Total> baseline;
  /// Whether each loop has buttons, which whoever shows the picture serves.
  bool steppable = false;
};

/// The nest with its indices, and what one turn does to each buffer. The picture follows `moment`,
/// so it stays zoomed while that is played.
std::unique_ptr<Picture> nestPicture(std::shared_ptr<const NestMoment> moment);

} // namespace tilescope::viz
