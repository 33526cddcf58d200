#include "core/session/queries/ProblemFinder.h"
#include "test/session/Opened.h"

using namespace tilescope;
using namespace tilescope::test;

namespace {

std::vector<Problem> problemsIn(Run &run, StepRef selected = {}) {
  ProblemFinder finder;
  std::vector<Problem> problems;
  settle(run, [&] { problems = finder.problems(run, selected, nullptr); });
  return problems;
}

bool offersTrust(Run &run) {
  return llvm::any_of(problemsIn(run), [](const Problem &problem) {
    return !problem.remedies.empty() && problem.remedies.front().kind == Remedy::TrustFile;
  });
}

/// A lit test whose pipeline writes `written`.
std::string writingFile(const Scratch &scratch) {
  return scratch.write("a.mlir", "// RUN: mlir-opt %s --snapshot-op-locations=filename=" +
                                     scratch.path("written") + "\n" + doubling);
}

} // namespace

TEST_CASE("queries: a refusal offers trust, which lifts it, also with --opt") {
  Scratch scratch;
  OpenOptions options{.path = writingFile(scratch)};
  options.optTool = GENERATE(std::string(), findProgram("mlir-opt"));
  Session session;
  CHECK(offersTrust(traced(session, options)));
  CHECK(readFile(scratch.path("written")).empty());
  options.trustFile = true;
  CHECK(!offersTrust(traced(session, options)));
  CHECK_HOLDS(readFile(scratch.path("written")), "@twice");
}

TEST_CASE("queries: with --opt, a flag that is no pass offers trust only where the file gave it") {
  OpenOptions options{.path = "a.mlir",
                      .text = std::string("// RUN: mlir-opt %s --cse --no-such-pass\n") + doubling,
                      .optTool = findProgram("mlir-opt")};
  Session session;
  CHECK(offersTrust(traced(session, options)));
  options.pipeline = "no-such-pass";
  CHECK(!offersTrust(traced(session, options)));
  CHECK(session.run()->feed().refusal());
}

TEST_CASE("queries: a saved trace still offers trust, which runs it again") {
  Scratch scratch;
  std::string saved = scratch.path("a.trace");
  REQUIRE(run({"tilescope", "record", writingFile(scratch), "-o", saved}).status == 1);
  Session session;
  CHECK(offersTrust(traced(session, {.path = saved})));
  CHECK(readFile(scratch.path("written")).empty());
  CHECK(traced(session, {.path = saved, .trustFile = true}).trace().lastGoodStep() == 1);
  CHECK_HOLDS(readFile(scratch.path("written")), "@twice");
}

TEST_CASE("queries: a refusal in a trace of version 0.1 offers trust") {
  Session session;
  CHECK(offersTrust(
      traced(session, {.path = sourcePath("test/cases/traces/format-1-refused.trace")})));
}

TEST_CASE("queries: a message of the file's own cannot ask for trust") {
  Scratch scratch;
  std::string file = scratch.write("a.mlir", R"(module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.debug.emit_remark_at %root, "pass --trust" : !transform.any_op
    transform.match.operation_name %root ["func.func"] : !transform.any_op
    transform.yield
  }
})");
  std::string saved = scratch.path("a.trace");
  REQUIRE(run({"tilescope", "record", file, "-p", "transform-interpreter", "-o", saved}).status ==
          1);
  Session session;
  Run &reopened = traced(session, {.path = saved});
  REQUIRE(reopened.trace().steps[1].diagnostics.front().message == "pass --trust");
  CHECK(!offersTrust(reopened));
}

TEST_CASE("queries: unlowered ops are named by Problems, by steps and by the report") {
  Scratch scratch;
  std::string source = scratch.write("a.mlir", doubling);
  Result lowered = run({"mlir-opt", source, "--convert-func-to-llvm", "--mlir-print-ir-after-all"});
  using Input = std::pair<std::string, std::optional<std::string>>;
  for (auto [file, pipeline] :
       {Input{source, "convert-func-to-llvm"}, Input{scratch.write("b.mlir", lowered.out), "none"},
        Input{scratch.write("a.log", lowered.err), std::nullopt}}) {
    INFO(file);
    Session session;
    CHECK(llvm::any_of(problemsIn(traced(session, {.path = file, .pipeline = pipeline})),
                       [](const Problem &problem) {
                         return problem.message.starts_with("arith.muli is left unlowered");
                       }));
    std::vector<std::string> command{"tilescope", "steps", file};
    if (pipeline)
      llvm::append_values(command, "-p", *pipeline);
    CHECK_HOLDS(run(command).out, "left unlowered: 2");
    command[1] = "report";
    llvm::append_values(command, "--no-check", "-o", "-");
    CHECK_HOLDS(run(command).out, "arith.muli is left unlowered");
  }
}

TEST_CASE("queries: a conflict comes with repairs, and is a note once it is repaired") {
  Session session;
  OpenOptions options{.path = sourcePath("samples/xegpu_conflict.mlir"), .pipeline = "none"};
  std::vector<Problem> before = problemsIn(traced(session, options));
  REQUIRE(!before.empty());
  CHECK_HOLDS(before.front().message, "subgroup conflict");
  REQUIRE(!before.front().remedies.empty());
  options.pipeline = before.front().remedies.front().repair.pass;
  std::vector<Problem> after = problemsIn(traced(session, options));
  REQUIRE(!after.empty());
  CHECK(after.front().severity == Severity::Note);
  CHECK_HOLDS(after.front().message, "Repaired by step 1");
}

TEST_CASE("queries: what a pass says of each function is one row, which keeps every line") {
  std::string text = "// RUN: mlir-opt %s --inline=default-pipeline=snapshot-op-locations\n";
  for (const char *name : {"a", "b", "c"})
    text += formatText("func.func @{0}(%x: i32) -> i32 {{ return %x : i32 }\n", name);
  Session session;
  Run &opened = traced(session, {.path = "a.mlir", .text = text});
  std::vector<Problem> rows = problemsIn(opened);
  llvm::erase_if(rows, [](const Problem &row) { return row.remedies.empty(); });
  REQUIRE(rows.size() == 1);
  REQUIRE(opened.trace().steps[1].diagnostics.size() >= 3);
  CHECK(rows.front().repeats == opened.trace().steps[1].diagnostics.size());
  std::set<uint32_t> lines(rows.front().otherLines.begin(), rows.front().otherLines.end());
  lines.insert(rows.front().line);
  CHECK(lines == std::set<uint32_t>{2, 3, 4});
}
