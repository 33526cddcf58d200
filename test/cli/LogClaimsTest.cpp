// What a log may and may not say about a pass.
#include "test/support/Cli.h"

#include "llvm/ADT/StringExtras.h"

using namespace tilescope::test;

namespace {

using Words = std::vector<std::string>;

/// `@f` takes two rounds of cse and canonicalize to settle, and `@idle` has nothing to change.
constexpr llvm::StringLiteral calls = R"(
func.func private @outside(i32) -> i32
func.func @idle(%x: i32) -> i32 { return %x : i32 }
func.func private @g(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %y = arith.muli %x, %x : i32
  %z = arith.addi %y, %zero : i32
  return %z : i32
}
func.func @f(%x: i32) -> i32 {
  %y = call @g(%x) : (i32) -> i32
  %one = arith.constant 1 : i32
  %w = arith.muli %x, %one : i32
  %p = arith.muli %w, %x : i32
  %q = arith.muli %x, %x : i32
  %r = arith.divsi %p, %q : i32
  %s = arith.addi %y, %r : i32
  %t = call @outside(%s) : (i32) -> i32
  return %t : i32
}
)";

struct SeenStep {
  std::string name, ir;
  bool changed;
};

std::vector<SeenStep> stepsOf(Words input) {
  input.insert(input.begin(), "steps");
  std::vector<SeenStep> steps;
  for (const Json &step : tilescopeJson(input)["steps"].items()) {
    Words show{"tilescope", "show", "--step", std::to_string(steps.size())};
    llvm::append_range(show, llvm::drop_begin(input));
    steps.push_back({step["name"].text(), step["status"].text() == "ok" ? run(show).out : "",
                     step["changed"].isTrue()});
  }
  return steps;
}

void checkEqual(const std::vector<SeenStep> &steps, const std::vector<SeenStep> &live) {
  auto names = [](const std::vector<SeenStep> &all) {
    return llvm::join(llvm::map_range(all, std::mem_fn(&SeenStep::name)), " ");
  };
  REQUIRE(names(steps) == names(live));
  for (size_t index = 1; index < steps.size(); ++index) {
    INFO("step " << index);
    CHECK(steps[index].ir == live[index].ir);
    if (!steps[index - 1].ir.empty())
      CHECK(steps[index].changed == live[index].changed);
  }
}

const std::string before = "--mlir-print-ir-before-all", after = "--mlir-print-ir-after-all",
                  oneThread = "--mlir-disable-threading", scope = "--mlir-print-ir-module-scope";

} // namespace

TEST_CASE("logs: a pass that runs its own pipeline is one step, as in the live run") {
  std::string passes = GENERATE(
      "inline,cse", "func.func(canonicalize),inline,func.func(canonicalize,cse),symbol-dce",
      "inline{default-pipeline=cse},func.func(sccp)",
      "composite-fixed-point-pass{pipeline=\"cse,func.func(canonicalize)\"},inline",
      "func.func(composite-fixed-point-pass{pipeline=\"cse,canonicalize\"},cse),symbol-dce",
      "composite-fixed-point-pass{pipeline=inline},cse");
  passes = "builtin.module(symbol-dce," + passes + ")";
  INFO(passes);
  Scratch scratch;
  std::string file = scratch.write("calls.mlir", calls);
  std::vector<SeenStep> live = stepsOf({file, "-p", passes});
  checkEqual(stepsOf({file, "-p", passes, "--opt", findProgram("mlir-opt")}), live);

  for (const Words &dumps : {Words{before}, Words{after}, Words{before, after}}) {
    for (const Words &manner : {Words{}, Words{oneThread}, Words{oneThread, scope}}) {
      Words command{"mlir-opt", file, "--pass-pipeline=" + passes};
      llvm::append_range(command, llvm::concat<const std::string>(dumps, manner));
      INFO(llvm::join(command, " "));
      Result tool = run(command);
      checkEqual(stepsOf({scratch.write("dumps.log", tool.err + tool.out)}), live);
    }
  }
  run({"mlir-opt", file, "--pass-pipeline=" + passes, before, after,
       "--mlir-print-ir-tree-dir=" + scratch.path("tree")});
  checkEqual(stepsOf({scratch.path("tree")}), live);
}

TEST_CASE("logs: any pass whose two dumps enclose others is one step") {
  std::string log = run({"mlir-opt", "--inline", "--cse", before, after}, calls).err;
  // MLIR 22 and 23 name a pass in these ways.
  for (auto [stock, own] : {std::pair("(inline)", "(own-driver)"), {": inline{", ": own-driver{"}})
    log = llvm::join(llvm::split(log, stock), own);
  Json steps = tilescopeJson({"steps", "-"}, 0, log)["steps"];
  REQUIRE(steps.size() == 3);
  CHECK(steps.at(1)["name"].text() == "own-driver");
  CHECK(!run({"tilescope", "show", "-", "--step", "1"}, log).out.empty());
}

TEST_CASE("logs: a crash in an inner pass is the outer pass's") {
  std::string log = run({"mlir-opt", "--cse", "--inline", before, after, oneThread}, calls).err;
  log.resize(log.rfind("// -----// IR Dump After Canonicalizer"));
  Json steps = tilescopeJson({"steps", "-"}, 1, log + "Stack dump:\n")["steps"];
  REQUIRE(steps.size() == 3);
  CHECK(steps.at(2)["name"].text() == "inline");
  CHECK(steps.at(2)["status"].text() == "crashed");
}

TEST_CASE("logs: without the input, the first pass is never called the same") {
  Scratch scratch;
  auto logWith = [&](Words flags) {
    flags.insert(flags.begin(), {"mlir-opt", sourcePath("samples/wrong_padding.mlir"),
                                 "--linalg-block-pack-matmul=block-factors=16,16,16", "--cse"});
    return scratch.write("dumps.log", run(flags).err);
  };
  CHECK(tilescopeJson({"check", logWith({before, after})}, 1)["first_wrong_step"].number() == 1);

  std::string log = logWith({after});
  Json steps = tilescopeJson({"check", log}, 3)["steps"];
  CHECK(steps.at(0)["verdict"].text() == "not-run");
  CHECK(steps.at(1)["verdict"].text() == "not-run");
  CHECK(steps.at(2)["verdict"].text() == "same");
  CHECK_HOLDS(run({"tilescope", "check", log}).out, "linalg-block-pack-matmul  not-run");
  CHECK(
      tilescopeJson({"run", log, "--step", "1", "--compare"}, 3)["comparison"]["verdict"].text() ==
      "not-run");
  run({"tilescope", "report", log, "--check", "-o", scratch.path("report.html")});
  CHECK(llvm::StringRef(readFile(scratch.path("report.html"))).count("Results: same") == 1);
}
