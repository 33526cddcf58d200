#include "app/cli/OutputFile.h"

#include "app/cli/SafeStreams.h"
#include "core/base/WriteWhole.h"
#include "core/numerics/Npy.h"
#include "core/protocol/TraceFile.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace tilescope {

llvm::Error writeOutput(llvm::StringRef path, llvm::StringRef bytes, const InputFiles &inputs) {
  bool toStdout = path == "-" || path == "/dev/stdout";
  if (llvm::Error error = checkNotAnInput(toStdout ? "/dev/stdout" : path, inputs))
    return error;
  std::unique_ptr<llvm::MemoryBuffer> whole = readyToSave(bytes);
  if (!toStdout)
    return writeWhole(path, whole->getBuffer());
  printData(whole->getBuffer());
  return flushOutput();
}

llvm::Expected<std::string> saveTensor(llvm::StringRef folder, llvm::StringRef name,
                                       const Tensor &tensor, const InputFiles &inputs) {
  if (std::error_code error = llvm::sys::fs::create_directories(folder))
    return makeError("cannot make the folder {0}: {1}", folder, error.message());
  llvm::SmallString<128> path(folder);
  llvm::sys::path::append(path, fileStem(name) + ".npy");
  if (llvm::Error error = writeOutput(path, npyBytes(tensor), inputs))
    return error;
  return path.str().str();
}

} // namespace tilescope
