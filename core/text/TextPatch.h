// Changes to a file, line for line as it is written. Unlike a diff of steps, nothing is ignored.
#pragma once

#include "core/text/Diff.h"

namespace tilescope {

/// The lines that differ, but for their endings.
LineDiff exactDiff(const Snapshot &before, const Snapshot &after);

/// `file` with the changes from `before` to `after`. `before` has the file's line numbers, and may
/// lack other lines of it. Those, and the file's line endings, stay.
std::string withChanges(const Snapshot &file, const Snapshot &before, const Snapshot &after);

/// What `patch` and `git apply -p0` take to make `after` of `before`, which is the file `path`.
std::string unifiedDiff(llvm::StringRef path, const Snapshot &before, const Snapshot &after);

} // namespace tilescope
