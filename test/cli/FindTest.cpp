#include "core/base/Error.h"
#include "test/support/Cli.h"

#include "llvm/ADT/StringExtras.h"

using namespace tilescope;
using namespace tilescope::test;

namespace {

const std::string twoFunctions = R"(#rows = affine_map<(i, j) -> (i, j)>
func.func @twice(%a: tensor<3x5xf32>) -> tensor<3x5xf32> {
  %zero = arith.constant dense<-0.0> : tensor<3x5xf32>
  %same = arith.addf %a, %zero : tensor<3x5xf32>
  %square = arith.mulf %same, %a : tensor<3x5xf32>
  return %square : tensor<3x5xf32>
}
func.func @sum(%a: i32, %b: i32) -> i32 {
  %total = arith.addi %a, %b : i32
  return %total : i32
}
)";
const std::string pipeline =
    "builtin.module(cse,canonicalize,func.func(convert-elementwise-to-linalg),symbol-dce)";

/// `step:line:text` for each match.
std::vector<std::string> matchesOf(const Json &found) {
  std::vector<std::string> lines;
  for (const Json &match : found["matches"].items())
    lines.push_back(formatText("{0}:{1}:{2}", match["step"].number(),
                               match["printed_line"].number(), match["text"].text()));
  return lines;
}

/// The same from `grep -n` over what `show` prints.
std::vector<std::string> grepped(const std::vector<std::string> &input, const std::string &regex) {
  std::vector<std::string> lines;
  for (int step = 0; step <= 4; ++step) {
    std::vector<std::string> show{"tilescope", "show", "--step", std::to_string(step)};
    llvm::append_range(show, input);
    std::string found = run({"grep", "-nE", regex}, run(show).out).out;
    for (llvm::StringRef line : llvm::split(found, '\n'))
      if (!line.empty())
        lines.push_back(formatText("{0}:{1}", step, line));
  }
  return lines;
}

} // namespace

TEST_CASE("find: the matches are grep's in what show prints, for a file, its log and its trace") {
  Scratch scratch;
  std::string file = scratch.write("a.mlir", twoFunctions), trace = scratch.path("a.trace");
  REQUIRE(run({"tilescope", "record", file, "-p", pipeline, "-o", trace}).status == 0);
  std::string log =
      scratch.write("a.log", run({"mlir-opt", file, "--pass-pipeline=" + pipeline,
                                  "--mlir-print-ir-after-all", "--mlir-disable-threading"})
                                 .err);
  const std::string regex = "arith\\.(add|mul)[fi]|linalg\\.yield";
  for (std::vector<std::string> input :
       {std::vector{file, std::string("-p"), pipeline}, std::vector{log}, std::vector{trace}}) {
    INFO(input.front());
    std::vector<std::string> expected = grepped(input, regex);
    REQUIRE(expected.size() > 8);
    input.insert(input.begin(), "find");
    input.push_back(regex);
    CHECK(matchesOf(tilescopeJson(input)) == expected);
  }
}

TEST_CASE("find: each hit says where it first appears and last survives") {
  Json found = tilescopeJson({"find", "-", "arith\\.addf|linalg\\.gen\\w+", "-p", pipeline}, 0,
                             twoFunctions);
  std::vector<std::string> hits;
  for (const Json &hit : found["hits"].items())
    hits.push_back(formatText("{0} {1}-{2}", hit["text"].text(), hit["first_step"].number(),
                              hit["last_step"].number()));
  CHECK(hits == std::vector<std::string>{"arith.addf 0-1", "linalg.generic 3-4"});
  CHECK_HOLDS(outputOf({"tilescope", "find", "-", "ADDF", "-i", "-p", pipeline}, twoFunctions),
              "addf: first in step 0 (input), last in step 1 (cse), gone in step 2 (canonicalize)");
}

TEST_CASE("find: no match, a bad pattern and a pipeline that breaks") {
  Json none = tilescopeJson({"find", "-", "ADDF", "-p", "cse"}, 0, twoFunctions);
  CHECK(none["matches"].size() == 0);
  CHECK(none["first_step"].isNull());

  Result bad = run({"tilescope", "find", "-", "addf(", "-p", "cse"}, twoFunctions);
  CHECK(bad.status == 2);
  CHECK_HOLDS(bad.err, "not valid: missing ): addf(");

  Json broken =
      tilescopeJson({"find", "-", "addi", "-p", "cse,transform-interpreter,cse"}, 1, twoFunctions);
  CHECK(broken["matches"].at(1)["step"].number() == 1);
}

TEST_CASE("find: the names of the file are found, unless mlir-opt's are asked for") {
  Json named = tilescopeJson({"find", "-", "%same =", "-p", pipeline}, 0, twoFunctions);
  CHECK(named["last_step"].number() == 1);
  CHECK_HOLDS(named["matches"].at(0)["text"].text(), "%same = arith.addf");
  CHECK(tilescopeJson({"find", "-", "total", "-p", pipeline}, 0, twoFunctions)["last_step"]
            .number() == 4);
  CHECK(tilescopeJson({"find", "-", "%same", "--no-names", "-p", pipeline}, 0,
                      twoFunctions)["matches"]
            .size() == 0);
}

TEST_CASE("find: a location or a comment that no step prints leads to its lines in the file") {
  const std::string layers = R"(#stem = loc("stem/conv")
func.func @f(%a: f32) -> f32 {
  %x = arith.mulf %a, %a : f32 loc(#both)
  %y = arith.addf %x, %a : f32 loc(#stem2)
  %z = arith.subf %y, %a : f32 loc("head/conv")
  return %z : f32 // after the last conv
}
#stem2 = loc("stem/bias")
#both = loc(fused[#stem, "other"])
)";
  auto linesOf = [&](const char *regex) {
    Json found = tilescopeJson({"find", "-", regex, "-p", "cse"}, 0, layers);
    std::vector<double> lines;
    for (const Json &match : found["only_in_file"].items())
      lines.push_back(match["line"].number());
    return lines;
  };
  CHECK(linesOf("conv") == std::vector<double>{3, 5, 6});
  CHECK(linesOf("stem/bias") == std::vector<double>{4});
  CHECK(linesOf("mulf").empty());
}

TEST_CASE("find: names are found in an op that stems from many lines") {
  std::string source = "func.func @f(%a: f32) -> f32 {\n", all;
  for (int line = 0; line < 6; ++line) {
    source += formatText("  %v{0} = arith.addf %a, %a : f32 loc(\"{0}\")\n", line);
    all += formatText("{0}\"{1}\"", line ? ", " : "", line);
  }
  source += "  %r = func.call @g(%a) : (f32) -> f32 loc(fused[" + all + R"(])
  return %r : f32
}
func.func private @g(%x: f32) -> f32 {
  %square = arith.mulf %x, %x : f32
  return %square : f32
})";
  CHECK(tilescopeJson({"find", "-", "%square\\w* =", "-p", "inline"}, 0, source)["last_step"]
            .number() == 1);
}

TEST_CASE("find: a log that is read in parts has each of its steps, with the right lines") {
  constexpr int dumps = 90, opsInEach = 3000;
  std::string log;
  for (int dump = 1; dump <= dumps; ++dump) {
    log += "// -----// IR Dump After CSE (cse) //----- //\nmodule {\n  func.func @f(%a: i32) {\n";
    for (int op = 0; op < opsInEach; ++op)
      log += formatText("    %{0} = arith.{1} %a, %a : i32\n", op,
                        op == dump || op == dump + 1 ? "muli" : "addi");
    log += "    return\n  }\n}\n\n\n";
  }
  Scratch scratch;
  std::string path = scratch.write("a.log", log);
  std::string expected;
  for (int dump = 1; dump <= dumps; ++dump) {
    expected += formatText("step {0} (cse)\n", dump);
    for (int op : {dump, dump + 1})
      expected += formatText("{0,6}      %{1} = arith.muli %a, %a : i32\n", op + 3, op);
  }
  for (const char *regex : {"arith\\.muli", "arith.mul[i]"})
    CHECK(llvm::StringRef(outputOf({"tilescope", "find", path, regex})).starts_with(expected));
}
