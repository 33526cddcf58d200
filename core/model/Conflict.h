#pragma once

#include "core/model/Layout.h"

namespace tilescope {

/// One of the two layouts that meet in a conflict.
struct ConflictSide {
  /// `Has`, `Wants`, `Claims` and so on.
  std::string role;
  /// The fields that matter here, and the whole attribute.
  std::string brief, attribute;
  Layout layout;
  /// `stated by load_nd at line 9`, and where that op is.
  std::string anchor;
  uint32_t anchorLine = 0, anchorPrintedLine = 0;
  /// What the user's file calls the attribute, or empty.
  std::string alias;

  /// `#a = #xegpu.layout<...>`, or the attribute alone.
  std::string definition() const { return alias.empty() ? attribute : alias + " = " + attribute; }
  TILESCOPE_FIELDS(JSON_AS(attribute, layout), anchor, JSON_AS(anchorLine, line), alias,
                   NO_JSON(role, brief, layout, anchorPrintedLine))
};

struct ConflictRepair {
  std::string title, cost;
  /// What it moves each time that it runs.
  int64_t bytes = 0;
  /// Whether it adds a conversion or leads to one, which MLIR's own passes cannot lower.
  bool converts = false;
  /// The pass that applies it, after the step that has the conflict.
  std::string pass;
  TILESCOPE_FIELDS(title, cost, bytes, NO_JSON(converts, pass))
};

enum class ConflictCause : uint8_t {
  Use,            ///< A value has one layout, and a use wants another.
  Descriptor,     ///< The same of a descriptor.
  Hardware,       ///< An anchor claims lanes or tiles that its instruction does not have.
  SplitK,         ///< A multiply claims an A or B that lacks part of K.
  Reshape,        ///< A `shape_cast` would change owners.
  Orders,         ///< A transpose that is sound lacks its orders.
  Misfit,         ///< A layout does not divide its shape.
  Rule,           ///< A rule's precondition does not hold.
  NarrowInsert,   ///< The same of an insertion, which then takes its user's layout.
  Missing,        ///< A value has no layout.
  Undistributed,  ///< Ops are left in `gpu.warp_execute_on_lane_0`.
  Conversion,     ///< A conversion of layout that moves data.
  CrossReduction, ///< A reduction over a dimension that spans subgroups.
  Banks,          ///< Lanes that are served together want different words of one bank.
};

/// A place where layouts disagree, or cannot be lowered as they are.
struct Conflict {
  /// A note does not make results wrong.
  bool note = false;
  ConflictCause cause = ConflictCause::Use;
  /// `subgroup`, `inst` or `lane`, and the axis that this is in the sides' layouts.
  std::string level, axis;
  std::string message;
  uint32_t line = 0, printedLine = 0;
  /// The value whose layout is in question, or empty.
  std::string value;
  /// Its elements, those that change owner, and the bytes that a new owner lacks.
  int64_t elements = 0, moved = 0, bytesCrossing = 0;
  /// What the value has and what is wanted of it, or neither. For lanes they show one subgroup.
  std::vector<ConflictSide> sides;
  std::vector<ConflictRepair> repairs;
  /// What the user's file calls `value`, and the file that `line` is in.
  std::string name, file;
  TILESCOPE_FIELDS(cause, level, message, line, printedLine, value, elements, moved, bytesCrossing,
                   repairs, name, NO_JSON(note, axis, sides, file))
};

struct ConflictFigure {
  static constexpr const char *kind = "conflict";
  /// It has two sides.
  Conflict conflict;
  TILESCOPE_FIELDS(conflict)
};

} // namespace tilescope
