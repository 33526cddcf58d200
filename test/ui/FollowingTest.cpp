#include "test/ui/Ui.h"

using namespace tilescope::test;

TEST_CASE("following: stepping from a convolution stays on its arithmetic") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Ui ui({sourcePath("test/cases/inside/convolution.mlir"), "-p", "host{target=haswell}",
         "--printed-line", "6"});
  auto selected = [&] { return ui.text("ir line " + ui.text("selected line")); };
  CHECK_HOLDS(selected(), "linalg.conv_2d");
  ui.key("ctrl+Down");
  CHECK_HOLDS(selected(), "linalg.generic");
  ui.key("End");
  CHECK_HOLDS(selected(), "llvm.intr.fmuladd");
}
