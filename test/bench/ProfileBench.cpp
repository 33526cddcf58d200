// `profile` against `run --bench`, each program from its start to its end.
#include "test/bench/Bench.h"
#include "test/tools/Tools.h"

namespace tilescope {
namespace {

constexpr int rounds = 5;

llvm::Error measureOn(const char *job, const std::string &input) {
  auto timed = [&](std::vector<std::string> command) -> llvm::Expected<double> {
    // An empty cache has each side compile.
    test::Scratch cache;
    command.insert(command.begin(),
                   {"env", "XDG_CACHE_HOME=" + cache.path(), test::findProgram("tilescope")});
    command.insert(command.end(), {input, "--json"});
    test::Result result = test::run(command);
    llvm::json::Value answer = result.json();
    if (result.status != 0 || !answer.getAsObject()->getNumber("seconds"))
      return makeError("{0} has no speed: {1}", input, result.err);
    if (answer.getAsObject()->getInteger("samples") == 0)
      return makeError("the profile of {0} has no samples", input);
    return result.seconds;
  };
  Row row{.job = job, .peer = "run --bench", .target = 0.5};
  if (llvm::Error error = interleave(
          row, rounds, [&] { return timed({"profile"}); },
          [&] { return timed({"run", "--bench"}); }))
    return error;
  printRow(row);
  return llvm::Error::success();
}

llvm::Error measure() {
  if (llvm::Error error =
          measureOn("profile of a layer under host", test::sourcePath("samples/matmul_f32.mlir")))
    return error;
  return measureOn("profile of a schedule", test::sourcePath("test/cases/slow/spills.mlir"));
}

Registered<Benchmark> registration({"profile", measure});

} // namespace
} // namespace tilescope
