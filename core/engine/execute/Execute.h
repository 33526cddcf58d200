#pragma once

#include "core/engine/execute/Backend.h"

namespace tilescope {

/// Compiles a step, calls it on the experiment's data, reads the outputs and times it, on whatever
/// back end. `starting` is called between compiling and the first call: a crash before it is not
/// the program's fault, and one after it is. An error means that no code ran.
llvm::Expected<Execution> execute(const Invocation &invocation,
                                  llvm::function_ref<void(const Execution &)> starting);

} // namespace tilescope
