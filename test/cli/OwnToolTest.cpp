// A live run of the same passes is the reference for all that another tool is seen to do.
#include "core/base/Installation.h"
#include "test/support/Cli.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace tilescope::test;

namespace {

using Words = std::vector<std::string>;

const std::string twoPasses = "func.func(canonicalize),convert-arith-to-llvm";

std::string caseFile(const std::string &name) { return sourcePath("test/cases/own/" + name); }

Words operator+(Words words, const Words &more) {
  llvm::append_range(words, more);
  return words;
}

std::string script(const Scratch &scratch, const std::string &command) {
  std::string path = scratch.write("tool", "#!/bin/sh\nexec " + command + " \"$@\"\n");
  REQUIRE(!llvm::sys::fs::setPermissions(path, llvm::sys::fs::owner_all));
  return path;
}

/// A tool that no probe reaches, as a static one that lacks it.
std::string withoutProbe(const Scratch &scratch, const std::string &tool) {
  return script(scratch, "env -u TILESCOPE_PROBE '" + findProgram(tool) + "'");
}

/// The children of a step, by `keys`. Folds have none that another tool's flags show.
Words childrenOf(const Words &input, const std::string &step, const Words &keys,
                 bool withFolds = true) {
  Words children;
  for (const Json &child :
       tilescopeJson(Words{"inside", "--step", step} + input)["children"].items())
    if (withFolds || child["kind"].text() != "fold")
      children.push_back(llvm::join(
          llvm::map_range(keys, [&](const std::string &key) { return child[key].dump(); }), " "));
  return children;
}

std::string show(const Words &input, const std::string &step) {
  return outputOf(Words{"tilescope", "show", "--step", step} + input);
}

/// Each op that stayed, with its printed line and what the patterns said.
std::set<std::string> reasonsOf(const Words &input) {
  std::set<std::string> reasons;
  for (const Json &op : tilescopeJson(Words{"why"} + input)["ops"].items())
    for (const Json &attempt : op["attempts"].items())
      reasons.insert(op["op"].text() + " " + op["printed_line"].dump() + " " +
                     attempt["pattern"].text() + ": " + attempt["reason"].text());
  return reasons;
}

const Words allKeys{"step", "kind", "name", "op", "line", "created", "undone"};

} // namespace

TEST_CASE("own tool: why gives the real reason for each contraction that AMX declines") {
  std::string tool = findProgram(GENERATE("mlir-opt", "own-opt"));
  for (const std::string &file :
       {sourcePath("test/cases/inside/too-many-rows.mlir"), caseFile("flat-operands.mlir")}) {
    Words live{"why", file};
    Json expected = tilescopeJson(live)["ops"].at(0);
    REQUIRE(expected["checklist"].size() > 0);
    CHECK(tilescopeJson(live + Words{"--opt", tool})["ops"].at(0).dump() == expected.dump());
  }
}

TEST_CASE("own tool: a static tool's own pattern gives its reason on an op of its own dialect") {
  Words input{caseFile("doubling.mlir"), "-p", "example-lower", "--opt", findProgram("own-opt")};
  Json ops = tilescopeJson(Words{"why"} + input)["ops"];
  REQUIRE(ops.size() == 1);
  CHECK(ops.at(0)["line"].number() == 3);
  CHECK(ops.at(0)["attempts"].at(0)["reason"].text() == "only integers are doubled");
  CHECK(childrenOf(input, "1", {"name", "line"}) == Words{R"("DoubleToAdd" 2)"});
  CHECK_HOLDS(show(input, "1.1"), "arith.addi");
}

TEST_CASE("own tool: with a shared libMLIR, rewrites, reasons and IR are those of a live run") {
  Scratch scratch;
  Words live{caseFile("two-functions.mlir"), "-p", twoPasses};
  Words own = live + Words{"--opt", script(scratch, findProgram("mlir-opt"))};
  for (const char *step : {"1", "2"})
    CHECK(childrenOf(own, step, allKeys) == childrenOf(live, step, allKeys));
  for (const char *step : {"1.1", "1.3", "2.2"})
    CHECK(show(own, step) == show(live, step));
  CHECK(reasonsOf(own) == reasonsOf(live));
}

TEST_CASE("own tool: without a probe it gives the rewrites, and claims no reason") {
  Scratch scratch;
  Words live{caseFile("two-functions.mlir"), "-p", twoPasses};
  Words own = live + Words{"--opt", withoutProbe(scratch, "mlir-opt")};
  for (const char *step : {"1", "2"})
    CHECK(childrenOf(own, step, {"name", "op", "line"}) ==
          childrenOf(live, step, {"name", "op", "line"}, /*withFolds=*/false));
  Result why = run(Words{"tilescope", "why"} + own);
  CHECK_HOLDS(why.err, "TilescopeProbe.cmake");
  CHECK_HOLDS(why.out, "arith.addf (line 7)");
  CHECK_HOLDS(why.out, "the tool does not show more");
  CHECK(!llvm::StringRef(why.out).contains("gave no reason"));
}

TEST_CASE("own tool: check narrows a wrong pass to its rewrite") {
  Scratch scratch;
  auto [pass, probed] = GENERATE(table<std::string, bool>({{"func.func(own-simplify)", false},
                                                           {"func.func(own-simplify)", true},
                                                           {"own-convert", true}}));
  std::string tool = probed ? findProgram("own-opt") : withoutProbe(scratch, "own-opt");
  Words input{caseFile("wrong-maximum.mlir"), "-p", pass, "--opt", tool};
  Json culprit = tilescopeJson(Words{"check"} + input, 1)["first_wrong_child"];
  CHECK(culprit["name"].text() == "MaximumAsMinimum");
  CHECK(culprit["line"].number() == 7);
}

TEST_CASE("own tool: a conversion that cannot be stopped half-way shows no IR and gets no blame") {
  Scratch scratch;
  Words input{caseFile("wrong-maximum.mlir"), "-p", "own-convert", "--opt",
              withoutProbe(scratch, "own-opt")};
  CHECK(childrenOf(input, "1", {"name"}).size() == 4);
  CHECK_HOLDS(run(Words{"tilescope", "show", "--step", "1.2"} + input).err, "there is no IR");
  Json culprit = tilescopeJson(Words{"check"} + input, 1)["first_wrong_child"];
  // The last rewrite is the first whose IR can be seen, and it may not be blamed alone.
  CHECK((culprit.isNull() || culprit["earliest"].dump() != culprit["step"].dump()));
}

TEST_CASE("own tool: why names the pattern that crashes it, or that spoils its IR") {
  auto [name, words] = GENERATE(table<std::string, std::string>(
      {{"masked", "first fails verification"}, {"amx-operand-from-tensor", "stops in"}}));
  Json fault = tilescopeJson(
      {"why", sourcePath("test/cases/inside/" + name + ".mlir"), "--opt", findProgram("mlir-opt")},
      1)["fault"];
  CHECK(fault["culprit"].text() == "ContractionToAMX");
  CHECK_HOLDS(fault["explanation"].text(), words);
}

TEST_CASE("own tool: plugins are passed on") {
  std::string plugin = tilescope::programPath("libexample-plugin.so");
  Words input{
      caseFile("doubling.mlir"), "--opt", findProgram("mlir-opt"), "--load-dialect-plugin", plugin,
      "--load-pass-plugin",      plugin};
  // The second pass runs only on functions.
  Words passes{"-p", "example-lower,affine-scalrep"};
  CHECK_HOLDS(tilescopeJson(Words{"why"} + input + passes).dump(), "only integers are doubled");
  Result unknown = run(Words{"tilescope", "steps", "-p", "no-such-pass"} + input);
  CHECK(unknown.status == 2);
  CHECK_HOLDS(unknown.err, "no-such-pass");
}

TEST_CASE("own tool: the probe changes no result, and its stream opens as a file") {
  Scratch scratch;
  std::string events = scratch.path("run.events"), file = caseFile("wrong-maximum.mlir");
  Words command{findProgram("own-opt"), file, "--own-convert", "--canonicalize"};
  CHECK(outputOf(Words{"env", "TILESCOPE_PROBE=" + events, "TILESCOPE_PROBE_IR_MB=1"} + command) ==
        outputOf(command));
  CHECK(childrenOf({events}, "1", {"name", "line"}).at(2) == R"("MaximumAsMinimum" 7)");
  CHECK(tilescopeJson({"check", events}, 1)["first_wrong_child"]["name"].text() ==
        "MaximumAsMinimum");

  std::string stream = readFile(events);
  std::string returns = llvm::join(llvm::split(stream, '\n'), "\r\n");
  CHECK(childrenOf({scratch.write("crlf", "\xEF\xBB\xBF" + returns)}, "1", allKeys) ==
        childrenOf({events}, "1", allKeys));

  std::string cut = stream.substr(0, stream.rfind(R"("outcome":"fired")"));
  CHECK(!tilescopeJson({"inside", "-", "--step", "last"}, 1, cut)["cut_short"].text().empty());

  Result newer = run({"tilescope", "steps", "-"},
                     stream.replace(stream.find(R"("version":1)"), 11, R"("version":2)"));
  CHECK(newer.status == 2);
  CHECK_HOLDS(newer.err, "has version 2");
}

TEST_CASE("own tool: a trace holds rewrites, reasons and the IR between, and runs nothing") {
  Scratch scratch;
  std::string tool = GENERATE(false, true) ? withoutProbe(scratch, "mlir-opt")
                                           : script(scratch, findProgram("mlir-opt"));
  std::string trace = scratch.path("a.trace");
  Words own{caseFile("two-functions.mlir"), "-p", "func.func(canonicalize)", "--opt", tool};
  REQUIRE(run(Words{"tilescope", "record", "-o", trace} + own).status == 0);
  auto seen = [](const Words &input) {
    return std::tuple(childrenOf(input, "1", allKeys), show(input, "1.2"));
  };
  auto expected = seen(own);
  REQUIRE(!llvm::sys::fs::remove(tool));
  CHECK(seen({trace}) == expected);
  CHECK(!reasonsOf({trace}).empty());
  // Another pipeline has other rewrites.
  CHECK(childrenOf({trace, "-p", "cse"}, "1", allKeys).empty());
}

TEST_CASE("own tool: a --debug-only log gives the rewrites and reasons of a live run") {
  // From MLIR 22's own drivers, built with assertions.
  Words log{caseFile("two-functions.debug.log.gz")};
  Words live{caseFile("two-functions.mlir"), "-p", twoPasses};
  CHECK(tilescopeJson(Words{"steps"} + log)["steps"].size() == 3);
  for (const char *step : {"1", "2"})
    CHECK(childrenOf(log, step, {"kind", "name", "op", "created"}) ==
          childrenOf(live, step, {"kind", "name", "op", "created"}));
  // A build without assertions has lost this reason.
  REQUIRE(reasonsOf(log).size() == 1);
  llvm::StringRef pattern =
      "arith.addf 5 VectorConvertToLLVMPattern<arith::AddFOp, LLVM::FAddOp>: ";
  CHECK_HOLDS(*reasonsOf(log).begin(), (pattern + "unable to convert type for operand #0").str());
  REQUIRE(reasonsOf(live).size() == 1);
  CHECK_HOLDS(*reasonsOf(live).begin(), pattern.str());

  Scratch scratch;
  REQUIRE(run(Words{"tilescope", "record", "-o", scratch.path("a.trace")} + log).status == 0);
  CHECK(reasonsOf({scratch.path("a.trace")}) == reasonsOf(log));

  std::string bare = outputOf({"sh", "-c", R"(gzip -dc "$0" | grep '^\[')", log.front()});
  Words withoutDumps{scratch.write("bare.log", bare)};
  CHECK(childrenOf(withoutDumps, "1", {"name"}).size() ==
        childrenOf(log, "1", {"name"}).size() + childrenOf(log, "2", {"name"}).size());
  CHECK_HOLDS(outputOf(Words{"tilescope", "why"} + withoutDumps), "unable to convert type");
}

TEST_CASE("own tool: inside lists Flang's rewrites") {
  std::string tool = findProgram("fir-opt");
  SKIP_UNLESS(!tool.empty(), "needs Flang's fir-opt");
  Scratch scratch;
  Words input{scratch.write("a.fir", R"(func.func @f(%n: index, %a: !fir.ref<index>) {
  %one = arith.constant 1 : index
  fir.do_loop %i = %one to %n step %one {
    fir.store %i to %a : !fir.ref<index>
  }
  return
}
)"),
              "-p", "cfg-conversion", "--opt", tool};
  CHECK(childrenOf(input, "1", {"name", "op", "line"}) ==
        Words{R"("CfgLoopConv" "fir.do_loop" 3)"});
  CHECK_HOLDS(show(input, "1.1"), "cf.cond_br");
}
