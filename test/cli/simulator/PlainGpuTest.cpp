// Kernels that are not for Xe: what they run as, and at which subgroup size.
#include "test/cli/simulator/Simulating.h"

using namespace tilescope;
using namespace tilescope::test;

namespace {

constexpr int threads = 128;

/// Each thread stores `%r`, which `body` makes from its element `%v`.
std::string perThread(llvm::StringRef target, llvm::StringRef body) {
  return formatText(R"(gpu.module @m {0} {{
  gpu.func @k(%data: memref<{1}xi32>) kernel attributes {{known_block_size = array<i32: {1}, 1, 1>} {{
    %id = gpu.thread_id x
    %v = memref.load %data[%id] : memref<{1}xi32>
    {2}
    memref.store %r, %data[%id] : memref<{1}xi32>
    gpu.return
  }
})",
                    target, threads, body);
}

constexpr const char *sumOfSubgroup = "%r = gpu.subgroup_reduce add %v : (i32) -> i32";

void expectSums(const std::string &source, int64_t lanes, llvm::StringRef machine,
                const std::string &pipeline = "none") {
  INFO(source);
  const Simulated ran(source, {"-p", pipeline});
  INFO(ran.result.err);
  REQUIRE(ran.result.status == 0);
  CHECK(jsonAt(ran.result, "machine") == machine);
  const Tensor before = ran.before(0);
  ran.expect(0, [&](int64_t i) {
    double sum = 0;
    for (int64_t lane = 0; lane < lanes; ++lane)
      sum += before.at(i / lanes * lanes + lane);
    return sum;
  });
}

} // namespace

TEST_CASE("plain gpu: a kernel runs at the subgroup size of its target, and only Xe's on Xe") {
  expectSums(perThread("", sumOfSubgroup), 32, "GPU");
  expectSums(perThread("[#nvvm.target]", sumOfSubgroup), 32, "GPU");
  expectSums(perThread(R"([#rocdl.target<chip = "gfx942">])", sumOfSubgroup), 64, "GPU");
  expectSums(perThread(R"([#rocdl.target<chip = "gfx1100">])", sumOfSubgroup), 32, "GPU");
  expectSums(perThread("[#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, "
                       "#spirv.resource_limits<subgroup_size = 8>>]",
                       sumOfSubgroup),
             8, "GPU");
  expectSums(perThread("[#xevm.target]", sumOfSubgroup), 16, "Intel Xe");
}

TEST_CASE("plain gpu: ids count in the kernel's own subgroups") {
  Simulated(perThread(R"([#rocdl.target<chip = "gfx90a">])", R"(%lane = gpu.lane_id
    %subgroup = gpu.subgroup_id : index
    %size = gpu.subgroup_size : index
    %count = gpu.num_subgroups : index
    %n = affine.apply affine_map<(a, b, c, d) -> (a + 100 * b + 1000 * c + 100000 * d)>(%lane, %subgroup, %size, %count)
    %r = arith.index_cast %n : index to i32)"))
      .expect(0, [](int64_t i) { return i % 64 + 100 * (i / 64) + 264000; });
}

TEST_CASE("plain gpu: shuffles reach across 32 and 64 lanes") {
  for (int64_t width : {32, 64})
    Simulated(perThread("", formatText(R"(%offset = arith.constant {0} : i32
    %width = arith.constant {1} : i32
    %r, %valid = gpu.shuffle xor %v, %offset, %width : i32)",
                                       width - 3, width)),
              {"--input", "iota"})
        .expect(0, [&](int64_t i) { return i ^ (width - 3); });
}

TEST_CASE("plain gpu: a warp region has its own size") {
  Simulated(perThread("", R"(%lane = gpu.lane_id
    %own = vector.broadcast %v : i32 to vector<1xi32>
    %r = gpu.warp_execute_on_lane_0(%lane)[64] args(%own : vector<1xi32>) -> (i32) {
    ^bb0(%all: vector<64xi32>):
      %picked = vector.extract %all[45] : i32 from vector<64xi32>
      gpu.yield %picked : i32
    })"),
            {"--input", "iota"})
      .expect(0, [](int64_t i) { return i / 64 * 64 + 45; });
}

TEST_CASE("plain gpu: a pass that attaches a target does not change the results") {
  checkEveryStep(perThread("", sumOfSubgroup), "rocdl-attach-target{chip=gfx90a}");
  checkEveryStep(perThread("", sumOfSubgroup), "xevm-attach-target");
  expectSums(perThread("", sumOfSubgroup), 64, "GPU", "rocdl-attach-target{chip=gfx90a}");
}

TEST_CASE("plain gpu: a kernel stays at 16 lanes when a pass removes its last Xe op") {
  const std::string source =
      perThread("", "%unused = xegpu.create_nd_tdesc %data : memref<128xi32> -> "
                    "!xegpu.tensor_desc<16xi32>\n" +
                        std::string(sumOfSubgroup));
  REQUIRE(!llvm::StringRef(onSource("show", source, {"-p", "cse"}).out).contains("xegpu"));
  expectSums(source, 16, "GPU", "cse");
}

TEST_CASE("plain gpu: a size that cannot be simulated is refused") {
  const Simulated ran(perThread("[#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, "
                                "#spirv.resource_limits<subgroup_size = 128>>]",
                                sumOfSubgroup));
  CHECK_HOLDS(ran.result.err, "cannot simulate subgroups of 128 lanes");
}
