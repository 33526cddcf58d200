// Commands, RUN lines and logs that hold less, or more, than they seem to.
#include "core/session/feeds/SourceFile.h"
#include "test/support/Cli.h"

#include "llvm/ADT/StringExtras.h"

using namespace tilescope::test;
using Words = std::vector<std::string>;

static const std::string twice = R"(func.func @twice(%a: i32) -> i32 {
  %b = arith.muli %a, %a : i32
  %c = arith.muli %a, %a : i32
  %d = arith.addi %b, %c : i32
  return %d : i32
}
)";

TEST_CASE("awkward: a RUN line that may hide passes gets no verdict") {
  auto [command, cause] = GENERATE(table<std::string, std::string>({
      {"mlir-opt %s %{flags}", "%{flags}"},
      {"mlir-opt %s -cse %target_flags | FileCheck %s", "%target_flags"},
      {"mlir-opt %s -cse | mlir-opt $FLAGS", "$FLAGS"},
      {"mlir-opt @flags.rsp %s", "@flags.rsp"},
      {"mlir-opt %{file_and_flags}", "%{file_and_flags}"},
      {"%{opt} %s -cse", "%{opt}"},
      {"sh -c 'mlir-opt %s -cse'", "runs sh"},
  }));
  INFO(command);
  Result result = run({"tilescope", "check", "-"}, "// RUN: " + command + "\n" + twice);
  CHECK(result.status == 2);
  CHECK_HOLDS(result.err, cause);
}

TEST_CASE("awkward: paths and defined words in a RUN line hide nothing") {
  std::string lines = GENERATE("// DEFINE: %{flags} = -cse\n// RUN: mlir-opt %s %{flags}\n",
                               "// RUN: mlir-opt %s -o %tmp && mlir-opt %tmp -cse\n",
                               "// RUN: mlir-opt %s --load-pass-plugin %libs/a.so -cse\n");
  CHECK(tilescopeJson({"steps", "-"}, 0, lines + twice)["pipeline"].text() == "cse");
}

TEST_CASE("awkward: a flag without effect takes its value after a space") {
  Words arguments = GENERATE(values<Words>({
      {"steps", "-", "--mlir-print-ir-after", "sccp", "-cse"},
      {"-mlir-print-ir-before", "sccp", "steps", "-cse", "-"},
      {"steps", "-entry-point-result", "i32", "-", "-cse"},
      {"steps", "--mlir-print-ir-after-all", "-", "-cse", "--split-input-file=// -----"},
  }));
  CHECK(tilescopeJson(arguments, 0, twice)["pipeline"].text() == "cse");
}

TEST_CASE("awkward: a chunk marker on the command line is refused for what it is") {
  Result result = run({"tilescope", "steps", "-", "--split-input-file=// cut"}, twice);
  CHECK(result.status == 2);
  CHECK_HOLDS(result.err, "only in a RUN line");
}

TEST_CASE("awkward: a log whose first header has lost its prefix keeps its input") {
  std::string log = run({"mlir-opt", "--cse", "--mlir-print-ir-before-all",
                         "--mlir-print-ir-after-all", GENERATE("--sccp", "--mlir-print-debuginfo")},
                        twice)
                        .err;
  std::string prefix = GENERATE("12: ", "2031-07-09T23:59:01.5Z ", "# | ", "+", "[rank0]:");
  std::string pasted = llvm::join(llvm::to_vector(llvm::split(log, '\n')), "\n" + prefix);
  INFO(pasted);
  for (const char *step : {"0", "1"})
    CHECK(outputOf({"tilescope", "show", "-", "--step", step}, pasted) ==
          outputOf({"tilescope", "show", "-", "--step", step}, log));
}

TEST_CASE("awkward: the pipeline of a crash output is unescaped") {
  std::string output = R"log(cc: Assertion `rank > 0' failed.
module {
  own.func @k
}
{-#
  external_resources: {
    mlir_reproducer: {
      pipeline: "builtin.module(own-tag{text=\22a, b\22 path=x\\y mark=\"c\"}, cse)"
    }
  }
#-}
)log";
  Json result = tilescopeJson({"steps", "-"}, 1, output);
  CHECK_HOLDS(result["pipeline"].text(), R"(own-tag{text="a, b" path=x\y mark="c"})");
  CHECK(result["steps"].at(2)["name"].text() == "cse");
}

TEST_CASE("awkward: a chunk's title is its first symbol, outside strings and comments") {
  auto file = tilescope::readSourceFile("a.mlir", R"mlir(// CHECK: @no
func.func private @"a b(c)"()
// -----
module attributes {a.by = "me@box", a.at = "x://y"} { func.func private @second() }
// -----
memref.global @third: memref<f32>
)mlir",
                                        {.chunk = 1});
  REQUIRE(static_cast<bool>(file));
  CHECK(file->choice.chunks == Words{"@\"a b(c)\"", "@second", "@third"});
}
