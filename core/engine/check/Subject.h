// One function under check: its data sets, and what the input gives on each.
#pragma once

#include "core/engine/execute/StepExecution.h"
#include "core/engine/reference/Machine.h"
#include "core/numerics/DataPlan.h"
#include "core/numerics/Judging.h"

namespace tilescope {

/// Makes the globals outputs too, and gives the functions that nothing defines a stand-in.
void addSideEffects(Setup &setup, mlir::ModuleOp input);

/// A verdict, and the expectation that it speaks of.
struct Judgement {
  Verdict verdict;
  size_t set = 0;
};

class Subject {
public:
  Subject(Setup setup, ToleranceChoice tolerance);

  /// Which data to try.
  struct Scope {
    std::vector<DataSet> kept;
    /// Where they are set, sets chosen from the program follow the kept ones.
    std::optional<DataHints> hints;
    /// How much of the usual work to spend on this function, from 0 to 1.
    double share = 1;
    /// Whether compiled code may serve where the reference cannot.
    bool mayCompile = true;
  };
  /// Makes `input` the program that steps are held to, and returns the verdict on it. Where that
  /// fails, `expectations` stays empty.
  Verdict establish(mlir::ModuleOp input, const Scope &scope);

  /// Judges a step by its runs, one for each expectation. `interpretable` says whether the
  /// reference may be asked about the step.
  Judgement verdictOn(mlir::ModuleOp step, std::vector<Execution> executions, bool interpretable);

  /// For a run on the one data set, which the user looks at. It learns what wrote each element, and
  /// takes the reference's outputs where only those show the fault.
  Verdict verdictOnShown(mlir::ModuleOp step, Execution &shown);
  /// Drops the other data sets.
  void keepOnly(size_t set);
  mlir::ModuleOp inputModule() const { return *input; }

  /// Whether the reference should run this step in place of compiled code.
  bool interprets(mlir::ModuleOp step) const;

  Setup setup;
  std::vector<Expectation> expectations;
  Evidence evidence;
  /// Whether the input ran, but so that no later step can take its place.
  bool hopeless = false;
  const ToleranceChoice tolerance;

private:
  Verdict establishCompiled(const Scope &scope);
  Verdict verdictOnInput();
  void takeSecondOpinions(llvm::ArrayRef<size_t> sets);
  std::vector<const DataSet *> dataOf(llvm::ArrayRef<size_t> sets) const;
  std::vector<Execution> interpret(mlir::ModuleOp module, llvm::ArrayRef<size_t> sets,
                                   const reference::Options &options);

  mlir::OwningOpRef<mlir::ModuleOp> input;
  /// The sets whose second opinions have been asked for.
  llvm::DenseSet<size_t> consulted;
  /// By set, the run without rounding that showed a step's errors to be its own roundings. The
  /// compiled steps after it inherit those errors, and cannot be run so themselves.
  std::map<size_t, Execution> excusingIdeals;
};

} // namespace tilescope
