#include "app/cli/OutputFile.h"

#include "core/model/Error.h"
#include "core/model/WriteWhole.h"

#include "llvm/Support/FileSystem.h"

namespace tilescope {

llvm::Error writeOutput(llvm::StringRef path, llvm::StringRef bytes, llvm::StringRef inputPath) {
  if (llvm::sys::fs::equivalent(path, inputPath))
    return makeError("{0} is the input, which is never written over", path);
  llvm::Error error = writeWhole(path, bytes);
  return error ? makeError("cannot write {0}", llvm::toString(std::move(error)))
               : llvm::Error::success();
}

} // namespace tilescope
