#include "core/model/LineText.h"
#include "core/text/EditorCommand.h"
#include "core/text/PipelinePatch.h"
#include "core/text/PipelineText.h"
#include "core/text/TextPatch.h"
#include "core/text/TrustedParts.h"
#include "test/support/Test.h"

#include "llvm/ADT/StringExtras.h"

#include <random>

using namespace tilescope;
using namespace tilescope::test;

TEST_CASE("lines: a message's citations are found, and other numbers are not") {
  auto cited = [](llvm::StringRef message) {
    std::string all;
    for (const LineMention &each : lineMentionsIn(message))
      all += (each.printed ? "printed" : each.file.str()) + ":" + std::to_string(each.line) + " ";
    return all;
  };
  CHECK(cited("Line 3: dpas at line 18 (printed line 7)") == ":3 :18 printed:7 ");
  CHECK(cited("line 12 of kernel.py. See a/b.mlir:4:9: error") == "kernel.py:12 a/b.mlir:4 ");
  CHECK(cited("line 12 of the script") == ":12 ");
  CHECK(cited("RUN line 2, output line 3, cache line 4, pipeline 5, line 0, 12:30:01").empty());
}

TEST_CASE("editor: each is told the line in its own way, and a path stays one word") {
  auto command = [](llvm::StringRef setting) {
    return llvm::join(editorCommand(setting, "/my {line}; x.mlir", 7).words, "|");
  };
  CHECK(command("vim") == "vim|+7|/my {line}; x.mlir");
  CHECK(command("/bin/code -r") == "/bin/code|-r|--goto|/my {line}; x.mlir:7");
  CHECK(command("'my ed' -l{line} {file}") == "my ed|-l7|/my {line}; x.mlir");
  CHECK(editorCommand("vim", "a", 1).needsTerminal);
  CHECK(!editorCommand("code", "a", 1).needsTerminal);
}

TEST_CASE("patch: `patch` makes the new text of the old by our unified diff") {
  SKIP_UNLESS(!findProgram("patch").empty(), "needs patch");
  Scratch scratch;
  std::mt19937 random(7);
  for (int round = 0; round < 40; ++round) {
    std::string before = "top\n", after = round % 4 ? before : "";
    for (size_t count = random() % 30; count > 0; --count) {
      std::string line = std::string(random() % 3, char('a' + random() % 3)) + "\n";
      before += random() % 8 ? line : "";
      after += random() % 8 ? line : "";
    }
    before += round % 3 ? "old\n" : "old";
    after += round % 5 ? "new\n" : "new";
    std::string patch = unifiedDiff("f", Snapshot(before), Snapshot(after));
    INFO(patch);
    std::string file = scratch.write("f", before);
    REQUIRE(run({"patch", "--fuzz=0", file}, patch).status == 0);
    CHECK(readFile(file) == after);
  }
}

TEST_CASE("patch: a change to one chunk leaves the others alone") {
  CHECK(withChanges(Snapshot("a\r\n// -----\r\nb\r\nc\r\n// -----\r\nb\r\n"),
                    Snapshot("\n\nb\nc\n"), Snapshot("\n\nx\ny\nc\n")) ==
        "a\r\n// -----\r\nx\r\ny\r\nc\r\n// -----\r\nb\r\n");
}

TEST_CASE("patch: a RUN line changes as little as it can") {
  auto patched = [](llvm::StringRef file, const char *pipeline, uint32_t runLine = 1) {
    return unwrap(withRunLine(file, ".", runLine, {.passes = unwrap(splitPipeline(pipeline))}))
        .text;
  };
  const char *two = "canonicalize{max-iterations=2}";
  CHECK(patched("// RUN: mlir-opt %s -canonicalize=max-iterations=1 | FileCheck %s\n", two) ==
        "// RUN: mlir-opt %s -canonicalize=max-iterations=2 | FileCheck %s\n");
  CHECK(patched("// RUN: mlir-opt %s -canonicalize=\"max-iterations=1\"\n", "canonicalize") ==
        "// RUN: mlir-opt %s -canonicalize\n");
  CHECK(
      patched("// RUN: mlir-opt %s -canonicalize\n// RUN: mlir-opt %s -canonicalize\n", two, 2) ==
      "// RUN: mlir-opt %s -canonicalize\n// RUN: mlir-opt %s -canonicalize='max-iterations=2'\n");
  CHECK(patched("// RUN: mlir-opt %s -pass-pipeline='builtin.module(cse)' -o %t\n", "sccp,cse") ==
        "// RUN: mlir-opt %s -pass-pipeline='builtin.module(sccp,cse)' -o %t\n");
  std::string added = patched("// RUN: mlir-opt %s -cse | FileCheck %s\n", "sccp,cse");
  CHECK(llvm::StringRef(added).ends_with("\n// RUN: mlir-opt %s -cse | FileCheck %s\n"));
  CHECK_HOLDS(added, "sccp");
}

TEST_CASE("trust: it outlasts an edit of the ops, and not one of what the file runs") {
  auto parts = [](const std::string &text) { return trustedParts({text}); };
  std::string runLine = "// RUN: mlir-opt %s --cse\n";
  CHECK(parts(runLine + "%a = x.y\n") == parts(runLine + "// Now z.\n%a = x.z\n"));
  CHECK(parts(runLine) != parts("// RUN: mlir-opt %s --snapshot-op-locations\n"));
  CHECK(parts(runLine) != parts(runLine + "%a = transform.apply_registered_pass \"p\" to %b\n"));
  CHECK(parts("{-# pipeline: \"cse\" #-}") != parts("{-# pipeline: \"sccp\" #-}"));
}
