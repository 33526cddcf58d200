#pragma once

#include "core/model/Trace.h"

#include <optional>

namespace tilescope {

/// Where a run's steps come from: a worker that traces a pipeline, a log, a saved trace.
class TraceFeed {
public:
  virtual ~TraceFeed() = default;

  /// Adds what has arrived to `trace`, without waiting. Returns whether anything changed. A feed
  /// that works in the background calls `Workers::notify` when there is more.
  virtual bool update(Trace &trace) = 0;
  virtual bool done() const = 0;
  /// Whether `trace.program` is settled, so that requests about it can be served.
  virtual bool ready() const = 0;
  virtual void cancel() = 0;
  /// What it is working on, for a status line.
  virtual std::string activity() const = 0;
  /// What was wrong with the input or the pipeline, where that stopped it before the first pass.
  virtual std::optional<std::string> refusal() const = 0;
};

} // namespace tilescope
