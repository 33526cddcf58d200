#pragma once

#include "passes/emulate/Emulator.h"

#include "llvm/Support/Error.h"

namespace tilescope {

/// The path of one of MLIR's runtime libraries, which lie beside libMLIR.
std::string mlirLibrary(llvm::StringRef name);

/// The functions that `loadObject` would not find. It loads the libraries for good.
std::vector<std::string> undefinedAmong(std::vector<std::string> names,
                                        llvm::ArrayRef<std::string> libraries);

/// Links an object file into this process for good, and returns the addresses of `wanted`. What it
/// calls is looked for in `symbols`, `libraries`, MLIR's runner utilities and the C library, in
/// that order.
llvm::Expected<std::vector<void *>> loadObject(llvm::StringRef object,
                                               llvm::ArrayRef<RuntimeSymbol> symbols,
                                               llvm::ArrayRef<std::string> libraries,
                                               llvm::ArrayRef<llvm::StringRef> wanted);

/// The object file for `key`, from the user's cache folder or else from `compile`.
llvm::Expected<std::string> cachedObject(llvm::StringRef key,
                                         llvm::function_ref<llvm::Expected<std::string>()> compile);

} // namespace tilescope
