#include "core/model/Machine.h"
#include "test/support/RowMaximum.h"
#include "test/ui/Ui.h"

using namespace tilescope::test;

namespace {

bool canRun() { return Ui::available() && tilescope::Machine::host().has("avx2"); }
constexpr const char *needs = "needs Xvfb, xdotool and AVX2";

} // namespace

TEST_CASE("speed pane: a finding leads to its loop, its source line and its instructions") {
  SKIP_UNLESS(canRun(), needs);
  Ui ui({sourcePath("test/cases/slow/spills.mlir"), "--target", "haswell", "--view", "speed"});
  CHECK_FALSE(ui.has("time"));
  ui.click("Profile it");
  CHECK(ui.text("selected step") == "1");
  CHECK_HOLDS(ui.text("time"), "GFLOP/s");
  CHECK_HOLDS(ui.text("finding 0"), "spills");
  CHECK_HOLDS(ui.text("loop counts"), "12 multiplies");

  ui.click("finding 0");
  std::string line = ui.text("selected line");
  CHECK_HOLDS(ui.text("ir line " + line), "scf.for");
  CHECK_HOLDS(ui.text("ir note " + line), "%");

  ui.click("Its code");
  CHECK(ui.text("pane") == "assembly");
  CHECK_HOLDS(ui.text("assembly note"), "of the time");
  CHECK_HOLDS(ui.everything(), "# reload");

  ui.click("tab source");
  CHECK_HOLDS(ui.text("source note 9"), "%");
  // The shares are those of one step.
  ui.click("step 0");
  CHECK_FALSE(ui.has("source note 9"));
}

TEST_CASE("speed pane: timings outlast a save of the file, and go with its trace") {
  SKIP_UNLESS(canRun(), needs);
  Scratch scratch;
  std::string source = readFile(sourcePath("test/cases/slow/copies.mlir"));
  Ui ui({scratch.write("a.mlir", source), "--target", "haswell", "--do", "run.profile"});
  CHECK_HOLDS(ui.text("summary"), "The inner loop is clean");

  scratch.write("a.mlir", source.replace(source.find("[6, 16, 0]"), 10, "[2, 16, 0]"));
  ui.waitFor("Profile it");
  CHECK(ui.has("version 1"));
  ui.key("F9");
  CHECK_HOLDS(ui.text("version 2"), "[2, 16, 0]");
  CHECK(ui.has("version 1"));

  ui.key("ctrl+s");
  ui.waitFor("dialog", "Save the trace");
  ui.key("ctrl+a");
  ui.type(scratch.path("a.trace"));
  ui.key("Return");
  ui.waitFor("notice", "Saved");
  Ui reopened({scratch.path("a.trace"), "--view", "speed"});
  reopened.click("Versions");
  CHECK(reopened.has("version 1"));
  CHECK_HOLDS(reopened.text("version 2"), "[2, 16, 0]");
}

TEST_CASE("speed pane: a click on the ladder goes to its step") {
  SKIP_UNLESS(canRun(), needs);
  Ui ui({sourcePath("samples/tiling.mlir"), "--do", "run.ladder"});
  CHECK_HOLDS(ui.text("ladder"), "affine-loop-tile");
  ui.click("ladder part 0[1]");
  CHECK(ui.text("selected step") == "1");
  ui.click("Roofline");
  CHECK_HOLDS(ui.text("ladder"), "memory: ");
}

TEST_CASE("speed pane: a step loses its speed once Check finds it wrong") {
  SKIP_UNLESS(canRun(), needs);
  Scratch scratch;
  Ui ui({scratch.write("a.mlir", paddedRowMaximum()), "--do", "run.profile"});
  CHECK_HOLDS(ui.text("time"), "GFLOP/s");
  ui.key("F5");
  CHECK(ui.text("verdict") == "same as the input on this data");
  ui.key("F7");
  ui.click("Use the usual inputs");
  CHECK(ui.text("verdict") == "same on this data, but it fails Check");
  CHECK_FALSE(ui.has("speed"));
  ui.click("tab speed");
  CHECK_HOLDS(ui.text("time"), "no speed: Check has found");
  ui.click("Versions");
  CHECK_HOLDS(ui.text("version 1"), "no speed");
}
