#include "test/tools/Screen.h"
#include "test/ui/Ui.h"

#include "llvm/Support/FileSystem.h"

using namespace tilescope::test;

static const std::string source = "func.func @f(%x: i32) -> i32 {\n  return %x : i32\n}\n";

static void saveAs(Ui &ui, const std::string &path) {
  ui.key("ctrl+a");
  ui.type(path);
  ui.key("Return");
}

TEST_CASE("saving: the window does not write over its input") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  std::string file = scratch.write("in.mlir", source);
  REQUIRE(!llvm::sys::fs::create_link(file, scratch.path("alias")));
  Ui ui({file, "-p", "cse"});
  ui.command("Save a report");
  saveAs(ui, scratch.path("alias"));
  CHECK_HOLDS(ui.text("file problem"), "is an input");
  CHECK(!ui.has("Replace"));
  CHECK(readFile(file) == source);
}

TEST_CASE("saving: a screenshot does not replace redirected input") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  std::string file = scratch.write("in.mlir", source);
  Screen screen;
  Result result = run(screen.onDisplay(
      {"sh", "-c", R"("$0" - -p cse --screenshot "$1" < "$1")", findProgram("tilescope"), file}));
  CHECK(result.status == 2);
  CHECK((readFile(file) == source));
}

TEST_CASE("saving: an edit outlives a disk that is full") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  REQUIRE(!llvm::sys::fs::create_link("/dev/full", scratch.path("full")));
  Ui ui({scratch.write("in.mlir", source), "-p", "cse"});
  ui.waitFor("ir line 2");
  ui.key("ctrl+e");
  ui.waitFor("editor");
  ui.type("// my edit ");
  ui.click("Save as…");
  saveAs(ui, scratch.path("full"));
  ui.click("Replace");
  CHECK_HOLDS(ui.everything(), "No space left on device");
  ui.key("Escape ctrl+e");
  CHECK_HOLDS(ui.text("editor"), "// my edit");
}

TEST_CASE("saving: settings on a full disk stop nothing") {
  SKIP_UNLESS(Ui::available() && run({"unshare", "-rm", "true"}).status == 0,
              "needs Xvfb, xdotool and a mount namespace for a small disk");
  Scratch scratch, disk;
  Screen screen;
  Result result = run(screen.onDisplay(
      {"unshare", "-rm", "sh", "-c", R"(mount -t tmpfs -o size=16k none "$1" || exit 9
      mkdir "$1/tilescope"; echo {} > "$1/tilescope/settings.json"; cat /dev/zero > "$1/filler"
      XDG_CONFIG_HOME=$1 "$0" "$2" -p cse --do file.quit && cat "$1/tilescope/settings.json")",
       findProgram("tilescope"), disk.path(), scratch.write("in.mlir", source)}));
  CHECK_HOLDS(result.err, "the settings are not kept");
  CHECK(result.out == "{}\n");
}
