// The same loops in MLIR and in C. The C lays its arrays out one after the other, as we do.
#include "test/tools/Cachegrind.h"

#include "test/support/Cli.h"

using namespace tilescope::test;

namespace {

struct Nest {
  const char *title, *mlir, *pipeline, *c;
};

constexpr const char *matmul = R"(
func.func @f(%a: memref<96x112xf32>, %b: memref<112x128xf32>, %c: memref<96x128xf32>) {
  linalg.matmul ins(%a, %b : memref<96x112xf32>, memref<112x128xf32>) outs(%c : memref<96x128xf32>)
  return
})";

const Nest nests[] = {
    {"naive", matmul, "none", R"(void kernel(volatile float *a) {
  volatile float *b = a + 96 * 112, *c = b + 112 * 128;
  for (long i = 0; i < 96; ++i) for (long j = 0; j < 128; ++j) for (long k = 0; k < 112; ++k) {
    float x = a[i * 112 + k], y = b[k * 128 + j];
    c[i * 128 + j] += x * y;
  }
})"},
    {"tiled, with a ragged edge", matmul,
     "convert-linalg-to-affine-loops,func.func(affine-loop-tile{tile-sizes=24,48,16})",
     R"(void kernel(volatile float *a) {
  volatile float *b = a + 96 * 112, *c = b + 112 * 128;
  for (long I = 0; I < 96; I += 24) for (long J = 0; J < 128; J += 48) for (long K = 0; K < 112; K += 16)
    for (long i = I; i < I + 24; ++i) for (long j = J; j < J + 48 && j < 128; ++j)
      for (long k = K; k < K + 16; ++k) {
        float x = a[i * 112 + k], y = b[k * 128 + j];
        c[i * 128 + j] += x * y;
      }
})"},
    {"a transposing stencil", R"(
func.func @f(%a: memref<208x301xf32>, %b: memref<301x208xf32>) {
  affine.for %i = 1 to 207 {
    affine.for %j = 0 to 301 {
      %up = affine.load %a[%i - 1, %j] : memref<208x301xf32>
      %down = affine.load %a[%i + 1, (%j * 7) mod 301] : memref<208x301xf32>
      %sum = arith.addf %up, %down : f32
      affine.store %sum, %b[%j, %i] : memref<301x208xf32>
    }
  }
  return
})",
     "none", R"(void kernel(volatile float *a) {
  volatile float *b = a + 208 * 301;
  for (long i = 1; i < 207; ++i) for (long j = 0; j < 301; ++j) {
    float up = a[(i - 1) * 301 + j], down = a[(i + 1) * 301 + j * 7 % 301];
    b[j * 208 + i] = up + down;
  }
})"}};

} // namespace

TEST_CASE("traffic: misses of plain loops are within 5% of cachegrind's") {
  SKIP_UNLESS(hasCachegrind(), "needs valgrind and clang");
  for (const Nest &nest : nests) {
    Scratch scratch;
    std::string program = unwrap(compileKernel(scratch, nest.c, 1 << 17));
    for (auto [first, last] :
         {std::pair("32768,8,64", "262144,8,64"), std::pair("6144,3,64", "32768,4,64")}) {
      CAPTURE(nest.title, first);
      CachegrindRun theirs = unwrap(runCachegrind(program, first, last));
      Json ours = tilescopeJson({"traffic", scratch.write("nest.mlir", nest.mlir), "-p",
                                 nest.pipeline, "--cache", first, "--cache", last})["levels"];
      for (auto [level, misses] :
           llvm::enumerate(std::array{theirs.firstMisses, theirs.lastMisses})) {
        CAPTURE(level, misses, ours.at(level)["misses"].number());
        CHECK(misses > 1000);
        CHECK(std::abs(ours.at(level)["misses"].number() - misses) * 20 <= misses);
      }
    }
  }
}
