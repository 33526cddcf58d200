#include "core/engine/inside/Observer.h"

#include "core/base/Error.h"
#include "core/base/Wire.h"
#include "core/engine/Engine.h"
#include "core/engine/Isolated.h"
#include "core/engine/Pipelines.h"
#include "core/engine/PrintedModule.h"
#include "core/model/Weights.h"
#include "test/support/Test.h"
#include "test/tools/Pipelines.h"

using namespace tilescope;
using namespace tilescope::test;

namespace {

struct Counter : Observer {
  bool wantsReasons() const override { return true; }
  void patternEnded(const PatternTry &attempt, bool fired) override {
    firings += fired;
    reasons += !attempt.reason.empty();
  }
  size_t firings = 0, reasons = 0;
};

/// Runs the model pipeline on an exact copy of the file's IR while `counter` watches.
std::string lowerWatched(const std::string &file, Counter &counter) {
  Client nobody;
  std::unique_ptr<mlir::MLIRContext> context = unwrap(Engine(nobody).makeContext());
  context->disableMultithreading();
  mlir::OwningOpRef<mlir::ModuleOp> module =
      copyExactly(*unwrap(loadModule(*context, {file, readFile(file)})).module);
  std::unique_ptr<mlir::PassManager> manager = makePassManager(context.get());
  for (const PassSpec &pass : unwrap(expandPipeline(modelPipeline, {})))
    llvm::cantFail(addPasses(*manager, pass.text()));
  // MLIR numbers printed strings by a counter of the process, so each file gets its own.
  IsolatedResult result = runIsolated(*context, [&](const IsolatedLink &link) {
    llvm::Error error = observe(counter, [&] {
      return mlir::succeeded(manager->run(*module)) ? llvm::Error::success()
                                                    : makeError("it failed");
    });
    link.send(
        withWeights(printIr(*module, mlir::OpPrintingFlags().enableDebugInfo()))->getBuffer());
    link.send(encode(std::pair(counter.firings, counter.reasons)));
    return error;
  });
  REQUIRE(std::holds_alternative<Finished>(result.outcome));
  std::tie(counter.firings, counter.reasons) =
      decode<std::pair<size_t, size_t>>(result.messages.back());
  return result.messages.front();
}

/// Returns how many of the files the stock tool takes.
size_t checkAgainstStock(const std::vector<std::string> &files) {
  Counter counter;
  size_t compared = 0;
  for (const std::string &file : files) {
    INFO(file);
    Result stock = run({"mlir-opt", file, std::string("--pass-pipeline=") + modelPipeline,
                        "--mlir-print-debuginfo"});
    // MLIR's own tool may have its test ops, which ours lacks.
    if (stock.status != 0 || llvm::StringRef(stock.out).contains("transform.test."))
      continue;
    CHECK((lowerWatched(file, counter) == stock.out));
    ++compared;
  }
  CHECK(counter.firings > 50);
  CHECK(counter.reasons > 0);
  return compared;
}

} // namespace

TEST_CASE("observer: watching every pattern leaves the IR as mlir-opt's") {
  CHECK(checkAgainstStock({sourcePath("test/cases/inside/two-functions.mlir"),
                           sourcePath("samples/matmul_f32.mlir")}) == 2);
}

TEST_CASE("observer: the same on every public file that the model pipeline accepts") {
  SKIP_UNLESS(publicCorpus(), "TILESCOPE_PUBLIC_CORPUS is unset");
  CHECK(checkAgainstStock(filesBelow(*publicCorpus())) > 0);
}
