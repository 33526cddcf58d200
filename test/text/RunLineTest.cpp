#include "core/text/lit/RunLine.h"

#include "test/support/Test.h"

#include "llvm/ADT/StringExtras.h"

using namespace tilescope;

/// Each line's pipeline, or `?` where it has a problem, with its entry after an `@`.
static std::string summaryOf(const std::string &commands) {
  std::vector<std::string> parts;
  for (const RunLine &line : readRunLines("// RUN: " + commands))
    parts.push_back((line.problem.empty() ? line.pipeline : "?") +
                    (line.entry.empty() ? "" : "@" + line.entry));
  return llvm::join(parts, " / ");
}

TEST_CASE("RUN lines: passes are chained only where the IR flows from one command to the next") {
  auto [commands, summary] = GENERATE(table<std::string, std::string>({
      {"mlir-opt -a <%s | FileCheck %s", "a"},
      {"mlir-opt < %s -a", "a"},
      {"mlir-opt -a<%s>%t; mlir-opt -b<%t", "a,b"},
      {"cat %s | mlir-opt -a 2>&1 | tee %t | mlir-opt -b 2>/dev/null", "a,b"},
      {"mlir-opt %s -a | FileCheck %s && mlir-opt %s -b | FileCheck %s", "a / b"},
      {"mlir-opt %s -a; mlir-opt %s -b || mlir-opt %s -c", "a / b / c"},
      {"mlir-opt %s -a -o %t && mlir-opt %t -b", "a,b"},
      {"mlir-opt %s -a -o=%t.1 && mlir-opt %s -b > %t.2 && mlir-opt %t.1 -c", "a,c / b"},
      {"mlir-opt %s -a > %t\n// RUN: mlir-opt %t -b\n// RUN: mlir-opt %t -c", "a,b / a,c"},
      {"mlir-opt %s -a -o %t; mlir-opt %s -b; mlir-runner %t -e f", "a@f / b"},
      {"mlir-opt %s -a && mlir-opt %S/other.mlir -b", "a / ?"},
      {"mlir-opt %S/other.mlir -o %t && mlir-opt %s -a", "a"},
      {"mlir-opt %s -a | grep -v x | mlir-opt -b", "?"},
      {"mlir-opt %s -a | mlir-translate -mlir-to-llvmir | lli -entry-function=f", "a@f"},
      {"mlir-opt %s -a='type=vector<4xf32> s=a;b|c'", "a{type=vector<4xf32> s=a;b|c}"},
      {"mlir-opt %s \\\r// RUN: -a\r// RUN: mlir-opt %s -b\rmodule {}", "a / b"},
  }));
  INFO(commands);
  CHECK(summaryOf(commands) == summary);
}
