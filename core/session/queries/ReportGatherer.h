#pragma once

#include "core/numerics/CheckReport.h"
#include "core/protocol/Report.h"
#include "core/protocol/requests/ExecuteRequest.h"
#include "core/session/Run.h"
#include "core/session/queries/LitTests.h"

#include <deque>

namespace tilescope {

/// Asks a run for all that its report holds, a request at a time and without waiting.
class ReportGatherer {
public:
  /// The run must have finished tracing, and outlive this. Without `check`, no code is run and
  /// `whyUnchecked` stands in the place of the verdicts.
  ReportGatherer(Run &run, std::optional<CheckRequest> check, std::string whyUnchecked);

  /// Call it after each poll. Returns whether the report is complete.
  bool advance();
  const Report &report() const { return gathered; }

private:
  /// Queues `request`, whose answer goes to `take` and whose failure becomes a gap of `step`.
  template <class Request, class Take>
  void queue(uint32_t step, const char *subject, Request request, Take take);
  void queueReasons(uint32_t step);
  void queueLayouts(uint32_t step);
  /// The steps of a lowering compile to much the same loops, so the last stands for all.
  void queueLoopCards();
  void queueProblems();
  /// Puts the pictures of some bank conflicts in front of the step's others.
  void queueBanks(uint32_t step);
  /// Returns whether the lit test's verdict, if there is one, has come.
  bool takeLitVerdict();
  /// Returns whether the check has ended.
  bool takeCheck(const CheckRequest &request);
  void queueFailure(const CheckRequest &request, const CheckReport &checked);

  Run &run;
  Report gathered;
  LitJudge lit;
  std::optional<uint32_t> lastWithCode;
  /// Each returns whether it is done.
  std::deque<std::function<bool()>> pending;
};

/// Whether running the steps could do more than compute and print: the input, or what it is held
/// to, declares a foreign function or holds low-level ops, or the steps were made elsewhere.
bool mayReachOutside(const Trace &trace);

} // namespace tilescope
