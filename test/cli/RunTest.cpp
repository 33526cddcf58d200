#include "test/cli/Running.h"

#include <cmath>

using namespace tilescope;
using namespace tilescope::test;

namespace {

std::string mainWith(llvm::StringRef body) {
  return formatText(R"(func.func @main() {{
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %forever = arith.constant 1000000000000000 : index
  {0}
  return
})",
                    body);
}

} // namespace

TEST_CASE("run: equals a plain loop however the signature is lowered") {
  const std::string bufferize = "one-shot-bufferize{bufferize-function-boundaries "
                                "function-boundary-type-conversion=identity-layout-map}",
                    toCf = ",convert-linalg-to-loops,convert-scf-to-cf,",
                    rest = ",convert-to-llvm,reconcile-unrealized-casts";
  for (const std::string &pipeline : std::vector<std::string>{
           "none", "one-shot-bufferize", "one-shot-bufferize{bufferize-function-boundaries}",
           bufferize + ",symbol-privatize,drop-equivalent-buffer-results",
           bufferize + ",buffer-results-to-out-params{modify-public-functions}",
           bufferize + toCf + "func.func(llvm-request-c-wrappers)" + rest,
           bufferize + toCf + "convert-func-to-llvm{use-bare-ptr-memref-call-conv}" + rest,
           "host"}) {
    Scratch scratch;
    Result result =
        onSource("run", matmulSource("7", "13", "5"),
                 {"-p", pipeline, "--save-inputs", scratch.path(), "--output", scratch.path()});
    INFO(pipeline << result.err);
    REQUIRE(result.status == 0);
    CHECK(loadNpy(scratch.path("result0.npy")).bytes == plainMatmul(scratch.path()).bytes);
  }
}

TEST_CASE("run: takes scalars, vectors, strided and unranked memrefs") {
  Result result =
      onSource("run", R"(
func.func @f(%n: i64, %v: vector<2x3xi16>, %on: vector<3xi1>, %s: memref<2x2xf32, strided<[5, 2], offset: 3>>,
             %u: memref<*xi8>, %x: bf16) -> (i64, vector<3xi16>, memref<*xi8>, i1) {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %top = vector.extract %v[0] : vector<3xi16> from vector<2x3xi16>
  %bottom = vector.extract %v[1] : vector<3xi16> from vector<2x3xi16>
  %mixed = arith.select %on, %top, %bottom : vector<3xi1>, vector<3xi16>
  %wide = arith.extf %x : bf16 to f32
  memref.store %wide, %s[%1, %0] : memref<2x2xf32, strided<[5, 2], offset: 3>>
  %yes = arith.constant true
  return %n, %mixed, %u, %yes : i64, vector<3xi16>, memref<*xi8>, i1
})",
               {"-p", "none", "--json", "--input", "9007199254740993", "--input", "iota", "--input",
                "identity", "--input", "iota", "--input", "1x3:iota", "--input", "-2.5"});
  CHECK(jsonAt(result, "outputs/0/values") == "[9007199254740993]");
  CHECK(jsonAt(result, "outputs/1/values") == "[0,4,5]");
  CHECK(jsonAt(result, "outputs/2/shape") == "[1,3]");
  CHECK(jsonAt(result, "outputs/3/values") == "[1]");
  CHECK(jsonAt(result, "outputs/4/values") == "[0,1,-2.5,3]");
  CHECK(jsonAt(result, "hazards") == "[]");
}

TEST_CASE("run: takes the vector ops that stock lowering leaves") {
  Result result = onSource("run", R"(
func.func @f(%m: memref<2x3xi32>, %start: vector<2xi32>) -> vector<2xi32> {
  %0 = arith.constant 0 : index
  %v = vector.load %m[%0, %0] : memref<2x3xi32>, vector<2x3xi32>
  %sums:2 = vector.scan <add>, %v, %start {inclusive = true, reduction_dim = 1} : vector<2x3xi32>, vector<2xi32>
  vector.store %sums#0, %m[%0, %0] : memref<2x3xi32>, vector<2x3xi32>
  %mask = vector.constant_mask [2, 2] : vector<2x3xi1>
  %r = vector.mask %mask { vector.multi_reduction <add>, %v, %start [1] : vector<2x3xi32> to vector<2xi32> } : vector<2x3xi1> -> vector<2xi32>
  return %r : vector<2xi32>
})",
                           {"-p", "none", "--json", "--input", "iota", "--input", "10"});
  CHECK(jsonAt(result, "outputs/0/values") == "[11,17]");
  CHECK(jsonAt(result, "outputs/1/values") == "[0,1,3,3,7,12]");
}

TEST_CASE("run: dynamic sizes come from the user and from each other") {
  std::string source = matmulSource("?", "?", "?");
  CHECK(
      jsonAt(onSource("run", source, {"-p", "none", "--json", "--input", "3x4", "--input", "4x9"}),
             "outputs/0/shape") == "[3,9]");
  CHECK_HOLDS(onSource("run", source, {"-p", "none"}).err, "%arg0 is 37x23, %arg1 is 23x29");
  Result clash = onSource("run", source, {"-p", "none", "--input", "3x4", "--input", "5x9"});
  CHECK(clash.status == 2);
  CHECK_HOLDS(clash.err,
              "dimension 0 of %arg1 is 5, but must equal dimension 1 of %arg0, which is 4");
}

TEST_CASE("run: refuses sizes at which a window leaves its image") {
  const char *source =
      R"(func.func @f(%image: memref<?xf32>, %window: memref<3xf32>, %out: memref<?xf32>) {
  linalg.conv_1d ins(%image, %window : memref<?xf32>, memref<3xf32>) outs(%out : memref<?xf32>)
  return
})";
  auto withImage = [&](const char *image) {
    return onSource("run", source,
                    {"-p", "none", "--json", "--input", image, "--input", "1", "--input", "2:0"});
  };
  CHECK(jsonAt(withImage("4:iota"), "outputs/2/values") == "[3,6]");
  CHECK_HOLDS(withImage("3:iota").err, "needs 4 in dimension 0 of %arg0");
}

TEST_CASE("run: a function of many layers gives the same sums") {
  std::string source = "func.func @f(%x: memref<3xi32>, %sum: memref<3xi32>, %by: i32) {\n";
  for (int layer = 0; layer < 20; ++layer)
    source +=
        R"(linalg.map ins(%sum, %x : memref<3xi32>, memref<3xi32>) outs(%sum : memref<3xi32>) (%s: i32, %e: i32, %o: i32) {
  %p = arith.muli %e, %by : i32
  %t = arith.addi %s, %p : i32
  linalg.yield %t : i32
}
)";
  Result result =
      onSource("run", source + "return\n}",
               {"-p", "none", "--json", "--input", "iota", "--input", "1", "--input", "3"});
  CHECK(jsonAt(result, "outputs/1/values") == "[1,61,121]");
}

TEST_CASE("run: computes with 8-bit floats") {
  Result result = onSource("run", R"(func.func @f(%x: tensor<3xf8E4M3FN>) -> tensor<3xf32> {
  %twice = arith.addf %x, %x : tensor<3xf8E4M3FN>
  %r = arith.extf %twice : tensor<3xf8E4M3FN> to tensor<3xf32>
  return %r : tensor<3xf32>
})",
                           {"-p", "none", "--json", "--input", "iota"});
  CHECK(jsonAt(result, "outputs/0/values") == "[0,2,4]");
}

TEST_CASE("run: refuses bad usage with the cause") {
  std::string source = matmulSource("2", "2", "?", "i8", "i32");
  for (auto [flag, value, cause] : {std::tuple("--entry", "other", "try @matmul"),
                                    {"--input", "missing.npy", "No such file"},
                                    {"--input", "3x3", "has the shape [3x3]"},
                                    {"--input", "300", "300 does not fit in i8"},
                                    {"--input", "2x99999999999", "limit of 4 GiB"},
                                    {"--backend", "abacus", "no back end"},
                                    {"--target", "z80", "no x86-64 or AArch64 CPU"},
                                    {"--grid", "2", "not a bare GPU kernel"},
                                    {"--shared-libs", "/no/lib.so", "no shared library"}}) {
    Result result = onSource("run", source, {"-p", "none", flag, value});
    CHECK(result.status == 2);
    CHECK_HOLDS(result.err, cause);
  }
}

TEST_CASE("run: saved inputs give the same results again, and a seed other ones") {
  Scratch scratch;
  std::string source = matmulSource("3", "5", "4", "bf16", "bf16");
  Result first =
      onSource("run", source, {"-p", "none", "--seed", "7", "--save-inputs", scratch.path()});
  CHECK_HOLDS(first.out, "result 0: 3x5xbf16");
  Result unseeded = onSource("run", source, {"-p", "none"});
  CHECK_HOLDS(unseeded.out, "result 0: 3x5xbf16");
  CHECK(unseeded.out != first.out);
  CHECK(onSource("run", source,
                 {"-p", "none", "--input", scratch.path("arg0.npy"), "--input",
                  scratch.path("arg1.npy"), "--input", scratch.path("arg2.npy")})
            .out == first.out);
}

TEST_CASE("run: an output never replaces an input file") {
  Scratch scratch;
  std::string data = npyBytes(Tensor::zeros(ElementType::F32, {3})),
              file = scratch.write("arg0.npy", data);
  Result result = onSource("run",
                           "func.func @f(%m: memref<3xf32>) { linalg.exp ins(%m : memref<3xf32>) "
                           "outs(%m : memref<3xf32>) return }",
                           {"-p", "none", "--input", file, "--output", scratch.path()});
  CHECK_HOLDS(result.err, "would replace the input");
  CHECK(readFile(file) == data);
}

TEST_CASE("run: prints what the program prints, with the runner utilities at hand") {
  std::string source = mainWith(R"(%t = arith.constant dense<[1.5, 2.5]> : tensor<2xf32>
  %u = tensor.cast %t : tensor<2xf32> to tensor<*xf32>
  func.call @printMemrefF32(%u) : (tensor<*xf32>) -> ()
  vector.print %1 : index)") +
                       "func.func private @printMemrefF32(tensor<*xf32>)";
  Result result = onSource("run", source, {"-p", "none", "--bench"});
  CHECK(llvm::StringRef(result.out).ends_with("[1.5,  2.5]\n1\n"));
  CHECK(llvm::StringRef(result.out).count("Memref") == 1);
}

TEST_CASE("run: reports kernels that run away") {
  struct Runaway {
    std::string body, cause, timeout = "60";
  };
  for (const Runaway &each : std::vector<Runaway>{
           {"vector.print %1 : index\n %p = llvm.mlir.zero : !llvm.ptr\n llvm.store volatile %p, "
            "%p : !llvm.ptr, !llvm.ptr",
            "SIGSEGV"},
           {"scf.for %i = %0 to %forever step %1 { %t = func.call @rtclock() : () -> f64 }",
            "stopped after 1 s", "1"},
           {"scf.for %i = %0 to %forever step %1 { vector.print str \"" + std::string(4000, 'x') +
                "\" }",
            "printing more than 32 MiB"},
           {"scf.for %i = %0 to %forever step %1 { %m = memref.alloc() : memref<1000000xi8>\n"
            "%a = memref.extract_aligned_pointer_as_index %m : memref<1000000xi8> -> index\n "
            "vector.print %a : index }",
            "ran out of memory"},
           {"func.call @main() : () -> ()\n vector.print %1 : index", "SIGSEGV"},
           {"func.call @nowhere() : () -> ()", "it calls nowhere"}}) {
    std::string source =
        mainWith(each.body) + "func.func private @rtclock() -> f64 func.func private @nowhere()";
    Result result =
        onSource("run", source, {"-p", "none", "--timeout", each.timeout, "--memory-limit", "20"});
    CHECK(result.status == 1);
    CHECK_HOLDS(result.err, each.cause);
  }
}

TEST_CASE("run: guard zones catch a write outside an argument") {
  for (auto [index, where] : {std::pair("6", "just past the end of %arg0"),
                              {"-2", "2 elements before the start"},
                              {"1", "between the rows"}}) {
    Result result = onSource("run", R"(
func.func @f(%m: memref<2xf32, strided<[5]>>, %i: index) {
  %flat = memref.reinterpret_cast %m to offset: [0], sizes: [6], strides: [1] : memref<2xf32, strided<[5]>> to memref<6xf32>
  %x = arith.constant 1.0 : f32
  memref.store %x, %flat[%i] : memref<6xf32>
  return
})",
                             {"-p", "none", "--input", "0", "--input", index});
    CHECK(result.status == 1);
    CHECK_HOLDS(result.err, where);
  }
}

TEST_CASE("run: a repeat takes its code from the cache, unless that is damaged") {
  Scratch scratch;
  auto runCached = [&] {
    return run({"env", "XDG_CACHE_HOME=" + scratch.path(), findProgram("tilescope"), "run", "-",
                "-p", "none", "--json"},
               matmulSource("3", "4", "5"));
  };
  Result first = runCached(), second = runCached();
  CHECK(jsonAt(first, "cached") == "false");
  CHECK(jsonAt(second, "cached") == "true");
  CHECK(jsonAt(second, "outputs") == jsonAt(first, "outputs"));
  for (llvm::StringRef file : filesBelow(scratch.path(), ""))
    scratch.write(file.drop_front(scratch.path().size()), readFile(file).substr(0, 200));
  CHECK(jsonAt(runCached(), "cached") == "false");
}

TEST_CASE("run: only a native run has a speed") {
  Result native =
      onSource("run", matmulSource("8", "16", "4"), {"-p", "none", "--json", "--bench"});
  CHECK(std::lround(std::stod(jsonAt(native, "seconds")) * std::stod(jsonAt(native, "gflops")) *
                    1e9) == 2 * 8 * 16 * 4);
  Result emulated = onSource("run", matmulSource("32", "32", "32", "bf16"),
                             {"-p", "amx", "--json", "--bench", "--backend", "emulated"});
  CHECK(jsonAt(emulated, "backend") == "emulated");
  CHECK(jsonAt(emulated, "seconds") == "null");
  CHECK(jsonAt(emulated, "gflops") == "null");
}

TEST_CASE("run: threads give the same results") {
  for (const char *step : {"convert-scf-to-openmp", "last"})
    CHECK(jsonAt(onSource("run", matmulSource("200", "300", "100"),
                          {"-p", "host", "--threads", "3", "--step", step, "--compare", "--json"}),
                 "comparison/verdict") == "same");
}

TEST_CASE("show: emits code for any target on any host") {
  auto emit = [](llvm::StringRef source, const std::vector<std::string> &flags) {
    Result result = onSource("show", source, flags);
    return result.out + result.err;
  };
  std::string bf16 = matmulSource("32", "32", "32", "bf16"), f32 = matmulSource("32", "32", "32");
  CHECK_HOLDS(emit(bf16, {"-p", "host", "--target", "znver4", "--emit", "asm"}), "vdpbf16ps");
  CHECK_HOLDS(emit(bf16, {"-p", "amx", "--emit", "asm"}), "tdpbf16ps");
  CHECK_HOLDS(emit(f32, {"-p", "sme", "--emit", "asm"}), "fmopa");
  CHECK_HOLDS(emit(f32, {"-p", "none", "--target", "neoverse-n1", "--emit", "llvm"}), "aarch64");
  CHECK_HOLDS(emit(matmulSource("32", "32", "32", "f16"), {"-p", "xegpu", "--emit", "asm"}),
              "OpCapability");
  std::string refused =
      emit(bf16, {"-p", "host{target=znver4}", "--target", "haswell", "--emit", "asm"});
  CHECK_HOLDS(refused, "haswell");
  CHECK(!llvm::StringRef(refused).contains("Cannot select"));
}

TEST_CASE("inspect: catches a value at a chosen iteration") {
  const char *source = R"(func.func @f(%m: memref<3x4xi32>, %t: tensor<2xi32>) -> tensor<2xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %t) -> tensor<2xi32> {
    %row = vector.load %m[%i, %c0] : memref<3x4xi32>, vector<4xi32>
    %twice = arith.addi %row, %row : vector<4xi32>
    vector.store %twice, %m[%i, %c0] : memref<3x4xi32>, vector<4xi32>
    %next = arith.addi %sum, %t : tensor<2xi32>
    scf.yield %next : tensor<2xi32>
  }
  return %r : tensor<2xi32>
})";
  auto inspect = [&](std::vector<std::string> flags) {
    llvm::append_values(flags, "-p", "none", "--json", "--input", "iota", "--input", "5");
    return onSource("inspect", source, flags);
  };
  Result vector = inspect({"--value", "%twice", "--visit", "2"});
  CHECK(jsonAt(vector, "values") == "[16,18,20,22]");
  CHECK(jsonAt(vector, "visits") == "3");
  CHECK(jsonAt(vector, "loops/0/value") == "2");
  CHECK(jsonAt(inspect({"--value", "%sum", "--visit", "1"}), "values") == "[10,10]");
  CHECK(jsonAt(inspect({"--value", "%arg0", "--printed-line", "9", "--visit", "1"}), "values") ==
        "[0,2,4,6,8,10,12,14,8,9,10,11]");
  CHECK_HOLDS(inspect({"--value", "%row", "--visit", "3"}).err, "there is no visit 3");
  CHECK_HOLDS(inspect({"--value", "%none"}).err, "has no value %none");
}

TEST_CASE("sweep: times each size and names the fastest") {
  Scratch scratch;
  Result result = onSource(
      "sweep", matmulSource("20", "40", "12"),
      {"-p", "host{tile-sizes=2,16}", "--tile", "4x16", "--json", "-o", scratch.path("sweep.svg")});
  CHECK(jsonAt(result, "candidates/1/pipeline") == "host{tile-sizes=4,16}");
  bool firstWins = 1.02 * std::stod(jsonAt(result, "candidates/0/gflops")) >=
                   std::stod(jsonAt(result, "candidates/1/gflops"));
  CHECK(jsonAt(result, "best") ==
        jsonAt(result, firstWins ? "candidates/0/pipeline" : "candidates/1/pipeline"));
  CHECK_HOLDS(readFile(scratch.path("sweep.svg")), "tile 4x16");
  CHECK(onSource("sweep", matmulSource("2", "2", "2"), {"-p", "cse"}).status == 2);
}

TEST_CASE("run: the steps of a log run, are compared and are inspected") {
  std::string log =
      run({"mlir-opt", sourcePath("samples/wrong_padding.mlir"), "--cse",
           "--linalg-block-pack-matmul=block-factors=16,16,16", "--mlir-print-ir-after-all",
           "--mlir-print-ir-module-scope", "--mlir-disable-threading"})
          .err;
  CHECK(jsonAt(onSource("run", log, {"--step", "1", "--compare", "--json"}),
               "comparison/verdict") == "not-run");
  CHECK(jsonAt(onSource("run", log, {"--compare", "--json"}), "comparison/wrong") == "960");
  CHECK(jsonAt(onSource("inspect", log, {"--step", "2", "--value", "%pack", "--json"}), "shape") ==
        "[3,2,16,16]");
}
