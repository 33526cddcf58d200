#include "test/ui/Ui.h"

using namespace tilescope::test;

TEST_CASE("sme window: the ZA picture follows the pointer, and the chart leads to the IR") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  {
    Ui ui({sourcePath("samples/sme/masked_load.mlir"), "--svl", "128", "--step", "0", "--view",
           "layout"});
    ui.hover("layout grid 0", 2.5 / 4, 9.5 / 16);
    CHECK_HOLDS(ui.text("tooltip"), "ZA1.S[2, 2]: row 9 of ZA, bytes 8-11");
    ui.click("layout grid 0", 2.5 / 4, 9.5 / 16);
    ui.hover("layout grid 1", 0.9, 0.9);
    CHECK_HOLDS(ui.text("tooltip"), "ZA1.S[3, 3]: row 13 of ZA");
  }
  Ui ui({sourcePath("samples/sme/spills.mlir"), "--step", "tile-sme-allocate-tiles", "--view",
         "layout"});
  ui.hover("layout part 1[0]", 0.5, 0.05);
  CHECK_HOLDS(ui.text("tooltip"), "spills, because ZA holds");
  std::string before = ui.text("selected line");
  ui.click("layout part 1[0]", 0.5, 0.05);
  CHECK(ui.text("selected line") != before);
}
