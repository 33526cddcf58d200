#pragma once

#include "core/model/Diagnostic.h"
#include "core/model/Outcome.h"
#include "core/model/Program.h"
#include "core/model/Snapshot.h"
#include "core/model/Verdict.h"

#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace tilescope {

enum class StepStatus : uint8_t { Pending, Ok, Failed, Crashed, Timeout, Cancelled, Skipped };

llvm::StringRef statusName(StepStatus status);

/// The status of the step at which a run stops with `outcome`.
StepStatus statusAfter(const Outcome &outcome);

/// The input, or what one pass made of it.
struct Step {
  /// The pass's flag, or `input`.
  std::string name;
  StepStatus status = StepStatus::Pending;
  bool changed = false;
  /// The ops that the printed IR shows.
  uint64_t ops = 0;
  double seconds = 0;
  std::vector<Diagnostic> diagnostics;
  /// What the pass wrote to stdout and stderr.
  std::string output;
  /// Null where the step left no IR. Unchanged steps share one snapshot. A failed step holds what
  /// the pass left behind, and an input that does not parse holds its own text.
  std::shared_ptr<const Snapshot> ir;
  /// Whether `ir` was put together from dumps of single functions, and so lacks a printer's
  /// aliases.
  bool stitched = false;

  /// Whether the pipeline stopped here through a fault of this step.
  bool broke() const {
    return status == StepStatus::Failed || status == StepStatus::Crashed ||
           status == StepStatus::Timeout;
  }
  /// Whether it failed with just the errors that a lit test expects.
  bool failedAsExpected() const;
  bool needsTrust() const { return std::ranges::any_of(diagnostics, &Diagnostic::needsTrust); }
  TILESCOPE_FIELDS(name, status, changed, ops, seconds, diagnostics, output, stitched, NO_JSON(ir))
};

/// Which pipeline a run uses, and why.
struct PipelineChoice {
  /// The pipeline before its presets are expanded: `host`, `canonicalize,cse`, `none`.
  std::string text;
  /// Completes "chosen ...": `by -p`, `from the RUN line`.
  std::string reason;
  std::vector<std::string> notes;
  /// The function that the file's RUN line executes, or empty.
  std::string entry;
  /// The pipelines of the file's RUN lines, which `OpenOptions::runLine` chooses from.
  std::vector<std::string> runLines;
  /// Which `-split-input-file` chunk is open, from 1; 0 for a whole file.
  uint32_t chunk = 0;
  /// The first symbol of each chunk.
  std::vector<std::string> chunks;
  TILESCOPE_FIELDS(JSON_AS(text, pipeline), JSON_AS(reason, chosen), entry,
                   NO_JSON(notes, runLines, chunk, chunks))
};

/// A run of a pipeline, whether live, imported from a log or read from a file.
struct Trace {
  Program program;
  PipelineChoice choice;
  /// The input, then a step for each of `program.passes`.
  std::vector<Step> steps;

  /// The program that results are held to in place of step 0.
  std::optional<Source> against;
  /// The data on which a check has failed, where a saved trace holds some.
  std::vector<FailingData> findings;
  /// What features have put in a saved trace, such as bookmarks, each under a key of its own.
  std::map<std::string, std::string> kept;

  /// The major version of the MLIR whose engine answers for it; 0 until one has been chosen.
  uint32_t mlir = 0;

  /// The last step that has valid IR, or 0.
  uint32_t lastGoodStep() const;
};

} // namespace tilescope
