#include "test/ui/Ui.h"

#include "llvm/Support/FileSystem.h"

using namespace tilescope::test;

namespace {

constexpr const char *packs =
    R"(func.func @f(%a: tensor<13x15xf32>, %d: tensor<2x4x8x4xf32>) -> tensor<2x4x8x4xf32> {
  %pad = arith.constant 0.0 : f32
  %p = linalg.pack %a padding_value(%pad : f32) inner_dims_pos = [0, 1] inner_tiles = [8, 4] into %d : tensor<13x15xf32> -> tensor<2x4x8x4xf32>
  %e = linalg.exp ins(%p : tensor<2x4x8x4xf32>) outs(%d : tensor<2x4x8x4xf32>) -> tensor<2x4x8x4xf32>
  return %e : tensor<2x4x8x4xf32>
})";

} // namespace

TEST_CASE("pictures: the Layout pane hovers, selects, redraws and exports") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  Ui ui({scratch.write("pack.mlir", packs), "-p", "none", "--view", "layout"});
  CHECK(ui.text("figure") == "Packing %a into %p");
  ui.hover("layout grid 0", 6.5 / 15, 9.5 / 13);
  CHECK_HOLDS(ui.text("tooltip"), "%p[1, 1, 1, 2]");
  for (const char *grid : {"layout grid 0", "layout grid 1"}) {
    std::array<double, 4> tip = ui.box("tooltip"), cells = ui.box(grid);
    CHECK((tip[2] < cells[0] || tip[0] > cells[2] || tip[3] < cells[1] || tip[1] > cells[3]));
  }
  ui.click("as");
  ui.click("blocks");
  ui.hover("layout grid 1", 0.99, 0.99);
  CHECK(ui.text("tooltip") == "Padding");

  ui.click("layout grid 1", 6.5 / 16, 9.5 / 16);
  CHECK_HOLDS(ui.text("selected element"), "9");
  ui.click("transpose-inner");
  CHECK_HOLDS(ui.text("layout"), "%p[1, 1, 2, 1]");
  ui.key("alt+Right");
  CHECK_HOLDS(ui.text("layout"), "%a[9, 7]");

  ui.command("Export the picture as SVG");
  ui.key("ctrl+a");
  ui.type(scratch.path("pack.svg"));
  ui.key("Return");
  ui.waitFor("notice", "Saved");
  CHECK_HOLDS(readFile(scratch.path("pack.svg")), "%a[9, 7]");

  ui.command("Save a report");
  ui.key("ctrl+a");
  ui.type(scratch.path("pack.html"));
  ui.key("Return");
  ui.waitFor("notice", "pack.html");
  CHECK_HOLDS(readFile(scratch.path("pack.html")), "Packing %a into %p");
}

TEST_CASE("pictures: the Graph pane shares the selection and opens regions") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Ui ui({sourcePath("samples/matmul_bf16.mlir"), "-p", "linalg-generalize-named-ops", "--step", "1",
         "--view", "graph"});
  CHECK_HOLDS(ui.text("graph"), "linalg.generic");
  ui.click("graph part 0[1]");
  CHECK(ui.text("selected value") == "%arg1");
  ui.click("graph part 1[3]");
  CHECK_HOLDS(ui.text("graph"), "arith.mulf");
  ui.click("graph part 2[0]");
  CHECK_FALSE(llvm::StringRef(ui.text("graph")).contains("arith.mulf"));
}

TEST_CASE("pictures: a graph plays a decision at a time, and a broken step shows the one before") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Ui ui({sourcePath("samples/xegpu_conflict.mlir"), "-p", "transform-interpreter", "--step", "1",
         "--view", "graph"});
  std::string whole = ui.text("graph");
  ui.click("←");
  ui.click("←");
  CHECK(ui.text("graph").size() < whole.size());
  CHECK_HOLDS(ui.text("graph explanation"), "%");
  ui.click("Play");
  ui.waitFor("graph explanation", "Click a node");
  CHECK(ui.text("graph") == whole);
  ui.click("Layout");
  CHECK_HOLDS(ui.text("figure note"), "this is from step 0");
}

TEST_CASE("pictures: the playground redraws as the user types, with no file open") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  Ui ui({});
  ui.key("ctrl+l");
  CHECK_HOLDS(ui.text("playground"), "20x14xf32");
  ui.click("playground shape");
  ui.key("ctrl+a");
  ui.type("9x5");
  CHECK_HOLDS(ui.text("playground"), "2x2x8x4");
  ui.type("x");
  CHECK_HOLDS(ui.text("playground problem"), "A shape is");
  CHECK_HOLDS(ui.text("playground"), "2x2x8x4");

  ui.click("export");
  ui.click("PNG…");
  ui.key("ctrl+a");
  ui.type(scratch.path("a.png"));
  ui.key("Return");
  CHECK_HOLDS(ui.text("playground"), "2x2x8x4");
  CHECK(readFile(scratch.path("a.png")).starts_with("\x89PNG"));
}

TEST_CASE("pictures: Copy puts a PNG on the clipboard") {
  SKIP_UNLESS(Ui::available() && !findProgram("xclip").empty(), "needs Xvfb, xdotool and xclip");
  // Only the window knows its display, so a wrapper pastes what the real xclip was given.
  Scratch scratch;
  std::string xclip = findProgram("xclip"), path = std::getenv("PATH");
  std::string wrapper = scratch.write(
      "xclip", "#!/bin/sh\n" + xclip + " \"$@\" && " + xclip +
                   " -selection clipboard -target image/png -out > " + scratch.path("pasted"));
  REQUIRE(!llvm::sys::fs::setPermissions(wrapper, llvm::sys::fs::owner_all));
  setenv("PATH", (scratch.path() + ":" + path).c_str(), 1);
  Ui ui({});
  setenv("PATH", path.c_str(), 1);
  ui.key("ctrl+l");
  ui.click("export");
  ui.click("Copy");
  ui.waitFor("notice", "Copied");
  CHECK(readFile(scratch.path("pasted")).starts_with("\x89PNG"));
}
