#pragma once

#include "core/model/Checklist.h"
#include "core/protocol/requests/InsideRequest.h"

namespace tilescope {

/// An op that a cause speaks of.
struct PlacedOp {
  OpMention op;
  uint32_t column = 0;
  /// A step that holds the op, and its line there. The line is 0 where no step does.
  uint32_t step = 0, printedLine = 0;
  bool operator==(const PlacedOp &) const = default;
  TILESCOPE_FIELDS(JSON_INLINE(op), printedLine, JSON_AS(step, printed_step), NO_JSON(column))
};

/// An op's part in a cause.
struct Involved {
  /// "writes %top"
  std::string role;
  PlacedOp where;
  /// Its line of the user's file, or empty.
  std::string excerpt;
  TILESCOPE_FIELDS(role, JSON_INLINE(where), excerpt)
};

/// Why MLIR decided against what people expect of a pass, where it gives no reason itself.
struct RootCause {
  enum class Kind : uint8_t { Vectorize, FuseElementwise, FuseLoops, Bufferize, Match };

  Kind kind = Kind::Vectorize;
  PlacedOp subject;
  /// "is not vectorized"
  std::string verdict;
  std::string reason, fix;
  /// All that the decision rests on, in the order in which to put it right. One at least is unmet.
  /// Empty for bufferization and matches.
  std::vector<Requirement> checklist;
  std::vector<Involved> evidence;
  uint32_t step = 0;
  /// The later step that made it good or asked anew, or 0.
  uint32_t settledIn = 0;
  /// Whether the step failed because of it.
  bool fatal = false;
  /// How many ops from the same line have this cause.
  uint32_t count = 1;
  /// For an op that is not vectorized: its loops, which tell a matmul from the ops around it.
  uint32_t loops = 0;

  std::string headline() const { return subject.op.text() + " " + verdict + ": " + reason + "."; }
  TILESCOPE_FIELDS(JSON_INLINE(subject), reason, fix, checklist, evidence, step, fatal, count,
                   NO_JSON(kind, verdict, settledIn, loops))
};

/// Replays the pipeline, and explains the ops that were not vectorized, not fused, or copied.
struct CausesRequest {
  static constexpr const char *name = "causes";
  struct Answer {
    /// By step, and within a step those that matter most first.
    std::vector<RootCause> causes;
    /// What kept some from being looked for, or empty.
    std::string cutShort;
    TILESCOPE_FIELDS(causes, cutShort)
  };

  uint32_t through = 0;
  uint32_t from = 1;
  TILESCOPE_FIELDS(through, from)
};

} // namespace tilescope
