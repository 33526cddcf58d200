#pragma once

#include "core/model/Complaint.h"
#include "core/protocol/requests/ExecuteRequest.h"

namespace tilescope {

/// A small lit test that shows a finding.
struct Reduction {
  FindingKind finding = FindingKind::Crash;
  /// The pass at fault, and all that the test runs. Both are empty where the finding needs no pass.
  std::string pass, pipeline;
  /// The pattern or the transform op at fault, or empty.
  std::string culprit;
  /// In the input, in the IR from which the shrinking started, and in the test without its `main`.
  uint64_t opsBefore = 0, opsAtStart = 0, opsAfter = 0;
  uint64_t tries = 0;
  std::string test;
  /// What is wrong, as a sentence without its full stop.
  std::string summary;
  /// The shell command of the test's RUN line, with `small.mlir` for the file, and the version of
  /// its tool.
  std::string command, version;
  /// What the command should print or do, and what it does. Each may have several lines.
  std::string expected, got;
  /// Why the RUN line was not seen to fail with stock tools alone, or empty.
  std::string doubt;
  /// Whether no edit was left to try.
  bool complete = false;
  TILESCOPE_FIELDS(pass, pipeline, culprit, opsBefore, opsAtStart, opsAfter, tries, summary,
                   command, version, expected, got, doubt, complete, NO_JSON(finding, test))
};

/// Both are empty where the user has named none.
struct OwnTool {
  std::string path;
  /// As the user gave it, and as a RUN line has it.
  std::string name;
  explicit operator bool() const { return !path.empty(); }
  TILESCOPE_FIELDS(path, name)
};

/// Shrinks the program, its pipeline and its data for as long as the finding stays. Each answer is
/// smaller than the one before, so the work can be stopped at any time.
struct ReduceRequest {
  static constexpr const char *name = "reduce";
  using Answer = Reduction;

  Complaint complaint;
  /// For wrong numbers and hazards: the check that found them, and what it found.
  CheckRequest check;
  std::optional<FailingData> failing;
  /// The user's own opt tool, if any, and the passes that it was given.
  OwnTool tool;
  std::vector<PassSpec> toolPasses;
  /// The run's, which a trace that a tool made does not hold.
  Trust trust = Trust::Nobody;
  TILESCOPE_FIELDS(complaint, check, failing, tool, toolPasses, trust)
};

/// Cuts some ops out of a step, as the one function of a module.
struct ExtractRequest {
  static constexpr const char *name = "extract";
  struct Answer {
    std::string text;
    /// The ops that were asked for, without the constants that came along.
    uint64_t ops = 0;
    /// The function's name.
    std::string function;
    uint32_t arguments = 0, results = 0;
    TILESCOPE_FIELDS(ops, function, arguments, results, NO_JSON(text))
  };

  StepRef step;
  /// The ops that start on these lines: of the step's printed IR, or else of the user's file.
  uint32_t firstLine = 0, lastLine = 0;
  bool printed = false;
  TILESCOPE_FIELDS(step, firstLine, lastLine, printed)
};

} // namespace tilescope
