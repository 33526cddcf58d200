#include "core/engine/CapturedOutput.h"

#include "llvm/Support/raw_ostream.h"

#include <sys/mman.h>
#include <unistd.h>

namespace tilescope {

std::string captureOutput(int descriptor, llvm::function_ref<void()> action) {
  llvm::outs().flush();
  int original = dup(descriptor), memory = memfd_create("captured", MFD_CLOEXEC);
  dup2(memory, descriptor);
  action();
  llvm::outs().flush();
  dup2(original, descriptor);

  std::string text(std::max<off_t>(lseek(memory, 0, SEEK_END), 0), '\0');
  text.resize(std::max<ssize_t>(pread(memory, text.data(), text.size(), 0), 0));
  close(original);
  close(memory);
  return text;
}

} // namespace tilescope
