#pragma once

#include "core/engine/execute/Backend.h"

namespace tilescope {

/// Compiles a step once, on whatever back end. For each of `sets` it calls the code, reads the
/// outputs, and hands them to `finished`. `starting` is called between compiling and the first
/// call: a crash before it is not the program's fault, and one after it is. An error means that no
/// code ran.
llvm::Error execute(Invocation invocation, llvm::ArrayRef<const DataSet *> sets,
                    llvm::function_ref<void(const Execution &)> starting,
                    llvm::function_ref<void(Execution)> finished);

} // namespace tilescope
