// NumPy's .npy files.
#pragma once

#include "core/model/Tensor.h"

#include "llvm/Support/Error.h"

namespace tilescope {

/// Takes C or Fortran order and either byte order. NumPy has no bf16 or f8. Two raw bytes (`V2`)
/// are bf16, and `f1` is how ml_dtypes saves f8E5M2. One raw byte (`V1`) could be any f8 type, so
/// it is read only where the header names the type, or where an f8 type is `wanted`.
llvm::Expected<Tensor> parseNpy(llvm::StringRef bytes,
                                std::optional<ElementType> wanted = std::nullopt);

/// An f8 type is saved as `V1`, which NumPy can load, with its name in a comment in the header.
std::string npyBytes(const Tensor &tensor);

/// `result0` for "result 0", and `arg2` for "%arg2".
std::string fileStem(llvm::StringRef name);

} // namespace tilescope
