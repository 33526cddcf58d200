// Steps saved as lit tests, run by lit itself with LLVM's own mlir-opt and FileCheck.
#include "core/base/Installation.h"
#include "test/cli/RealLit.h"
#include "test/cli/Running.h"

#include <random>

using namespace tilescope;
using namespace tilescope::test;

static Result saveTest(llvm::StringRef ir, const std::string &pipeline,
                       const std::string &step = "last") {
  return onSource("save-test", ir, {"-p", pipeline, "--step", step});
}

static std::string withoutPasses(llvm::StringRef test) {
  auto [before, rest] = test.split(" --pass-pipeline='");
  return (before + rest.split("' ").second.drop_while([](char c) { return c != '|'; })).str();
}

/// Functions of loops, branches, dead code and repeats, with text that FileCheck or lit reads
/// specially.
static std::string awkwardModule(std::mt19937 &random) {
  auto pick = [&](std::vector<std::string> choices) { return choices[random() % choices.size()]; };
  std::string ir = "func.func private @unused(memref<4xf32, affine_map<(d0) -> (d0 + 1)>>)\n";
  for (int function = 0; function < 2; ++function) {
    ir += formatText("func.func @{0}(%v0: i32, %c: i1, %n: index) -> (i32, tensor<2x1xi32>) {{\n",
                     pick({"f", "\"a [[b]] {{c}}\"", "main"}).insert(1, std::to_string(function)));
    int count = 3 + random() % 5;
    for (int value = 1; value <= count; ++value) {
      std::string a = formatText("%v{0}", random() % value),
                  b = formatText("%v{0}", random() % value);
      std::string note = pick({"[[X]]", "{{.*}}", "CHECK: x", "// RUN: false", "{[[[{", "%0  ^bb1",
                               "func.func @f1(", std::string(500, '[')});
      ir += formatText("%v{0} = ", value) +
            pick({"arith.constant " + pick({"0", "-1", "7"}) + " : i32",
                  "arith.addi " + a + ", " + b + " {note = \"" + note + "\"} : i32",
                  "arith.muli " + a + ", " + a + " : i32",
                  "scf.if %c -> i32 { %t = arith.subi " + a + ", " + b +
                      " : i32\n scf.yield %t : i32 } else { scf.yield " + b + " : i32 }",
                  "scf.for %i = %n to %n step %n iter_args(%s = " + a +
                      ") -> i32 { %t = arith.xori " + b + ", " + a +
                      " : i32\n %u = arith.addi %s, %t : i32\n scf.yield %u : i32 }"}) +
            "\n";
    }
    ir += formatText("%d = arith.constant dense<[[1], [2]]> : tensor<2x1xi32>\n"
                     "return %v{0}, %d : i32, tensor<2x1xi32>\n}\n",
                     count);
  }
  return ir;
}

TEST_CASE("save-test: a saved step passes under lit, and fails without its pass") {
  std::mt19937 random(5);
  std::vector<std::pair<std::string, std::string>> runs;
  for (const char *pipeline : {"cse,symbol-dce,convert-scf-to-cf,canonicalize",
                               "loop-invariant-code-motion,canonicalize,convert-scf-to-cf",
                               "sccp,func.func(convert-scf-to-cf),convert-arith-to-llvm"})
    runs.emplace_back(awkwardModule(random), pipeline);
  runs.emplace_back(matmulSource("5", "?", "3"),
                    "linalg-generalize-named-ops,one-shot-bufferize{bufferize-function-boundaries},"
                    "convert-linalg-to-loops,convert-scf-to-cf,convert-to-llvm");

  RealLit lit;
  std::vector<std::string> tests, expected;
  for (const auto &[ir, pipeline] : runs) {
    Result steps = onSource("steps", ir, {"-p", pipeline, "--json"});
    for (size_t step = 1; step <= llvm::StringRef(pipeline).count(',') + 1; ++step) {
      Result saved = saveTest(ir, pipeline, std::to_string(step));
      INFO(ir << saved.err);
      REQUIRE(saved.status == 0);
      bool changed = jsonAt(steps, formatText("steps/{0}/changed", step)) == "true";
      llvm::append_values(tests, saved.out, withoutPasses(saved.out));
      llvm::append_values(expected, "passed", changed ? "failed" : "passed");
    }
  }
  for (const std::string &test : tests)
    lit.add(test);
  for (auto [test, wanted, verdict] : llvm::zip_equal(tests, expected, lit.verdicts())) {
    INFO(test);
    CHECK(verdict == wanted);
  }
}

TEST_CASE("save-test: names are captured, so any naming passes and swapped operands do not") {
  Result saved = saveTest(matmulSource("4", "4", "4"), "linalg-generalize-named-ops");
  CHECK_HOLDS(saved.out, "// RUN: mlir-opt %s --pass-pipeline='builtin.module(linalg-gen");
  CHECK_HOLDS(saved.out, "// CHECK-LABEL:   func.func @matmul(\n");
  CHECK_FALSE(llvm::StringRef(saved.out).contains("loc("));
  Scratch scratch;
  std::string path = scratch.write("t.mlir", saved.out);
  std::string output = run({"mlir-opt", path, "-linalg-generalize-named-ops"}).out;
  auto passesWith = [&](llvm::StringRef from, llvm::StringRef to) {
    REQUIRE(llvm::StringRef(output).contains(from));
    return run({"FileCheck", path, "--enable-var-scope"}, llvm::join(llvm::split(output, from), to))
               .status == 0;
  };
  CHECK(passesWith("%arg", "%other"));
  CHECK(passesWith("#map", "#layout"));
  CHECK(passesWith("^bb", "^block"));
  CHECK_FALSE(passesWith("ins(%arg0, %arg1", "ins(%arg1, %arg0"));
  CHECK_FALSE(passesWith("[#map, #map1", "[#map1, #map"));
  CHECK(run({"tilescope", "steps", path, "--lit"}).status == 0);
}

TEST_CASE("save-test: a change at the end of a line, or between functions, is noticed") {
  auto [ir, pipeline] = GENERATE(table<std::string, std::string>(
      {{"func.func @a() { return }\nfunc.func private @b()\nfunc.func @c() { return }",
        "symbol-dce"},
       {"func.func @a() { return }\nfunc.func private @b() { return }", "symbol-dce"}}));
  std::string test = saveTest(ir, pipeline).out;
  RealLit lit;
  lit.add(test);
  lit.add(withoutPasses(test));
  INFO(test);
  CHECK(lit.verdicts() == std::vector<std::string>{"passed", "failed"});
}

TEST_CASE("save-test: a plugin's pass that crashes gives a test that fails, and loads the plugin") {
  std::string plugin = programPath("libfaulty-plugin.so");
  Result saved = onSource("save-test", matmulSource("2", "3", "4"),
                          {"-p", "spoil-then-abort", "--load-pass-plugin", plugin});
  CHECK_HOLDS(saved.out, "// RUN: mlir-opt --load-pass-plugin=" + plugin);
  CHECK_HOLDS(saved.err, "fails until the pass is fixed");
  RealLit lit;
  lit.add(saved.out);
  CHECK(lit.verdicts().front() == "failed");
}

TEST_CASE("save-test: the input, our own passes and a step that fails are saved too") {
  RealLit lit;
  std::string matmul = matmulSource("32", "32", "32");
  lit.add(saveTest(matmul, "cse", "0").out);
  std::string ours = saveTest(matmul, "pack", "1").out;
  CHECK_HOLDS(ours, "// RUN: tilescope-opt %s");
  lit.add(ours);
  std::string failing = saveTest(matmul, "transform-interpreter").out;
  CHECK_HOLDS(failing, "// RUN: not mlir-opt %s");
  lit.add(failing);
  lit.add(onSource("save-test", matmul,
                   {"--opt", findProgram("mlir-opt"), "-p",
                    "one-shot-bufferize{bufferize-function-boundaries}"})
              .out);
  CHECK(lit.verdicts() == std::vector<std::string>(4, "passed"));

  Result later = saveTest(matmul, "transform-interpreter,cse");
  CHECK(later.status == 1);
  CHECK(later.out.empty());
  std::string input = lit.folder.write("input.txt", matmul);
  CHECK(run({"tilescope", "save-test", input, "-p", "cse", "-o", input}).status == 2);
  CHECK(readFile(input) == matmul);
}
