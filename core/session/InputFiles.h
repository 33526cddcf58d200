// The files that a run reads, which nothing that we save may replace.
#pragma once

#include "core/model/Execution.h"
#include "core/session/Run.h"

namespace tilescope {

/// Paths of files, and of folders whose `.mlir` files are read. Some may name nothing.
using InputFiles = std::vector<std::string>;

/// The input, what it is held to, plugins, and whatever a pass's options name, such as a transform
/// library.
InputFiles filesReadBy(const Run &run);
/// Those, and the data and libraries for executing it.
InputFiles filesReadBy(const Run &run, const ExecutionSettings &settings);

/// The transform scripts that the run's passes load, as their locations name them. A folder stands
/// for the `.mlir` files that it has now.
InputFiles scriptsReadBy(const Run &run);

/// Fails where `path` is one of `inputs` under any name.
llvm::Error checkNotAnInput(llvm::StringRef path, const InputFiles &inputs);

} // namespace tilescope
