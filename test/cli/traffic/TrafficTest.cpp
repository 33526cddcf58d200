#include "core/base/Error.h"
#include "test/support/Cli.h"

using namespace tilescope;
using namespace tilescope::test;

namespace {

/// Accesses, misses and used bytes in the first level.
using Figures = std::vector<int64_t>;

Json trafficOf(llvm::StringRef ir, std::vector<std::string> more = {"-p", "none"}) {
  Scratch scratch;
  more.insert(more.begin(), {"traffic", scratch.write("input.mlir", ir), "--cache", "32K,8,64"});
  return tilescopeJson(more);
}

Figures figuresOf(const Json &subject) {
  Json level = subject["levels"].at(0);
  return {level["accesses"].number(), level["misses"].number(), level["used_bytes"].number()};
}

/// `body` works on `%m`, a matrix whose rows are two lines long.
std::string onMatrix(llvm::StringRef body) {
  return formatText(R"(
!m = memref<10x32xf32>
func.func @f(%m: !m) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %c14 = arith.constant 14 : index
  %pad = arith.constant 1.0 : f32
  %ones = arith.constant dense<1.0> : vector<4xf32>
  %some = arith.constant dense<[true, false, true, true]> : vector<4xi1>
  {0}
  return
})",
                    body);
}

const std::string toLlvm =
    "convert-vector-to-scf{full-unroll},expand-strided-metadata,lower-affine,"
    "convert-scf-to-cf,convert-vector-to-llvm,convert-to-llvm,"
    "reconcile-unrealized-casts";

} // namespace

TEST_CASE("traffic: each form of access touches just its own bytes") {
  struct Form {
    const char *body;
    Figures expected;
  };
  const Form forms[] = {
      {"%v = vector.load %m[%c1, %c14] : !m, vector<4xf32>", {2, 2, 16}},
      {"%v = vector.load %m[%c1, %c0] : !m, vector<3x8xf32>", {3, 3, 96}},
      {"%v = vector.transfer_read %m[%c8, %c14], %pad : !m, vector<4x24xf32>", {4, 4, 2L * 18 * 4}},
      {"%v = vector.transfer_read %m[%c1, %c3], %pad {in_bounds = [true, true], permutation_map = "
       "affine_map<(i, j) -> (0, i)>} : !m, vector<8x5xf32>",
       {5, 5, 20}},
      {"%k = vector.create_mask %c3, %c1 : vector<5x2xi1>\n"
       "%v = vector.transfer_read %m[%c0, %c0], %pad, %k {in_bounds = [true, true], "
       "permutation_map = affine_map<(i, j) -> (j, i)>} : !m, vector<2x5xf32>",
       {3, 3, 12}},
      {"vector.mask %some { vector.transfer_write %ones, %m[%c0, %c0] : vector<4xf32>, !m } : "
       "vector<4xi1>",
       {1, 1, 12}},
      {"%k = vector.create_mask %c3, %c14 : vector<[4]x[4]xi1>\n"
       "%v = vector.transfer_read %m[%c0, %c3], %pad, %k : !m, vector<[4]x[4]xf32>",
       {6, 6, 3L * 14 * 4}},
      {"%s = memref.subview %m[1, 2] [3, 5] [2, 4] : !m to memref<3x5xf32, strided<[64, 4], "
       "offset: 34>>\n"
       "linalg.fill ins(%pad : f32) outs(%s : memref<3x5xf32, strided<[64, 4], offset: 34>>)",
       {15, 6, 60}},
      {"%old = memref.atomic_rmw addf %pad, %m[%c1, %c1] : (f32, !m) -> f32", {2, 1, 4}},
      {"%t = amx.tile_load %m[%c1, %c14] : !m into !amx.tile<3x5xf32>\n"
       "amx.tile_store %m[%c1, %c0], %t : !m, !amx.tile<3x5xf32>",
       {9, 6, 120}},
      {"%k = vector.create_mask %c3 : vector<[4]xi1>\n"
       "%z = arm_sme.zero : vector<[4]x[4]xf32>\n"
       "arm_sme.store_tile_slice %z, %c0, %k, %m[%c1, %c14] : !m, vector<[4]xi1>, "
       "vector<[4]x[4]xf32>",
       {2, 2, 12}}};
  for (const Form &form : forms) {
    CAPTURE(form.body);
    Json traffic = trafficOf(onMatrix(form.body));
    CHECK(figuresOf(traffic) == form.expected);
    CHECK(traffic["uncounted"].size() == 0);
  }
}

TEST_CASE("traffic: masked and scattered accesses count alike as vector ops and as intrinsics") {
  std::string ir = onMatrix(R"(
  %at = arith.constant dense<[0, 100, 64, 65]> : vector<4xi32>
  %g = vector.gather %m[%c1, %c0] [%at], %some, %ones : !m, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.compressstore %m[%c0, %c14], %some, %g : !m, vector<4xi1>, vector<4xf32>
  %l = vector.maskedload %m[%c8, %c14], %some, %ones : !m, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.scatter %m[%c1, %c0] [%at], %some, %l : !m, vector<4xi32>, vector<4xi1>, vector<4xf32>)");
  for (const std::string &pipeline : {std::string("none"), toLlvm}) {
    CAPTURE(pipeline);
    CHECK(figuresOf(trafficOf(ir, {"-p", pipeline})) == Figures{8, 6, 36});
  }
}

TEST_CASE("traffic: addresses may depend on the data") {
  constexpr const char *lookUp = R"(
func.func @f(%at: memref<64xi32>, %table: memref<64x16xf32>) {
  affine.for %i = 0 to 64 {
    %word = affine.load %at[%i] : memref<64xi32>
    %row = arith.index_cast %word : i32 to index
    %c0 = arith.constant 0 : index
    %x = memref.load %table[%row, %c0] : memref<64x16xf32>
  }
  return
})";
  CHECK(figuresOf(trafficOf(lookUp, {"-p", "none", "--input", "iota"})["buffers"].at(1)) ==
        Figures{64, 64, 256});
  CHECK(figuresOf(trafficOf(lookUp, {"-p", "none", "--input", "7"})["buffers"].at(1)) ==
        Figures{64, 1, 4});
}

TEST_CASE("traffic: a matmul counts the same as tensors, buffers, loops, branches and LLVM") {
  Json traffic = trafficOf(R"(
func.func @f(%c: tensor<37x150xf32>, %b: tensor<70x150xf32>, %a: tensor<37x70xf32>) -> tensor<37x150xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<37x70xf32>, tensor<70x150xf32>) outs(%c : tensor<37x150xf32>) -> tensor<37x150xf32>
  return %r : tensor<37x150xf32>
})",
                           {"--beside", "all", "-p",
                            "one-shot-bufferize{bufferize-function-boundaries "
                            "function-boundary-type-conversion=identity-layout-map},"
                            "convert-linalg-to-parallel-loops," +
                                toLlvm});
  std::vector<Json> steps = traffic["steps"].items();
  REQUIRE(steps.size() >= 5);
  CHECK(steps.front()["bufferized"].isTrue());
  CHECK_FALSE(steps.back()["bufferized"].isTrue());
  for (const Json &step : steps) {
    CAPTURE(step["step"].text());
    CHECK(figuresOf(step)[0] == 4L * 37 * 150 * 70);
    CHECK(figuresOf(step) == figuresOf(steps.front()));
    CHECK(step["loops"].at(2)["turns"].number() == 37L * 150 * 70);
    std::string roles;
    for (const Json &buffer : step["buffers"].items())
      roles += buffer["role"].text();
    CHECK(roles == "CBA");
  }
}

TEST_CASE("traffic: a slice that is updated in place is not copied, and a forced copy is") {
  constexpr const char *ir = R"(
func.func @f(%t: tensor<8x16xf32> {{bufferization.writable = {0}}) -> tensor<8x16xf32> {{
  %one = arith.constant 1.0 : f32
  %s = tensor.extract_slice %t[2, 0] [3, 16] [1, 1] : tensor<8x16xf32> to tensor<3x16xf32>
  %f = linalg.fill ins(%one : f32) outs(%s : tensor<3x16xf32>) -> tensor<3x16xf32>
  %r = tensor.insert_slice %f into %t[2, 0] [3, 16] [1, 1] : tensor<3x16xf32> into tensor<8x16xf32>
  return %r : tensor<8x16xf32>
})";
  CHECK(figuresOf(trafficOf(formatText(ir, "true"))) == Figures{48, 3, 192});
  CHECK(figuresOf(trafficOf(formatText(ir, "false"))["buffers"].at(0)) == Figures{128, 8, 512});
}

TEST_CASE("traffic: a buffer that is freed in a loop stays warm, and one that is kept does not") {
  constexpr const char *ir = R"(
func.func @f() {{
  %one = arith.constant 1.0 : f32
  affine.for %i = 0 to 5 {{
    %scratch = memref.alloc() : memref<33xf32>
    linalg.fill ins(%one : f32) outs(%scratch : memref<33xf32>)
    {0}
  }
  return
})";
  CHECK(figuresOf(trafficOf(formatText(ir, "memref.dealloc %scratch : memref<33xf32>"))) ==
        Figures{165, 3, 132});
  CHECK(figuresOf(trafficOf(formatText(ir, ""))) == Figures{165, 15, 660});
}

TEST_CASE("traffic: what a library does is named as not counted") {
  Json traffic = trafficOf(R"(
func.func private @printMemrefF32(memref<*xf32>)
func.func @f(%m: memref<4xf32>) {
  %any = memref.cast %m : memref<4xf32> to memref<*xf32>
  call @printMemrefF32(%any) : (memref<*xf32>) -> ()
  return
})");
  CHECK(traffic["uncounted"].at(0).text() == "the call of @printMemrefF32 on printed line 5");
}

TEST_CASE("traffic: an Xe kernel reads each byte of its matrices at each level") {
  Json traffic = tilescopeJson({"traffic", sourcePath("samples/xegpu_gemm.mlir"), "--cache",
                                "1M,16,64", "--beside", "0,xegpu-blocking"});
  for (const Json &step : traffic["steps"].items())
    for (const Json &buffer : step["buffers"].items()) {
      CAPTURE(step["step"].text(), buffer["name"].text());
      CHECK(figuresOf(buffer)[1] == buffer["bytes"].number() / 64);
      CHECK(figuresOf(buffer)[2] == buffer["bytes"].number());
    }
  CHECK(traffic["steps"].size() == 3);
}

TEST_CASE("traffic: tiling and then packing each cut the misses") {
  Json steps = tilescopeJson({"traffic", sourcePath("samples/tiling.mlir"), "--cache", "32K,8,64",
                              "--beside", "all"})["steps"];
  REQUIRE(steps.size() == 3);
  CHECK(figuresOf(steps.at(0))[1] > 3 * figuresOf(steps.at(1))[1]);
  CHECK(figuresOf(steps.at(1))[1] > 10 * figuresOf(steps.at(2))[1]);
  std::string copies;
  for (const Json &buffer : steps.at(2)["buffers"].items())
    if (!buffer["made_from"].text().empty())
      copies += buffer["role"].text() + buffer["made_from"].text() + " ";
  CHECK_HOLDS(copies, "A%A");
  CHECK_HOLDS(copies, "B%B");
}

TEST_CASE("traffic: an operand that is transposed through ZA keeps its role") {
  std::string roles;
  for (const Json &buffer :
       tilescopeJson({"traffic", sourcePath("samples/sme_matmul.mlir")})["buffers"].items())
    roles += buffer["role"].text() + buffer["made_from"].text() + " ";
  CHECK(roles == "A B C A%a ");
}

TEST_CASE("traffic: mistakes are refused with their cause") {
  Scratch scratch;
  std::string input =
      scratch.write("input.mlir", onMatrix("linalg.fill ins(%pad : f32) outs(%m : !m)"));
  std::string picture = scratch.path("nest.svg");
  for (const auto &[flags, cause] : std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{"--level", "2"}, "--level is from 1 to 1"},
           {{"--turn", "0"}, "-o"},
           {{"--turn", "10", "--depth", "1", "-o", picture}, "--turn is from 0 to 9"},
           {{"--depth", "3", "-o", picture}, "--depth is from 1 to 2"},
           {{"--backend", "native"}, "only the emulators"},
           {{"--cache", "1000,8,64"}, "no whole number of sets"}}) {
    std::vector<std::string> command{"tilescope", "traffic", input,    "-p",
                                     "none",      "--cache", "4K,4,64"};
    llvm::append_range(command, flags);
    Result result = run(command);
    CHECK(result.status == 2);
    CHECK_HOLDS(result.err, cause);
  }
}
