#include "test/cli/simulator/Simulating.h"

using namespace tilescope;
using namespace tilescope::test;

namespace {

/// Runs `body`, whose first line is line 7, in two subgroups.
Result inTwoSubgroups(llvm::StringRef body, std::vector<std::string> flags = {"--block", "32"}) {
  return Simulated(kernelSource("%out: memref<32x32xf32>", R"(%id = gpu.subgroup_id : index
    %first = arith.cmpi eq, %id, %c0 : index
    %number = arith.index_cast %id : index to i32
    %own = arith.sitofp %number : i32 to f32
)" + body.str()),
                   std::move(flags))
      .result;
}

void expectHazard(const Result &result, llvm::StringRef message, int line) {
  INFO(result.err);
  CHECK(result.status == 1);
  CHECK_HOLDS(result.err, message);
  CHECK_HOLDS(result.err, formatText("line {0}", line));
}

void expectClean(const Result &result) {
  INFO(result.err);
  CHECK(result.status == 0);
}

constexpr const char *storeTile = R"(%v = vector.broadcast {0} : f32 to vector<8x16xf32>
    %t = xegpu.create_nd_tdesc %out : memref<32x32xf32> -> !xegpu.tensor_desc<8x16xf32>
    xegpu.store_nd %v, %t[{1}, 3] : vector<8x16xf32>, !xegpu.tensor_desc<8x16xf32>)";

} // namespace

TEST_CASE("simulator: subgroups that write different values to one element race") {
  expectHazard(inTwoSubgroups(formatText(storeTile, "%own", "%id")),
               "subgroup 0 and subgroup 1 write different values to element [1, 3]", 9);
  expectClean(
      inTwoSubgroups("%same = arith.constant 2.5 : f32 " + formatText(storeTile, "%same", "%id")));
}

TEST_CASE("simulator: a hazard names the file that its op's location leads to") {
  Result result = inTwoSubgroups(formatText(storeTile, "%own", "%id") + " loc(\"k.py\":70:1)");
  CHECK_HOLDS(result.err, "line 70 of k.py: subgroup 0 and subgroup 1 write");
}

TEST_CASE("simulator: a barrier orders the writes of a workgroup, and not those of two") {
  const char *inTurn = R"(scf.if %first { memref.store %own, %out[%c0, %c0] : memref<32x32xf32> }
    gpu.barrier
    scf.if %first {} else { memref.store %own, %out[%c0, %c0] : memref<32x32xf32> })";
  expectClean(inTwoSubgroups(inTurn));
  expectHazard(inTwoSubgroups(inTurn, {"--block", "32", "--grid", "1,2"}),
               "subgroup 1 of workgroup (0, 0, 0) and subgroup 0 of workgroup (0, 1, 0)", 7);
}

TEST_CASE("simulator: each workgroup has its own shared local memory") {
  expectClean(inTwoSubgroups(R"(%memory = memref.alloca() : memref<2xindex, 3>
    %block = gpu.block_id x
    memref.store %block, %memory[%id] : memref<2xindex, 3>)",
                             {"--block", "32", "--grid", "3"}));
}

TEST_CASE("simulator: a barrier that not all reach is reported") {
  expectHazard(inTwoSubgroups("scf.if %first { gpu.barrier }"),
               "only 1 of 2 subgroups reach this barrier; the others have returned", 7);
  expectHazard(inTwoSubgroups(R"(%lane = gpu.lane_id
    %zero = arith.cmpi eq, %lane, %c0 : index
    scf.if %zero { gpu.barrier } else { gpu.barrier })"),
               "only 2 of 32 threads reach this barrier; the others wait at another", 9);
}

TEST_CASE("simulator: a named barrier holds its participants until all have arrived") {
  const char *body = R"(%name = arith.constant 1 : i8
    %count = arith.constant {0} : i8
    %b = xegpu.init_nbarrier %name, %count : i8, i8 -> !xegpu.nbarrier
    scf.if %first {{} else {{ memref.store %own, %out[%c0, %c0] : memref<32x32xf32> }
    xegpu.nbarrier_arrive %b : !xegpu.nbarrier
    xegpu.nbarrier_wait %b : !xegpu.nbarrier
    %seen = memref.load %out[%c0, %c0] : memref<32x32xf32>
    gpu.printf "%.0f", %seen : f32)";
  CHECK(jsonAt(inTwoSubgroups(formatText(body, 2)), "stdout") == std::string(32, '1'));
  expectHazard(inTwoSubgroups(formatText(body, 3)), "not all subgroups reach named barrier 1", 12);
}

TEST_CASE("simulator: a block that the hardware lacks is reported at lane level only") {
  const char *load =
      R"(%t = xegpu.create_nd_tdesc %out : memref<32x32xf32> -> !xegpu.tensor_desc<{0}xf32>
    %v = xegpu.load_nd %t[0, 0] : !xegpu.tensor_desc<{0}xf32> -> vector<{1}xf32>)";
  expectHazard(inTwoSubgroups(formatText(load, "8x32", "16")),
               "the hardware has no block load of 8x32 32-bit elements", 8);
  expectHazard(inTwoSubgroups(formatText(load, "6x16", "6")), "no block load of 6x16", 8);
  expectClean(inTwoSubgroups(formatText(load, "8x16", "8")));
  expectClean(inTwoSubgroups(formatText(load, "8x32", "8x32")));
}

TEST_CASE("simulator: a block access needs all lanes, one place and a surface that it can have") {
  const std::string start = R"(%lane = gpu.lane_id
    %t = xegpu.create_nd_tdesc %out : memref<32x32xf32> -> !xegpu.tensor_desc<8x16xf32>
    %some = arith.cmpi ne, %lane, %c0 : index
)";
  const char *load =
      "%v = xegpu.load_nd %t[{0}, 0] : !xegpu.tensor_desc<8x16xf32> -> vector<8xf32>";
  expectHazard(inTwoSubgroups(start + "scf.if %some {" + formatText(load, 0) + "}"),
               "only 15 of the 16 lanes of subgroup 0", 10);
  expectHazard(inTwoSubgroups(start + formatText(load, "%lane")), "name different blocks", 10);
  expectHazard(
      Simulated(
          kernelSource(
              "%in: memref<8x35xf16>",
              R"(%t = xegpu.create_nd_tdesc %in : memref<8x35xf16> -> !xegpu.tensor_desc<8x16xf16>
    %v = xegpu.load_nd %t[0, 0] : !xegpu.tensor_desc<8x16xf16> -> vector<8xf16>)"))
          .result,
      "here they are 70, 0 and 70 bytes", 4);
}

TEST_CASE("simulator: a scatter past its memref is reported and not done") {
  expectHazard(Simulated(kernelSource("%out: memref<12xf32>", R"(%i = vector.step : vector<16xindex>
    %all = vector.constant_mask [16] : vector<16xi1>
    %v = arith.constant dense<1.0> : vector<16xf32>
    xegpu.store %v, %out[%i], %all : vector<16xf32>, memref<12xf32>, vector<16xindex>, vector<16xi1>)"))
                   .result,
               "the store of element 12 is out of bounds", 6);
}

TEST_CASE("simulator: what it cannot run is refused by name") {
  const Result reduction = inTwoSubgroups("%r = gpu.all_reduce add %own {} : (f32) -> f32");
  CHECK(reduction.status == 1);
  CHECK_HOLDS(reduction.err, "cannot simulate gpu.all_reduce");
  CHECK_HOLDS(inTwoSubgroups("", {"--block", "64,32"}).err, "a workgroup has 1 to 1024 threads");
}
