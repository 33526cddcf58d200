#pragma once

#include "app/cli/InputFlags.h"
#include "core/session/InputFiles.h"
#include "core/session/queries/RunSettings.h"

#include "llvm/Support/JSON.h"

namespace tilescope {

/// The flags of the commands that execute code.
class ExecutionFlags {
public:
  void declare(Flags &flags);
  /// Those, and the flags that say what a check tries.
  void declareForFindings(Flags &flags);
  /// Those, and the flags that say what comes of it.
  void declareForCheck(Flags &flags);
  /// Checks the flags, and completes `settings` from them.
  llvm::Error settle(const InputFlags &input);

  /// Does what `--save-inputs` asks. `failing` is null where no data failed.
  llvm::Error saveArguments(const FailingData *failing, const InputFiles &inputs) const;
  /// The mildest verdict that makes the exit status 1.
  VerdictKind leastFinding() const {
    return allowed.empty() ? VerdictKind::Edge : VerdictKind::Wrong;
  }

  RunSettings settings;

private:
  std::string backend, lengths, allowed, inputFolder;
  bool wholeSteps = false;
};

llvm::json::Object toJson(const Verdict &verdict);

} // namespace tilescope
