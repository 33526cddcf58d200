#include "test/ui/Ui.h"

using namespace tilescope::test;

TEST_CASE("window: Why has the reason of a pattern in the user's own tool") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Ui ui({sourcePath("test/cases/own/doubling.mlir"), "-p", "example-lower", "--opt",
         findProgram("own-opt"), "--step", "1", "--do", "why.patterns"});
  ui.click("example.double (line 3)");
  CHECK(ui.text("reason of DoubleToAdd") == "only integers are doubled");
}
