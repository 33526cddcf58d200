#pragma once

#include "core/model/Diagnostic.h"
#include "core/model/Trace.h"

#include <optional>
#include <variant>

namespace tilescope {

/// The pipeline is settled. It comes once, after the input has loaded.
struct Planned {
  PipelineChoice choice;
  std::vector<PassSpec> passes;
  Dialects dialects;
};

/// The step now running has ended.
struct StepEnded {
  bool succeeded = true;
  double seconds = 0;
  uint64_t ops = 0;
  /// Absent where the IR prints as it did before.
  std::optional<std::string> text;
};

/// Loads the program's source, settles its pipeline and runs it a step at a time. Diagnostics
/// belong to the step that has not yet ended.
struct TraceRequest {
  static constexpr const char *name = "trace";
  using Answer = std::variant<Planned, Diagnostic, StepEnded>;

  /// Absent to let the file choose.
  std::optional<std::string> pipeline;
  /// The step to stop after, as `--step` takes it.
  std::string through = "last";
};

} // namespace tilescope
