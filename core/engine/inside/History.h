#pragma once

#include "core/engine/inside/Arithmetic.h"
#include "core/protocol/requests/WhyRequest.h"

#include "llvm/Support/Error.h"

namespace tilescope {

class Replay;

/// An op's identity, from the step that makes it to the step that removes it.
enum class OpId : uint32_t {};

/// What became of every op of a run, and what was tried on it.
struct History {
  struct Op {
    /// An index into `texts`.
    uint32_t name = 0;
    uint32_t sourceLine = 0;
    bool isConstant = false;
    /// It only serves other ops: a constant, a terminator, a function, arithmetic on indices, or
    /// part of a linalg op's body.
    bool isPlumbing = false;
    Arithmetic arithmetic = Arithmetic::None;
    /// An index into `texts`, for `OpMention::file`.
    uint32_t file = 0;
    TILESCOPE_FIELDS(name, sourceLine, isConstant, isPlumbing, arithmetic, file)
  };
  struct Presence {
    OpId op;
    uint32_t printedLine;
    TILESCOPE_FIELDS(op, printedLine)
  };
  /// An op of the step before that has a share in an op of this step, other than by staying.
  struct Link {
    OpId from, to;
    bool guess;
    TILESCOPE_FIELDS(from, to, guess)
  };
  struct Try {
    OpId op;
    /// Indices into `texts`.
    uint32_t pattern, reason;
    uint32_t times;
    bool fired;
    /// Whether the pattern is written for this kind of op, and not for any.
    bool specific;
    TILESCOPE_FIELDS(op, pattern, reason, times, fired, specific)
  };
  struct Step {
    /// In the order of printing. Empty after a pass that failed.
    std::vector<Presence> present;
    std::vector<Link> links;
    std::vector<Try> tries;
    TILESCOPE_FIELDS(present, links, tries)
  };

  std::vector<std::string> texts;
  std::vector<Op> ops;
  std::vector<Step> steps;

  const Op &operator[](OpId id) const { return ops[static_cast<size_t>(id)]; }
  OpMention mention(OpId id) const {
    const Op &op = (*this)[id];
    return {texts[op.name], op.sourceLine, texts[op.file]};
  }
  uint32_t lastValidStep() const { return steps.size() - (steps.back().present.empty() ? 2 : 1); }
  /// The op that starts on `printedLine` or last before it, then those that its syntax hides.
  std::vector<Presence> opsOn(uint32_t step, uint32_t printedLine) const;
  TILESCOPE_FIELDS(texts, ops, steps)
};

/// Replays the pipeline up to `step`, or as far as it gets. The result is kept in `replay`.
/// `wanted` is what the caller will take from it.
llvm::Expected<const History &> historyThrough(Replay &replay, uint32_t step, Capability wanted);

/// For `Capability::Reasons`, that history has the printed lines of its first and last steps only.
/// This adds those of another.
llvm::Error findPrintedLines(Replay &replay, uint32_t step);

} // namespace tilescope
