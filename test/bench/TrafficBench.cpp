// A naive 256^3 matmul through two levels of cache, each program from its start to its end.
#include "test/bench/Bench.h"
#include "test/tools/Cachegrind.h"

namespace tilescope {
namespace {

constexpr int rounds = 5;
constexpr const char *first = "32768,8,64", *last = "1048576,16,64";

constexpr const char *inMlir = R"(
!m = memref<256x256xf32>
func.func @matmul(%a: !m, %b: !m, %c: !m) {
  linalg.matmul ins(%a, %b : !m, !m) outs(%c : !m)
  return
})";

constexpr const char *inC = R"(void kernel(float *a) {
  float *b = a + 256 * 256, *c = b + 256 * 256;
  for (long i = 0; i < 256; ++i)
    for (long j = 0; j < 256; ++j)
      for (long k = 0; k < 256; ++k)
        c[i * 256 + j] += a[i * 256 + k] * b[k * 256 + j];
})";

llvm::Error measure() {
  if (!test::hasCachegrind())
    return makeError("it needs valgrind and clang");
  test::Scratch scratch;
  std::string program, input = scratch.write("matmul.mlir", inMlir);
  if (llvm::Error error = test::compileKernel(scratch, inC, 3L * 256 * 256).moveInto(program))
    return error;
  int64_t ourMisses = 0, theirMisses = 0;
  auto ours = [&]() -> llvm::Expected<double> {
    test::Result result = test::run(
        {"tilescope", "traffic", input, "-p", "none", "--cache", first, "--cache", last, "--json"});
    if (result.status != 0)
      return makeError("{0}", result.err);
    llvm::json::Value answer = result.json();
    ourMisses =
        *answer.getAsObject()->getArray("levels")->front().getAsObject()->getInteger("misses");
    return result.seconds;
  };
  auto theirs = [&]() -> llvm::Expected<double> {
    llvm::Expected<test::CachegrindRun> counted = test::runCachegrind(program, first, last);
    if (!counted)
      return counted.takeError();
    theirMisses = counted->firstMisses;
    return counted->seconds;
  };
  Row row{.job = "traffic of a 256^3 matmul", .peer = "cachegrind", .target = 2};
  if (llvm::Error error = interleave(row, rounds, ours, theirs))
    return error;
  if (std::abs(ourMisses - theirMisses) * 20 > theirMisses)
    return makeError("{0} misses, where cachegrind has {1}", ourMisses, theirMisses);
  printRow(row);
  return llvm::Error::success();
}

Registered<Benchmark> registration({"traffic", measure});

} // namespace
} // namespace tilescope
