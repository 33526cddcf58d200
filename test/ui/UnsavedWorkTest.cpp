#include "test/ui/Ui.h"

using namespace tilescope::test;

namespace {

constexpr const char *needsDisplay = "needs Xvfb and xdotool";
const std::string source = "func.func @f(%a: i32) -> i32 {\n  return %a : i32\n}\n";

void typeAnEdit(Ui &ui) {
  ui.key("ctrl+e");
  ui.waitFor("editor");
  ui.key("ctrl+Home Down Home");
  ui.type("func.func private @added() ");
}

} // namespace

TEST_CASE("unsaved: the question is drawn over the IR editor, which comes back with its edit") {
  SKIP_UNLESS(Ui::available(), needsDisplay);
  Scratch scratch;
  Ui ui({scratch.write("a.mlir", source), "-p", "cse"});
  typeAnEdit(ui);
  scratch.write("a.mlir", "func.func private @fromDisk()\n");
  ui.waitFor("dialog", "Unsaved work");
  CHECK_HOLDS(ui.text("question"), "a.mlir has changed on disk");
  ui.click("Keep it");
  CHECK_HOLDS(ui.text("editor"), "@added");

  ui.close();
  ui.waitFor("question", "Quitting would discard your edits to step 0");
  ui.key("Escape");
  CHECK_HOLDS(ui.text("editor"), "@added");

  ui.click("Save as…");
  ui.waitFor("dialog", "Save the edited IR");
  ui.close();
  ui.waitFor("dialog", "Unsaved work");
  ui.click("Keep it");
  CHECK(ui.text("dialog") == "Save the edited IR");
  ui.click("file name");
  ui.key("ctrl+a");
  ui.type(scratch.path("a.mlir/edited.mlir"));
  ui.key("Return");
  ui.waitFor("notice", "edited.mlir");
  ui.click("Dismiss");
  CHECK(!ui.has("notice"));
  CHECK_HOLDS(ui.text("editor"), "@added");

  ui.close();
  ui.click("Discard");
  CHECK(ui.waitForExit() == 0);
}

TEST_CASE("unsaved: an edit that runs hold is asked about when the last of them goes") {
  SKIP_UNLESS(Ui::available(), needsDisplay);
  Scratch scratch;
  Ui ui({scratch.write("a.mlir", source), "-p", "cse"});
  typeAnEdit(ui);
  ui.click("Continue from here");
  ui.waitFor("runs compared");
  ui.click("tab layout");
  ui.waitFor("ir line 2", "@added");
  ui.key("ctrl+r");
  CHECK(!ui.has("dialog"));
  CHECK_HOLDS(ui.text("ir line 2"), "@added");

  // To discard a draft is not to give up the run.
  typeAnEdit(ui);
  ui.key("Escape ctrl+r");
  ui.click("Discard");
  ui.key("ctrl+w");
  CHECK_HOLDS(ui.text("question"), "the edited step 0");
  ui.click("Keep it");

  ui.key("ctrl+Next ctrl+w");
  CHECK(!ui.has("dialog"));
  CHECK_HOLDS(ui.text("ir line 2"), "@added");
  ui.key("ctrl+q");
  CHECK_HOLDS(ui.text("question"), "the edited step 0");
}

TEST_CASE("unsaved: what is typed into the pipeline editor outlasts Escape") {
  SKIP_UNLESS(Ui::available(), needsDisplay);
  Scratch scratch;
  Ui ui({scratch.write("a.mlir", source), "-p", "cse"});
  std::string typed = "cse";
  for (const char *more : {",canonicalize", ",func.func("}) {
    ui.key("ctrl+shift+e");
    ui.click("pipeline text", 0.9);
    ui.type(more);
    ui.key("Escape ctrl+q");
    CHECK_HOLDS(ui.text("question"), "your changes to the pipeline");
    ui.click("Keep it");
    ui.key("ctrl+shift+e");
    CHECK(ui.text("pipeline text") == (typed += more));
    ui.close();
    ui.click("Keep it");
    CHECK(ui.text("pipeline text") == typed);
    ui.key("Escape");
  }
}
