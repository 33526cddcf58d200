#pragma once

#include "app/cli/ExecutionFlags.h"
#include "core/protocol/requests/ExecuteRequest.h"

namespace tilescope {

/// The flags of the commands that check every step.
class CheckFlags {
public:
  void declare(Flags &flags);
  /// The run must have finished tracing.
  llvm::Expected<CheckRequest> requestFor(const InputFlags &input, const Run &run) const;

private:
  ExecutionFlags running;
  std::string lengths;
  bool wholeSteps = false;
};

} // namespace tilescope
