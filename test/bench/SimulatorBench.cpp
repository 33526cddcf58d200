// A simulated 1024^3 f16 GEMM against an f32 matmul of that size under the `host` preset. Both
// times are those of the call alone, without compiling.
#include "core/protocol/requests/ExecuteRequest.h"
#include "core/session/Session.h"
#include "core/text/PipelineText.h"
#include "test/bench/Bench.h"

#include <random>

namespace tilescope {
namespace {

constexpr int rounds = 3;
constexpr int64_t size = 1024;

constexpr const char *matmul = R"(
!t = tensor<1024x1024xf32>
func.func @matmul(%a: !t, %b: !t, %c: !t) -> !t {
  %r = linalg.matmul ins(%a, %b : !t, !t) outs(%c : !t) -> !t
  return %r : !t
})";

/// A workgroup has `down` x `across` subgroups, each with an m x n tile, and takes k at a time.
struct Tiles {
  int64_t down, across, m, n, k;
};

std::string gemm(const Tiles &tiles) {
  auto layout = [&](int64_t rows, int64_t columns, int64_t instructionRows) {
    return formatText("#xegpu.layout<sg_layout = [{0}, {1}], sg_data = [{2}, {3}], "
                      "inst_data = [{4}, 16]>",
                      tiles.down, tiles.across, rows, columns, instructionRows);
  };
  const int64_t m = tiles.down * tiles.m, n = tiles.across * tiles.n;
  return formatText(R"(
#a = {0}
#b = {1}
#c = {2}
!a = !xegpu.tensor_desc<{3}x{5}xf16, #a>
!b = !xegpu.tensor_desc<{5}x{4}xf16, #b>
!c = !xegpu.tensor_desc<{3}x{4}xf32, #c>
!in = memref<1024x1024xf16>
!sums = vector<{3}x{4}xf32>
gpu.module @m {{
  gpu.func @gemm(%A: !in, %B: !in, %C: memref<1024x1024xf32>) kernel
      attributes {{known_grid_size = array<i32: {6}, {7}, 1>} {{
    %zero = arith.constant 0 : index
    %end = arith.constant 1024 : index
    %rows = arith.constant {3} : index
    %columns = arith.constant {4} : index
    %step = arith.constant {5} : index
    %x = gpu.block_id x
    %y = gpu.block_id y
    %i = arith.muli %x, %rows : index
    %j = arith.muli %y, %columns : index
    %ta = xegpu.create_nd_tdesc %A : !in -> !a
    %tb = xegpu.create_nd_tdesc %B : !in -> !b
    %tc = xegpu.create_nd_tdesc %C : memref<1024x1024xf32> -> !c
    %start = xegpu.load_nd %tc[%i, %j] {{layout = #c} : !c -> !sums
    %r = scf.for %k = %zero to %end step %step iter_args(%sums = %start) -> !sums {{
      %a = xegpu.load_nd %ta[%i, %k] {{layout = #a} : !a -> vector<{3}x{5}xf16>
      %b = xegpu.load_nd %tb[%k, %j] {{layout = #b} : !b -> vector<{5}x{4}xf16>
      %d = xegpu.dpas %a, %b, %sums {{layout_a = #a, layout_b = #b, layout_cd = #c}
          : vector<{3}x{5}xf16>, vector<{5}x{4}xf16>, !sums -> !sums
      scf.yield %d : !sums
    }
    xegpu.store_nd %r, %tc[%i, %j] {{layout = #c} : !sums, !c
    gpu.return
  }
})",
                    layout(tiles.m, tiles.k, 8), layout(tiles.k, tiles.n, 16),
                    layout(tiles.m, tiles.n, 8), m, n, tiles.k, size / m, size / n);
}

/// Compares some elements with a plain loop. The inputs are whole numbers, so sums are exact.
llvm::Error checkProduct(const ExecuteRequest::Answer &answer) {
  if (!answer.execution.finished())
    return makeError("{0}", answer.execution.problem);
  const std::vector<Tensor> &in = answer.experiment.data.inputs;
  const auto &outputs = answer.execution.outputs;
  const Tensor &result = (answer.execution.resultCount ? outputs.front() : outputs.back()).tensor;
  std::mt19937 random;
  for (int sample = 0; sample < 200; ++sample) {
    const int64_t i = random() % size, j = random() % size;
    double sum = in[2].at(i * size + j);
    for (int64_t k = 0; k < size; ++k)
      sum += in[0].at(i * size + k) * in[1].at(k * size + j);
    if (sum != result.at(i * size + j))
      return makeError("[{0}, {1}] is {2}, not {3}", i, j, result.at(i * size + j), sum);
  }
  return llvm::Error::success();
}

/// The seconds that the IR after the pass `through` takes.
llvm::Expected<double> secondsAfter(std::string source, std::string preset,
                                    const std::string &through) {
  Session session;
  if (llvm::Error error = session.open({.path = "gemm.mlir",
                                        .text = std::move(source),
                                        .pipeline = std::move(preset),
                                        .through = through}))
    return error;
  Run &run = *session.run();
  run.waitUntil([&] { return run.feed().done(); });
  llvm::Expected<StepRef> step = resolveStep(through, run.trace().program.passes);
  if (!step)
    return step.takeError();
  llvm::Expected<ExecuteRequest::Answer> answer =
      run.answerTo(ExecuteRequest{.step = *step, .bench = true});
  if (!answer)
    return answer.takeError();
  if (llvm::Error error = checkProduct(*answer))
    return error;
  return answer->execution.seconds;
}

llvm::Error measure() {
  struct Level {
    const char *name, *pass;
    double slowdown;
  };
  for (const Tiles &tiles : {Tiles{8, 4, 32, 64, 32}, Tiles{1, 1, 8, 16, 16}})
    for (const Level &level :
         {Level{"subgroup", "xegpu-wg-to-sg-distribute", 10},
          Level{"blocked", "xegpu-blocking", 10}, Level{"lane", "tile-xegpu-distribute-lanes", 50},
          Level{"XeVM", "convert-xegpu-to-xevm", 50}}) {
      Row row{.job = formatText("simulate 1024^3 f16, {0}x{1} a subgroup, {2} level", tiles.m,
                                tiles.n, level.name),
              .peer = "f32 under host",
              .target = 1 / level.slowdown};
      if (llvm::Error error = interleave(
              row, rounds, [&] { return secondsAfter(gemm(tiles), "xegpu", level.pass); },
              [] { return secondsAfter(matmul, "host", "last"); }))
        return error;
      printRow(row);
    }
  return llvm::Error::success();
}

Registered<Benchmark> registration({"simulator", measure});

} // namespace
} // namespace tilescope
