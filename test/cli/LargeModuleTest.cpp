// A large module's steps are verified and printed while the next pass runs.
#include "test/support/Cli.h"

#include "llvm/ADT/StringExtras.h"

using namespace tilescope;
using namespace tilescope::test;

static std::string largeModule() {
  std::string source;
  for (int index = 0; index < 700; ++index)
    source += llvm::formatv("func.func @g{0}(%a: i32) -> i32 {{\n %c = arith.constant {0} : i32\n"
                            " %r = arith.addi %c, %a : i32\n return %r : i32\n}\n",
                            index);
  return source;
}

TEST_CASE("large module: each step is mlir-opt's, also where only a property changes") {
  Scratch scratch;
  std::string file = scratch.write("a.mlir", largeModule()), trace = scratch.path("a.trace");
  std::vector<std::string> passes{"cse",
                                  "canonicalize",
                                  "func.func(llvm-request-c-wrappers)",
                                  "symbol-privatize",
                                  "cse",
                                  "convert-arith-to-llvm",
                                  "convert-func-to-llvm"};
  REQUIRE(run({"tilescope", "record", file, "-p", llvm::join(passes, ","), "-o", trace}).status ==
          0);
  Json steps = tilescopeJson({"steps", trace})["steps"];
  std::string before = run({"mlir-opt", file}).out;
  for (size_t step = 1; step <= passes.size(); ++step) {
    std::string prefix = llvm::join(llvm::ArrayRef(passes).take_front(step), ",");
    std::string stock =
        run({"mlir-opt", file, "--pass-pipeline=builtin.module(" + prefix + ")"}).out;
    INFO(prefix);
    CHECK((run({"tilescope", "show", trace, "--step", std::to_string(step)}).out == stock));
    CHECK(steps.at(step)["changed"].isTrue() == (stock != before));
    before = stock;
  }
}

TEST_CASE("large module: it stops at the step that leaves invalid IR, as mlir-opt does") {
  // Nothing calls the function at fault, so symbol-dce hides what the pass before it has done.
  std::string faulty = readFile(sourcePath("test/cases/inside/masked.mlir"));
  faulty.insert(faulty.find(" @f"), " private");
  std::string passes =
      GENERATE("convert-vector-to-amx,symbol-dce",
               "composite-fixed-point-pass{pipeline=convert-vector-to-amx,symbol-dce}");
  std::string source = faulty + largeModule(),
              pipeline = "builtin.module(func.func(llvm-request-c-wrappers)," + passes + ",cse)";
  Result stock = run({"mlir-opt", "--pass-pipeline=" + pipeline}, source);
  REQUIRE(stock.status == 1);

  Scratch scratch;
  std::string trace = scratch.path("a.trace");
  CHECK(run({"tilescope", "record", "-", "-p", pipeline, "-o", trace}, source).status == 1);
  Json steps = tilescopeJson({"steps", trace}, 1)["steps"];
  CHECK(steps.at(1)["status"].text() == "ok");
  CHECK(steps.at(2)["status"].text() == "failed");
  REQUIRE(steps.at(2)["diagnostics"].size() == 1);
  CHECK_HOLDS(stock.err, steps.at(2)["diagnostics"].at(0)["message"].text());
  for (size_t later = 3; later < steps.size(); ++later)
    CHECK(steps.at(later)["status"].text() == "skipped");
}

TEST_CASE("large module: earlier steps survive a crash") {
  std::string source =
      largeModule() + readFile(sourcePath("test/cases/inside/amx-operand-from-tensor.mlir"));
  Json steps = tilescopeJson({"steps", "-", "-p", "canonicalize,convert-vector-to-amx,cse"}, 1,
                             source)["steps"];
  CHECK(steps.at(1)["status"].text() == "ok");
  CHECK(steps.at(1)["changed"].isTrue());
  CHECK(steps.at(2)["status"].text() == "crashed");
  CHECK(steps.at(3)["status"].text() == "skipped");
}
