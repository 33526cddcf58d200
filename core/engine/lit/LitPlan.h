// A script's commands, each understood in full before any is run. No shell takes part.
#pragma once

#include "core/engine/lit/OptProgram.h"
#include "core/protocol/requests/LitRequest.h"
#include "core/text/lit/LitScript.h"

#include <map>

namespace tilescope {

struct LitCommand {
  enum Kind : uint8_t { Opt, LlvmTool, FileCheck, Cat };
  /// What `not` and `not --crash` ask for.
  enum Ending : uint8_t { Success, Failure, Crash };

  Kind kind = Opt;
  Ending wanted = Success;
  /// As the line names it, and the path of an `LlvmTool`.
  std::string name, path;
  /// With lit's substitutions made, as in all that follows.
  std::vector<std::string> arguments;
  /// The file of IR that its arguments name, or empty.
  std::string operand;
  /// As in `ShellCommand`.
  std::string input, output, errors;
  bool piped = false;
  uint32_t line = 0;
};

struct LitPlan {
  std::vector<LitCommand> commands;
  /// What `%s` stands for.
  std::string testPath;
  /// The temporary files by their paths, and the test itself where it is not on disk.
  std::map<std::string, MemoryFile> files;
};

/// The error says what cannot be done exactly as lit would do it, or is a `NeedsTrust`. `loaded`
/// holds the plugins that the user has chosen, which are the only ones that a line may load.
llvm::Expected<LitPlan> planScript(const LitScript &script, const LitRequest &request,
                                   const OptProgram &opt, const Dialects &loaded);

} // namespace tilescope
