#pragma once

#include "app/cli/InputFlags.h"
#include "core/model/Verdict.h"

#include "llvm/Support/JSON.h"

namespace tilescope {

/// The flags of the commands that execute code.
class ExecutionFlags {
public:
  void declare(Flags &flags);
  /// Checks the flags, and completes them from the common ones and from the file's RUN line.
  llvm::Expected<ExecutionSettings> settingsFor(const InputFlags &input, const Run &run) const;

  ToleranceChoice tolerance;

private:
  ExecutionSettings settings;
  std::string backend;
};

llvm::json::Object toJson(const Verdict &verdict);

} // namespace tilescope
