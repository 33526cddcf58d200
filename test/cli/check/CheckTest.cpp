#include "test/cli/check/Checking.h"

using namespace tilescope;
using namespace tilescope::test;

namespace {

std::string unary(llvm::StringRef body, llvm::StringRef type = "f32") {
  return formatText("func.func @f(%x: vector<64x{0}>) -> vector<64x{0}> {{\n{1} : "
                    "vector<64x{0}>\nreturn %r : vector<64x{0}>\n}",
                    type, body);
}

std::string printing(llvm::StringRef number) {
  return formatText(
      "func.func @main() {{\n%x = arith.constant {0}\nvector.print %x : {1}\nreturn\n}", number,
      number.split(": ").second);
}

void checkAllSame(const Result &result) {
  INFO(result.out << result.err);
  CHECK(result.status == 0);
  CHECK(!llvm::StringRef(result.out).contains("not-run"));
}

} // namespace

TEST_CASE("check: names the pass and the rewrite that pad wrongly") {
  Result result =
      onSource("check", readFile(sourcePath("test/cases/run/padding.mlir")), {"--json"});
  CHECK(result.status == 1);
  CHECK(jsonAt(result, "first_wrong_step") == "1");
  CHECK(jsonAt(result, "steps/1/name") == "linalg-block-pack-matmul");
  CHECK_HOLDS(jsonAt(result, "steps/1/reason"), "expected 3, got 8");
  CHECK_HOLDS(jsonAt(result, "first_wrong_child/name"), "BlockPackMatmul");
}

TEST_CASE("check: TOSA's rescale runs at every step") {
  checkAllSame(onSource("check", R"(!in = tensor<7x19xi32>
func.func @f(%x: !in) -> tensor<7x19xi8> {
  %by = "tosa.const"() {values = dense<1500000000> : tensor<1xi32>} : () -> tensor<1xi32>
  %shift = "tosa.const"() {values = dense<33> : tensor<1xi8>} : () -> tensor<1xi8>
  %from = "tosa.const"() {values = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %to = "tosa.const"() {values = dense<5> : tensor<1xi8>} : () -> tensor<1xi8>
  %y = tosa.rescale %x, %by, %shift, %from, %to {scale32 = true, rounding_mode = SINGLE_ROUND,
      per_channel = false, input_unsigned = false, output_unsigned = false}
      : (!in, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<7x19xi8>
  return %y : tensor<7x19xi8>
})",
                        {"-p", "tosa-to-linalg,tosa-to-arith,one-shot-bufferize"}));
}

TEST_CASE("check: a constant whose data was elided is named, and not run") {
  Result result = onSource("check", R"(func.func @f() -> tensor<4xf32> {
  %c = arith.constant dense_resource<__elided__> : tensor<4xf32>
  return %c : tensor<4xf32>
})",
                           {"-p", "cse"});
  CHECK(result.status == 3);
  CHECK_HOLDS(result.out, "the data of arith.constant (line 2) was elided");
}

TEST_CASE("check: narrows a script down to its transform op") {
  std::string source = readFile(sourcePath("samples/wrong_padding.mlir")) + R"(
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %g = transform.apply_registered_pass "cse" to %f : (!transform.any_op) -> !transform.any_op
    %h = transform.apply_registered_pass "linalg-block-pack-matmul" with options = {"block-factors" = [8, 8, 8]} to %g : (!transform.any_op) -> !transform.any_op
    transform.apply_cse to %h : !transform.any_op
    transform.yield
  }
})";
  Result result = onSource("check", source, {"-p", "transform-interpreter", "--json"});
  CHECK(llvm::StringRef(jsonAt(result, "first_wrong_child/step")).starts_with("1.3"));
}

TEST_CASE("check: identical IR runs once, and a step that cannot run is never the same") {
  std::string good = unary("%r = arith.negf %x");
  std::string foreign =
      "func.func @f(%x: vector<64xf32>) -> vector<64xf32> {\n%i = nvvm.read.ptx.sreg.tid.x : "
      "i32\nvector.print %i : i32\nreturn %x : vector<64xf32>\n}";
  Result middle = checkSteps({good, foreign, good});
  CHECK(middle.status == 0);
  CHECK(jsonAt(middle, "steps/1/verdict") == "not-run");
  CHECK_HOLDS(jsonAt(middle, "steps/1/reason"), "nvvm.read.ptx.sreg.tid.x");
  CHECK(jsonAt(middle, "steps/2/same_ir_as") == "0");
  CHECK(checkSteps({good, foreign}).status == 3);
  CHECK(checkSteps({foreign, good, good}).status == 3);
  CHECK(jsonAt(checkSteps({foreign, good, unary("%r = math.absf %x")}), "first_wrong_step") == "2");
}

TEST_CASE("check: a program with nothing to compare is undecided") {
  CHECK(onSource("check", "func.func @main() { return }", {"-p", "cse"}).status == 3);
  Result unwritten = onSource("check",
                              "func.func @f() -> tensor<4xf32> { %e = tensor.empty() : "
                              "tensor<4xf32> return %e : tensor<4xf32> }",
                              {"-p", "cse"});
  CHECK(unwritten.status == 3);
  CHECK_HOLDS(unwritten.out, "memory that it never wrote");
}

TEST_CASE("check: a crash, an endless loop and a failed pass are findings") {
  std::string good = printing("1 : i32");
  Result crash =
      checkSteps({good, "func.func @main() {\n\"llvm.intr.trap\"() : () -> ()\nreturn\n}"});
  CHECK(jsonAt(crash, "first_wrong_step") == "1");
  CHECK_HOLDS(jsonAt(crash, "steps/1/reason"), "crashed with SIG");
  CHECK(jsonAt(checkSteps({good, "func.func @main() {\ncf.br ^a\n^a:\ncf.br ^a\n}"},
                          {"--timeout", "1"}),
               "first_wrong_step") == "1");
  Result failed = onSource("check", good, {"-p", "cse,transform-interpreter,cse", "--json"});
  CHECK(failed.status == 1);
  CHECK(jsonAt(failed, "steps/1/verdict") == "same");
  CHECK(jsonAt(failed, "steps/2/verdict") == "not-run");
}

TEST_CASE("check: printed numbers are compared as numbers") {
  CHECK(checkSteps({printing("1000001 : i32"), printing("1000002 : i32")}).status == 1);
  CHECK(checkSteps({printing("0x7FC00000 : f32"), printing("1.0 : f32")}).status == 1);
  CHECK(checkSteps({printing("0x7FC00000 : f32"), printing("0xFFC00000 : f32")}).status == 0);
  CHECK(checkSteps({printing("1.0 : f32"), printing("1.01 : f32")}, {"--rtol", "0.1"}).status == 0);
}

TEST_CASE("check: the tolerance passes rounding, and can be tightened") {
  std::vector steps{
      unary("%c = arith.constant dense<3.0> : vector<64xf32>\n%r = arith.divf %x, %c"),
      unary("%c = arith.constant dense<0.33333334> : vector<64xf32>\n%r = arith.mulf %x, %c")};
  CHECK(checkSteps(steps, {"--input", "iota"}).status == 0);
  CHECK(checkSteps(steps, {"--input", "iota", "--rtol", "0"}).status == 1);
}

TEST_CASE("check: more accurate is not wrong, and less accurate is") {
  // In bf16, a sum of ones stops growing at 256.
  std::vector<std::string> ones{
      "--input", "1", "--input", "1", "--input", "0", "--json", "-p", "tile-widen-accumulators"};
  Result widened = onSource("check", matmulSource("3", "5", "600", "bf16", "bf16"), ones);
  CHECK(widened.status == 0);
  CHECK(jsonAt(widened, "steps/1/outputs/0/more_accurate") == "15");
  std::string narrowed =
      "%n = arith.truncf %x : vector<64xf32> to vector<64xbf16>\n%w = arith.extf %n : "
      "vector<64xbf16> to vector<64xf32>\n%r = arith.mulf %w, %w";
  CHECK(
      checkSteps({unary("%r = arith.mulf %x, %x"), unary(narrowed)}, {"--input", "noise"}).status ==
      1);
}

TEST_CASE("check: tries every function that nothing calls") {
  const char *other =
      "\nfunc.func @g(%x: i32) -> i32 {{\n%r = arith.{0} %x, %x : i32\nreturn %r : i32\n}";
  std::string first = unary("%r = arith.negf %x");
  Result result =
      checkSteps({first + formatText(other, "addi"), first + formatText(other, "subi")});
  CHECK_HOLDS(jsonAt(result, "steps/1/reason"), "@g: result 0");
}

TEST_CASE("check: sweeps the vector lengths") {
  auto returning = [](const char *op) {
    return std::string("func.func @f() -> index {\n%r = ") + op + "\nreturn %r : index\n}";
  };
  std::vector steps{returning("vector.vscale"), returning("arith.constant 4 : index")};
  CHECK(checkSteps(steps).status == 0);
  CHECK_HOLDS(jsonAt(checkSteps(steps, {"--sweep-svl", "512,256"}), "steps/1/reason"),
              "at 256 bits");
}

TEST_CASE("check: no false alarm on stock loop and vector passes with inexact data") {
  const char *pipeline =
      "linalg-block-pack-matmul{block-factors=4,8,16},tile-widen-accumulators,tile-"
      "lower-packs,one-shot-bufferize{bufferize-function-boundaries},convert-linalg-to-"
      "affine-loops,func.func(affine-loop-tile{tile-size=3})";
  for (const char *type : {"f32", "bf16", "f16"})
    checkAllSame(
        onSource("check", matmulSource("13", "18", "150", type, type),
                 {"--input", "noise", "--input", "noise", "--input", "noise", "-p", pipeline}));
}

TEST_CASE("check: no false alarm on the public kernels") {
  SKIP_UNLESS(publicCorpus(), "needs the public corpus");
  for (const char *name : {"fp32-query-times-key", "fp32-unpack-gemm-operand-a-512x512"})
    checkAllSame(run(
        {"tilescope", "check", *publicCorpus(formatText("kernels/{0}.mlir", name)), "-p", "host"}));
  // Its sums round to bf16 in the input and not after `host`, so only the f64 reference clears it.
  CHECK(run({"tilescope", "run", *publicCorpus("kernels/torch-dynamo-mlp-bf16-3x1024.mlir"), "-p",
             "host", "--compare"})
            .status == 0);
}

TEST_CASE("run: the upstream pack programs print what their CHECK lines say") {
  SKIP_UNLESS(publicCorpus(), "needs the public corpus");
  for (const std::string &file : filesBelow(*publicCorpus("upstream/pack")))
    for (const char *step : {"0", "last"}) {
      Result result = run({"tilescope", "run", file, "--step", step});
      INFO(file << result.err);
      CHECK_HOLDS(result.err, "from the RUN line");
      CHECK(result.status == 0);
      CHECK(run({"FileCheck", file}, result.out).status == 0);
    }
}

TEST_CASE("lit: the three test passes give mlir-opt's IR") {
  std::string file = sourcePath("test/cases/run/tiles.mlir");
  std::vector<std::string> command{"mlir-opt", file};
  for (const char *pass : {"--test-transform-dialect-erase-schedule", "--test-lower-to-arm-sme",
                           "--test-lower-to-llvm"}) {
    command.emplace_back(pass);
    command[0] = "mlir-opt";
    Result theirs = run(command);
    SKIP_UNLESS(!llvm::StringRef(theirs.err).contains("Unknown command line argument"),
                "this mlir-opt lacks the test passes");
    REQUIRE(theirs.status == 0);
    command[0] = "tilescope-opt";
    CHECK(run(command).out == theirs.out);
  }
}
