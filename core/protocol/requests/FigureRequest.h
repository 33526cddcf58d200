#pragma once

#include "core/model/Figure.h"
#include "core/model/StepRef.h"

namespace tilescope {

/// The figures of a value or an op, the most fitting first. With neither named, the different
/// figures of the whole step, the most telling first.
struct FigureRequest {
  static constexpr const char *name = "figures";
  using Answer = std::vector<Figure>;

  StepRef step;
  /// The op on this line of the printed IR, or 0.
  uint32_t printedLine = 0;
  /// A printed name, or empty.
  std::string value;
  /// The ops that stem from this line of the user's file, or 0.
  uint32_t line = 0;
  /// Whether `value` is first looked for among the names in the user's file, at step 0.
  bool sourceNames = false;
  /// Whether loops are among the figures also where another comes first. They take a compile.
  bool withLoops = false;
  /// If false, the figures that take a compile come unfinished; see `needsCode`.
  bool mayCompile = true;
  TILESCOPE_FIELDS(step, printedLine, value, line, sourceNames, withLoops, mayCompile)
};

/// The steps that have figures, ascending, an answer for each. It gives up on a slow pipeline.
struct FigureStepsRequest {
  static constexpr const char *name = "figure-steps";
  using Answer = uint32_t;

  uint32_t last = 0;
  TILESCOPE_FIELDS(last)
};

/// The figures of an attribute or a type that the user typed. It does not look at the program's IR.
struct TypedFigureRequest {
  static constexpr const char *name = "typed-figures";
  using Answer = std::vector<Figure>;

  std::string text;
  /// Empty where none was given.
  std::vector<int64_t> shape;
  TILESCOPE_FIELDS(text, shape)
};

} // namespace tilescope
