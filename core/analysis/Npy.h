// NumPy's .npy files.
#pragma once

#include "core/model/Tensor.h"

#include "llvm/Support/Error.h"

namespace tilescope {

/// Takes C or Fortran order and either byte order. NumPy has no bf16 or f8, and saves them as raw
/// bytes (`V2`, `V1`): two raw bytes are bf16, and one is `rawByteType`.
llvm::Expected<Tensor> parseNpy(llvm::StringRef bytes,
                                ElementType rawByteType = ElementType::F8E4M3FN);

std::string npyBytes(const Tensor &tensor);

/// `result0` for "result 0", and `arg2` for "%arg2".
std::string fileStem(llvm::StringRef name);

/// Writes a file named by `fileStem` into `folder`, which is made if need be. Returns its path.
llvm::Expected<std::string> saveNpy(llvm::StringRef folder, llvm::StringRef name,
                                    const Tensor &tensor);

} // namespace tilescope
