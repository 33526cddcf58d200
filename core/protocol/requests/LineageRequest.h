#pragma once

#include "core/protocol/requests/InsideRequest.h"

namespace tilescope {

/// An op that the one asked about came from, is, or became.
struct Relative {
  OpMention op;
  uint32_t printedLine = 0;
  /// Some link on the way here rests on a neighbouring op, and not on what the pass did.
  bool guess = false;
  TILESCOPE_FIELDS(JSON_INLINE(op), printedLine, guess)
};

/// The relatives of one name at one step.
struct RelativeGroup {
  /// The first that is no guess, if there is one.
  Relative first;
  uint32_t count = 0;

  /// `vector.fma x16`.
  std::string text() const;
};

/// The first relative's group comes first, and constants, casts and the like last.
std::vector<RelativeGroup> groupByName(const std::vector<Relative> &relatives);

/// The life of the op on a line of a step's printed IR. The first answer for a run takes a replay
/// of the whole pipeline; later ones are quick.
struct LineageRequest {
  static constexpr const char *name = "lineage";
  /// For each step that has IR, from the input on, the op's relatives there. The first is the one
  /// that a selection should follow. A step has none before the op's origin or after its removal.
  using Answer = std::vector<std::vector<Relative>>;

  uint32_t step = 0;
  uint32_t printedLine = 0;
  /// The last step to follow it to, which keeps the replay out of a pass that hangs.
  uint32_t through = UINT32_MAX;
  /// The ops on the lines after it, up to this one, are followed with it.
  uint32_t lastLine = 0;
  TILESCOPE_FIELDS(step, printedLine, through, lastLine)
};

struct OpOrigin {
  OpMention op;
  uint32_t printedLine = 0;
  bool isConstant = false;
  /// The input op that it came from; unnamed where there is none.
  OpMention origin;
  bool guess = false;
  TILESCOPE_FIELDS(JSON_INLINE(op), printedLine, JSON_AS(isConstant, constant), guess,
                   NO_JSON(origin))
};

/// Where each op of a step came from, in the order of printing.
struct OriginsRequest {
  static constexpr const char *name = "origins";
  using Answer = std::vector<OpOrigin>;

  uint32_t step = 0;
  TILESCOPE_FIELDS(step)
};

/// The ops that cannot be translated to LLVM IR, at a step that has begun to use the LLVM dialect.
struct UnloweredRequest {
  static constexpr const char *name = "unlowered";
  using Answer = std::vector<OpOrigin>;

  uint32_t step = 0;
  TILESCOPE_FIELDS(step)
};

/// Tries the registered passes on an op. There is an answer for each that rewrites it.
struct LoweringsRequest {
  static constexpr const char *name = "lowerings";
  struct Answer {
    /// As `--pass-pipeline` spells it.
    std::string pass;
    /// The names of the ops that it becomes. Empty where it is removed.
    std::vector<std::string> becomes;
    /// The pass fails on the step as it is, and lowers the op only with the other ops taken out.
    bool alone = false;
    TILESCOPE_FIELDS(pass, becomes, alone)
  };

  uint32_t step = 0;
  uint32_t printedLine = 0;
  TILESCOPE_FIELDS(step, printedLine)
};

} // namespace tilescope
