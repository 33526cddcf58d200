#pragma once

#include "core/model/Figure.h"
#include "core/model/Verdict.h"

#include <variant>

namespace tilescope {

/// The entry functions and the arguments of the chosen one. It runs no code.
struct EntryRequest {
  static constexpr const char *name = "entry";
  struct Answer {
    std::vector<std::string> entries;
    Signature signature;
    TILESCOPE_FIELDS(entries, signature)
  };

  std::string entry;
  TILESCOPE_FIELDS(entry)
};

/// Runs one step.
struct ExecuteRequest {
  static constexpr const char *name = "run";
  struct Answer {
    /// The step that ran: an earlier one where the one asked for needs a device that is missing.
    StepRef step;
    Experiment experiment;
    Execution execution;
    /// With `compare`: the input's run, and the step's verdict against it.
    std::optional<Execution> reference;
    std::optional<Verdict> verdict;
    /// For each output that is wrong: the layouts in which this step or an earlier one computes it.
    std::vector<std::vector<Figure>> figures;
    /// With `bench`: billions of operations a second that the cores in use reach in registers, for
    /// the workload's type; 0 where unknown.
    double peakGflops = 0;
    /// With `bench`: why the time of a native run is not the step's speed, or empty.
    std::string whyNoSpeed;

    bool hasSpeed() const {
      return execution.finished() && execution.native() && whyNoSpeed.empty();
    }
    /// 0 where the time is no speed, or the operations could not be counted.
    double gflops() const {
      bool timed = hasSpeed() && execution.seconds > 0;
      return timed ? experiment.workload.operations / execution.seconds / 1e9 : 0;
    }
    TILESCOPE_FIELDS(step, experiment, execution, reference, verdict, figures, peakGflops,
                     whyNoSpeed)
  };

  StepRef step;
  ExecutionSettings settings;
  /// Calls the entry again and again, for its best time.
  bool bench = false;
  bool compare = false;
  ToleranceChoice tolerance;
  TILESCOPE_FIELDS(step, settings, bench, compare, tolerance)
};

/// The transform op or rewrite within the first wrong step that makes the results wrong.
struct Culprit {
  Verdict verdict;
  /// The pattern or the transform op, and its line in the user's file.
  std::string name;
  uint32_t line = 0;
  /// Where the IR before it cannot run: the earliest child that may be at fault instead.
  std::optional<StepRef> earliest;
  TILESCOPE_FIELDS(name, line, earliest, NO_JSON(verdict))
};

/// Runs every step and compares it with the input. Where the settings name no entry and no inputs,
/// it tries each function that can be called. A step's verdict comes once all of them have run.
struct CheckRequest {
  static constexpr const char *name = "check";
  /// A string is a note.
  using Answer = std::variant<Verdict, Evidence, FailingData, Culprit, Cause, std::string>;

  ExecutionSettings settings;
  ToleranceChoice tolerance;
  /// The last step that has IR.
  uint32_t through = 0;
  /// The vector lengths to try, in bits; empty for the target's.
  std::vector<uint32_t> lengths;
  bool narrow = true;
  /// The function that the file's RUN line executes, or empty.
  std::string mainEntry;
  /// The data of earlier findings, which is tried first.
  std::vector<FailingData> kept;
  /// Whether to run each step of a whole model too, and not only some until one differs.
  bool everyStep = false;
  TILESCOPE_FIELDS(settings, tolerance, through, lengths, narrow, mainEntry, kept, everyStep)
};

/// Runs a step and catches the contents of one of its values.
struct InspectRequest {
  static constexpr const char *name = "inspect";
  struct Answer {
    /// Absent where the value is reached less often than asked.
    std::optional<Tensor> contents;
    /// How often the value was reached.
    uint64_t visits = 0;
    /// The variables of the enclosing loops at the chosen visit, outermost first.
    std::vector<std::pair<std::string, int64_t>> loops;
    BackendId backend;
    /// Why the run did not finish, or empty.
    std::string problem;
    /// Where it is read, in the step's printed IR.
    uint32_t printedLine = 0;
    /// How the value is laid out, where the IR says.
    std::vector<Figure> figures;
    TILESCOPE_FIELDS(contents, visits, loops, backend, problem, printedLine, figures)
  };

  StepRef step;
  ExecutionSettings settings;
  /// An SSA name in the step's printed IR, and a line that defines or uses it, or 0. A memref is
  /// read after the op on that line.
  std::string value;
  uint32_t printedLine = 0;
  /// Which time that the value is reached, from 0.
  uint64_t visit = 0;
  TILESCOPE_FIELDS(step, settings, value, printedLine, visit)
};

enum class CodeForm : uint8_t { LlvmIr, Assembly };

/// Finishes lowering a step for the program's target, without emulation, and prints the code.
struct EmitRequest {
  static constexpr const char *name = "emit";
  struct Answer {
    std::string text;
    /// The CPU or device that it is for.
    std::string machine;
    uint32_t constantsLeftOut = 0;
    TILESCOPE_FIELDS(text, machine, constantsLeftOut)
  };

  StepRef step;
  CodeForm form = CodeForm::Assembly;
  /// Whether large constants, which take a line for each element, are only declared.
  bool withoutLargeConstants = false;
  TILESCOPE_FIELDS(step, form, withoutLargeConstants)
};

} // namespace tilescope
