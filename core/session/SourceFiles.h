// The user's files as they are on disk.
#pragma once

#include "core/session/Run.h"

namespace tilescope {

/// The input's path, where the run was read from a regular file; else empty.
std::string inputPathOf(const Run &run);

/// The path of a file that a location or a pass's option names, or empty where there is none. A
/// relative name is looked for in the working folder, then beside the input.
std::string findNamedFile(const Run &run, llvm::StringRef name);

/// The text of a regular file of up to 64 MiB.
llvm::Expected<std::string> readTextFile(const std::string &path);

/// Whether `file` has each line of `loaded` that is not empty, under the same number. That holds of
/// a chunk, and of IR that was cut out of other text.
bool holdsLinesOf(const Snapshot &file, const Snapshot &loaded);

} // namespace tilescope
