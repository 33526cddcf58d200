#include "test/ui/Ui.h"

using namespace tilescope::test;

namespace {

constexpr const char *matmul = R"(
func.func @f(%a: memref<24x64xf32>, %b: memref<64x64xf32>, %c: memref<24x64xf32>) {
  linalg.matmul ins(%a, %b : memref<24x64xf32>, memref<64x64xf32>) outs(%c : memref<24x64xf32>)
  return
})";

constexpr const char *tiling =
    "convert-linalg-to-affine-loops,func.func(affine-loop-tile{tile-sizes=8,16,8})";

void useTinyCache(Ui &ui) {
  ui.click("caches");
  ui.click("A tiny cache, for small matrices");
}

} // namespace

TEST_CASE("traffic pane: nothing runs until asked, and then steps stand side by side") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  Ui ui({scratch.write("mm.mlir", matmul), "-p", tiling, "--step", "0", "--view", "traffic"});
  CHECK_FALSE(ui.has("traffic"));
  ui.click("Measure the traffic");
  useTinyCache(ui);
  CHECK_HOLDS(ui.text("traffic"), "4 KiB, 4 ways");
  CHECK_HOLDS(ui.text("traffic"), "2 affine-loop-tile");
  CHECK_HOLDS(ui.text("traffic"), "× fewer");
  // Step 1 only spells out the loops of step 0.
  CHECK_FALSE(llvm::StringRef(ui.text("traffic")).contains("1 convert"));
  CHECK_HOLDS(ui.text("traffic note"), "left out");
  ui.hover("traffic part 1[1]");
  CHECK_HOLDS(ui.text("tooltip"), "98,304 of 98,304 accesses miss");
  ui.click("traffic part 0[1]");
  CHECK(ui.text("selected step") == "2");

  ui.click("caches");
  ui.click("cache levels");
  ui.key("ctrl+a");
  ui.type("1000,8,64");
  ui.key("Return");
  CHECK_HOLDS(ui.text("cache problem"), "no whole number of sets");
  ui.click("cache levels");
  ui.key("ctrl+a");
  ui.type("2K,2,32 64K,8,64");
  ui.key("Return");
  CHECK_HOLDS(ui.text("traffic"), "2 KiB, 2 ways, 32 B lines");
}

TEST_CASE("traffic pane: a nest plays, pauses, scrubs and steps by each of its loops") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  Ui ui({scratch.write("mm.mlir", matmul), "-p", "none", "--do", "run.nest"});
  useTinyCache(ui);
  ui.click("nest part 0[1]", 0.3);
  CHECK_HOLDS(ui.text("nest"), "for m = 0\nfor n = 0\nfor k ×64\n");
  CHECK(ui.text("selected line") == "3");
  ui.key("alt+period alt+period alt+comma");
  CHECK_HOLDS(ui.text("nest"), "for m = 0\nfor n = 1\n");
  CHECK_HOLDS(ui.text("nest"), "%b\n64 misses");
  ui.key("alt+bracketright");
  ui.click("nest part 2[2]");
  CHECK_HOLDS(ui.text("nest"), "for m = 0\nfor n = 1\nfor k = 1\n");
  ui.hover("nest grid 4", 1.5 / 64, 1.5 / 64);
  CHECK_HOLDS(ui.text("tooltip"), "row 1, column 1\nThis turn missed here");
  ui.click("nest part 2[0]");
  CHECK_HOLDS(ui.text("nest"), "for m = 1\nfor n ×64\n");

  ui.key("alt+bracketright");
  ui.click("turn", 0.75);
  int scrubbed = std::stoi(ui.text("turn"));
  CHECK(scrubbed > 24 * 64 * 2 / 3);
  CHECK_HOLDS(ui.text("nest"), "for n = " + std::to_string(scrubbed % 64) + "\n");

  ui.click("Play");
  ui.waitFor("nest", "for m = " + std::to_string(scrubbed / 64 + 1) + "\n");
  ui.key("alt+p");
  CHECK(ui.has("Play"));
  CHECK(std::stoi(ui.text("turn")) > scrubbed);
}

TEST_CASE("traffic pane: a step without loops says so") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  Ui ui({scratch.write("one.mlir", "func.func @f(%a: i32) -> i32 { return %a : i32 }"), "-p",
         "none"});
  ui.key("alt+p");
  CHECK_FALSE(ui.has("nest"));
  CHECK_HOLDS(ui.everything(), "No loops here");
}
