#include "test/support/Cli.h"
#include "test/tools/Respelling.h"

#include "llvm/ADT/StringExtras.h"

using namespace tilescope::test;
using Words = std::vector<std::string>;

static const std::string functions = R"(func.func @seven() -> i32 {
  %a = arith.constant 3 : i32
  %b = arith.constant 4 : i32
  %c = arith.addi %a, %b : i32
  return %c : i32
}
func.func @nine() -> i32 {
  %a = arith.constant 9 : i32
  return %a : i32
}
)";

static Result invoke(Words arguments, const std::string &source = functions) {
  arguments.insert(arguments.begin(), "tilescope");
  return run(arguments, source);
}

TEST_CASE("spellings: mlir-opt's flags give mlir-opt's IR") {
  Words flags = GENERATE(values<Words>({
      {"-pass-pipeline=builtin.module(canonicalize)"},
      {"--pass-pipeline=builtin.module(canonicalize)"},
      {"-pass-pipeline", "builtin.module(func.func(sccp))"},
      {"--pass-pipeline", "builtin.module(func.func(sccp))"},
      {"-p=builtin.module(sccp)"},
      {"--pass-pipeline=builtin.module()"},
      {"--cse", "-canonicalize"},
      {"-one-shot-bufferize", "-promote-buffers-to-stack", "-sccp"},
      {"--symbol-privatize=exclude=nine", "-symbol-dce"},
      {"-canonicalize=max-iterations=1 top-down=false", "-allow-unregistered-dialect"},
      {"-sccp", "-mlir-print-op-generic", "--mlir-disable-threading", "-split-input-file"},
  }));
  INFO(llvm::join(flags, " "));
  Words stock{"mlir-opt", "-"}, ours{"show", "-"};
  llvm::append_range(stock, flags);
  llvm::append_range(ours, flags);
  Result expected = run(stock, functions);
  REQUIRE(expected.status == 0);
  CHECK(invoke(ours).out == expected.out);
}

TEST_CASE("spellings: passes keep their order, wherever the command and -p stand") {
  CHECK(tilescopeJson({"-cse", "-p", "builtin.module(sccp)", "steps", "-inline", "-"}, 0,
                      functions)["pipeline"]
            .text() == "cse,sccp,inline");
  Json checked =
      tilescopeJson({"check", "-", "-pass-pipeline=builtin.module(canonicalize)"}, 0, functions);
  CHECK(checked["steps"].at(1)["name"].text() == "canonicalize");
}

TEST_CASE("spellings: the runner's -e chooses the function") {
  Result nine = invoke({"run", "-", "-cse", "-e", "nine", "-entry-point-result=i32"});
  CHECK(nine.status == 0);
  CHECK_HOLDS(nine.out, "i32 = 9");
  CHECK_HOLDS(invoke({"run", "-", "-cse", "-e=seven"}).out, "i32 = 7");
  CHECK(invoke({"steps", "-", "-cse", "-e", "nine"}).status == 0);
}

TEST_CASE("spellings: a mistyped flag or nesting is refused by name") {
  auto [arguments, message] = GENERATE(table<Words, std::string>({
      {Words{"check", "-", "--jsno"}, "no flag, pass or preset called --jsno"},
      {Words{"check", "-", "-p", "cse", "-pass-pipelin=cse"}, "called -pass-pipelin"},
      {Words{"-", "--thme=dark"}, "called --thme"},
      {Words{"layout", "--attr", "x", "--shape", "8", "--jsno"}, "called --jsno"},
      {Words{"steps", "-", "--rtol", "1"}, "--rtol is no flag of this command"},
      {Words{"steps", "-", "-pass-pipeline"}, "-pass-pipeline needs a value"},
      {Words{"check", "-", "-p", "func.fnc(cse)"}, "no op called 'func.fnc'"},
      {Words{"check", "-", "-p", "cse,fnuc.func(cse)"}, "no op called 'fnuc.func'"},
      {Words{"check", "-", "-p", "module(func.func(cse))"}, "no op called 'module'"},
      {Words{"check", "-", "-inline=op-pipelines=func.fnc(cse)"}, "no op called 'func.fnc'"},
      {Words{"check", "-", "-p", "cse,func.fnc(cse)", "--opt", findProgram("mlir-opt")},
       "no op called 'func.fnc'"},
  }));
  Result result = invoke(arguments);
  CHECK(result.status == 2);
  CHECK_HOLDS(result.err, message);
}

TEST_CASE("pipelines: a pass that ran on no op is marked, also in a saved trace") {
  std::string passes = "func.func(cse),gpu.module(cse),builtin.module(sccp)";
  Scratch scratch;
  REQUIRE(invoke({"record", "-", "-p", passes, "-o", scratch.path("a.trace")}).status == 0);
  for (const char *command : {"steps", "check"})
    for (Words input : {Words{"-", "-p", passes}, Words{scratch.path("a.trace")}}) {
      input.insert(input.begin(), command);
      CHECK_HOLDS(invoke(input).out, "ran on no op");
      std::vector<bool> marks;
      for (const Json &step : tilescopeJson(input, 0, functions)["steps"].items())
        marks.push_back(step["ran_on_no_op"].isTrue());
      CHECK(marks == std::vector{false, false, true, true});
    }
  CHECK_HOLDS(invoke({"check", "-", "-p", passes, "--opt", findProgram("mlir-opt")}).err,
              "gpu.module(cse) ran on no op");

  Result idle = invoke({"check", "-", "-p", "gpu.module(canonicalize)"});
  CHECK(idle.status == 3);
  CHECK(!llvm::StringRef(idle.out).contains("Every step"));
}

TEST_CASE("pipelines: a substitute for the file's own gets no verdict") {
  std::string header =
      GENERATE(as<std::string>(), "// RUN: their-opt %s -their-pass\n// RUN: mlir-opt %s -cse\n",
               "// RUN: mlir-opt %s -pass-pipeline='builtin.module(func.fnc(cse))'\n",
               "// RUN: mlir-opt %s -pass-pipeline='builtin.module(cse'\n",
               "// RUN: mlir-opt other.mlir -sccp\n// RUN: mlir-opt %s -cse\n",
               "// RUN: sed s/3/5/ %s | mlir-opt -sccp\n",
               "// RUN: mlir-opt %s -cse\n"
               "{-# external_resources: {mlir_reproducer: {pipeline: \"any(their-pass)\"}} #-}\n");
  INFO(header);
  Scratch scratch;
  std::string file = scratch.write("a.mlir", header + functions), trace = scratch.path("a.trace");
  REQUIRE(invoke({"record", file, "-o", trace}).status == 0);
  for (const Words &arguments :
       {Words{"check", file}, Words{"check", trace}, Words{"run", file, "--compare"}}) {
    Result result = invoke(arguments);
    CHECK(result.status == 2);
    CHECK(result.out.empty());
    CHECK_HOLDS(result.err, "no verdict");
    CHECK(!llvm::StringRef(result.err).contains("--opt"));
  }
  std::string page = invoke({"report", file, "-o", "-"}).out;
  CHECK_HOLDS(page, "No verdict");
  CHECK(!llvm::StringRef(page).contains("Every step gives"));
  CHECK(invoke({"check", file, "-p", "cse"}).status == 0);
}

TEST_CASE("pipelines: the tool that is suggested for a pass that we lack runs it") {
  std::string tool = "mlir-opt-" + std::to_string(engineVersion());
  SKIP_UNLESS(!findProgram(tool).empty(), tool + " is not installed");
  SKIP_UNLESS(llvm::StringRef(run({tool, "--help"}).out).contains("--test-single-fold"),
              tool + " has no test passes");
  std::string source = GENERATE(as<std::string>(), "// RUN: mlir-opt %s -test-single-fold\n",
                                "{-# external_resources: {mlir_reproducer: {pipeline: "
                                "\"builtin.module(test-single-fold)\"}} #-}\n") +
                       functions;
  CHECK_HOLDS(invoke({"check", "-"}, source).err, "add --opt " + tool);
  Json step = tilescopeJson({"check", "-", "--opt", tool}, 0, source)["steps"].at(1);
  CHECK(step["name"].text() == "test-single-fold");
  CHECK(step["verdict"].text() == "same");
}

TEST_CASE("pipelines: a RUN line and its chunks are found with CR line ends") {
  std::string source = "// A test.\n// RUN: mlir-opt <%s -split-input-file \\\n// RUN: -sccp\n"
                       "func.func private @first()\n// -----\n" +
                       functions;
  llvm::replace(source, '\n', '\r');
  CHECK(invoke({"show", "-", "--split", "2"}, source).out ==
        run({"mlir-opt", "-sccp"}, functions).out);
}
