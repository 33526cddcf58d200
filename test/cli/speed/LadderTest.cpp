// `ladder`. No test rests on a time.
#include "test/cli/speed/Timing.h"
#include "test/support/RowMaximum.h"

using namespace tilescope;
using namespace tilescope::test;

TEST_CASE("ladder: each step that changes the program has a speed, or the reason for none") {
  NEEDS_AVX2();
  std::string source = matmulSource("48", "64", "100");
  Json ladder = tilescopeJson({"ladder", "-", "-p", "host", "--target", "haswell"}, 0, source);
  INFO(ladder.dump());
  std::vector<Json> rungs = ladder["rungs"].items();
  CHECK(rungs.front()["baseline"].isTrue());
  CHECK_FALSE(rungs.back()["baseline"].isTrue());
  CHECK(real(rungs.back()["intensity"]) > real(rungs.front()["intensity"]));
  auto isUnlowered = [](const Json &rung) {
    return rung["seconds"].isNull() &&
           rung["reason"].text() == "vector.contract is not lowered yet";
  };
  CHECK(llvm::any_of(rungs, isUnlowered));
  CHECK(real(ladder["roofs"]["l1_gbps"]) > 0);
}

TEST_CASE("ladder: a contraction that never runs does not take the speed away") {
  const char *source = R"(!v = vector<64x64xf32>
func.func @f(%a: memref<64x64xf32>, %b: memref<4096xf32>) {
  %never = arith.constant false
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0.0 : f32
  linalg.add ins(%b, %b : memref<4096xf32>, memref<4096xf32>) outs(%b : memref<4096xf32>)
  scf.if %never {
    %x = vector.transfer_read %a[%c0, %c0], %pad : memref<64x64xf32>, !v
    %r = vector.contract {iterator_types = ["parallel", "parallel", "reduction"], indexing_maps = [
      affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>,
      affine_map<(m, n, k) -> (m, n)>]} %x, %x, %x : !v, !v into !v
    vector.transfer_write %r, %a[%c0, %c0] : !v, memref<64x64xf32>
  }
  return
})";
  Json input = tilescopeJson({"ladder", "-", "-p", "none"}, 0, source)["rungs"].at(0);
  INFO(input.dump());
  CHECK_FALSE(input["seconds"].isNull());
}

TEST_CASE("ladder: a step with wrong results has no speed") {
  Scratch scratch;
  Json ladder = tilescopeJson({"ladder", sourcePath("samples/wrong_padding.mlir"), "--roofline",
                               "-o", scratch.path("roofline.svg")});
  Json last = ladder["rungs"].items().back();
  CHECK(last["seconds"].isNull());
  CHECK_HOLDS(last["reason"].text(), "results differ");
  CHECK_HOLDS(readFile(scratch.path("roofline.svg")), "GFLOP/s");
}

TEST_CASE("ladder: a fault that the timed run does not show takes the speed away too") {
  Json last = tilescopeJson({"ladder", "-"}, 0, paddedRowMaximum())["rungs"].items().back();
  CHECK(last["seconds"].isNull());
  CHECK_HOLDS(last["reason"].text(), "wrong: ");

  constexpr const char *dump =
      R"(// -----// IR Dump {0} AffineParallelize (affine-parallelize) //----- //
func.func @f(%a: memref<5xf64>, %sum: memref<f64>) {{
  {1} {{
    %0 = affine.load %sum[] : memref<f64>
    %1 = affine.load %a[%i] : memref<5xf64>
    %2 = arith.addf %0, %1 : f64
    affine.store %2, %sum[] : memref<f64>
  }
  return
}

)";
  std::string log = formatText(dump, "Before", "affine.for %i = 0 to 5") +
                    formatText(dump, "After", "affine.parallel (%i) = (0) to (5)");
  Json rungs = tilescopeJson({"ladder", "-"}, 0, log)["rungs"];
  CHECK_FALSE(rungs.at(0)["seconds"].isNull());
  CHECK(rungs.at(1)["seconds"].isNull());
  CHECK_HOLDS(rungs.at(1)["reason"].text(), "parallel loop");
}
