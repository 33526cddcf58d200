#include "core/base/Error.h"
#include "test/cli/reduce/Reduced.h"
#include "test/support/RowMaximum.h"
#include "test/tools/BuriedFaults.h"

using namespace tilescope;
using namespace tilescope::test;
using llvm::StringRef;

static const char *const arithmetic = R"(func.func @f(%a: i32, %b: i32, %c: i32) -> i32 {
  %sum = arith.addi %a, %b : i32
  %mixed = arith.xori %sum, %c : i32
  %difference = arith.subi %mixed, %b : i32
  %product = arith.muli %difference, %c : i32
  %masked = arith.andi %product, %a : i32
  %last = arith.ori %masked, %b : i32
  return %last : i32
}
)";

TEST_CASE("reduce: it keeps to its bug where a smaller input has another of the same kind") {
  for (auto [pass, finding] : {std::pair("two-crashes", "crash"),
                               {"two-errors", "failure"},
                               {"two-miscompiles", "wrong"}}) {
    Reduced reduced = reduce(arithmetic, withPlugin("reduced", pass));
    INFO(reduced.test);
    CHECK(reduced.json["finding"].text() == finding);
    CHECK_HOLDS(reduced.json["culprit"].text(), "OnProductOfDifference");
    CHECK(reduced.json["ops_after"].number() == 4);
    CHECK_HOLDS(reduced.test, "%product = arith.muli %difference, %c");
    CHECK(runAsLit(reduced.test).status != 0);
  }
}

TEST_CASE("reduce: a crash that comes only sometimes is found, kept, and run often enough") {
  Reduced reduced = reduce(arithmetic, withPlugin("reduced", "cse,crash-sometimes,canonicalize"));
  CHECK(reduced.json["pass"].text() == "crash-sometimes");
  CHECK(reduced.json["ops_after"].number() == 3);
  CHECK_HOLDS(reduced.json["summary"].text(), "of 40 runs");
  CHECK(StringRef(reduced.test).count("// RUN:") > 2);
}

TEST_CASE("reduce: a hang comes down to the op that it hangs on") {
  std::vector<std::string> flags = withPlugin("faulty", "only-hang");
  llvm::append_values(flags, "--timeout", "1");
  Reduced reduced = reduce(arithmetic, flags);
  CHECK(reduced.json["finding"].text() == "hang");
  CHECK(reduced.json["ops_after"].number() == 3);
  CHECK_HOLDS(reduced.test, "arith.muli");
}

TEST_CASE("reduce: a program that was defined stays so") {
  Reduced reduced = reduce(R"(func.func @f(%x: f32) -> f32 {
  %five = arith.constant 5 : index
  %buffer = memref.alloca() : memref<9xf32>
  memref.store %x, %buffer[%five] : memref<9xf32>
  %y = memref.load %buffer[%five] : memref<9xf32>
  return %y : f32
})",
                           withPlugin("reduced", "crash-on-load"));
  INFO(reduced.test);
  CHECK(reduced.json["ops_after"].number() == 4);
  Json check = tilescopeJson({"check", "-", "-p", "cse"}, 0, reduced.test);
  CHECK(check["steps"].at(0)["verdict"].text() == "same");
}

TEST_CASE("reduce: extents keep their remainder against the tile where the fault needs it") {
  Reduced reduced = reduce(R"(func.func @f(%m: memref<40x101xi32>, %k: i32) {
  affine.for %i = 0 to 40 {
    affine.for %j = 0 to 99 {
      affine.store %k, %m[%i, %j] : memref<40x101xi32>
    }
  }
  return
})",
                           {"-p", "func.func(affine-super-vectorize{virtual-vector-size=8})"});
  CHECK_HOLDS(reduced.test, "%m: memref<2xi32>");
  CHECK(StringRef(reduced.test).count("affine.for") == 1);
  CHECK_HOLDS(reduced.test, "dense<[2, 3]>");
  CHECK_HOLDS(reduced.test, "// CHECK: 3\n");
  CHECK(reduced.json["expected"].text() == "3");
  CHECK(reduced.json["got"].text() == "4");
}

TEST_CASE("reduce: a convolution's input shrinks with its output and its window") {
  Reduced reduced = reduce(
      R"(func.func @f(%x: tensor<2x19x23x3xf32>, %w: tensor<3x5x3x8xf32>, %y: tensor<2x9x10x8xf32>) -> tensor<2x9x10x8xf32> {
  %r = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>} ins(%x, %w : tensor<2x19x23x3xf32>, tensor<3x5x3x8xf32>)
      outs(%y : tensor<2x9x10x8xf32>) -> tensor<2x9x10x8xf32>
  return %r : tensor<2x9x10x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_cse to %f : !transform.any_op
    %conv = transform.structured.match ops{["linalg.conv_2d_nhwc_hwcf"]} in %f : (!transform.any_op) -> !transform.any_op
    transform.print %conv : !transform.any_op
    transform.structured.vectorize %conv : !transform.any_op
    transform.apply_dce to %f : !transform.any_op
    transform.yield
  }
})",
      {"-p", "transform-interpreter"});
  INFO(reduced.test);
  CHECK(reduced.json["finding"].text() == "failure");
  CHECK_HOLDS(reduced.test, "transform.structured.vectorize");
  for (const char *gone : {"apply_cse", "apply_dce", "transform.print", "x23x", "x5x"})
    CHECK(!StringRef(reduced.test).contains(gone));
  CHECK(runAsLit(reduced.test).status != 0);
}

TEST_CASE("reduce: a script that is loaded from a file moves into the test") {
  Scratch scratch;
  std::string script =
      scratch.write("script.mlir", R"(module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %products = transform.structured.match ops{["arith.muli"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %products : !transform.any_op
    transform.yield
  }
})");
  Reduced reduced =
      reduce(arithmetic, {"-p", "transform-preload-library{transform-library-paths=" + script +
                                    "},transform-interpreter"});
  CHECK(reduced.json["pipeline"].text() == "builtin.module(transform-interpreter)");
  CHECK_HOLDS(reduced.test, "transform.structured.vectorize");
  CHECK(runAsLit(reduced.test).status != 0);
}

TEST_CASE("reduce: a script's later ops do not run programs or write files once its fault is cut") {
  Scratch scratch;
  std::string program =
      std::string(arithmetic) + R"(module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %products = transform.structured.match ops{["arith.muli"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %products : !transform.any_op
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %g = transform.apply_registered_pass "snapshot-op-locations" with options = {filename = ")" +
      scratch.path("written") + R"("} to %f : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
})";
  Result result =
      run({"tilescope", "reduce", "-", "-p", "transform-interpreter", "-o", "-"}, program);
  CHECK(result.status == 2);
  CHECK_HOLDS(result.err, "--trust");
  CHECK(!llvm::sys::fs::exists(scratch.path("written")));
}

TEST_CASE("reduce: with --opt it shrinks ops that only that tool knows") {
  std::string tool = findProgram("mlir-opt");
  SKIP_UNLESS(StringRef(run({tool, "--show-dialects"}).out).contains(",test,"),
              "needs an mlir-opt with the test dialect");
  Reduced reduced = reduce(R"(func.func @f(%c: i1, %m: memref<4xi32>) -> i32 {
  %wide = test.format_variadic_result : i64
  %k = arith.trunci %wide : i64 to i32
  %twice = arith.addi %k, %k : i32
  affine.for %i = 0 to 4 {
    scf.if %c {
      %v = "test.op_a"(%twice) {attr = 1 : i32} : (i32) -> i32
      memref.store %v, %m[%i] : memref<4xi32>
    }
  }
  return %twice : i32
})",
                           {"--opt", tool, "-p", "cse,convert-scf-to-cf,canonicalize"});
  INFO(reduced.test);
  CHECK(reduced.json["finding"].text() == "invalid");
  CHECK(reduced.json["pipeline"].text() == "builtin.module(convert-scf-to-cf)");
  CHECK(reduced.json["ops_after"].number() <= 5);
  CHECK_HOLDS(reduced.test, "scf.if %");
  CHECK_HOLDS(runAsLit(reduced.test).err, "expects region #0 to have 0 or 1 blocks");
}

TEST_CASE("reduce: a conflict, a warning and an op left unlowered are findings too") {
  Reduced conflict = reduce(readFile(sourcePath("samples/xegpu_conflict.mlir")), {"-p", "none"});
  CHECK(conflict.json["finding"].text() == "conflict");
  CHECK(conflict.json["ops_after"].number() <= 7);
  Json found = tilescopeJson({"conflicts", "-", "-p", "none"}, 1, conflict.test);
  CHECK_HOLDS(found.dump(), R"("level":"subgroup")");

  std::vector<std::string> flags = withPlugin("reduced", "warn-of-products");
  llvm::append_values(flags, "--finding", "diagnostic");
  Reduced warning = reduce(arithmetic, flags);
  CHECK(warning.json["ops_after"].number() == 3);
  CHECK_HOLDS(runAsLit(warning.test).err, "unexpected warning: a product of 2 values");

  Reduced left =
      reduce(R"(func.func @f(%x: f32, %n: i32) -> f32 {
  %y = arith.sitofp %n : i32 to f32
  %z = math.exp %y : f32
  %sum = arith.addf %x, %z : f32
  return %sum : f32
})",
             {"-p", "convert-arith-to-llvm,convert-func-to-llvm", "--finding", "unlowered"});
  CHECK(left.json["ops_after"].number() == 3);
  CHECK_HOLDS(runAsLit(left.test).err, "CHECK-NOT: excluded string found");
}

TEST_CASE(
    "reduce: the report has the version, the command, the input, both results and the pattern") {
  Reduced reduced = reduce(arithmetic, withPlugin("reduced", "two-miscompiles"));
  for (std::string part :
       {"- Version: LLVM 2", "- Pass: two-miscompiles", "- At fault: OnProductOfDifference\\<",
        "small.mlir --pass-pipeline='builtin.module(two-miscompiles)'"})
    CHECK_HOLDS(reduced.report, part);
  CHECK_HOLDS(reduced.report, "```mlir\n" + reduced.test + "```");
  CHECK_HOLDS(reduced.report, "## Expected\n\n```\n" + reduced.json["expected"].text() + "\n```");
  CHECK_HOLDS(reduced.report, "## Got\n\n```\n" + reduced.json["got"].text() + "\n```");
  CHECK(reduced.json["expected"].text() != reduced.json["got"].text());
}

TEST_CASE("reduce: where stock tools cannot show the fault, the test says so and still fails") {
  Reduced reduced = reduce(R"(func.func private @exchange(memref<8xf32>)
func.func @f(%halo: memref<8xf32>, %out: memref<8xf32>, %x: f32) {
  affine.for %i = 0 to 8 {
    affine.store %x, %halo[%i] : memref<8xf32>
  }
  %view = memref.cast %halo : memref<8xf32> to memref<8xf32>
  func.call @exchange(%view) : (memref<8xf32>) -> ()
  affine.for %i = 0 to 8 {
    %y = affine.load %halo[%i] : memref<8xf32>
    affine.store %y, %out[%i] : memref<8xf32>
  }
  return
})",
                           {"-p", "func.func(affine-loop-fusion)"});
  CHECK_HOLDS(reduced.test, "// Not seen to fail with stock tools: ");
  Result result = runAsLit(reduced.test);
  INFO(result.err);
  CHECK(result.status == 1);
}

TEST_CASE("reduce: with no finding it writes nothing and exits with 2") {
  Scratch scratch;
  std::string input = scratch.write("input.mlir", arithmetic);
  Result result =
      run({"tilescope", "reduce", input, "-p", "cse", "-o", scratch.path("small.mlir")});
  CHECK(result.status == 2);
  CHECK_HOLDS(result.err, "there is no finding to reduce");
  CHECK(!llvm::sys::fs::exists(scratch.path("small.mlir")));
  CHECK(run({"tilescope", "reduce", input, "-p", "cse", "-o", input}).status == 2);
  CHECK(readFile(input) == arithmetic);
}

TEST_CASE("reduce: ResNet-50 comes down to one matmul") {
  std::optional<std::string> model = publicCorpus("models/resnet-50-linalg.mlir");
  SKIP_UNLESS(model, "needs the public corpus");
  Reduced reduced =
      reduce(readFile(*model), {"-p", "linalg-block-pack-matmul{block-factors=0,32,32}"});
  CHECK(reduced.json["ops_after"].number() == 3);
  CHECK_HOLDS(reduced.test, "tensor<1x1xf32>");
  CHECK_HOLDS(runAsLit(reduced.test).err, "Stack dump");
}

TEST_CASE("reduce: an error that has many causes keeps the one that Why gives") {
  Reduced reduced = reduce(R"(!t = !transform.any_op
func.func @f(%x: tensor<5x6xf32>, %w: tensor<2x2xf32>, %y: tensor<4x5xf32>) -> tensor<4x5xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(y, x, p, q) -> (y + p, x + q)>,
      affine_map<(y, x, p, q) -> (p, q)>, affine_map<(y, x, p, q) -> (y, x)>],
      iterator_types = ["parallel", "parallel", "reduction", "reduction"]}
      ins(%x, %w : tensor<5x6xf32>, tensor<2x2xf32>) outs(%y : tensor<4x5xf32>) {
  ^bb0(%a: f32, %b: f32, %c: f32):
    %m = arith.mulf %a, %b : f32
    %s = arith.addf %c, %m : f32
    linalg.yield %s : f32
  } -> tensor<4x5xf32>
  return %r : tensor<4x5xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !t) {
    %g = transform.structured.match ops{["linalg.generic"]} in %root : (!t) -> !t
    transform.structured.vectorize %g : !t
    transform.yield
  }
})",
                           {"-p", "transform-interpreter"});
  CHECK_HOLDS(run({"tilescope", "why", "-"}, reduced.test).out, "with a 2-D window");
  CHECK(!StringRef(reduced.test).contains("5x6"));
}

TEST_CASE("reduce: a reduction that is padded wrongly keeps its combiner and its padding") {
  Reduced reduced = reduce(paddedRowMaximum(), {});
  CHECK_HOLDS(reduced.test, "arith.maximumf");
  CHECK_HOLDS(reduced.test, "padding_values");
  CHECK(runAsLit(reduced.test).status != 0);
}

TEST_CASE("reduce: an index that counts back from the end shrinks with its buffer") {
  Reduced reduced = reduce(R"(func.func @f(%a: memref<50xf32>, %b: memref<50xf32>) {
  affine.for %i = 0 to 50 {
    %x = affine.load %a[%i] : memref<50xf32>
    affine.store %x, %b[%i] : memref<50xf32>
  }
  affine.for %i = 0 to 50 {
    %x = affine.load %b[49 - %i] : memref<50xf32>
    affine.store %x, %a[%i] : memref<50xf32>
  }
  return
})",
                           {"--affine-loop-fusion"});
  CHECK_HOLDS(reduced.test, "%a: memref<2xf32>");
  CHECK(runAsLit(reduced.test).status != 0);
}

TEST_CASE("reduce: a log whose pass gives other IR here is refused for that") {
  constexpr const char *dump = R"(// -----// IR Dump {0} CSE (cse) //----- //
func.func @f(%a: i32, %b: i32) -> i32 {{
  %0 = arith.{1} %a, %b : i32
  return %0 : i32
}

)";
  Result refused = run({"tilescope", "reduce", "-", "-o", "-"},
                       formatText(dump, "Before", "addi") + formatText(dump, "After", "subi"));
  CHECK(refused.status == 2);
  CHECK_HOLDS(refused.err, "cse gives other IR than the log has");
}

TEST_CASE("reduce: a Ctrl-C before there is a test says that nothing is written") {
  Scratch scratch;
  std::vector<std::string> command{"timeout", "--foreground",
                                   "-s",      "INT",
                                   "1",       findProgram("tilescope"),
                                   "reduce",  scratch.write("a.mlir", arithmetic),
                                   "-o",      "-"};
  llvm::append_range(command, withPlugin("faulty", "only-hang"));
  Result stopped = run(command);
  CHECK(stopped.out.empty());
  CHECK_HOLDS(stopped.err, "nothing is written");
}
