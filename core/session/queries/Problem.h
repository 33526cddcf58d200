#pragma once

#include "core/model/Complaint.h"
#include "core/model/Conflict.h"
#include "core/model/Diagnostic.h"
#include "core/model/StepRef.h"

namespace tilescope {

/// Something that the user can do about a problem.
struct Remedy {
  enum Kind : uint8_t { EditPipeline, TrustFile, ChooseChunk, ChooseRunLine, Repair };
  Kind kind;
  std::string label;
  /// For `Repair`: it applies after the problem's step.
  ConflictRepair repair;
  /// The pass that makes the same repair in the input, where that has the conflict too.
  std::string passOnInput;
};

struct Problem {
  Severity severity = Severity::Error;
  StepRef step;
  /// In the step's printed IR, or 0.
  uint32_t printedLine = 0;
  std::string message;
  /// Further lines, to be shown as code.
  std::string detail;
  /// The view that tells more, as `--view` takes it, or empty.
  std::string pane;
  std::vector<Remedy> remedies;
  /// Where `printedLine` is not known: the op's line in the user's file, or 0.
  uint32_t line = 0;
  /// How many diagnostics the row stands for, and the other lines of the user's file that they
  /// name.
  uint32_t repeats = 1;
  std::vector<uint32_t> otherLines;
  /// Set where the row is a finding that can be reduced.
  std::optional<Complaint> complaint;
};

} // namespace tilescope
