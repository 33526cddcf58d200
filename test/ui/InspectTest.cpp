#include "test/ui/Ui.h"

using namespace tilescope::test;

static std::string caseFile(const std::string &name) {
  return sourcePath("test/cases/inside/" + name + ".mlir");
}

TEST_CASE("inspect: the Why pane gives a reason, and the culprit of a crash") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  {
    Ui ui({caseFile("too-many-rows"), "--step", "1", "--view", "why"});
    ui.click("vector.contract (line 3)");
    CHECK(ui.text("reason of ContractionToAMX") == "Invalid operand shape");
    ui.click("Find passes that lower it");
    ui.click("tile-contract-to-dot");
    CHECK(ui.text("selected step") == "2");
  }
  Ui ui({caseFile("amx-operand-from-tensor"), "--step", "1", "--view", "why"});
  CHECK_HOLDS(ui.text("why fault"), "crashes in ContractionToAMX");
}

TEST_CASE("inspect: the Why pane lists ops that read alike once") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Ui ui({sourcePath("samples/matmul_bf16.mlir"), "--step", "canonicalize", "--view", "why"});
  CHECK_HOLDS(ui.text("others like scf.for (line 4)"), "like it");
}

TEST_CASE("inspect: break on a pattern, then follow an op back to its source") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Ui ui({caseFile("two-functions"), "-p", "linalg-generalize-named-ops,cse"});
  ui.key("ctrl+b");
  ui.type("linalg.generic");
  ui.key("Return");
  CHECK(ui.text("selected step") == "1.2");
  ui.click("step 2");
  ui.click("ir line 9");
  ui.command("Lineage of this op");
  CHECK_HOLDS(ui.text("origin"), "linalg.matmul (line 6)");
}

TEST_CASE("inspect: an edit goes on as a new run, and is not lost unasked") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  std::string source = readFile(caseFile("two-functions")), file = scratch.write("a.mlir", source);
  Ui ui({file, "-p", "canonicalize,cse", "--step", "1"});
  ui.key("ctrl+e");
  ui.key("ctrl+Home Down Down Home");
  ui.type("func.func private @added() ");
  ui.key("Escape");
  ui.key("ctrl+e");
  CHECK_HOLDS(ui.text("editor"), "@added");
  ui.click("Continue from here");
  CHECK(ui.text("runs compared") == "different final IR, first at row 1");
  ui.key("ctrl+q");
  CHECK(ui.text("dialog") == "Unsaved work");
  CHECK(readFile(file) == source);
}
