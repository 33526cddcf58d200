#pragma once

#include "core/model/Program.h"

#include <optional>

namespace tilescope {

/// What to open and how.
struct OpenOptions {
  /// A file, a folder, or `-`.
  std::string path;
  /// IR to use in place of what `path` holds, such as an edited step.
  std::optional<std::string> text;
  /// The program that results are held to in place of step 0, as an edited step is to its original.
  std::optional<Source> against;
  /// Absent to let the file choose.
  std::optional<std::string> pipeline;
  /// The step after which tracing stops, as `--step` takes it. Requests can still reach later ones.
  std::string through = "last";
  Target target;
  Dialects dialects;
  /// How long one pass or one run of a kernel may take; 0 is no limit.
  double timeoutSeconds = 0;
  /// Which of the file's RUN lines to follow, from 1.
  std::optional<uint32_t> runLine;
  /// Which `-split-input-file` chunk to open, from 1.
  std::optional<uint32_t> chunk;
  /// The function to run, in place of the one that the file's RUN line names.
  std::string entry;
  /// The engine, by its MLIR's major version. Absent for the one that loads the input.
  std::optional<uint32_t> mlir;
  /// The user's own opt tool, to run the pipeline in place of ours.
  std::string optTool;
  /// Lets a pipeline or script in the file start programs and write files.
  bool trustFile = false;
  /// Has the worker keep the IR of earlier steps, for a user who will look around.
  bool interactive = false;
  /// Reads a file that MLIR rejects as text, even where the cause may be a mistake in it.
  bool asText = false;
};

} // namespace tilescope
