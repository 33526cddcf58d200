#include "app/cli/OutputFile.h"

#include "app/cli/SafeStreams.h"
#include "core/base/WriteWhole.h"

namespace tilescope {

llvm::Error writeOutput(llvm::StringRef path, llvm::StringRef bytes, const InputFiles &inputs) {
  bool toStdout = path == "-" || path == "/dev/stdout";
  if (llvm::Error error = checkNotAnInput(toStdout ? "/dev/stdout" : path, inputs))
    return error;
  if (!toStdout)
    return writeWhole(path, bytes);
  printData(bytes);
  return flushOutput();
}

} // namespace tilescope
