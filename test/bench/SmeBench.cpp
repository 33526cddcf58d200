// A 256^3 f32 matmul under the `sme` preset, in the emulator and as machine code under QEMU.
#include "core/analysis/Npy.h"
#include "test/bench/Bench.h"
#include "test/tools/Tools.h"

namespace tilescope {
namespace {

constexpr int rounds = 5;

constexpr const char *matmul = R"(
!t = tensor<256x256xf32>
func.func @matmul(%a: !t, %b: !t, %c: !t) -> !t {
  %r = linalg.matmul ins(%a, %b : !t, !t) outs(%c : !t) -> !t
  return %r : !t
})";

/// The seconds of the call alone, or of the whole command. The result must be `expected`.
llvm::Expected<double> secondsOn(const std::string &backend, const std::string &bits, bool whole,
                                 const std::string &expected) {
  test::Scratch scratch;
  test::Result result = test::run({"tilescope", "run", "-", "-p", "sme", "--svl", bits, "--backend",
                                   backend, "--output", scratch.path(), "--json"},
                                  matmul);
  llvm::json::Value answer = result.json();
  if (result.status != 0 || test::readFile(scratch.path("result0.npy")) != expected)
    return makeError("the {0} back end gave no result or a wrong one: {1}", backend, result.err);
  return whole ? result.seconds : answer.getAsObject()->getNumber("CALLKEY").value_or(0);
}

llvm::Error measure() {
  test::Scratch scratch;
  test::run({"tilescope", "run", "-", "-p", "none", "--output", scratch.path()}, matmul);
  std::string expected = test::readFile(scratch.path("result0.npy"));
  for (std::string bits : {"128", "512", "2048"}) {
    Row row{.job = formatText("emulate 256^3 f32 on SME, {0} bits", bits),
            .peer = "qemu-aarch64",
            .target = 2};
    if (llvm::Error error = interleave(
            row, rounds, [&] { return secondsOn("emulated", bits, false, expected); },
            [&] { return secondsOn("qemu", bits, false, expected); }))
      return error;
    printRow(row);
  }
  return llvm::Error::success();
}

Registered<Benchmark> registration({"sme", measure});

} // namespace
} // namespace tilescope
