#pragma once

#include "app/cli/InputFlags.h"
#include "core/session/queries/RunSettings.h"

#include "llvm/Support/JSON.h"

namespace tilescope {

/// The flags of the commands that execute code.
class ExecutionFlags {
public:
  void declare(Flags &flags);
  /// Those, and the flags of the commands that check every step.
  void declareForCheck(Flags &flags);
  /// Checks the flags, and completes `settings` from them.
  llvm::Error settle(const InputFlags &input);

  RunSettings settings;

private:
  std::string backend, lengths;
  bool wholeSteps = false;
};

llvm::json::Object toJson(const Verdict &verdict);

} // namespace tilescope
