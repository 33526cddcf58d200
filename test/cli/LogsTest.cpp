#include "test/support/Cli.h"

#include "llvm/ADT/StringExtras.h"

using namespace tilescope::test;
using Words = std::vector<std::string>;

static const std::string source = sourcePath("test/cases/inside/two-functions.mlir");
static const std::string pipeline = "builtin.module(symbol-privatize{exclude=product},func."
                                    "func(linalg-generalize-named-ops,canonicalize,cse,sccp),"
                                    "one-shot-bufferize{bufferize-function-boundaries},func.func("
                                    "convert-linalg-to-loops),convert-scf-to-cf)";

static Result stock(Words flags, const std::string &file = source,
                    const std::string &passes = pipeline) {
  flags.insert(flags.begin(), {"mlir-opt", file, "--pass-pipeline=" + passes});
  return run(flags);
}

static std::string show(Words input, size_t step) {
  input.insert(input.begin(), {"tilescope", "show", "--step", std::to_string(step)});
  return outputOf(input);
}

/// Checks that each step with IR is the live step of that name, and returns how many there are.
static size_t compareWithLiveRun(const Words &input) {
  static const Json live = tilescopeJson({"steps", source, "-p", pipeline})["steps"];
  static std::map<size_t, std::string> liveTexts;
  Words arguments = input;
  arguments.insert(arguments.begin(), "steps");
  size_t next = 0, compared = 0;
  for (const Json &step : tilescopeJson(arguments)["steps"].items()) {
    while (live.at(next)["name"].text() != step["name"].text())
      ++next;
    if (step["status"].text() != "ok")
      continue;
    INFO("step " << step["name"].text());
    if (!liveTexts.contains(next))
      liveTexts[next] = show({source, "-p", pipeline}, next);
    CHECK(show(input, step["index"].number()) == liveTexts[next]);
    CHECK(step["ops"].number() == live.at(next)["ops"].number());
    if (compared++ > 0)
      CHECK(step["changed"].isTrue() == live.at(next)["changed"].isTrue());
  }
  return compared;
}

TEST_CASE("logs: each step of a log equals the live run's, under each printing flag") {
  auto [flags, steps] = GENERATE(table<Words, size_t>({
      {Words{"--mlir-print-ir-after-all"}, 8},
      {Words{"--mlir-print-ir-after-all", "--mlir-disable-threading",
             "--mlir-print-ir-module-scope"},
       8},
      {Words{"--mlir-print-ir-after-all", "--mlir-print-ir-after-change",
             "--mlir-disable-threading"},
       6},
      {Words{"--mlir-print-ir-before-all"}, 8},
      {Words{"--mlir-print-ir-before-all", "--mlir-print-ir-after-all"}, 9},
      {Words{"--mlir-print-ir-after=one-shot-bufferize"}, 1},
      {Words{"--mlir-print-ir-before-all", "--mlir-print-ir-after=cse"}, 8},
      {Words{"--mlir-print-ir-before-all", "--mlir-print-ir-after-all",
             "--mlir-print-ir-after-change"},
       9},
  }));
  INFO(llvm::join(flags, " "));
  Scratch scratch;
  CHECK(compareWithLiveRun({scratch.write("my log.txt", stock(flags).err)}) >= steps);
}

TEST_CASE("logs: a dump folder and the user's own tool give the live run's steps") {
  Scratch scratch;
  stock({"--mlir-print-ir-after-all", "--mlir-print-ir-tree-dir=" + scratch.path("tree")});
  CHECK(compareWithLiveRun({scratch.path("tree")}) == 8);
  CHECK(compareWithLiveRun({source, "-p", pipeline, "--opt", findProgram("mlir-opt")}) == 9);
}

TEST_CASE("logs: colours, CRLF and a pipe change nothing") {
  std::string log = stock({"--mlir-print-ir-after-all"}).err, coloured = "\xEF\xBB\xBF";
  for (llvm::StringRef line : llvm::split(log, '\n'))
    coloured += ("\033[1;32m" + line + "\033[0m\r\n").str();
  Words command{"tilescope", "show", "-", "--step", "cse"};
  CHECK(run(command, coloured).out == show({source, "-p", pipeline}, 4));
  CHECK(run(command, log).out == show({source, "-p", pipeline}, 4));
}

TEST_CASE("logs: the tool's own result stays out of the last dump") {
  Result tool = stock({"--mlir-print-ir-after-all", "--mlir-print-debuginfo"});
  CHECK(outputOf({"tilescope", "show", "-"}, tool.err + tool.out) == tool.out);
}

TEST_CASE("logs: functions of one name stay in their own nested modules") {
  Scratch scratch;
  std::string text;
  for (char name : {'a', 'b', 'c'})
    text += llvm::formatv("module @{0} {{ func.func @f(%x: i32) -> i32 {{\n"
                          "%k = arith.constant {1} : i32\n%s = arith.addi %k, %k : i32\n"
                          "%t = arith.addi %s, %x : i32\n%u = arith.addi %s, %x : i32\n"
                          "%r = arith.divsi %t, %u : i32\nreturn %r : i32 } }\n",
                          name, int(name));
  std::string file = scratch.write("a.mlir", text),
              passes = "builtin.module(symbol-dce,builtin.module(func.func(cse,canonicalize,cse)))";
  Words flags = GENERATE(Words{"--mlir-print-ir-after-all"},
                         Words{"--mlir-print-ir-after-all", "--mlir-print-ir-before-all"},
                         Words{"--mlir-print-ir-after-all", "--mlir-print-ir-module-scope"});
  flags.emplace_back("--mlir-disable-threading");
  std::string log = scratch.write("a.log", stock(flags, file, passes).err);
  REQUIRE(tilescopeJson({"steps", log})["steps"].size() == 5);
  for (size_t step = 1; step <= 4; ++step)
    CHECK(show({log}, step) == show({file, "-p", passes}, step));
}

TEST_CASE("logs: functions dumped before any module go back into their nested modules") {
  Scratch scratch;
  std::string file = scratch.write("a.mlir", R"(module attributes {some.flag} {
  module @a { func.func @f() { return } }
  module @b { func.func @g() { return } }
})"),
              passes = "builtin.module(builtin.module(func.func(cse)),sccp)";
  std::string log = stock({"--mlir-print-ir-after-all"}, file, passes).err;
  CHECK(run({"tilescope", "show", "-", "--step", "1"}, log).out == show({file, "-p", passes}, 1));
  CHECK(!tilescopeJson({"steps", "-"}, 0, log)["steps"].at(2)["changed"].isTrue());
}

TEST_CASE("logs: the user's tool failing in its first pass gives that step 1") {
  Json steps = tilescopeJson(
      {"steps", sourcePath("test/cases/inside/masked.mlir"), "--opt", findProgram("mlir-opt")},
      1)["steps"];
  REQUIRE(steps.size() == 2);
  CHECK(steps.at(1)["status"].text() == "failed");
}

TEST_CASE("logs: IREE's phases are steps in the order of their numbers") {
  Scratch scratch;
  scratch.write("model.10.hal.mlir", "module {\n  hal.executable @late {\n  }\n}\n");
  scratch.write("model.2.flow.mlir", "module {\n  flow.dispatch @early\n}\n");
  Json steps = tilescopeJson({"steps", scratch.path()})["steps"];
  CHECK(steps.at(1)["name"].text() == "flow");
  CHECK(steps.at(2)["name"].text() == "hal");
  CHECK_HOLDS(show({scratch.path()}, 2), "hal.executable @late");
}

TEST_CASE("logs: diagnostics and crashes belong to their step") {
  std::string passes = "builtin.module(cse,convert-vector-to-amx,cse)";
  auto stepsOf = [&](const std::string &name, const Words &flags) {
    return tilescopeJson(
        {"steps", "-"}, 1,
        stock(flags, sourcePath("test/cases/inside/" + name + ".mlir"), passes).err)["steps"];
  };
  Json failed = stepsOf("masked", {"--mlir-print-ir-after-all"}).at(2);
  CHECK(failed["status"].text() == "failed");
  CHECK(failed["diagnostics"].at(0)["line"].number() == 3);

  Json crashed = stepsOf("amx-operand-from-tensor", {"--mlir-print-ir-before-all"}).at(2);
  CHECK(crashed["name"].text() == "convert-vector-to-amx");
  CHECK(crashed["status"].text() == "crashed");
  CHECK_HOLDS(crashed["output"].text(), "Stack dump");
  CHECK(stepsOf("amx-operand-from-tensor", {"--mlir-print-ir-after-all"}).at(2)["status"].text() ==
        "crashed");
}

TEST_CASE("logs: a saved trace opens without its source, with every view") {
  Scratch scratch;
  std::string copy = scratch.write("gone.mlir", readFile(source)),
              trace = scratch.path("saved.trace");
  REQUIRE(run({"tilescope", "record", copy, "-p", pipeline, "-o", trace}).status == 0);
  CHECK(run({"tilescope", "record", copy, "-o", copy}).status == 2);
  CHECK(readFile(copy) == readFile(source));
  std::remove(copy.c_str());
  CHECK(compareWithLiveRun({trace}) == 9);
  CHECK(tilescopeJson({"inside", trace, "--step", "2"})["children"].size() > 0);
}

TEST_CASE("logs: a trace in format 1 opens whole") {
  std::string trace = sourcePath("test/cases/traces/format-1.trace");
  Json steps = tilescopeJson({"steps", trace}, 1)["steps"];
  REQUIRE(steps.size() == 4);
  CHECK(!steps.at(1)["changed"].isTrue());
  CHECK(steps.at(2)["status"].text() == "failed");
  CHECK(steps.at(2)["diagnostics"].at(0)["line"].number() == 3);
  CHECK(steps.at(3)["status"].text() == "skipped");
  CHECK(show({trace}, 1) == run({"mlir-opt", sourcePath("test/cases/inside/masked.mlir")}).out);
}
