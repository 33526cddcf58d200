#include "test/ui/Ui.h"

using namespace tilescope::test;

TEST_CASE("xegpu: in the window a conflict is listed, repaired by a click, and then checks out") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Ui ui({sourcePath("samples/xegpu_conflict.mlir")});
  CHECK_HOLDS(ui.text("problem 0"), "subgroup conflict");
  ui.click("problem 0");
  CHECK(ui.text("selected step") == "0");
  CHECK_HOLDS(ui.text("layout"), "2048 of 4096 elements change subgroup");
  ui.hover("layout grid 2", 0.75, 0.25);
  ui.waitFor("tooltip", "Wants: subgroup 1");

  ui.click("Change load_nd at line 18 to sg [2, 2] x [32, 32] (moves nothing)");
  ui.waitFor("pipeline", "tile-xegpu-repair");
  CHECK(ui.text("selected step") == "1");
  CHECK_HOLDS(ui.everything(), "Repaired by step 1: addf wants");
  CHECK(!llvm::StringRef(ui.everything()).contains("subgroup conflict"));
  CHECK(!ui.has("Change load_nd at line 18 to sg [2, 2] x [32, 32] (moves nothing)"));
  ui.key("F7");
  CHECK_HOLDS(ui.text("check"), "Every step gives the input's results");
}

TEST_CASE("xegpu: a second repair builds on the first, whichever step is selected") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Ui ui({sourcePath("test/cases/xegpu/attention-two-conflicts.mlir"), "-p", "tile-xegpu-repair"});
  CHECK(ui.text("selected step") == "0");
  CHECK_HOLDS(ui.text("problem 0"), "subgroup conflict: divf");
  ui.click("Convert here (8 KiB cross subgroups, through shared local memory)");
  CHECK(ui.text("selected step") == "2");
  CHECK(!llvm::StringRef(ui.everything()).contains("subgroup conflict"));
}

TEST_CASE("xegpu: a click isolates a subgroup, and the inner panels follow it") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Ui ui({sourcePath("samples/xegpu_gemm.mlir"), "-p", "none", "--printed-line", "10", "--value",
         "%3"});
  ui.click("layout grid 0", 0.9, 0.9);
  CHECK_HOLDS(ui.text("layout"), "32x32 at [32, 96]");
  CHECK(ui.text("subgroup") == "7");
}
