#include "test/support/Cli.h"
#include "test/tools/Pipelines.h"

#include "llvm/Support/Path.h"

using namespace tilescope::test;

static std::string caseFile(const std::string &name) {
  return sourcePath("test/cases/inside/" + name + ".mlir");
}

static std::string show(const std::string &file, const std::string &pipeline,
                        const std::string &step) {
  Result result = run({"tilescope", "show", file, "-p", pipeline, "--step", step});
  INFO(result.err);
  CHECK(result.status == 0);
  return result.out;
}

TEST_CASE("inside: why gives the pattern's own reason") {
  Json op = tilescopeJson({"why", caseFile("too-many-rows")})["ops"].at(0);
  CHECK(op["op"].text() == "vector.contract");
  CHECK(op["line"].number() == 3);
  CHECK(op["attempts"].at(0)["pattern"].text() == "ContractionToAMX");
  CHECK(op["attempts"].at(0)["reason"].text() == "Invalid operand shape");
  CHECK_HOLDS(op["checklist"].dump(), "lhs has 32 rows");
  CHECK_HOLDS(
      tilescopeJson({"why", "-", "--line", "3"}, 0, readFile(caseFile("dot-too-wide"))).dump(),
      "size 4/8/16");
}

TEST_CASE("inside: why names what broke a pass") {
  auto [name, culprit, words] = GENERATE(table<std::string, std::string, std::string>({
      {"masked", "ContractionToAMX", "first fails verification"},
      {"packed-twice", "transform.structured.pack", "first fails verification"},
      {"dynamic-no-padding", "BlockPackMatmul<linalg::MatmulOp>", "does not converge"},
      {"amx-operand-from-tensor", "ContractionToAMX", "crashes"},
  }));
  Json fault = tilescopeJson({"why", caseFile(name)}, 1)["fault"];
  CHECK(fault["culprit"].text() == culprit);
  CHECK_HOLDS(fault["explanation"].text(), words);
}

TEST_CASE("inside: a failed legalization shows the op and the attempts on it") {
  std::string source = "func.func @f(%a: tensor<4xf32>) -> tensor<4xf32> {\n"
                       "  %r = math.absf %a : tensor<4xf32>\n  return %r : tensor<4xf32>\n}\n";
  Json fault = tilescopeJson({"why", "-", "-p", "convert-math-to-libm"}, 1, source)["fault"];
  CHECK(fault["op"].text() == "math.absf");
  CHECK(fault["line"].number() == 2);
  CHECK(fault["attempts"].size() > 0);
}

TEST_CASE("inside: each rewrite has a diff of its own, and the last leaves the pass's result") {
  Scratch scratch;
  std::string file = scratch.write("a.mlir", R"(func.func @f(%a: i32, %x: f32) -> (i32, f32) {
  %b = arith.muli %a, %a : i32
  %c = arith.subi %b, %a : i32
  %y = arith.addf %x, %x : f32
  return %c, %y : i32, f32
})");
  std::string pass = "convert-arith-to-llvm";
  Json children = tilescopeJson({"inside", file, "-p", pass})["children"];
  REQUIRE(children.size() == 3);
  CHECK(children.at(1)["name"].text() == "VectorConvertToLLVMPattern<arith::SubIOp, LLVM::SubOp>");
  CHECK(children.at(1)["line"].number() == 3);
  std::string diff = run({"tilescope", "diff", file, "-p", pass, "--step", "1.2"}).out;
  CHECK_HOLDS(diff, "-    %1 = arith.subi %0, %arg0 : i32\n+    %1 = llvm.sub %0, %arg0 : i32\n    "
                    " %2 = arith.addf");
  CHECK(show(file, pass, "1.3") == show(file, pass, "1"));
}

TEST_CASE("inside: every moment of a conversion to LLVM prints") {
  std::string file = caseFile("two-functions");
  Json children =
      tilescopeJson({"inside", file, "-p", modelPipeline, "--step", "convert-to-llvm"})["children"];
  REQUIRE(children.size() > 30);
  for (size_t index = 0; index < children.size(); index += 11) {
    std::string text = show(file, modelPipeline, children.at(index)["step"].text());
    CHECK_HOLDS(text, "llvm.");
    CHECK(!llvm::StringRef(text).contains("<<"));
  }
}

TEST_CASE("inside: a script opens into its transform ops, with their handles") {
  Scratch scratch;
  std::string script =
      scratch.write("script.mlir", R"(module attributes {transform.with_named_sequence} {
transform.named_sequence @start(%m: !transform.any_op {transform.readonly}) {
  %all = transform.structured.match ops{["arith.muli"]} in %m : (!transform.any_op) -> !transform.any_op
  transform.apply_patterns to %m { transform.apply_patterns.canonicalization } : !transform.any_op
  transform.yield
}})");
  std::string source = R"(func.func @untouched(%n: i32) -> i32 {
  %r = arith.muli %n, %n : i32
  return %r : i32
}
func.func @f(%n: i32) -> i32 attributes {transform.target_tag = "here"} {
  %one = arith.constant 1 : i32
  %r = arith.muli %n, %one : i32
  return %r : i32
})";
  std::string file = scratch.write("payload.mlir", source);
  std::string pipeline = "transform-preload-library{transform-library-paths=" + script +
                         "},transform-interpreter{entry-point=start debug-payload-root-tag=here}";
  CHECK(show(file, pipeline, "2.2") == show(file, pipeline, "2"));
  CHECK(tilescopeJson({"why", file, "-p", pipeline})["fault"].isNull());
  run({"tilescope", "reproduce", file, "-p", pipeline, "-o", scratch.path("again.mlir")});
  CHECK(run({"mlir-opt", scratch.path("again.mlir"), "--run-reproducer"}).out ==
        show(file, pipeline, "2"));
  Json children = tilescopeJson({"inside", file, "-p", pipeline})["children"];
  REQUIRE(children.size() == 3);
  CHECK(children.at(0)["line"].number() == 3);
  CHECK(children.at(0)["handles"].at(1).dump() ==
        R"({"count":1,"ops":[{"line":7,"op":"arith.muli"}],"result":0})");
  CHECK(children.at(2)["step"].text() == "2.2.1");
  CHECK(children.at(2)["op"].text() == "arith.muli");
}

static std::string namesAt(const Json &lineage, size_t step) {
  std::string names;
  for (const Json &op : lineage["steps"].at(step)["ops"].items())
    names += op["op"].text() + (op["guess"].isTrue() ? "? " : " ");
  return names;
}

TEST_CASE("inside: lineage holds through CSE, bufferization and unrolling") {
  std::string file = caseFile("two-functions");
  Json merged = tilescopeJson({"lineage", file, "-p", "canonicalize,cse", "--line", "13"});
  CHECK(namesAt(merged, 2) == "arith.muli ");
  CHECK(merged["steps"].at(2)["ops"].at(0)["line"].number() == 12);

  std::string pipeline =
      "one-shot-bufferize{bufferize-function-boundaries},convert-linalg-to-affine-loops,"
      "affine-loop-unroll{unroll-factor=-1},lower-affine,convert-scf-to-cf,convert-to-"
      "llvm";
  Json forward = tilescopeJson({"lineage", file, "-p", pipeline, "--line", "6"});
  CHECK(namesAt(forward, 1) == "linalg.matmul ");
  CHECK(llvm::StringRef(namesAt(forward, 6)).count("llvm.fmul ") == 7);
  Json product = forward["steps"].at(6)["ops"].at(0);
  CHECK(product["op"].text() == "llvm.fmul");
  Json back = tilescopeJson({"lineage", file, "-p", pipeline, "--step", "6", "--printed-line",
                             product["printed_line"].dump()});
  CHECK(namesAt(back, 0) == "linalg.matmul ");
  CHECK(back["steps"].at(0)["ops"].at(0)["line"].number() == 6);
}

TEST_CASE("inside: an op that is merged into its user does not become its own operand") {
  std::string source = R"(func.func @f(%a: i32) -> i32 {
  %one = arith.constant 1 : i32
  %y = arith.muli %a, %a : i32
  %p = arith.addi %y, %one : i32
  %q = arith.addi %p, %one : i32
  return %q : i32
})";
  std::string names =
      namesAt(tilescopeJson({"lineage", "-", "-p", "canonicalize", "--line", "4"}, 0, source), 1);
  CHECK(!names.empty());
  CHECK(!llvm::StringRef(names).contains("muli"));
  CHECK_HOLDS(
      tilescopeJson({"why", "-", "-p", "canonicalize{max-iterations=1 test-convergence=true}"}, 1,
                    source)["fault"]
          .dump(),
      "stops at its limit");
}

TEST_CASE("inside: the bf16 matmul leads to its dot instructions and back") {
  std::string sample = sourcePath("samples/matmul_bf16.mlir"), pipeline = "host{target=cooperlake}";
  Json steps = tilescopeJson({"lineage", sample, "-p", pipeline, "--printed-line", "3"})["steps"];
  std::string line = steps.at(steps.size() - 1)["ops"].at(0)["printed_line"].dump(),
              last = show(sample, pipeline, "last");
  llvm::SmallVector<llvm::StringRef> lines;
  llvm::StringRef(last).split(lines, '\n');
  CHECK_HOLDS(lines[std::stoi(line) - 1].str(), "dpbf16ps");
  CHECK(namesAt(tilescopeJson(
                    {"lineage", sample, "-p", pipeline, "--step", "last", "--printed-line", line}),
                0) == "linalg.matmul ");
}

TEST_CASE("inside: the final ops of the public kernels trace to the input") {
  SKIP_UNLESS(publicCorpus(), "TILESCOPE_PUBLIC_CORPUS is unset");
  for (const std::string &file : filesBelow(*publicCorpus("kernels"))) {
    INFO(file);
    double all = 0, traced = 0;
    for (const Json &op :
         tilescopeJson({"lineage", file, "-p", "host", "--step", "last"})["ops"].items()) {
      all += !op["constant"].isTrue();
      traced += !op["constant"].isTrue() && !op["origin"].isNull() && !op["guess"].isTrue();
    }
    CHECK(traced >= 0.95 * all);
    CHECK(all > 10);
  }
}

TEST_CASE("inside: ops left unlowered have their origin and the passes that would take them") {
  std::string file = caseFile("two-functions");
  std::string pipeline =
      "one-shot-bufferize{bufferize-function-boundaries},convert-linalg-to-loops,convert-to-llvm";
  std::vector<Json> left = tilescopeJson({"steps", file, "-p", pipeline})["unlowered"].items();
  auto loop = llvm::find_if(left, [](const Json &op) { return op["op"].text() == "scf.for"; });
  REQUIRE(loop != left.end());
  CHECK((*loop)["origin"].text() == "linalg.matmul");
  CHECK_HOLDS(tilescopeJson({"lowerings", file, "-p", pipeline, "--printed-line",
                             (*loop)["printed_line"].dump()})
                  .dump(),
              "convert-scf-to-cf");
}

TEST_CASE("inside: break finds the first rewrite that makes a condition true") {
  std::string file = caseFile("two-functions");
  auto found = [&](const char *flag, const char *text) {
    return tilescopeJson({"break", file, "-p", modelPipeline, flag, text})["step"];
  };
  CHECK(found("--disappears", "linalg.matmul").text() == "3.2");
  CHECK(found("--pattern", "generalization").text() == "3.2");
  CHECK(found("--appears", "amx.tile_mulf").isNull());

  std::string step = found("--text", "llvm\\.fmul").text();
  CHECK(found("--appears", "llvm.fmul").text() == step);
  CHECK_HOLDS(show(file, modelPipeline, step), "llvm.fmul");
  std::string before = "15." + std::to_string(std::stoi(step.substr(3)) - 1);
  CHECK(!llvm::StringRef(show(file, modelPipeline, before)).contains("llvm.fmul"));
}

TEST_CASE("inside: the command and the reproducer of a step give that step in the stock tool") {
  Scratch scratch;
  std::string file = scratch.write("it's $here.mlir", readFile(caseFile("two-functions")) + R"(
func.func @blob() -> tensor<1xi32> {
  %0 = arith.constant dense_resource<data> : tensor<1xi32>
  return %0 : tensor<1xi32>
}
{-# dialect_resources: {builtin: {data: "0x0400000007000000"}} #-})");
  auto [pipeline, tool] = GENERATE(table<std::string, std::string>(
      {{modelPipeline, "mlir-opt"},
       {"cse,cse,tile-block-pack{block-factors=2,2,2}", "tilescope-opt"}}));
  for (std::vector<std::string> extra :
       {std::vector<std::string>{}, {"-o", scratch.path("reproducer.mlir")}}) {
    extra.insert(extra.begin(), {"reproduce", file, "-p", pipeline, "--step", "3"});
    std::string command = tilescopeJson(extra)["command"].text();
    REQUIRE(llvm::StringRef(command).starts_with(tool + " "));
    std::string folder = llvm::sys::path::parent_path(findProgram(tool)).str();
    CHECK(run({"sh", "-c", "PATH=$0; " + command, folder}).out == show(file, pipeline, "3"));
  }
}
