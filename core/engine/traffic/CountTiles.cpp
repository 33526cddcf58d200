#include "core/engine/traffic/CountTiles.h"

#include "core/base/Wire.h"
#include "core/engine/execute/Entry.h"
#include "core/engine/execute/Workload.h"
#include "core/engine/traffic/WatchedStep.h"
#include "passes/common/Contraction.h"
#include "passes/emulate/RunWatcher.h"

namespace tilescope {
namespace {

class TileCounter : public RunWatcher {
public:
  void movedTiles(const TileWork &work, bool isStore) override {
    std::lock_guard lock(mutex);
    (isStore ? counts.stores : counts.loads).add(work);
  }
  void multipliedTiles(const TileWork &work) override {
    std::lock_guard lock(mutex);
    counts.multiplies.add(work);
  }
  void finished() override { StepExecution::report(encode(counts)); }

private:
  std::mutex mutex;
  TileCounts counts;
};

/// It erases the other structured ops of `input`. 0 where there is no telling.
int64_t multiplyAddsOfContractions(mlir::ModuleOp input, const Experiment &experiment) {
  bool contracts = false;
  input.walk([&](mlir::linalg::LinalgOp op) {
    if (resemblesContraction(op)) {
      contracts = true;
      return;
    }
    for (mlir::OpResult result : op->getResults())
      result.replaceAllUsesWith(op.getTiedOpOperand(result)->get());
    op->erase();
  });
  if (!contracts)
    return 0;
  mlir::FunctionOpInterface entry = findFunction(input, experiment.signature.entry);
  return int64_t(measureWorkload(entry, experiment.data.inputs).operations / 2);
}

} // namespace

llvm::Expected<TileCountsRequest::Answer> countTiles(Replay &replay,
                                                     const TileCountsRequest &request) {
  llvm::Expected<WatchedStep> watched = WatchedStep::open(replay, request.step, request.settings);
  if (!watched)
    return watched.takeError();
  TileCounter counter;
  llvm::Expected<WatchedStep::Report> report = watched->run([&](mlir::ModuleOp, auto &) {
    runWatcher = &counter;
    return llvm::Error::success();
  });
  if (!report)
    return report.takeError();
  TileCountsRequest::Answer answer{watched->step,
                                   report->execution.native() ? "" : report->execution.machine,
                                   decode<TileCounts>(report->bytes)};
  int64_t needed = multiplyAddsOfContractions(*watched->input, watched->setup.experiment);
  if (needed > 0 && needed <= answer.counts.multiplies.used)
    answer.neededMultiplyAdds = needed;
  return answer;
}

} // namespace tilescope
