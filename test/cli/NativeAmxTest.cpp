// AMX machine code, on the host's own tiles or else on those of test/libraries/FakeAmxHost.cpp.
#include "core/model/Machine.h"
#include "test/cli/simulator/Simulating.h"

using namespace tilescope;
using namespace tilescope::test;

namespace {

/// The stand-in carries out tile instructions alone; the host must run the code between them.
bool canRunTiles() { return Machine::host().has("avx2"); }

Result withTiles(std::vector<std::string> arguments, llvm::StringRef source,
                 const std::string &permission = "grant") {
  std::vector<std::string> command{"env", "TILESCOPE_FAKE_AMX=" + permission};
  if (!Machine::host().has("amx-fp16") || permission == "refuse")
    command.push_back("LD_PRELOAD=" + testLibrary("FakeAmxHost"));
  command.push_back(findProgram("tilescope"));
  llvm::append_range(command, arguments);
  return run(command, source);
}

void expectNativeProduct(const std::string &source, std::vector<std::string> flags) {
  Scratch folder;
  flags.insert(flags.begin(), {"run", "-", "-p", "amx", "--json", "--save-inputs",
                               folder.path("in"), "--output", folder.path("out")});
  Result result = withTiles(flags, source);
  INFO(source << result.err);
  REQUIRE(result.status == 0);
  CHECK(jsonAt(result, "backend") == "native");
  CHECK(loadNpy(folder.path("out/result0.npy")) == plainMatmul(folder.path("in")));
}

} // namespace

TEST_CASE("native amx: the machine code equals a plain loop, with any way of choosing it") {
  SKIP_UNLESS(canRunTiles(), "needs an x86-64 with AVX2");
  for (auto [operand, sum] : {std::pair("bf16", "f32"), {"f16", "f32"}, {"i8", "i32"}}) {
    std::string source = matmulSource("37", "45", "70", operand, sum);
    REQUIRE(llvm::StringRef(onSource("show", source, {"-p", "amx"}).out).contains("llvm.x86.tdp"));
    expectNativeProduct(source, {"--backend", "native"});
  }
  expectNativeProduct(matmulSource("70", "130", "33", "bf16"), {"--threads", "2"});
}

TEST_CASE("native amx: bytes of either sign give what the emulator does") {
  SKIP_UNLESS(canRunTiles(), "needs an x86-64 with AVX2");
  const char *source =
      R"(func.func @f(%a: memref<5x12xi8>, %b: memref<3x28xi8>, %c: memref<5x7xi32>) {{
    %0 = arith.constant 0 : index
    %x = amx.tile_load %a[%0, %0] : memref<5x12xi8> into !amx.tile<5x12xi8>
    %y = amx.tile_load %b[%0, %0] : memref<3x28xi8> into !amx.tile<3x28xi8>
    %z = amx.tile_zero : !amx.tile<5x7xi32>
    %r = amx.tile_muli %x {0}, %y {1}, %z : !amx.tile<5x12xi8>, !amx.tile<3x28xi8>, !amx.tile<5x7xi32>
    amx.tile_store %c[%0, %0], %r : memref<5x7xi32>, !amx.tile<5x7xi32>
    return
  })";
  for (auto [left, right] : {std::pair("zext", ""), {"", "zext"}, {"zext", "zext"}}) {
    auto sums = [&](const char *backend) {
      Result result = withTiles({"run", "-", "-p", "none", "--json", "--backend", backend},
                                formatText(source, left, right));
      REQUIRE(jsonAt(result, "backend") == backend);
      REQUIRE(result.status == 0);
      return jsonAt(result, "outputs/2/values");
    };
    CHECK(sums("native") == sums("emulated"));
  }
}

TEST_CASE("native amx: where Linux refuses tiles, they are emulated or the run is declined") {
  SKIP_UNLESS(canRunTiles(), "needs an x86-64 with AVX2");
  std::string source = matmulSource("20", "18", "34", "bf16");
  Result chosen = withTiles({"run", "-", "-p", "amx", "--json"}, source, "refuse");
  CHECK(jsonAt(chosen, "backend") == "emulated");
  Result forced = withTiles({"run", "-", "-p", "amx", "--backend", "native"}, source, "refuse");
  CHECK_HOLDS(forced.err, "cannot run: it uses AMX tiles, which Linux does not let");
}

TEST_CASE("check: a step is emulated where one of its functions is") {
  const std::string plain = "func.func @plain(%x: f32) -> f32 { return %x : f32 }\n";
  const std::string tiled = R"(func.func @tiled(%m: memref<4x4xf32>) {
    %0 = arith.constant 0 : index
    %z = amx.tile_zero : !amx.tile<4x4xf32>
    amx.tile_store %m[%0, %0], %z : memref<4x4xf32>, !amx.tile<4x4xf32>
    return
  }
)";
  auto backendOf = [](const std::string &source) {
    return jsonAt(onSource("check", source, {"-p", "cse", "--backend", "emulated", "--json"}),
                  "steps/1/backend");
  };
  CHECK(backendOf(plain) == "interpreted");
  CHECK(backendOf(plain + tiled) == "emulated");
  CHECK(backendOf(tiled + plain) == "emulated");
}
