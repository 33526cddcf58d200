// The verdict of the lit test that is open, and a step as a new lit test.
#pragma once

#include "core/model/Mark.h"
#include "core/protocol/requests/LitRequest.h"
#include "core/session/Run.h"
#include "core/session/queries/Problem.h"

namespace tilescope {

/// Finds what lit would make of the chosen RUN line. It never waits, so ask again after each poll.
class LitJudge {
public:
  /// Null until it is known, and where the line has no FileCheck. It holds until the next call.
  const LitVerdict *verdict(Run &run);
  /// The same, once it is known.
  const LitVerdict *await(Run &run);
  bool isWaiting() const { return pending.has_value(); }

private:
  void start(const Run &run);

  uint64_t runId = 0;
  std::optional<LitRequest> pending;
  std::optional<LitVerdict> known;
};

/// `passed`, `failed`, `expected-failure` or `not-checked`.
llvm::StringRef statusName(LitStatus status);
Tone toneOf(LitStatus status);
/// One sentence: "The RUN line fails at a.mlir:7: CHECK: expected string not found in input".
std::string headlineOf(const LitVerdict &verdict, const Run &run);
/// What the command that failed has said, then the output around where FileCheck was looking.
std::string detailOf(const LitVerdict &verdict);
Problem problemOf(const LitVerdict &verdict, const Run &run);

/// The run must have been traced up to `step`.
llvm::Expected<WriteLitTestRequest> writeLitTestRequest(const Run &run, const StepRef &step);

} // namespace tilescope
