// What a verdict rests on: its data, its tolerance, and the functions that it covers.
#include "test/cli/check/Checking.h"

using namespace tilescope;
using namespace tilescope::test;

namespace {

/// A sum of `terms` products of `type`, of which the step may leave out the one at `%skip`.
std::string longSum(llvm::StringRef type, int terms) {
  return formatText(
      R"(func.func @f(%a: tensor<5x{1}x{0}>, %b: tensor<{1}x3x{0}>, %c: tensor<5x3x{0}>) -> tensor<5x3x{0}> {{
  %0 = linalg.generic {{indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : tensor<5x{1}x{0}>, tensor<{1}x3x{0}>) outs(%c : tensor<5x3x{0}>) {{
  ^bb0(%x: {0}, %y: {0}, %o: {0}):
    %g = math.erf %x : {0}
    %p = arith.mulf %g, %y : {0}
    %s = arith.addf %o, %p : {0}
    %k = linalg.index 2 : index
    %skip = arith.constant -1 : index
    %is = arith.cmpi eq, %k, %skip : index
    %r = arith.select %is, %o, %s : {0}
    linalg.yield %r : {0}
  } -> tensor<5x3x{0}>
  return %0 : tensor<5x3x{0}>
})",
      type, terms);
}

const std::string usingAnExternal = R"(func.func private @probe(memref<5xf32>, i32) -> f32
func.func @f(%m: memref<5xf32>, %n: i32) -> f32 {
  %c1 = arith.constant 1 : index
  %early = memref.load %m[%c1] : memref<5xf32>
  %t = func.call @probe(%m, %n) : (memref<5xf32>, i32) -> f32
  %late = memref.load %m[%c1] : memref<5xf32>
  %r = arith.addf %t, %late : f32
  return %r : f32
})";

const std::string counting = R"(memref.global @count : memref<i32> = dense<7>
memref.global "private" @hidden : memref<i32> = dense<1>
func.func @f(%x: i32) -> i32 {
  %g = memref.get_global @count : memref<i32>
  %h = memref.get_global @hidden : memref<i32>
  %r = memref.load %h[] : memref<i32>
  memref.store %x, %g[] : memref<i32>
  memref.store %x, %h[] : memref<i32>
  return %r : i32
})";

/// Both ways to run a step.
std::vector<std::string> eitherWay() {
  return GENERATE(std::vector<std::string>{}, std::vector<std::string>{"--backend", "native"});
}

} // namespace

TEST_CASE("evidence: faults that small whole numbers hide are wrong") {
  CHECK(verdictOfChange(onVectors("%r = arith.subf %x, %y : !v", "f32", 2),
                        "%x, %y :", "%y, %x :") == "wrong");
  CHECK(verdictOfChange(onVectors("%r = math.round %x : !v"), "math.round", "math.trunc") ==
        "wrong");
  CHECK(verdictOfChange(onVectors("%r = arith.floordivsi %x, %y : !v", "i16", 2), "floordivsi",
                        "divsi") == "wrong");
  CHECK(verdictOfChange(onVectors("%r = arith.shrsi %x, %y : !v", "i32", 2), "shrsi", "shrui") ==
        "wrong");
  CHECK(checkSteps({onVectors("%r = arith.mulf %x, %y : !v", "f32", 2),
                    onVectors("%i = arith.fptosi %x : !v to vector<67xi8>\n%z = arith.sitofp %i : "
                              "vector<67xi8> to !v\n%r = arith.mulf %z, %y : !v",
                              "f32", 2)})
            .status == 1);
}

TEST_CASE("evidence: a term that is missing from the middle of a long sum shows in every type") {
  std::string type = GENERATE("bf16", "f16", "f32");
  CHECK(verdictOfChange(longSum(type, 1500), "constant -1", "constant 613") == "wrong");
  CHECK(verdictOfChange(longSum(type, 1500), "constant -1", "constant 1500") == "same");
}

TEST_CASE("evidence: edge says for which inputs, and can be allowed") {
  std::vector steps{onVectors("%r = math.absf %x : !v"),
                    onVectors("%s = arith.mulf %x, %x : !v\n%r = math.sqrt %s : !v")};
  Result result = checkSteps(steps);
  CHECK(result.status == 1);
  CHECK(jsonAt(result, "first_edge_step") == "1");
  CHECK(jsonAt(result, "first_wrong_step") == "null");
  CHECK(checkSteps(steps, {"--allow", "edge"}).status == 0);
  CHECK(checkSteps(steps, {"--allow", "wrong"}).status == 2);
  CHECK(checkSteps({steps[0], onVectors("%r = arith.negf %x : !v")}, {"--allow", "edge"}).status ==
        1);
  Result overflow =
      run({"tilescope", "check", sourcePath("test/cases/check/wrong/tanh-by-exp-overflows.log")});
  CHECK_HOLDS(overflow.out, "NaN above 44.4");
}

TEST_CASE("evidence: a little less accurate is on the edge, and more is wrong") {
  std::string scaled =
      onVectors("%k = arith.constant dense<0.7> : !v\n%r = arith.mulf %x, %k : !v");
  CHECK(verdictOfChange(scaled, "%x, %k", "%k, %x") == "same");
  CHECK(verdictOfChange(scaled, "0.7", "0.700003") == "edge");
  CHECK(verdictOfChange(scaled, "0.7", "0.7003") == "wrong");
}

TEST_CASE("evidence: fast-math flags rule out special values, unless the step adds them") {
  std::string strict = onVectors("%r = arith.maximumf %x, %y : !v", "f32", 2);
  std::string fast = onVectors("%r = arith.maximumf %x, %y fastmath<nnan,nsz> : !v", "f32", 2);
  CHECK(verdictOfChange(strict, "maximumf", "maxnumf") == "edge");
  CHECK(verdictOfChange(fast, "maximumf", "maxnumf") == "same");
  CHECK(jsonAt(checkSteps({strict, fast}), "steps/1/verdict") == "edge");
}

TEST_CASE("evidence: one output's narrow type does not loosen another's tolerance") {
  // The larger one is checked against compiled code.
  int size = GENERATE(9, 500);
  std::string source =
      formatText(R"(func.func @f(%a: !t, %h: tensor<7xbf16>) -> (!t, tensor<7xbf16>) {{
  %k = arith.constant dense<0.3> : !t
  %s = arith.mulf %a, %k : !t
  %p = linalg.matmul ins(%s, %a : !t, !t) outs(%a : !t) -> !t
  %q = math.exp %h : tensor<7xbf16>
  return %p, %q : !t, tensor<7xbf16>
})");
  for (size_t at = 0; (at = source.find("!t")) != std::string::npos;)
    source.replace(at, 2, formatText("tensor<{0}x{0}xf32>", size));
  Result result = checkChange(source, "0.3", "0.301");
  CHECK(jsonAt(result, "steps/1/verdict") == "wrong");
  CHECK(jsonAt(result, "reference") == (size > 100 ? "compiled" : "interpreter"));
}

TEST_CASE("evidence: calls of undefined functions are compared, and may write") {
  std::vector<std::string> flags = eitherWay();
  CHECK(verdictOfChange(usingAnExternal, "%t, %late", "%late, %t", flags) == "same");
  CHECK(verdictOfChange(usingAnExternal, "%t, %late", "%t, %early", flags) == "wrong");
  CHECK(verdictOfChange(usingAnExternal, "%t = func.call @probe(%m, %n)",
                        "%k = arith.constant 2 : i32\n%t = func.call @probe(%m, %k)",
                        flags) == "wrong");
  CHECK(onSource("check", usingAnExternal, {"-p", "convert-to-llvm,reconcile-unrealized-casts"})
            .status == 0);
}

TEST_CASE("evidence: a second call and the public globals show state") {
  std::vector<std::string> flags = eitherWay();
  CHECK(verdictOfChange(counting, "memref.store %x, %g[] : memref<i32>", "", flags) == "wrong");
  CHECK(verdictOfChange(counting, "memref.store %x, %h[] : memref<i32>", "", flags) == "wrong");
  CHECK(onSource("check", counting, {"-p", "convert-to-llvm,reconcile-unrealized-casts"}).status ==
        0);
}

TEST_CASE("evidence: compiled code gets gaps, shared buffers and read-only tensors too") {
  for (const char *name : {"dynamic-row-stride-ignored", "load-hoisted-over-aliasing-store",
                           "read-only-tensor-clobbered", "no-remainder-loop"}) {
    INFO(name);
    Result result =
        run({"tilescope", "check", sourcePath(formatText("test/cases/check/wrong/{0}.log", name)),
             "--backend", "native", "--json"});
    CHECK(jsonAt(result, "steps/1/verdict") == "wrong");
    CHECK(jsonAt(result, "steps/1/backend") == "native");
  }
}

TEST_CASE("evidence: a function that is left out withholds green") {
  std::string source =
      onVectors("%r = arith.negf %x : !v") +
      "\nfunc.func @g(%z: complex<f32>) -> complex<f32> { return %z : complex<f32> }";
  Result result = onSource("check", source, {"-p", "cse", "--json"});
  CHECK(result.status == 3);
  CHECK(jsonAt(result, "unchecked/0") == "g");
  CHECK(jsonAt(result, "steps/1/verdict") == "not-run");
  CHECK(onSource("check", source, {"-p", "cse", "--entry", "f"}).status == 0);
}

TEST_CASE("evidence: a RUN line's entry does not hide the other functions") {
  std::string source =
      "// RUN: mlir-opt %s --convert-scf-to-cf | mlir-runner -e start\n"
      "func.func @start() { vector.print str \"hello\"\nreturn }\n" +
      readFile(sourcePath("test/cases/check/right/canonicalize-index-switch.mlir"));
  CHECK(onSource("check", source).status == 1);
}

TEST_CASE("evidence: an input that is always undefined is not checked") {
  Result result = onSource("check", R"(func.func @f(%m: memref<4xf32>) -> f32 {
  %c4 = arith.constant 4 : index
  %r = memref.load %m[%c4] : memref<4xf32>
  return %r : f32
})",
                           {"-p", "cse"});
  CHECK(result.status == 3);
  CHECK_HOLDS(result.out, "the input is undefined: memref.load (line 3) uses index 4");
}

TEST_CASE("evidence: one line names the data, the reference and the gaps") {
  Result result = onSource("check", R"(func.func @f(%x: f32) -> (f32, i32) {
  %never = arith.cmpf olt, %x, %x : f32
  %r = scf.if %never -> f32 {
    %n = arith.negf %x : f32
    scf.yield %n : f32
  } else {
    scf.yield %x : f32
  }
  %k = arith.constant 5 : i32
  return %r, %k : f32, i32
})",
                           {"-p", "cse"});
  CHECK(result.status == 0);
  CHECK_HOLDS(result.out, "data sets against the reference interpreter. Never ran: the then branch "
                          "of scf.if (line 3). Constant on all the data: result 1.");
}

TEST_CASE("evidence: a TOSA op without a meaning of our own is named") {
  Result result = onSource("check", R"(func.func @f(%x: tensor<3x5xf32>) -> tensor<3x5xf32> {
  %r = tosa.abs %x : (tensor<3x5xf32>) -> tensor<3x5xf32>
  return %r : tensor<3x5xf32>
})",
                           {"-p", "func.func(tosa-to-linalg)"});
  CHECK(result.status == 0);
  CHECK_HOLDS(result.out, "By their stock lowering: tosa.abs.");
}

TEST_CASE("evidence: the dynamic sizes of a convolution are found") {
  std::string source = R"(func.func @f(%a: memref<?xf32>, %w: memref<?xf32>, %o: memref<?xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i, k) -> (i * 2 + k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%a, %w : memref<?xf32>, memref<?xf32>) outs(%o : memref<?xf32>) {
  ^bb0(%x: f32, %y: f32, %s: f32):
    %p = arith.mulf %x, %y : f32
    %r = arith.addf %s, %p : f32
    linalg.yield %r : f32
  }
  return
})";
  CHECK(verdictOfChange(source, "i * 2 + k", "i + k") == "wrong");
  CHECK(verdictOfChange(source, "%x, %y :", "%y, %x :") == "same");
}

TEST_CASE("evidence: a whole model's steps are passed over only until one differs") {
  // The multiply makes it count as a model, and never runs.
  auto model = [](int unused, llvm::StringRef op) {
    std::string constants;
    for (int index = 0; index < 1000 + unused; ++index)
      constants += formatText("%c{0} = arith.constant {0} : i32\n", index);
    return formatText(R"(func.func @f(%x: f32, %y: f32) -> f32 {{
  {0} %never = arith.constant false
  scf.if %never {{
    %m = memref.alloc() : memref<2000x2000xf32>
    linalg.matmul ins(%m, %m : memref<2000x2000xf32>, memref<2000x2000xf32>)
                  outs(%m : memref<2000x2000xf32>)
  }
  %r = arith.{1} %x, %y : f32
  return %r : f32
})",
                      constants, op);
  };
  std::vector<std::string> steps{model(0, "addf"), model(1, "addf"), model(2, "addf"),
                                 model(3, "addf")};
  Result sound = checkSteps(steps);
  CHECK(jsonAt(sound, "steps/2/verdict") == "not-run");
  CHECK(jsonAt(sound, "steps/3/verdict") == "same");
  CHECK(jsonAt(checkSteps(steps, {"--every-step"}), "steps/2/verdict") == "same");
  steps[2] = model(2, "subf");
  steps[3] = model(3, "subf");
  CHECK(jsonAt(checkSteps(steps), "first_wrong_step") == "2");
}
