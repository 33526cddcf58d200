// The programs of a RUN line, as child processes whose files are all in memory.
#pragma once

#include "core/base/Descriptor.h"
#include "core/text/OptCommand.h"

#include "llvm/Support/Error.h"

namespace tilescope {

/// A file that vanishes with this object, or with the worker.
class MemoryFile {
public:
  explicit MemoryFile(llvm::StringRef bytes = {}) : descriptor(openMemoryFile(bytes)) {}
  /// A name by which a child can open it.
  std::string path() const;
  /// The error says that it has grown to the limit on what a tool may write.
  llvm::Expected<std::string> read() const;
  llvm::Error write(llvm::StringRef bytes) const;

  Descriptor descriptor;
};

struct ToolResult {
  /// The exit status, where `signal` is 0.
  int status = 0, signal = 0;
  std::string output, errors;
  bool succeeded() const { return !status && !signal; }
};

/// With `mergesErrors`, as with `2>&1`, all that it prints is in `output`.
llvm::Expected<ToolResult> runTool(std::vector<std::string> command, llvm::StringRef input,
                                   bool mergesErrors);

/// The path of one of the tools that came with our LLVM, such as `mlir-runner`.
llvm::Expected<std::string> findLlvmTool(llvm::StringRef name);

/// What runs a test's opt commands: the user's own tool, or else our stand-in for `mlir-opt`.
class OptProgram {
public:
  static llvm::Expected<OptProgram> find(llvm::StringRef userTool, bool trusted);

  bool isStandIn() const { return path.empty(); }
  /// Refuses a pass that it lacks, or that the file may not run.
  llvm::Error checkPass(const PassSpec &pass, bool asFlag) const;
  /// `ir` is what it will read, from a file among the `arguments` or else as `input`. The error
  /// says why the result would not be the real tool's, or is a `NeedsTrust`.
  llvm::Expected<ToolResult> run(llvm::ArrayRef<std::string> arguments, llvm::StringRef ir,
                                 llvm::StringRef input, bool mergesErrors) const;

private:
  std::string path;
  ToolCatalog catalog;
  bool trusted = false;
};

} // namespace tilescope
