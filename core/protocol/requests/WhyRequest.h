#pragma once

#include "core/model/Trace.h"
#include "core/protocol/requests/InsideRequest.h"

namespace tilescope {

/// A pattern that was tried on an op, with its repeats merged.
struct Attempt {
  /// The steps in which it was tried, ascending.
  std::vector<uint32_t> steps;
  std::string pattern;
  /// Empty where the pattern gave none, or fired.
  std::string reason;
  uint32_t times = 1;
  bool fired = false;

  /// `step 3 (cse), 4 times`.
  std::string when(const Trace &trace) const;
  /// The reason, or what to show in its place.
  std::string outcome() const {
    return fired ? "fired" : reason.empty() ? "the pattern gave no reason" : reason;
  }
  TILESCOPE_FIELDS(steps, pattern, reason, times, fired)
};

struct TriedOp {
  OpMention op;
  /// The last step, up to the one asked about, that holds the op, and its line there.
  uint32_t step = 0, printedLine = 0;
  /// The most telling first.
  std::vector<Attempt> attempts;
  /// For a contraction that was declined: each requirement that it fails, with its fix.
  std::vector<std::string> unmet;
  /// A constant, a yield or the like, which no pattern was meant to change.
  bool bystander = false;
  TILESCOPE_FIELDS(JSON_INLINE(op), step, printedLine, attempts, JSON_AS(unmet, checklist),
                   bystander)
};

/// The patterns that were tried, up to `step`, on ops that are still there. The most telling ops
/// come first.
struct WhyRequest {
  static constexpr const char *name = "why";
  using Answer = std::vector<TriedOp>;

  uint32_t step = 0;
  /// Where not 0, only the ops from this line of the user's file. If no pattern gave a reason about
  /// those that stayed, the answer has those of the input.
  uint32_t line = 0;
  /// Where not 0, only the op on this line of the step's printed IR.
  uint32_t printedLine = 0;
  /// Asks about the ops of the input instead, whether or not they stayed.
  bool inputOps = false;
  /// How far to replay, where later steps will be asked about too.
  uint32_t through = 0;
  TILESCOPE_FIELDS(step, line, printedLine, inputOps, through)
};

/// Replays a pass that failed, crashed or hung, and finds what was at fault.
struct FaultRequest {
  static constexpr const char *name = "fault";
  struct Answer {
    /// A few sentences; empty where the replay shows nothing beyond the step's diagnostics.
    std::string explanation;
    /// The pattern or the transform op at fault, or empty.
    std::string culprit;
    /// The op that it was working on; unnamed where that is unknown.
    OpMention op;
    /// The child that did the damage, where it ran to its end.
    std::optional<StepRef> child;
    /// What was tried on `op`.
    std::vector<Attempt> attempts;
    TILESCOPE_FIELDS(explanation, culprit, JSON_INLINE(op), child, attempts)
  };

  uint32_t step = 0;
  /// For a pass that does not end: how long to watch it. 0 is no limit.
  double patienceSeconds = 0;

  static FaultRequest about(const Trace &trace, uint32_t step) {
    constexpr double patience = 2;
    const Step &stopped = trace.steps[step];
    // The replay is under the time limit that stopped the pass.
    if (stopped.status == StepStatus::Timeout && stopped.seconds > 0)
      return {step, std::min(patience, stopped.seconds / 2)};
    bool unfinished =
        stopped.status == StepStatus::Timeout || stopped.status == StepStatus::Cancelled;
    return {step, unfinished ? patience : 0};
  }
  TILESCOPE_FIELDS(step, patienceSeconds)
};

} // namespace tilescope
