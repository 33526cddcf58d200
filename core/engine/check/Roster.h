// The functions that a check tries.
#pragma once

#include "core/engine/Replay.h"
#include "core/engine/check/Subject.h"
#include "core/protocol/requests/ExecuteRequest.h"

#include <deque>

namespace tilescope {

/// One function at one vector length.
struct Candidate {
  Subject subject;
  Subject::Scope scope;
  /// A function that others call is checked through them. On its own it can only add a finding.
  bool optional = false;
};

struct Roster {
  std::deque<Candidate> candidates;
  /// The functions whose arguments cannot be made.
  std::vector<Evidence> leftOut;
  /// Whether one of them has many ops and billions of operations.
  bool holdsModel = false;
};

/// An error where the user's settings do not fit, or no function can be called.
llvm::Expected<Roster> makeRoster(Replay &replay, mlir::ModuleOp input,
                                  const CheckRequest &request);

} // namespace tilescope
