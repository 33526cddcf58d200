#include "test/ui/Ui.h"

using namespace tilescope::test;

TEST_CASE("window: the Why pane says that ops stayed only where they did") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  std::string file = scratch.write("a.mlir", R"(func.func @f(%c: i1, %m: memref<3xi1>) {
  affine.for %i = 0 to 3 {
    scf.if %c { memref.store %c, %m[%i] : memref<3xi1> }
  }
  return
})");
  Ui ui({file, "-p", "canonicalize,convert-scf-to-cf", "--step", "2", "--view", "why"});
  CHECK(ui.text("why heading") == "Ops before this pass");
  ui.click("step 1");
  CHECK(ui.text("why heading") == "Ops that stayed");
  ui.click("step 0");
  CHECK(ui.text("why heading") == "Ops of the input");
}
