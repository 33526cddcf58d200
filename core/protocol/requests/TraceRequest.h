#pragma once

#include "core/model/Diagnostic.h"
#include "core/model/Trace.h"

#include <optional>
#include <variant>

namespace tilescope {

/// The pipeline is settled. It comes once, after the input has loaded.
struct Planned {
  /// Only the text, the reason and the notes.
  PipelineChoice choice;
  std::vector<PassSpec> passes;
  /// How many steps, from the input on, are just as in the earlier run. They get no events.
  uint32_t reusedSteps = 0;
  TILESCOPE_FIELDS(choice, passes, reusedSteps)
};

/// Ends what a pass has printed, on stdout and on stderr, which can run ahead of the answers.
constexpr llvm::StringLiteral endOfPassOutput = "\x1e\x1f"
                                                "end of pass\x1e";

/// The pass now running has returned.
struct PassEnded {
  bool succeeded = true;
  double seconds = 0;
  TILESCOPE_FIELDS(succeeded, seconds)
};

/// The IR of a step that has ended. Later passes may be running by then, and later steps may have
/// their text already.
struct StepPrinted {
  uint32_t step = 0;
  uint64_t ops = 0;
  /// Empty for the same IR as in the step before.
  std::string text;
  TILESCOPE_FIELDS(step, ops, text)
};

/// Loads the program's source, settles its pipeline and runs it a step at a time. Diagnostics
/// belong to the pass that has not yet ended.
struct TraceRequest {
  static constexpr const char *name = "trace";
  using Answer = std::variant<Planned, Diagnostic, PassEnded, StepPrinted>;

  /// The user's pipeline; absent to let the file choose.
  std::optional<std::string> pipeline;
  /// The pipeline of the file's RUN line.
  std::optional<std::string> runLine;
  /// The step to stop after, as `--step` takes it.
  std::string through = "last";
  /// The passes of an earlier run of the same source whose steps the app still has.
  std::optional<std::vector<PassSpec>> earlier;
  /// Whether to keep the IR of each step for later requests.
  bool interactive = false;
  /// Whether each step is verified before the next pass starts. Otherwise a large module is
  /// verified on another core meanwhile, and where it is at fault the worker dies without sending
  /// its text.
  bool inOrder = false;
  TILESCOPE_FIELDS(pipeline, runLine, through, earlier, interactive, inOrder)
};

} // namespace tilescope
