// The emulators' counts against arithmetic, on shapes that fill no tile.
#include "core/numerics/TileCountsText.h"
#include "test/session/Opened.h"
#include "test/tools/Respelling.h"

using namespace tilescope;
using namespace tilescope::test;

namespace {

using Answer = TileCountsRequest::Answer;

Answer countsAt(Run &run, uint32_t step) { return unwrap(run.answerTo(TileCountsRequest{{step}})); }

uint32_t stepNamed(const Run &run, llvm::StringRef name) {
  const std::vector<Step> &steps = run.trace().steps;
  auto found = llvm::find_if(steps, [&](const Step &step) { return step.name == name; });
  REQUIRE(found != steps.end());
  return found - steps.begin();
}

std::vector<int64_t> figures(const TileWork &work) {
  return {work.count, work.used, work.capacity};
}
using Figures = std::vector<int64_t>;

std::string matmul(int m, int n, int k, const char *operand) {
  return formatText(R"(
!a = tensor<{0}x{2}x{3}>
!b = tensor<{2}x{1}x{3}>
!c = tensor<{0}x{1}xf32>
func.func @f(%a: !a, %b: !b, %c: !c) -> !c {{
  %r = linalg.matmul ins(%a, %b : !a, !b) outs(%c : !c) -> !c
  %twice = linalg.add ins(%r, %r : !c, !c) outs(%r : !c) -> !c
  return %twice : !c
})",
                    m, n, k, operand);
}

} // namespace

TEST_CASE("tile counts: small AMX tiles use a part of the unit") {
  Session session;
  Run &run = traced(session, {.path = "tiles.mlir",
                              .text = inEnginesNames(R"(
func.func @f(%a: memref<5x36xbf16>, %b: memref<18x14xbf16>, %c: memref<5x7xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %zero = amx.tile_zero : !amx.tile<5x7xf32>
  %sum = scf.for %k = %c0 to %c3 step %c1 iter_args(%acc = %zero) -> !amx.tile<5x7xf32> {
    %x = amx.tile_load %a[%c0, %k] : memref<5x36xbf16> into !amx.tile<5x12xbf16>
    %y = amx.tile_load %b[%k, %c0] : memref<18x14xbf16> into !amx.tile<6x14xbf16>
    %next = amx.tile_mulf %x, %y, %acc : !amx.tile<5x12xbf16>, !amx.tile<6x14xbf16>, !amx.tile<5x7xf32>
    scf.yield %next : !amx.tile<5x7xf32>
  }
  amx.tile_store %c[%c0, %c0], %sum : memref<5x7xf32>, !amx.tile<5x7xf32>
  return
})"),
                              .pipeline = "none"});
  Answer answer = countsAt(run, 0);
  CHECK(figures(answer.counts.multiplies) == Figures{3, 3L * 5 * 7 * 12, 3L * 16 * 16 * 32});
  CHECK(figures(answer.counts.loads) == Figures{6, 3L * (5 * 12 + 6 * 14) * 2, 6L * 1024});
  CHECK(figures(answer.counts.stores) == Figures{1, 5L * 7 * 4, 1024});
  CHECK_FALSE(answer.neededMultiplyAdds);
  CHECK(describe(answer).front().detail == "1,260 multiply-adds; 5% of each tile is used");
}

TEST_CASE("tile counts: full AMX tiles do not hide the work on padding") {
  Session session;
  Run &run =
      traced(session, {.path = "amx.mlir", .text = matmul(50, 70, 90, "bf16"), .pipeline = "amx"});
  CHECK_FALSE(countsAt(run, 0).counts.any());
  Answer answer = countsAt(run, run.trace().lastGoodStep());
  CHECK(answer.neededMultiplyAdds == 50 * 70 * 90);
  CHECK(answer.counts.multiplies.used > 50L * 70 * 90);
  CHECK(answer.counts.multiplies.capacity == answer.counts.multiplies.count * 16 * 16 * 32);
  CHECK(describe(answer).back().title == "Padding");
}

TEST_CASE("tile counts: SME counts active lanes, alike for ops and for intrinsics") {
  Session session;
  Run &run =
      traced(session, {.path = "sme.mlir", .text = matmul(37, 23, 19, "f32"), .pipeline = "sme"});
  for (uint32_t step : {stepNamed(run, "convert-vector-to-arm-sme"), run.trace().lastGoodStep()}) {
    CAPTURE(step);
    // Four tiles of 16x16 cover 32x32, so there are 2x1 such blocks.
    constexpr int64_t products = 2L * 4 * 19;
    CHECK(figures(countsAt(run, step).counts.multiplies) ==
          Figures{products, 37L * 23 * 19, products * 16 * 16});
  }
}

TEST_CASE("tile counts: an SME tile moves a slice at a time") {
  Session session;
  Run &run = traced(session, {.path = "slices.mlir",
                              .text = R"(
func.func @f(%from: memref<5x7xf32>, %to: memref<16x16xf32>) {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  %c7 = arith.constant 7 : index
  %pad = arith.constant 0.0 : f32
  %mask = vector.create_mask %c5, %c7 : vector<[4]x[4]xi1>
  %tile = arm_sme.tile_load %from[%c0, %c0], %pad, %mask : memref<5x7xf32>, vector<[4]x[4]xf32>
  arm_sme.tile_store %tile, %to[%c0, %c0] : memref<16x16xf32>, vector<[4]x[4]xf32>
  return
})",
                              .pipeline = "none"});
  TileCounts counts = countsAt(run, 0).counts;
  CHECK(figures(counts.loads) == Figures{5, 5L * 7 * 4, 5L * 64});
  CHECK(figures(counts.stores) == Figures{16, 1024, 1024});
}

TEST_CASE("tile counts: Xe blocks stop at the edge of their matrix") {
  Session session;
  Run &run = traced(session, {.path = "edge.mlir",
                              .text = R"(
gpu.module @m [#xevm.target<chip = "pvc">] {
  gpu.func @f(%a: memref<5x16xf16>, %b: memref<16x16xf16>, %c: memref<5x12xf32>) kernel {
    %da = xegpu.create_nd_tdesc %a : memref<5x16xf16> -> !xegpu.tensor_desc<6x16xf16>
    %db = xegpu.create_nd_tdesc %b : memref<16x16xf16> -> !xegpu.tensor_desc<16x16xf16>
    %dc = xegpu.create_nd_tdesc %c : memref<5x12xf32> -> !xegpu.tensor_desc<6x16xf32>
    %x = xegpu.load_nd %da[0, 0] : !xegpu.tensor_desc<6x16xf16> -> vector<6x16xf16>
    %y = xegpu.load_nd %db[0, 0] : !xegpu.tensor_desc<16x16xf16> -> vector<16x16xf16>
    %z = xegpu.dpas %x, %y : vector<6x16xf16>, vector<16x16xf16> -> vector<6x16xf32>
    xegpu.store_nd %z, %dc[0, 0] : vector<6x16xf32>, !xegpu.tensor_desc<6x16xf32>
    gpu.return
  }
})",
                              .pipeline = "none"});
  TileCounts counts = countsAt(run, 0).counts;
  CHECK(figures(counts.multiplies) == Figures{1, 6L * 16 * 16, 8L * 16 * 16});
  CHECK(figures(counts.loads) == Figures{2, (5L + 16) * 32, (6L + 16) * 32});
  CHECK(figures(counts.stores) == Figures{1, 5L * 12 * 4, 6L * 16 * 4});
}

TEST_CASE("tile counts: an Xe GEMM takes as many multiplies for a workgroup as for lanes") {
  Session session;
  Run &run = traced(session, {.path = sourcePath("samples/xegpu_gemm.mlir")});
  for (uint32_t step :
       {0U, stepNamed(run, inEnginesNames("xegpu-blocking")), run.trace().lastGoodStep()}) {
    CAPTURE(step);
    TileCounts counts = countsAt(run, step).counts;
    CHECK(figures(counts.multiplies) == Figures{8L * 8 * 6, 64L * 128 * 96, 64L * 128 * 96});
    CHECK(counts.stores.used == 64L * 128 * 4);
  }
}
