// `reduce` against `mlir-reduce`, on a model with one op that crashes a pass.
#include "core/text/OpCount.h"
#include "test/bench/Bench.h"
#include "test/tools/BuriedFaults.h"
#include "test/tools/Tools.h"

#include "llvm/Support/FileSystem.h"

namespace tilescope {
namespace {

llvm::Error measureReducing() {
  const test::StockFault &fault = test::stockFaults().front();
  const char *pass = "linalg-block-pack-matmul='block-factors=4,4,4'";
  test::Scratch scratch;
  std::string model = scratch.write("model.mlir", test::buriedInModel(fault, 18, 1));
  // The script's status is 1 for an input that is still of interest.
  std::string script = scratch.write(
      "crashes.sh", formatText("#!/bin/sh\nLLVM_DISABLE_SYMBOLIZATION=1 {0} \"$1\" --{1} "
                               ">/dev/null 2>&1\n[ $? -lt 128 ]\n",
                               test::findProgram("mlir-opt"), pass));
  if (std::error_code error = llvm::sys::fs::setPermissions(script, llvm::sys::fs::owner_all))
    return llvm::errorCodeToError(error);

  Row time{"reduce a crash in a model", "mlir-reduce", {}, {}, 10};
  Row ops{"the ops that are left", "mlir-reduce", {}, {}, 10, "ops"};
  auto timed = [&](const std::vector<std::string> &command,
                   Samples &left) -> llvm::Expected<double> {
    test::Result result = test::run(command);
    if (result.status != 0)
      return makeError("{0} failed: {1}", command.front(), result.err);
    if (test::run({script, scratch.write("small.mlir", result.out)}).status != 1)
      return makeError("what {0} left does not crash", command.front());
    left.values.push_back(
        static_cast<double>(countOps(test::run({"mlir-opt"}, result.out).out) - 1));
    return result.seconds;
  };
  llvm::Error error = interleave(
      time, 2,
      [&] {
        return timed({"tilescope", "reduce", model, "-p", fault.pipeline, "-o", "-"}, ops.ours);
      },
      [&] {
        return timed({"mlir-reduce", model, "-reduction-tree=traversal-mode=0 test=" + script},
                     ops.theirs);
      });
  if (error)
    return error;
  printRow(time);
  printRow(ops);
  return llvm::Error::success();
}

Registered<Benchmark> registration({"reduce", measureReducing});

} // namespace
} // namespace tilescope
