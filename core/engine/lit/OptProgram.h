// The programs of a RUN line.
#pragma once

#include "core/engine/Tool.h"
#include "core/text/OptCommand.h"

#include "llvm/Support/Error.h"

namespace tilescope {

/// The error says that the command's ending is not its own, and so gives no verdict.
llvm::Expected<ToolRun> runCommand(std::vector<std::string> command, llvm::StringRef input,
                                   bool mergesErrors);

/// What runs a test's opt commands: the user's own tool, or else our stand-in for `mlir-opt`.
class OptProgram {
public:
  static llvm::Expected<OptProgram> find(llvm::StringRef userTool, bool trusted);

  bool isStandIn() const { return path.empty(); }
  /// Refuses a pass that it lacks, or that the file may not run.
  llvm::Error checkPass(const PassSpec &pass, bool asFlag) const;
  /// `ir` is what it will read, from a file among the `arguments` or else as `input`. The error
  /// says why the result would not be the real tool's, or is a `NeedsTrust`.
  llvm::Expected<ToolRun> run(llvm::ArrayRef<std::string> arguments, llvm::StringRef ir,
                              llvm::StringRef input, bool mergesErrors) const;

private:
  std::string path;
  ToolCatalog catalog;
  bool trusted = false;
};

} // namespace tilescope
