// The OpenCL built-ins that kernels call: the simulator's hazards, and what Intel's compiler says.
#include "test/cli/simulator/Simulating.h"

using namespace tilescope;
using namespace tilescope::test;

namespace {

struct Multiply {
  const char *a, *b, *sum;
  int rows;
  /// Whether MLIR's own conversion calls a built-in that exists.
  bool stockIsRight = false;

  /// Each lane has operands of its own, as integers of the right size.
  std::string kernel() const {
    const bool isTf32 = llvm::StringRef(a) == "tf32";
    const int depth = isTf32 ? 8 : llvm::StringRef(a).ends_with("8") ? 32 : 16;
    const std::string types =
        formatText("!a = vector<{0}x{1}>\n!b = vector<8x{2}>\n!c = vector<{3}x{4}>\n"
                   "!A = memref<16x8x{1}>\n!B = memref<16x8x{2}>\n!C = memref<16x8x{4}>\n",
                   isTf32 ? (rows + 1) / 2 : rows, isTf32 ? "f32" : "i16", isTf32 ? "f32" : "i32",
                   rows, llvm::StringRef(sum) == "s32" ? "i32" : sum);
    return types + kernelSource("%A: !A, %B: !B, %C: !C", formatText(R"(%lane = gpu.lane_id
    %a = vector.load %A[%lane, %c0] : !A, !a
    %b = vector.load %B[%lane, %c0] : !B, !b
    %c = vector.load %C[%lane, %c0] : !C, !c
    %d = xevm.mma %a, %b, %c {{shape = <m = {0}, n = 16, k = {1}>, types = <d = {2}, a = {3}, b = {4}, c = {2}>} : (!a, !b, !c) -> !c
    vector.store %d, %C[%lane, %c0] : !C, !c)",
                                                                     rows, depth, sum, a, b));
  }
};

constexpr Multiply multiplies[] = {
    {"s8", "s8", "s32", 8},          {"u8", "s8", "s32", 8},
    {"s8", "u8", "s32", 4},          {"u8", "u8", "s32", 8},
    {"u8", "u8", "s32", 1},          {"f16", "f16", "f32", 1},
    {"bf16", "bf16", "bf16", 1},     {"tf32", "tf32", "f32", 2},
    {"f16", "f16", "f16", 2, true},  {"bf16", "bf16", "bf16", 8, true},
    {"tf32", "tf32", "f32", 8, true}};

/// The kernel with MLIR's call in place of `xevm.mma`.
std::string convertedByMlir(const Multiply &multiply) {
  return run({"mlir-opt", "--convert-xevm-to-llvm"}, multiply.kernel()).out;
}

/// The built-ins that Intel's compiler leaves unresolved in what the preset makes of `source`.
std::string unresolvedBuiltins(const std::string &source) {
  const Result shown = onSource("show", source, {"-p", "xegpu"});
  INFO(source << shown.err);
  const size_t start = shown.out.find(R"("\03\02#\07)");
  REQUIRE(start != std::string::npos);
  std::string binary;
  for (size_t at = start + 1; shown.out[at] != '"'; ++at) {
    if (shown.out[at] != '\\') {
      binary += shown.out[at];
    } else if (shown.out[at + 1] == '\\') {
      binary += shown.out[++at];
    } else {
      binary += llvm::fromHex(shown.out.substr(at + 1, 2));
      at += 2;
    }
  }
  Scratch folder;
  const Result compiled =
      run({"ocloc", "compile", "-spirv_input", "-file", folder.write("k.spv", binary), "-device",
           "pvc", "-output", "k", "-output_no_suffix", "-out_dir", folder.path()});
  INFO(compiled.out << compiled.err);
  REQUIRE(compiled.status == 0);
  const Result symbols = run({"llvm-nm", "--undefined-only", "-j", folder.path("k.bin")});
  REQUIRE(symbols.status == 0);
  std::string names;
  for (llvm::StringRef name : llvm::split(symbols.out, '\n'))
    if (!name.starts_with("__INTEL_"))
      names += name;
  return names;
}

} // namespace

TEST_CASE("built-ins: a multiply that OpenCL lacks is a hazard") {
  for (const Multiply &multiply : multiplies) {
    const Result result = Simulated(convertedByMlir(multiply)).result;
    INFO(multiply.kernel() << result.err);
    CHECK(jsonAt(result, "error") == "null");
    CHECK(result.status == (multiply.stockIsRight ? 0 : 1));
    if (!multiply.stockIsRight)
      CHECK_HOLDS(jsonAt(result, "hazards/0/message"), "OpenCL has no built-in intel_sub_group_");
  }
}

TEST_CASE("built-ins: the preset's multiplies are no hazard, and keep the results") {
  for (const Multiply &multiply : multiplies) {
    const Simulated lowered(multiply.kernel(), {"-p", "xegpu"}), plain(multiply.kernel());
    INFO(multiply.kernel() << lowered.result.err);
    REQUIRE(lowered.result.status == 0);
    CHECK(lowered.after(2) == plain.after(2));
  }
  CHECK_HOLDS(onSource("show", multiplies[1].kernel(), {"-p", "xegpu", "--emit", "llvm"}).out,
              "_Z36intel_sub_group_u8_i8_matrix_mad_k32Dv8_tDv8_iS0_");
}

TEST_CASE("built-ins: no step of the preset has a hazard on an int8 matmul") {
  const Result result =
      onSource("check", matmulSource("9", "18", "18", "i8", "i32"), {"-p", "xegpu"});
  INFO(result.out << result.err);
  CHECK(result.status == 3);
  CHECK_HOLDS(onSource("show", matmulSource("9", "18", "18", "i8", "i32"),
                       {"-p", "xegpu", "--emit", "llvm"})
                  .out,
              "intel_sub_group_i8_i8_matrix_mad_k32");
}

TEST_CASE("built-ins: the preset stops at a multiply that has none") {
  const Result result = onSource("steps", Multiply{"s8", "s8", "s32", 3}.kernel(), {"-p", "xegpu"});
  CHECK(result.status == 1);
  CHECK_HOLDS(result.out, "M, N and K are 3, 16 and 32");
}

TEST_CASE("built-ins: an unknown one is a hazard, and a function of the module's own is none") {
  const char *source = R"(gpu.module @m [#xevm.target] {{
    llvm.func @{0}(%x: i32) -> i32 {1}
    gpu.func @k(%x: i32) kernel {{
      %r = llvm.call @{0}(%x) : (i32) -> i32
      gpu.return
    }
  })";
  for (const char *name : {"_Z8nonsensej", "_Z26intel_sub_group_block_peekj"}) {
    std::string declared = formatText(source, name, "");
    declared.erase(declared.find("%x: "), 4);
    const Result result = Simulated(declared).result;
    CHECK_HOLDS(jsonAt(result, "hazards/0/message"), "the unknown built-in");
    CHECK(jsonAt(result, "hazards/0/line") == "4");
    CHECK(onSource("check", declared, {"-p", "cse"}).status == 1);
  }
  CHECK(Simulated(formatText(source, "_Z3ownj", "{ llvm.return %x : i32 }")).result.status == 0);
}

TEST_CASE("built-ins: a block access needs a pitch that is a multiple of 16 bytes") {
  auto checkRowsOf = [](int columns) {
    return onSource("check",
                    formatText("!m = memref<8x{0}xf32>\n", columns) + kernelSource("%data: !m", R"(
    %t = xegpu.create_nd_tdesc %data : !m -> !xegpu.tensor_desc<8x16xf32>
    %v = xegpu.load_nd %t[0, 0] : !xegpu.tensor_desc<8x16xf32> -> vector<8x16xf32>
    xegpu.store_nd %v, %t[1, 0] : vector<8x16xf32>, !xegpu.tensor_desc<8x16xf32>)"),
                    {"-p", "xegpu{until=xevm}"});
  };
  const Result uneven = checkRowsOf(18);
  CHECK(uneven.status == 1);
  CHECK_HOLDS(uneven.out + uneven.err, "72, 0 and 72 bytes");
  CHECK(checkRowsOf(20).status == 0);
}

TEST_CASE("built-ins: Intel's compiler resolves the preset's, and not those that are hazards") {
  SKIP_UNLESS(!findProgram("ocloc").empty(), "needs Intel's GPU compiler, ocloc");
  for (const Multiply &multiply : multiplies) {
    INFO(multiply.kernel());
    CHECK(unresolvedBuiltins(multiply.kernel()).empty());
    CHECK(unresolvedBuiltins(convertedByMlir(multiply)).empty() == multiply.stockIsRight);
  }
  for (auto [operand, sum] : {std::pair("i8", "i32"), {"bf16", "bf16"}, {"f32", "f32"}})
    CHECK(unresolvedBuiltins(matmulSource("9", "21", "50", operand, sum)).empty());
  for (const std::string &file : filesBelow(sourcePath("test/cases/xegpu/spirv")))
    CHECK(unresolvedBuiltins(readFile(file)).empty());
}
