#include "test/ui/Ui.h"

using namespace tilescope::test;

TEST_CASE("pipeline window: flags choose passes and entry, and what did not run is said") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  std::string file = scratch.write("a.mlir", R"(// RUN: their-opt %s -their-pass
func.func @f(%x: i32) -> i32 { return %x : i32 }
)");
  {
    Ui ui({file, "--do", "run.check"});
    CHECK_HOLDS(ui.text("check"), "No verdict");
    CHECK(!llvm::StringRef(ui.text("step 1")).contains("same"));
  }
  {
    Ui ui({file, "-cse", "-e", "absent", "--do", "run.check"});
    CHECK_HOLDS(ui.text("check"), "absent");
  }
  Ui ui({file, "-pass-pipeline=gpu.module(cse)", "--do", "run.check"});
  CHECK_HOLDS(ui.text("check"), "Undecided");
  CHECK_HOLDS(ui.everything(), "gpu.module(cse) ran on no op");
}
