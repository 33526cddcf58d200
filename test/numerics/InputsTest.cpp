#include "core/protocol/TraceFile.h"
#include "core/session/queries/RunComparison.h"
#include "core/text/PipelineText.h"
#include "core/text/lit/LitTest.h"
#include "core/text/lit/RunLine.h"
#include "core/text/logs/LogImport.h"
#include "test/support/Test.h"

#include <random>

using namespace tilescope;
using namespace tilescope::test;

TEST_CASE("inputs: a pipeline comes back from its passes") {
  std::string text = "a{x={1,2} y=f(g)},gpu.module(b,gpu.func(c),d),e";
  std::vector<PassSpec> passes = unwrap(splitPipeline(" builtin.module( " + text + " )"));
  REQUIRE(passes.size() == 5);
  CHECK(passes[2].text() == "gpu.module(gpu.func(c))");
  CHECK(passListText(passes) == text);
  CHECK(splitOptions(passes[0].options).size() == 2);
}

TEST_CASE("inputs: RUN lines follow continuations, definitions and pipes") {
  std::vector<RunLine> lines = readRunLines(R"(
// DEFINE: %{compile} = mlir-opt %s \
// DEFINE:   -cse --canonicalize="max-iterations=3 top-down=false" 2>&1 |\
// DEFINE: mlir-opt-22 --pass-pipeline 'builtin.module(func.func(sccp))' -o %t
// DEFINE: %{entry} = first
// DEFINE: %{run} = mlir-runner %t -e %{entry} -shared-libs=other.so
// RUN: rm -f %t && %{compile}
// RUN: %{run} | FileCheck %s
// REDEFINE: %{entry} = second
// RUN: not env A=1 %{compile} -split-input-file -mlir-timing && %{run}
// RUN: their-run %s -e forward
)");
  REQUIRE(lines.size() == 3);
  CHECK(lines[0].pipeline == "cse,canonicalize{max-iterations=3 top-down=false},func.func(sccp)");
  CHECK(lines[0].entry == "first");
  CHECK(lines[1].pipeline == lines[0].pipeline);
  CHECK(lines[1].entry == "second");
  CHECK(lines[1].splitMarker == "// -----");
  CHECK(lines[2].entry == "forward");
  CHECK_HOLDS(lines[2].problem, "their-run");
  CHECK_HOLDS(readRunLines("// DEFINE: %{a} = %{a}%{a}\n// RUN: mlir-opt %s %{a}").at(0).problem,
              "never end");
}

TEST_CASE("inputs: expectations point at their lines") {
  std::vector<Expectation> found =
      readExpectations("// expected-error @below {{a}}\n// expected-warning-re @+1 {{b {{[0-9]+}} "
                       "c}}\nop\n// expected-remark @above {{d}}\n");
  REQUIRE(found.size() == 3);
  for (const Expectation &each : found)
    CHECK(each.line == 3);
  CHECK(found[1].matches({Severity::Warning, "b 42 c", {"f", 3, 1}}));
  CHECK(!found[1].matches({Severity::Warning, "b x c", {"f", 3, 1}}));
}

TEST_CASE("inputs: every form of dump header gives its pass") {
  auto [line, pass] = GENERATE(table<std::string, std::string>({
      {"*** IR Dump After CSE ***", "CSE"},
      {"// *** IR Dump After mlir::(anonymous namespace)::Foo Failed ***",
       "mlir::(anonymous namespace)::Foo"},
      {"// -----// IR Dump Before Some Pass //----- //", "Some Pass"},
      {"// -----// IR Dump After (anonymous namespace)::X Failed (x-y) ('func.func' operation: @a) "
       "//----- //",
       "x-y"},
      {"// -----// IR Dump After CSE: cse ('builtin.module' operation) //----- //", "cse"},
      {"// -----// IR Dump After a::B Failed: tile{sizes={1, 2} f=(g) h: i} //----- //", "tile"},
      {"; *** IR Dump After InstCombinePass on [module] ***", "InstCombinePass"},
  }));
  INFO(line);
  std::optional<DumpHeader> header = parseDumpHeader(line);
  REQUIRE(header);
  CHECK(header->pass.str() == pass);
  CHECK(header->failed == llvm::StringRef(line).contains(" Failed"));
  CHECK(header->before == llvm::StringRef(line).contains("Before"));
}

TEST_CASE("inputs: functions of an unknown dialect are put back into their module") {
  auto log = std::make_shared<DumpLog>();
  log->append(llvm::MemoryBuffer::getMemBufferCopy(R"(// -----// IR Dump After A (a) //----- //
#blocked = #ttg.blocked<{order = [1, 0]}>
module {
  tt.func @one(%x: tensor<4xf32, #blocked>) {
    tt.return
  }
  tt.func @two() {
    tt.return
  }
}

// -----// IR Dump After B (b) //----- //
tt.func @one(%x: tensor<4xf32, #ttg.blocked<{order = [1, 0]}>>) {
  tt.return
}

k.py:3:7: warning: slow
// -----// IR Dump After C (c) //----- //
// -----// IR Dump After B (b) //----- //
tt.func @two() {
  tt.print
  tt.return
}
)"));
  Trace trace = unwrap(importLog(log, "log"));
  REQUIRE(trace.steps.size() == 5);
  CHECK(!trace.steps[2].changed);
  CHECK(!trace.steps[3].ir);
  CHECK(trace.steps[3].diagnostics.back().position.line == 3);
  CHECK_HOLDS(trace.steps[4].ir->text().str(),
              "#blocked>) {\n    tt.return\n  }\n  tt.func @two() {\n    tt.print\n");
}

static Trace traceOf(const std::vector<std::pair<std::string, std::string>> &steps) {
  Trace trace;
  trace.program.source.bytes = steps.front().second;
  for (const auto &[name, text] : steps) {
    if (!trace.steps.empty())
      trace.program.passes.push_back({{}, name});
    trace.steps.push_back(
        {.name = name, .status = StepStatus::Ok, .ir = std::make_shared<Snapshot>(text)});
  }
  return trace;
}

TEST_CASE("inputs: a damaged trace gives the steps that are whole and names the others") {
  Trace original = traceOf({{"input", "zero\n"}, {"a", "one\n"}, {"b", "two\n"}, {"c", "three\n"}});
  std::string bytes = TraceWriter().finish(original);
  std::mt19937 random(5);
  for (int round = 0; round < 200; ++round) {
    std::string damaged = bytes;
    size_t at = 40 + random() % (bytes.size() - 40);
    if (round % 2)
      damaged.resize(at);
    else
      damaged[at] ^= 0x10;
    std::optional<Trace> read =
        llvm::expectedToOptional(readTrace(llvm::MemoryBuffer::getMemBufferCopy(damaged)));
    if (!read) {
      CHECK(round % 2);
      continue;
    }
    CHECK(read->choice.notes.size() == 1);
    size_t whole = 0;
    for (auto [step, was] : llvm::zip(read->steps, original.steps)) {
      whole += step.ir != nullptr;
      CHECK((!step.ir || step.ir->text() == was.ir->text()));
    }
    CHECK((round % 2 || whole >= 3));
  }
}

TEST_CASE("inputs: two runs line up by their passes") {
  Trace left = traceOf({{"input", "0"}, {"a", "1"}, {"b", "2"}, {"c", "3"}});
  std::vector<StepPair> pairs =
      compareRuns(left, traceOf({{"input", "0"}, {"a", "1"}, {"c", "4"}}));
  REQUIRE(pairs.size() == 4);
  CHECK(!pairs[1].differs);
  CHECK((pairs[2].left == 2U && !pairs[2].right && pairs[2].differs));
  CHECK((pairs[3].left == 3U && pairs[3].right == 2U));

  pairs = compareRuns(left, traceOf({{"input", "edited"}, {"c", "3"}}));
  REQUIRE(pairs.size() == 4);
  CHECK((pairs[2].left == 2U && pairs[2].right == 0U && pairs[2].differs));
  CHECK(!pairs[3].differs);
}
