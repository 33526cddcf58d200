// Valgrind's model of the caches, as the peer of ours.
#pragma once

#include "test/tools/Tools.h"

#include "llvm/Support/Error.h"

namespace tilescope::test {

bool hasCachegrind();

/// Compiles `void kernel(float *)` in C with a `main` that calls it on `floats` numbers, which
/// start on a page and are in no cache. Returns the program.
llvm::Expected<std::string> compileKernel(const Scratch &scratch, llvm::StringRef kernel,
                                          int64_t floats);

struct CachegrindRun {
  /// Of the kernel's data, in the first and in the last level.
  int64_t firstMisses = 0, lastMisses = 0;
  double seconds = 0;
};
/// Each cache is `BYTES,WAYS,LINE`.
llvm::Expected<CachegrindRun> runCachegrind(const std::string &program, const std::string &first,
                                            const std::string &last);

} // namespace tilescope::test
