// What to ask about a step's traffic, and about the turns of its loops.
#pragma once

#include "core/protocol/requests/TrafficRequest.h"
#include "core/session/queries/RunSettings.h"

namespace tilescope {

TrafficRequest trafficRequest(const Run &run, const RunSettings &settings, StepRef step,
                              std::vector<CacheLevel> caches);

/// The input, and each step so far that has changed the IR.
std::vector<StepRef> stepsWorthMeasuring(const Trace &trace);
/// Of the steps that were measured: the selected one, and those that change the misses at `level`.
std::vector<StepRef> stepsWorthCharting(const std::map<StepRef, StepTraffic> &measured,
                                        const StepRef &selected, size_t level);
/// "3 affine-loop-tile".
std::string stepTitle(const Trace &trace, const StepRef &step);

/// Finds the frames of one loop. Each request runs the step up to its last frame, so frames come by
/// the reel: one of evenly spaced turns for scrubbing, and one for each stretch of adjacent turns.
class Reels {
public:
  Reels(TrafficRequest run, NestShot shot, int64_t turns);

  struct Found {
    /// Null until it has come. It lasts until the run is next polled.
    const NestFrame *frame = nullptr;
    const Progress *progress = nullptr;
  };
  /// Call it on each frame of the window. With `skimming`, `turn` is one of `skimStride`'s.
  Found find(Run &run, int64_t turn, bool skimming) const;
  /// Asks for the reels that playing or scrubbing from `turn` will need.
  void lookAhead(Run &run, int64_t turn) const;
  int64_t skimStride() const;
  /// Has the reel of `turn` made again.
  void forget(Run &run, int64_t turn, bool skimming) const;

private:
  FilmRequest reelOf(int64_t turn, bool skimming) const;

  TrafficRequest traffic;
  NestShot shot;
  int64_t turns;
};

} // namespace tilescope
