#pragma once

#include "core/session/InputFiles.h"

namespace tilescope {

/// Writes `bytes` to `path`, whole or not at all; `-` is stdout. It refuses to replace an input.
llvm::Error writeOutput(llvm::StringRef path, llvm::StringRef bytes, const InputFiles &inputs);

/// Writes the `.npy` file for `name` in `folder`, which is made if need be, and returns its path.
llvm::Expected<std::string> saveTensor(llvm::StringRef folder, llvm::StringRef name,
                                       const Tensor &tensor, const InputFiles &inputs);

} // namespace tilescope
