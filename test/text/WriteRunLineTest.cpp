#include "core/text/lit/WriteRunLine.h"

#include "core/text/lit/RunLine.h"
#include "test/support/Test.h"

using namespace tilescope;

TEST_CASE("a written RUN line names the tool that has its passes, and reads back") {
  OptInvocation invocation{{{{"func.func"}, "canonicalize", "max-iterations=1 top-down=0"}}};
  std::string line = writeRunLine(invocation, "| FileCheck %s");
  CHECK(line == "// RUN: mlir-opt %s --pass-pipeline='builtin.module(func.func(canonicalize{"
                "max-iterations=1 top-down=0}))' | FileCheck %s\n");
  CHECK(readRunLines(line).front().pipeline == passListText(invocation.passes));
  CHECK(writeRunLine({{{{}, "tile-x"}}}) ==
        "// RUN: tilescope-opt %s --pass-pipeline='builtin.module(tile-x)'\n");
}

TEST_CASE("a written RUN line keeps users' text from lit and from the shell") {
  OptInvocation invocation{.dialects = {.passPlugins = {"a%s;\nb.so"}},
                           .tool = "my tools/it's-opt",
                           .flags = {"--x=$y"}};
  CHECK(writeRunLine(invocation) ==
        "// RUN: 'my tools/it'\\''s-opt' --load-pass-plugin='a%%s; b.so' %s '--x=$y'\n");
}
