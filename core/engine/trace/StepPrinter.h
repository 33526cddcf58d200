#pragma once

#include "core/engine/Job.h"

#include <deque>
#include <future>

namespace tilescope {

/// Sends each step's text in order. A large module is copied and printed on another core while the
/// next pass runs, and a crash of that pass waits for it.
class StepPrinter {
public:
  /// Where `keepCopies`, the copies go to `replay` for later requests to start from.
  StepPrinter(Replay &replay, bool keepCopies);
  ~StepPrinter();

  /// `isLast` promises that `module` will not change any more.
  void print(uint32_t step, mlir::ModuleOp module, bool isValid, bool isLast);

private:
  struct Printing {
    uint32_t step;
    std::shared_future<void> sent;
    std::shared_ptr<mlir::OwningOpRef<mlir::ModuleOp>> copy;
  };
  void finishOldest();

  Replay &replay;
  bool keepCopies;
  std::deque<Printing> underway;
};

} // namespace tilescope
