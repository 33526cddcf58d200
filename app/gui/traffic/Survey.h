#pragma once

#include "app/gui/App.h"
#include "core/protocol/requests/TrafficRequest.h"

#include <map>
#include <set>

namespace tilescope::gui {

/// The traffic of the steps of the current run, as far as it has been measured.
class Survey {
public:
  /// Forgets what another run, other inputs or other caches have given. Call it on each frame.
  void follow(App &app, const std::vector<CacheLevel> &caches);
  TrafficRequest requestFor(const StepRef &step) const;

  /// Null after showing the progress of the request in its place.
  const StepTraffic *require(Run &run, const StepRef &step);
  /// The same without showing anything.
  const StepTraffic *ask(Run &run, const StepRef &step);
  /// Goes on to the next step that has changed the IR. Returns it, or nothing once all are done.
  std::optional<StepRef> advance(Run &run);

  const std::map<StepRef, StepTraffic> &measured() const { return results; }
  /// The steps that could not be measured.
  const std::set<StepRef> &failed() const { return failures; }
  /// Grows whenever `follow` forgets.
  uint64_t generation() const { return restarts; }

  /// Whether the user has stopped the measuring of other steps.
  bool stopped = false;

private:
  TrafficRequest pattern;
  std::string key;
  std::map<StepRef, StepTraffic> results;
  std::set<StepRef> failures;
  uint64_t restarts = 0;
};

} // namespace tilescope::gui
