// Runs our programs and LLVM's, on files in a scratch folder. For tests and benchmarks.
#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/JSON.h"

#include <optional>
#include <string>
#include <vector>

namespace tilescope::test {

struct Result {
  /// Negative where the program died by a signal or did not start.
  int status = 0;
  std::string out, err;
  double seconds = 0;
  /// `out` parsed, or null.
  llvm::json::Value json() const;
};

/// `command[0]` is a path, one of our programs, an LLVM tool such as `mlir-opt`, or on the PATH.
Result run(const std::vector<std::string> &command, llvm::StringRef input = {});
/// Where `run` would find `program`, or empty.
std::string findProgram(llvm::StringRef program);

/// A folder that is removed with this object.
class Scratch {
public:
  Scratch();
  Scratch(const Scratch &) = delete;
  ~Scratch();
  std::string path(llvm::StringRef name = {}) const;
  /// Returns the file's path.
  std::string write(llvm::StringRef name, llvm::StringRef bytes) const;

private:
  std::string folder;
};

std::string readFile(llvm::StringRef path);
/// A path in the source tree, such as `samples/matmul_bf16.mlir`.
std::string sourcePath(llvm::StringRef relative);
/// The files below `folder` whose names end in `suffix`, sorted. It throws where there are none,
/// since a loop over them would check nothing.
std::vector<std::string> filesBelow(llvm::StringRef folder, llvm::StringRef suffix = ".mlir");
/// A path below `TILESCOPE_PUBLIC_CORPUS`, where that is set.
std::optional<std::string> publicCorpus(llvm::StringRef relative = {});

} // namespace tilescope::test
