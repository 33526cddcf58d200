// The verdict of a lit test, held to lit itself with LLVM's own mlir-opt and FileCheck.
#include "core/text/lit/LitScript.h"
#include "core/text/lit/RunLine.h"
#include "test/cli/RealLit.h"
#include "test/cli/Running.h"
#include "test/tools/Respelling.h"

#include "llvm/Support/FileSystem.h"

#include <random>

using namespace tilescope;
using namespace tilescope::test;

static const std::string twoChunks = R"(
func.func @first(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %sum = arith.addi %x, %zero : i32
  return %sum : i32
}
// -----
func.func @second(%x: i32) -> i32 {
  %a = arith.muli %x, %x : i32
  %b = arith.muli %x, %x : i32
  %c = arith.subi %a, %b : i32
  return %c : i32
}
)";

static const std::string invalid = R"(
// expected-error @+1 {{use of undeclared SSA value name}}
func.func @bad() -> i32 { return %nothing : i32 }
// -----
func.func private @good()
)";

static Result steps(const std::string &path, std::vector<std::string> flags = {}) {
  flags.insert(flags.begin(), {"tilescope", "steps", path, "--json"});
  return run(flags);
}

static std::string verdictOf(const std::string &path, std::vector<std::string> flags = {}) {
  // Lit runs one MLIR's tools, and another engine may be installed.
  llvm::append_values(flags, "--lit", "--mlir", std::to_string(engineVersion()));
  return jsonAt(steps(path, std::move(flags)), "lit/verdict");
}

TEST_CASE("lit verdict: each flag, pipe and wrapper counts as it does under lit") {
  struct Case {
    std::string command, checks, verdict, ir = twoChunks;
  };
  const std::string fold = "mlir-opt %s -canonicalize | FileCheck %s ";
  const std::vector<Case> cases{
      {fold, "CHECK: @first\n// CHECK-NEXT: return", "passed"},
      {fold, "CHECK: arith.addi", "failed"},
      {fold, "CHECK-NOT: arith.muli", "failed"},
      {fold, "OTHER: return", "failed"},
      {fold, "CHECK: [[UNDEFINED]]", "failed"},
      {fold + "--check-prefix A", "A: return\n// CHECK: absent", "passed"},
      {fold + "--check-prefixes=A,B", "A: return", "failed"},
      {fold + "--check-prefixes=A,B --allow-unused-prefixes", "A: return", "passed"},
      {fold + "--check-prefix=A,B", "A: return\n// B: return",
       engineVersion() == 22 ? "failed" : "passed"},
      {fold + "-DNAME=second", "CHECK: @[[NAME]]", "passed"},
      {fold + "--implicit-check-not='{{mul\\i}}'", "CHECK: @first", "failed"},
      {fold + "--implicit-check-not='{{a\\.ith}}'", "CHECK: @first", "passed"},
      {fold + "--match-full-lines", "CHECK: return", "failed"},
      {fold + "--strict-whitespace", "CHECK: func.func  @first", "failed"},
      {fold + "--ignore-case", "CHECK: FUNC.FUNC  @first", "passed"},
      {fold + "--enable-var-scope",
       "CHECK: [[M:module]]\n// CHECK-LABEL: @first\n// CHECK-NOT: [[M]]", "failed"},
      {"mlir-opt %s -o /dev/null | FileCheck %s", "CHECK-NOT: x", "failed"},
      {"mlir-opt %s -o /dev/null | FileCheck %s --allow-empty", "CHECK-NOT: x", "passed"},
      {"mlir-opt %s | FileCheck %S/beside.txt", "CHECK: module", "failed"},
      {"mlir-opt %s -mlir-print-op-generic | FileCheck %s", "CHECK: \"func.func\"", "passed"},
      {"mlir-opt %s -mlir-print-debuginfo -mlir-print-local-scope | FileCheck %s",
       "CHECK: return {{.*}} loc(\"/{{.*}}.mlir\":7:3)", "passed"},
      {"mlir-opt %s -split-input-file -cse | FileCheck %s",
       "CHECK: module\n// CHECK: // -{{----}}\n// CHECK: module\n// CHECK: muli\n// CHECK-NOT: "
       "muli",
       "passed"},
      {"mlir-opt %s -cse | mlir-opt -canonicalize | FileCheck %s", "CHECK-NOT: subi", "passed"},
      {"rm -f %t && mlir-opt %s -cse -o %t\n// RUN: FileCheck %s --input-file=%t",
       "CHECK-COUNT-2: muli", "failed"},
      {"mlir-opt <%s -cse >%t\n// RUN: FileCheck %s <%t", "CHECK: muli", "passed"},
      {"mlir-opt %s 2>%t | FileCheck %s\n// RUN: FileCheck %s <%t", "CHECK: module", "failed"},
      {"mlir-opt %s | not FileCheck %s", "CHECK: absent", "passed"},
      {"not mlir-opt %s | FileCheck %s", "CHECK: module", "failed"},
      {"mlir-opt %s -convert-to-llvm | mlir-translate -mlir-to-llvmir | FileCheck %s",
       "CHECK: define i32 @second", "passed"},
      {fold + "\n// XFAIL: *", "CHECK: absent", "expected-failure"},
      {fold + "\n// XFAIL: *", "CHECK: module", "failed"},
      {"mlir-opt %s -split-input-file -verify-diagnostics | FileCheck %s", "CHECK: @good", "passed",
       invalid},
      {"mlir-opt %s -split-input-file | FileCheck %s", "CHECK: @good", "failed", invalid},
      {"mlir-opt %s -split-input-file -verify-diagnostics | FileCheck %s", "CHECK: @good", "failed",
       invalid + "// expected-warning {{never}}\n"},
      {"not mlir-opt %s 2>&1 | FileCheck %s", "CHECK: .mlir:5:34: error: use of", "passed",
       invalid},
      {"not mlir-opt %s | FileCheck %s", "CHECK: error: use of", "failed", invalid},
      {"not --crash mlir-opt %s 2>&1 | FileCheck %s", "CHECK: error: use of", "failed", invalid}};

  RealLit lit;
  lit.folder.write("beside.txt", "CHECK: absent\n");
  std::vector<std::string> paths;
  for (const Case &each : cases)
    paths.push_back(lit.add("// RUN: " + each.command + "\n// " + each.checks + "\n" + each.ir));
  std::vector<std::string> real = lit.verdicts();
  for (auto [each, path, realVerdict] : llvm::zip_equal(cases, paths, real)) {
    INFO(each.command << "\n" << each.checks);
    CHECK(realVerdict == each.verdict);
    CHECK(verdictOf(path) == each.verdict);
  }
}

TEST_CASE("lit verdict: what cannot be reproduced is not checked, and says why") {
  auto [header, why] = GENERATE(table<std::string, std::string>({
      {"mlir-opt %s | sed s/module/x/ | FileCheck %s", "it runs sed"},
      {"mlir-opt %s | FileCheck %s --novel", "--novel"},
      {"mlir-opt %s | FileCheck %s --implicit-check-not=$X", "only a shell"},
      {"mlir-opt %s | FileCheck %s || true", "only a shell"},
      {"mlir-opt %s | env FILECHECK_OPTS=-v FileCheck %s", "under env"},
      {"mlir-opt %s -mlir-print-ir-tree-dir=%S/dumps | FileCheck %s", "--mlir-print-ir-tree-dir"},
      {"mlir-opt %s -o %S/written | FileCheck %s", "no temporary file"},
      {"not mlir-opt %s -test-novel 2>&1 | FileCheck %s", "--test-novel"},
      {"not mlir-opt %s -p 'builtin.module(novel)' 2>&1 | FileCheck %s", "another build"},
      {"mlir-opt %s -load-pass-plugin=%S/p.so | FileCheck %s", "loads a plugin"},
      {"mlir-opt %s -snapshot-op-locations=filename=%S/written | FileCheck %s", "--trust"},
      {"mlir-opt %s -host | FileCheck %s", "tilescope-opt"},
      {"other-opt %s | FileCheck %s", "--opt"},
      {"mlir-opt %s %flags | FileCheck %s", "%flags"},
      {"mlir-opt %s | FileCheck %s\n// RUN: false", "it runs false"},
      {"export A=b\n// RUN: mlir-opt %s | FileCheck %s", "export"},
      {"mlir-opt %s -o %t\n// RUN: sed -i d %t\n// RUN: FileCheck %s <%t", "it runs sed"},
      {"mlir-opt %s | FileCheck %s\n// REQUIRES: asserts", "REQUIRES"},
      {"mlir-opt %s | FileCheck %s\n// XFAIL: target=x", "XFAIL"},
      {"mlir-opt %s | FileCheck %s\n// RUN: mlir-opt %s\n// XFAIL: *", "another RUN line"},
      {"mlir-opt %s | FileCheck %s\n// NORUN: false", "RUN:"},
      {"mlir-opt %s -allow-unregistered-dialect | FileCheck %s\n\"test.op\"() : () -> ()",
       "test.op"},
  }));
  INFO(header);
  Scratch scratch;
  Result result = steps(
      scratch.write("t.mlir", "// RUN: " + header + "\n// CHECK: module\n" + twoChunks), {"--lit"});
  CHECK(jsonAt(result, "lit/verdict") == "not-checked");
  CHECK_HOLDS(jsonAt(result, "lit/reason"), why);
  CHECK(result.status == 3);
  CHECK_FALSE(llvm::sys::fs::exists(scratch.path("written")));
  CHECK_FALSE(llvm::sys::fs::exists(scratch.path("dumps")));
}

TEST_CASE("lit verdict: a failure names its CHECK line and its place in the output") {
  Scratch scratch;
  const std::string text = R"(// RUN: mlir-opt %s -split-input-file -cse | FileCheck %s
// RUN: mlir-opt %s -split-input-file | FileCheck %s
// CHECK-LABEL: @second
// CHECK-NEXT: arith.muli
// CHECK-NEXT: arith.muli <b>)";
  std::string path = scratch.write("t.mlir", text.substr(0, text.size() - 4) + twoChunks);
  Result result = steps(path);
  CHECK(jsonAt(result, "lit/verdict") == "failed");
  CHECK(jsonAt(result, "lit/line") == "5");
  std::string output = run({"mlir-opt", path, "-split-input-file", "-cse"}).out;
  size_t line = llvm::StringRef(output).split("arith.muli").first.count('\n') + 1;
  CHECK(jsonAt(result, "lit/output_line") == std::to_string(line));

  CHECK(result.status == 0);
  Result table = run({"tilescope", "steps", path, "--lit"});
  CHECK(table.status == 1);
  CHECK_HOLDS(table.out, "RUN line 1 of 2 fails at t.mlir:5: CHECK-NEXT: expected string not");
  CHECK_HOLDS(table.out, formatText("> {0,5} |     %0 = arith.muli", line));
  CHECK(steps(path, {"--run-line", "2", "--split", "2", "--lit"}).status == 0);
  CHECK_HOLDS(steps(scratch.write("bad.mlir", "// RUN: mlir-opt %s | FileCheck %s\nbad")).err,
              "The RUN line fails at bad.mlir:2");
  CHECK(verdictOf(path, {"-p", "canonicalize"}) == "not-checked");
  CHECK(jsonAt(onSource("steps", readFile(path), {"--json"}), "lit/verdict") == "not-checked");
  CHECK(jsonAt(onSource("steps", twoChunks, {"--json", "-p", "cse"}), "lit") == "null");

  path = scratch.write("t.mlir", text + twoChunks);
  std::string page = run({"tilescope", "report", path, "--no-check", "-o", "-"}).out;
  CHECK_HOLDS(page, "RUN line 1 of 2 fails at t.mlir:5");
  CHECK_HOLDS(page, "arith.muli &lt;b&gt;");
  CHECK_FALSE(llvm::StringRef(page).contains(scratch.path()));
}

TEST_CASE("lit verdict: lines that go on from one temporary file are judged apart") {
  Scratch scratch;
  std::string path = scratch.write("t.mlir", R"(// RUN: mlir-opt %s -cse -o %t
// RUN: mlir-opt %t -symbol-dce | FileCheck %s
// RUN: mlir-opt %t -canonicalize | FileCheck %s
// CHECK-NOT: subi)" + twoChunks);
  CHECK(verdictOf(path) == "failed");
  CHECK(verdictOf(path, {"--run-line", "2"}) == "passed");
}

TEST_CASE("lit verdict: --opt runs the user's tool in the place of the line's") {
  Scratch scratch;
  std::string tool = findProgram("mlir-opt");
  std::string header = "// RUN: my-opt %s -cse | FileCheck %s\n// CHECK: ";
  CHECK(verdictOf(scratch.write("a.mlir", header + "subi" + twoChunks), {"--opt", tool}) ==
        "passed");
  CHECK(verdictOf(scratch.write("b.mlir", header + "divi" + twoChunks), {"--opt", tool}) ==
        "failed");
}

TEST_CASE("lit verdict: the runner runs a file's code only once it is trusted") {
  SKIP_UNLESS(!findProgram("mlir-runner-22").empty(), "needs mlir-runner-22");
  auto [printed, verdict] =
      GENERATE(table<std::string, std::string>({{"42", "passed"}, {"43", "failed"}}));
  Scratch scratch;
  std::string path = scratch.write("t.mlir", R"(// DEFINE: %{run} = mlir-runner -e main \
// DEFINE:   -entry-point-result=void -shared-libs=%mlir_runner_utils,%mlir_c_runner_utils
// RUN: mlir-opt %s -convert-vector-to-llvm -convert-to-llvm | %{run} | FileCheck %s
func.func @main() {
  %c = arith.constant 42 : i32
  vector.print %c : i32
  return
}
// CHECK: )" + printed);
  CHECK(verdictOf(path) == "not-checked");
  CHECK(verdictOf(path, {"--trust"}) == verdict);
}

/// `text` with one of its CHECK lines changed, dropped, negated or repeated.
static std::string mutated(llvm::StringRef text, std::mt19937 &random) {
  std::vector<std::string> lines;
  std::vector<size_t> checks;
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    llvm::StringRef directive = line.ltrim("/ ").split(": ").first;
    if (line.ltrim().starts_with("//") && line.contains(": ") && directive == directive.upper() &&
        litKeywordOn(line).empty())
      checks.push_back(lines.size());
    lines.push_back(line.str());
  }
  std::string &line = lines[checks[random() % checks.size()]];
  size_t colon = line.find(": ");
  switch (random() % 4) {
  case 0:
    line[colon + 1 + random() % (line.size() - colon - 1)] = 'q';
    break;
  case 1:
    line = "//";
    break;
  case 2:
    line.insert(colon, "-NOT");
    break;
  default:
    line += "\n" + line;
  }
  return llvm::join(lines, "\n");
}

/// `text` with only one of its RUN lines left, each of which must be a single directive.
static std::string withOnlyRunLine(llvm::StringRef text, const RunDirective &kept) {
  std::string result = "// RUN: " + kept.text + "\n";
  for (llvm::StringRef line : llvm::split(text, '\n'))
    if (!line.contains("RUN:"))
      result += line.str() + "\n";
  return result;
}

TEST_CASE("lit verdict: other projects' tests, and mutations of them, get lit's verdict") {
  std::optional<std::string> corpus = publicCorpus();
  SKIP_UNLESS(corpus, "needs the public corpus");
  std::mt19937 random(17);
  RealLit lit;
  std::vector<std::string> paths;
  for (const std::string &file : filesBelow(*corpus)) {
    std::string text = readFile(file);
    for (const RunDirective &directive : readDirectives(text).runs) {
      llvm::StringRef command = llvm::StringRef(directive.text).ltrim();
      command.consume_front("not ");
      if (!command.starts_with("mlir-opt") || !command.contains("FileCheck") ||
          command.contains("run"))
        continue;
      paths.push_back(lit.add(withOnlyRunLine(text, directive)));
      paths.push_back(lit.add(mutated(readFile(paths.back()), random)));
    }
  }
  std::map<std::string, int> counts;
  for (auto [path, real] : llvm::zip_equal(paths, lit.verdicts())) {
    std::string ours = verdictOf(path);
    ++counts[ours];
    INFO(readFile(path).substr(0, 300));
    CHECK((ours == real || ours == "not-checked"));
  }
  CHECK(counts["passed"] >= 10);
  CHECK(counts["failed"] >= 10);
}
