// One pipeline on two engines: what did the upgrade change?
#pragma once

#include "core/model/Mark.h"
#include "core/numerics/CheckReport.h"
#include "core/session/Run.h"
#include "core/session/queries/RunComparison.h"

namespace tilescope {

/// `options`, which have opened `run`, changed to take the same pipeline through the other engine.
llvm::Expected<OpenOptions> onOtherEngine(const Run &run, OpenOptions options);

/// For a log of which some steps did not load: how to try a newer MLIR on it. Otherwise empty.
std::string adviceOnUnloadedSteps(const CheckReport &check, const Trace &trace);

/// A run whose check has ended.
struct CheckedRun {
  const Trace &trace;
  const CheckReport &check;
  /// Whether the check came to its end by itself.
  bool finished = true;
};

struct EngineComparison {
  /// The first row of `compareRuns` at which one engine's results are right and the other's are
  /// not, or they are wrong in different ways, or only one has a pass that breaks.
  std::optional<size_t> parting;
  /// Whether both were checked well enough to say that nothing parts.
  bool decided = false;
  /// Green only where both engines give the input's results throughout.
  Mark mark;
};

EngineComparison compareEngines(const CheckedRun &left, const CheckedRun &right);

} // namespace tilescope
