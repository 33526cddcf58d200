// The route to a host with SME, which test/libraries/FakeSmeHost.cpp stands in for.
#include "core/model/Machine.h"
#include "test/cli/simulator/Simulating.h"

using namespace tilescope;
using namespace tilescope::test;

namespace {

/// The bits of AT_HWCAP2, as Linux's `asm/hwcap.h` has them for arm64.
constexpr uint64_t sme = 0x800000, smeF64 = 0x2000000;

bool canStandIn() {
  return !findProgram("qemu-aarch64").empty() && !Machine::host().features.count("sve");
}

struct FakeHost {
  uint64_t capabilities = sme;
  int delayMicroseconds = 0;
  Scratch folder;

  Result run(llvm::StringRef source, const std::vector<std::string> &flags = {}) const {
    std::vector<std::string> command{"env",
                                     "LD_PRELOAD=" + testLibrary("FakeSmeHost"),
                                     formatText("TILESCOPE_FAKE_HWCAP2={0}", capabilities),
                                     formatText("TILESCOPE_FAKE_DELAY={0}", delayMicroseconds),
                                     "TILESCOPE_FAKE_LOG=" + folder.write("messages", ""),
                                     findProgram("tilescope")};
    command.insert(command.end(), {"run", "-", "-p", "sme", "--json"});
    llvm::append_range(command, flags);
    return test::run(command, source);
  }
  int64_t messages() const { return readFile(folder.path("messages")).size(); }
};

/// Adds the outer product of `%x` with itself to a tile of ones, and returns an element of it after
/// `rest` has made `%r` of that `%sum`.
std::string outerProduct(llvm::StringRef type, int lanes, llvm::StringRef rest) {
  return formatText(R"(func.func @f(%x: {0}) -> {0} {{
    %v = vector.broadcast %x : {0} to vector<[{1}]x{0}>
    %ones = arith.constant dense<1.0> : vector<[{1}]x[{1}]x{0}>
    %tile = vector.outerproduct %v, %v, %ones : vector<[{1}]x{0}>, vector<[{1}]x{0}>
    %sum = vector.extract %tile[1, 1] : {0} from vector<[{1}]x[{1}]x{0}>
    %r = call @rest(%sum) : ({0}) -> {0}
    return %r : {0}
  }
  func.func private @rest(%sum: {0}) -> {0} {{
    {2}
    return %r : {0}
  })",
                    type, lanes, rest);
}

} // namespace

TEST_CASE("native sme: it is chosen where the kernel reports every feature that the code needs") {
  SKIP_UNLESS(canStandIn(), "needs qemu-aarch64, on another architecture");
  auto backendOn = [](uint64_t capabilities, llvm::StringRef type, int lanes) {
    Result result = FakeHost{capabilities}.run(
        outerProduct(type, lanes, "%r = arith.negf %sum : " + type.str()), {"--input", "3"});
    CHECK(jsonAt(result, "outputs/0/values/0") == "-10");
    return jsonAt(result, "backend");
  };
  CHECK(backendOn(sme, "f32", 4) == "native");
  CHECK(backendOn(0, "f32", 4) == "emulated");
  CHECK(backendOn(sme | smeF64, "f64", 2) == "native");
  CHECK(backendOn(sme, "f64", 2) == "emulated");
}

TEST_CASE("native sme: a timed call allocates and copies without asking the host") {
  SKIP_UNLESS(canStandIn(), "needs qemu-aarch64, on another architecture");
  // Each round copies the last buffer into a longer one, and adds an element.
  const char *growing = R"(%0 = arith.constant 0 : index
    %1 = arith.constant 1 : index
    %end = arith.constant 300 : index
    %first = memref.alloc(%1) : memref<?xf32>
    memref.store %sum, %first[%0] : memref<?xf32>
    %last = scf.for %n = %1 to %end step %1 iter_args(%old = %first) -> memref<?xf32> {
      %longer = arith.addi %n, %1 : index
      %new = memref.alloc(%longer) : memref<?xf32>
      %front = memref.reinterpret_cast %new to offset: [0], sizes: [%n], strides: [1] : memref<?xf32> to memref<?xf32>
      memref.copy %old, %front : memref<?xf32> to memref<?xf32>
      memref.dealloc %old : memref<?xf32>
      %word = arith.index_cast %n : index to i32
      %number = arith.sitofp %word : i32 to f32
      memref.store %number, %new[%n] : memref<?xf32>
      scf.yield %new : memref<?xf32>
    }
    %zero = arith.constant 0.0 : f32
    %r = scf.for %i = %0 to %end step %1 iter_args(%total = %zero) -> f32 {
      %each = memref.load %last[%i] : memref<?xf32>
      %more = arith.addf %total, %each : f32
      scf.yield %more : f32
    })";
  FakeHost host;
  Result result = host.run(outerProduct("f32", 4, growing), {"--input", "3", "--bench"});
  REQUIRE(jsonAt(result, "backend") == "native");
  CHECK(jsonAt(result, "outputs/0/values/0") == std::to_string(10 + 299 * 300 / 2));
  int64_t calls = std::stoll(jsonAt(result, "calls"));
  CHECK(calls >= 4);
  CHECK(host.messages() > calls);
  CHECK(host.messages() < calls + 100);
}

TEST_CASE("native sme: the way to a function of the host is no part of the time") {
  SKIP_UNLESS(canStandIn(), "needs qemu-aarch64, on another architecture");
  Result result = FakeHost{.delayMicroseconds = 100000}.run(
      outerProduct("f32", 4, "%r = math.log10 %sum : f32"), {"--input", "3", "--bench"});
  REQUIRE(jsonAt(result, "backend") == "native");
  CHECK(jsonAt(result, "outputs/0/values/0") == "1");
  CHECK(std::stod(jsonAt(result, "seconds")) < 0.1);
}

TEST_CASE("sme qemu: the heap aligns, fills and reuses its blocks, and says when it is full") {
  SKIP_UNLESS(!findProgram("qemu-aarch64").empty(), "needs qemu-aarch64");
  const char *source = R"(llvm.func @aligned_alloc(i64, i64) -> !llvm.ptr
  llvm.func @calloc(i64, i64) -> !llvm.ptr
  llvm.func @free(!llvm.ptr)
  llvm.func @f(%alignment: i64, %bytes: i64) -> i64 {
    %one = llvm.mlir.constant(1 : i64) : i64
    %used = llvm.call @aligned_alloc(%alignment, %bytes) : (i64, i64) -> !llvm.ptr
    llvm.store volatile %bytes, %used : i64, !llvm.ptr
    %address = llvm.ptrtoint %used : !llvm.ptr to i64
    llvm.call @free(%used) : (!llvm.ptr) -> ()
    %zeroed = llvm.call @calloc(%one, %bytes) : (i64, i64) -> !llvm.ptr
    %held = llvm.load volatile %zeroed : !llvm.ptr -> i64
    %misaligned = llvm.urem %address, %alignment : i64
    %r = llvm.or %held, %misaligned : i64
    llvm.return %r : i64
  })";
  auto with = [&](const char *alignment, const char *bytes) {
    return onSource(
        "run", source,
        {"-p", "none", "--backend", "qemu", "--json", "--input", alignment, "--input", bytes});
  };
  CHECK(jsonAt(with("16", "48"), "outputs/0/values/0") == "0");
  CHECK(jsonAt(with("4096", "8192"), "outputs/0/values/0") == "0");
  CHECK_HOLDS(with("64", "1099511627776").err, "MiB of heap that the AArch64 process has");
}
