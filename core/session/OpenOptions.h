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
  /// Absent to let the file choose.
  std::optional<std::string> pipeline;
  /// The step after which tracing stops, as `--step` takes it. Requests can still reach later ones.
  std::string through = "last";
  Target target;
  Dialects dialects;
  /// How long one pass or one run of a kernel may take; 0 is no limit.
  double timeoutSeconds = 0;
};

} // namespace tilescope
