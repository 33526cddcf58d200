#include "test/cli/Toy.h"
#include "test/ui/Ui.h"

using namespace tilescope::test;

TEST_CASE("toy target: the window has its menu entry, its figure and its conflict") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch folder;
  Ui ui({folder.write("toy.mlir", toySource), "--allow-unregistered-dialect", "-p", "none"}, {},
        toyProgram());
  ui.click("pipeline");
  CHECK(ui.text("abacus") == "Beads on wires");
  ui.click("abacus");
  ui.waitFor("pipeline", "abacus");
  ui.waitFor("problem 0", "wires of 5 meet wires of 3");
  ui.waitFor("layout", "15 beads");
}
