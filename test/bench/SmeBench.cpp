// A 256^3 f32 matmul under the `sme` preset, in the emulator and as machine code under QEMU.
#include "core/protocol/requests/ExecuteRequest.h"
#include "core/session/Session.h"
#include "test/bench/Bench.h"

namespace tilescope {
namespace {

constexpr int rounds = 5;

constexpr const char *matmul = R"(
!t = tensor<256x256xf32>
func.func @matmul(%a: !t, %b: !t, %c: !t) -> !t {
  %r = linalg.matmul ins(%a, %b : !t, !t) outs(%c : !t) -> !t
  return %r : !t
})";

/// The seconds of the call alone, without compiling. The results must be those of the input.
llvm::Expected<double> secondsOn(Run &run, const char *backend) {
  auto last = static_cast<uint32_t>(run.trace().program.passes.size());
  // A new seed each time keeps the session from answering out of its cache.
  static uint64_t seed = 0;
  llvm::Expected<ExecuteRequest::Answer> answer = run.answerTo(ExecuteRequest{
      .step = {last}, .settings = {.seed = ++seed, .backend = {backend}}, .compare = true});
  if (!answer)
    return answer.takeError();
  if (!answer->execution.finished() || !answer->reference->finished())
    return makeError("{0}{1}", answer->execution.problem, answer->reference->problem);
  if (answer->execution.outputs.front().tensor != answer->reference->outputs.front().tensor)
    return makeError("the {0} back end gave a wrong result", backend);
  return answer->execution.seconds;
}

llvm::Error measure() {
  for (uint32_t bits : {128, 512, 2048}) {
    Session session;
    if (llvm::Error error = session.open({.path = "matmul.mlir",
                                          .text = matmul,
                                          .pipeline = "sme",
                                          .target = {.svlBits = bits}}))
      return error;
    Run &run = *session.run();
    run.waitUntil([&] { return run.feed().done(); });
    Row row{.job = formatText("emulate 256^3 f32 on SME, {0} bits", bits),
            .peer = "qemu-aarch64",
            .target = 2};
    if (llvm::Error error = interleave(
            row, rounds, [&] { return secondsOn(run, "emulated"); },
            [&] { return secondsOn(run, "qemu"); }))
      return error;
    printRow(row);
  }
  return llvm::Error::success();
}

Registered<Benchmark> registration({"sme", measure});

} // namespace
} // namespace tilescope
