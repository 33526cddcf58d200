// A step and an op that can be found again after the file or the pipeline has changed.
#pragma once

#include "core/session/Run.h"
#include "core/session/Selection.h"

namespace tilescope {

struct Place {
  StepRef step;
  /// The name of the step's pass.
  std::string pass;
  /// 0 for the step as a whole.
  uint32_t printedLine = 0;
  /// The start of that line, without its indentation.
  std::string text;
  std::string value;

  bool operator==(const Place &) const = default;
  TILESCOPE_FIELDS(step, pass, printedLine, text, value)
};

/// What is kept of a line. It stops where a cut could split a character, which JSON cannot keep.
llvm::StringRef startOfLine(llvm::StringRef line);
Place placeOf(Run &run, const Selection &selection);

/// The step of the same pass that is nearest, or nothing where the pipeline has none.
std::optional<StepRef> locateStep(const Place &place, const Trace &trace);
/// The nearest line of `ir` that reads the same, or else the same but for its names; or 0.
uint32_t locateLine(const Place &place, const Snapshot &ir);
/// Whether `line` reads as the place's did, so that its value is there too.
bool readsTheSame(const Place &place, llvm::StringRef line);

} // namespace tilescope
