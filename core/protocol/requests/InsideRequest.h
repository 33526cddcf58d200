#pragma once

#include "core/model/LineText.h"
#include "core/model/StepRef.h"

#include <optional>

namespace tilescope {

/// An op, as the user would name it.
struct OpMention {
  std::string name;
  /// Its line in the user's file, or 0.
  uint32_t line = 0;
  /// The file of that line, where it is not the input.
  std::string file;
  /// `linalg.matmul (line 4)`.
  std::string text() const { return line ? name + " (" + lineText(line, file) + ")" : name; }
  bool operator==(const OpMention &) const = default;
  TILESCOPE_FIELDS(JSON_AS(name, op), line, NO_JSON(file))
};

/// What one of a transform op's handles pointed at.
struct Handle {
  bool isResult = false;
  /// The operand's or the result's position.
  uint32_t position = 0;
  uint32_t count = 0;
  /// The first few payload ops.
  std::vector<OpMention> ops;

  /// `operand 0: linalg.matmul (line 4)`.
  std::string text() const;
  TILESCOPE_FIELDS(count, ops, NO_JSON(isResult, position))
};

enum class ChildKind : uint8_t { Rewrite, Fold, Transform };

/// One thing that a pass did.
struct Child {
  /// What follows the step's number in this child's `StepRef`.
  std::vector<uint32_t> path;
  ChildKind kind = ChildKind::Rewrite;
  /// The pattern's name, `fold`, or the transform op's name.
  std::string name;
  /// The op that was matched, or the transform op with its line in the script.
  OpMention op;
  /// The names of the ops that a rewrite made, each once.
  std::vector<std::string> created;
  std::vector<Handle> handles;
  /// Dialect conversion took the rewrite back, or the transform op failed.
  bool undone = false;
  TILESCOPE_FIELDS(kind, name, JSON_INLINE(op), created, handles, undone, NO_JSON(path))
};

/// Replays one pass and lists its children, each followed by its own.
struct InsideRequest {
  static constexpr const char *name = "inside";
  struct Answer {
    std::vector<Child> children;
    /// Why the list stops short of the end of the pass, or empty.
    std::string cutShort;
    TILESCOPE_FIELDS(children, cutShort)
  };

  uint32_t step = 0;
  TILESCOPE_FIELDS(step)
};

/// Finds the first moment after `from` at which something happens.
struct BreakRequest {
  static constexpr const char *name = "break";
  using Answer = std::optional<StepRef>;
  enum class When : uint8_t { OpAppears, OpDisappears, PatternFires, TextMatches };

  When when = When::OpAppears;
  /// An op's name, part of a pattern's name, or a regular expression.
  std::string text;
  StepRef from;
  TILESCOPE_FIELDS(when, text, from)
};

} // namespace tilescope
