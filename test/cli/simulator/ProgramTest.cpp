// Whole programs: host code, the Level Zero route, and other people's kernels.
#include "test/cli/simulator/Simulating.h"

#include "llvm/ADT/Sequence.h"

#include <fstream>

using namespace tilescope;
using namespace tilescope::test;

namespace {

const std::string hostProgram = sourcePath("test/cases/simulator/host-program.mlir");

bool hasIntelGpu() {
  return llvm::any_of(llvm::seq(128, 192), [](int node) {
    std::string vendor;
    std::ifstream(formatText("/sys/class/drm/renderD{0}/device/vendor", node)) >> vendor;
    return vendor == "0x8086";
  });
}

/// Runs a program of the public corpus, and gives its output to its own CHECK lines.
void expectOwnChecks(const std::string &file, const std::string &pipeline) {
  const Result result = run({"tilescope", "run", file, "-p", pipeline, "--timeout", "500",
                             "--shared-libs", testLibrary("XeHelpers")});
  const Result verdict = run({"FileCheck", file}, result.out);
  INFO(file << " with " << pipeline << "\n" << result.err << verdict.err);
  CHECK(result.status == 0);
  CHECK(verdict.status == 0);
}

void checkPublicPrograms(bool big) {
  int programs = 0;
  for (const std::string &file : filesBelow(*publicCorpus("xegpu"))) {
    const llvm::StringRef path = file;
    if ((path.contains("4kx4k") || path.contains("flash")) != big ||
        readFile(file).find("// CHECK") == std::string::npos)
      continue;
    ++programs;
    expectOwnChecks(file, "none");
    if (llvm::sys::path::filename(path).contains("gemm") && !path.contains("/simt/"))
      expectOwnChecks(file, "xegpu{until=xevm}");
  }
  CHECK(programs > 0);
}

} // namespace

TEST_CASE("simulator: a host program runs at every step of MLIR's XeVM pipeline") {
  const Result result = run({"tilescope", "check", hostProgram, "--json", "-p",
                             "gpu-lower-to-xevm-pipeline{xegpu-op-level=subgroup}"});
  const llvm::json::Value answer = result.json();
  INFO(result.out << result.err);
  const llvm::json::Array &steps = *answer.getAsObject()->getArray("steps");
  for (const llvm::json::Value &step : steps)
    CHECK(step.getAsObject()->getString("verdict")->str() ==
          (&step == &steps.back() ? "not-run" : "same"));
  CHECK_HOLDS(run({"tilescope", "run", hostProgram, "-p", "none"}).out,
              "( 0, 3, 6, 9 )\n( 1524, 1527, 1530, 1533 )");
}

TEST_CASE("simulator: gpu.launch, gpu.memset and dynamic shared memory run") {
  Simulated(R"(func.func @f(%out: memref<32xi8>) {
    %c1 = arith.constant 1 : index
    %c31 = arith.constant 31 : index
    %c32 = arith.constant 32 : index
    %bytes = arith.constant 32 : i32
    %seven = arith.constant 7 : i8
    gpu.memset %out, %seven : memref<32xi8>, i8
    gpu.launch blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%i, %j, %k) in (%bx = %c32, %by = %c1, %bz = %c1)
        dynamic_shared_memory_size %bytes {
      %shared = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
      %own = arith.index_cast %i : index to i8
      memref.store %own, %shared[%i] : memref<?xi8, #gpu.address_space<workgroup>>
      gpu.barrier
      %opposite = arith.subi %c31, %i : index
      %theirs = memref.load %shared[%opposite] : memref<?xi8, #gpu.address_space<workgroup>>
      %old = memref.atomic_rmw addi %theirs, %out[%i] : (i8, memref<32xi8>) -> i8
      gpu.terminator
    }
    return
  })")
      .expect(0, [](int64_t i) { return 38 - i; });
}

TEST_CASE("level zero: a host program hands the runtime its SPIR-V, launch size and arguments") {
  const Result result = run({"tilescope", "run", hostProgram, "-p", "xegpu", "--json",
                             "--shared-libs", testLibrary("FakeLevelZero")});
  CHECK(jsonAt(result, "backend") == "native");
  CHECK(jsonAt(result, "machine") == "Intel GPU");
  // A memref travels as two pointers, its offset, its sizes and its strides. 0x40400000 is 3.
  CHECK_HOLDS(jsonAt(result, "stdout"),
              "launch scale grid 2 1 1 block 32 1 1 arguments [2048 bytes, 00000000] "
              "[2048 bytes, 00000000] 0 32 16 16 1 1077936128\n");
}

TEST_CASE("level zero: a bare kernel's arguments are copied to the device and back") {
  const Simulated ran(kernelSource("%data: memref<8x16xi32>", R"(
    %t = xegpu.create_nd_tdesc %data : memref<8x16xi32> -> !xegpu.tensor_desc<8x16xi32>
    %v = xegpu.load_nd %t[0, 0] : !xegpu.tensor_desc<8x16xi32> -> vector<8x16xi32>
    xegpu.store_nd %v, %t[1, 0] : vector<8x16xi32>, !xegpu.tensor_desc<8x16xi32>)"),
                      {"-p", "xegpu", "--input", "42", "--grid", "3,2", "--shared-libs",
                       testLibrary("FakeLevelZero")});
  CHECK(jsonAt(ran.result, "stdout") ==
        "launch k grid 3 2 1 block 16 1 1 arguments [512 bytes, 0000002a] "
        "[512 bytes, 0000002a] 0 8 16 16 1\n");
  CHECK(ran.after(0).at(127) == 42);
}

TEST_CASE("level zero: a GPU's speed is not set against the peak of the CPU") {
  const Result result =
      onSource("run", matmulSource("32", "32", "32", "f16"),
               {"-p", "xegpu", "--bench", "--json", "--shared-libs", testLibrary("FakeLevelZero")});
  REQUIRE(jsonAt(result, "machine") == "Intel GPU");
  CHECK_HOLDS(result.err, "GFLOP/s");
  CHECK(jsonAt(result, "peak_gflops") == "null");
  CHECK_FALSE(llvm::StringRef(result.err).contains("peak"));
}

TEST_CASE("level zero: without a device the step before the binary is simulated") {
  SKIP_UNLESS(!hasIntelGpu(), "this machine has an Intel GPU");
  const std::vector<std::string> command{"env",
                                         "TILESCOPE_FAKE_GPU=none",
                                         findProgram("tilescope"),
                                         "run",
                                         hostProgram,
                                         "-p",
                                         "xegpu",
                                         "--json",
                                         "--shared-libs",
                                         testLibrary("FakeLevelZero")};
  const Result result = run(command);
  CHECK(jsonAt(result, "backend") == "emulated");
  CHECK_HOLDS(jsonAt(result, "stdout"), "( 0, 3, 6, 9 )");
  CHECK_HOLDS(result.err, "so step " + jsonAt(result, "step") + " is simulated instead");

  std::vector<std::string> insisting = command;
  insisting.insert(insisting.end(), {"--backend", "level-zero"});
  CHECK_HOLDS(run(insisting).err, "SPIR-V needs an Intel GPU");
}

TEST_CASE("simulator: public programs pass their CHECK lines") {
  SKIP_UNLESS(publicCorpus(), "TILESCOPE_PUBLIC_CORPUS is not set");
  checkPublicPrograms(false);
}

TEST_CASE("big: the 4096^3 GEMMs and flash attention pass their CHECK lines", "[.][big]") {
  SKIP_UNLESS(publicCorpus(), "TILESCOPE_PUBLIC_CORPUS is not set");
  checkPublicPrograms(true);
}

TEST_CASE("simulator: the code of a step with kernels is their SPIR-V") {
  for (const char *step : {"0", "convert-xegpu-to-xevm", "gpu-to-llvm"}) {
    auto emitted = [&](const char *form) {
      const Result result =
          run({"tilescope", "show", hostProgram, "-p", "xegpu", "--step", step, "--emit", form});
      return result.out + result.err;
    };
    CHECK_HOLDS(emitted("asm"), "OpEntryPoint Kernel");
    CHECK_HOLDS(emitted("llvm"), "spir_kernel void @scale");
  }
}
