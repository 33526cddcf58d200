#include "test/ui/Ui.h"

using namespace tilescope::test;

TEST_CASE("window: the Trust button runs what was refused, also with --opt") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  std::string written = scratch.path("written");
  std::vector<std::string> arguments{
      scratch.write("a.mlir", "// RUN: mlir-opt %s --snapshot-op-locations=filename=" + written +
                                  "\nfunc.func private @declared()\n")};
  if (GENERATE(false, true))
    arguments.insert(arguments.end(), {"--opt", findProgram("mlir-opt")});
  Ui ui(arguments);
  CHECK_HOLDS(ui.text("problem 0"), "writes a file");
  CHECK(readFile(written).empty());
  ui.click("Trust this file and run it");
  CHECK(!ui.has("Trust this file and run it"));
  CHECK_HOLDS(readFile(written), "@declared");
}
