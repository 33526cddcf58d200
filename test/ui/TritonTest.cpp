#include "test/ui/Ui.h"

using namespace tilescope::test;

namespace {

constexpr const char *dumps = R"(// -----// IR Dump Before Spread (spread) //----- //
module {
  tt.func @k(%a: tensor<128xf32>) {
    %0 = math.exp %a : tensor<128xf32> loc("k.py":3:1)
    %1 = tt.idle %0 : tensor<128xf32> loc("k.py":4:1)
    tt.use %1 loc("k.py":5:1)
  }
}

// -----// IR Dump Before Finish (finish) //----- //
#a = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [2], order = [0]}>
#b = #ttg.blocked<{sizePerThread = [2], threadsPerWarp = [32], warpsPerCTA = [2], order = [0]}>
module {
  tt.func @k(%a: tensor<128xf32, #a>) {
    %0 = ttg.convert_layout %a : tensor<128xf32, #a> -> tensor<128xf32, #b> loc("k.py":2:1)
    %1 = math.exp %0 : tensor<128xf32, #b> loc("k.py":3:1)
    tt.use %1 loc("k.py":5:1)
  }
}
)";

} // namespace

TEST_CASE("triton: a kernel opens with its product and its notes, and is not checked") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Ui ui({sourcePath("samples/triton_swizzle.ttgir"), "--view", "layout"});
  ui.hover("layout grid 2", 11.5 / 16, 9.5 / 16);
  CHECK_HOLDS(ui.text("tooltip"), "C[9, 11] is in warp 0, lane 5, register 7");

  ui.click("problem 1", 0.3);
  CHECK(ui.text("selected line") == "17");
  CHECK_HOLDS(ui.text("layout"), "7 bank conflicts");

  ui.key("F7");
  CHECK_HOLDS(ui.text("check"), "does not run Triton's kernels");
  CHECK_FALSE(ui.has("Run this step"));
}

TEST_CASE("triton: the swizzle is on a switch") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Ui ui({sourcePath("samples/triton_swizzle.ttgir"), "--printed-line", "23", "--view", "layout"});
  CHECK_HOLDS(ui.text("layout"), "No bank conflicts");
  ui.hover("layout grid 1", 4.5 / 32, 3.5 / 16);
  CHECK_HOLDS(ui.text("tooltip"), "[3, 16] is at offset 200");
  ui.click("swizzle");
  CHECK_HOLDS(ui.text("layout"), "7 bank conflicts");
}

TEST_CASE(
    "triton: the selection follows an op through a log, and the chart leads to a conversion") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  Ui ui({scratch.write("k.log", dumps), "--step", "0", "--printed-line", "3", "--view",
         "conversions"});
  ui.key("Down");
  CHECK(ui.text("selected line") == "6");
  CHECK_FALSE(ui.has("guess"));

  CHECK_HOLDS(ui.text("conversions"), "from line 2 of k.py, made by step 1 (spread)");
  ui.click("conversions part 1[1, 0]");
  CHECK(ui.text("selected line") == "5");
  ui.click("tab layout");
  CHECK_HOLDS(ui.text("layout"), "64 of 128 elements change warp");
}

TEST_CASE("triton: an op that is gone leads to a guess, which is marked") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  Ui ui({scratch.write("k.log", dumps), "--step", "0", "--printed-line", "4"});
  ui.key("Down");
  CHECK(ui.text("selected line") == "6");
  CHECK(ui.has("guess"));
  REQUIRE(ui.has("problem 1"));
  CHECK_FALSE(ui.has("problem 1 reduce"));
  CHECK_FALSE(ui.has("problem 2 reduce"));
}

TEST_CASE("text only: a later chunk opens at its first line") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  std::string text = "my.first" + std::string(300, '\n') + "// -----\nmy.second\n";
  Ui ui({scratch.write("two.mlir", text), "--split", "2"});
  CHECK_HOLDS(ui.text("ir line 302"), "my.second");
}
