#include "test/bench/Bench.h"
#include "test/tools/Tools.h"

namespace tilescope {
namespace {

llvm::Expected<double> secondsToRun(const std::vector<std::string> &command) {
  test::Result result = test::run(command);
  if (result.status != 0)
    return makeError("{0} failed: {1}", command.front(), result.err);
  return result.seconds;
}

/// From the start of the program to a placed and written graph.
llvm::Error measure() {
  constexpr int rounds = 7;
  std::vector<std::pair<std::string, std::string>> inputs{
      {"a GEMM", test::sourcePath("samples/xegpu_gemm.mlir")}};
  if (std::optional<std::string> file = test::publicCorpus("xegpu/sg/flash_attention_fwd.mlir"))
    inputs.emplace_back("flash attention", *file);
  test::Scratch scratch;
  for (const auto &[name, file] : inputs) {
    Row row{
        .job = "propagation graph of " + name, .peer = "mlir-opt, load and print", .target = 0.1};
    if (llvm::Error error = interleave(
            row, rounds,
            [&] {
              return secondsToRun({"tilescope", "graph", file, "-o", scratch.path("graph.svg")});
            },
            [&] { return secondsToRun({"mlir-opt", file}); }))
      return error;
    printRow(row);
  }
  return llvm::Error::success();
}

Registered<Benchmark> registration({"propagation", measure});

} // namespace
} // namespace tilescope
