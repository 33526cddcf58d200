#include "test/cli/Running.h"
#include "test/ui/Ui.h"

using namespace tilescope::test;

TEST_CASE("ui: nothing runs until asked, and Check goes to the wrong step") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Ui ui({sourcePath("samples/wrong_padding.mlir"), "--view", "results"});
  CHECK(!ui.has("verdict"));
  ui.key("F7");
  CHECK_HOLDS(ui.text("check"), "The first wrong step is 2 (linalg-block-pack-matmul)");
  CHECK(ui.text("selected step") == "2");
  CHECK(ui.text("verdict") == "wrong");
  CHECK_HOLDS(ui.text("results"), "960 of 960 wrong");
  ui.hover("results grid 2");
  ui.waitFor("tooltip");
  CHECK_HOLDS(ui.text("tooltip"), "wrong by +12");
  ui.click("step 1");
  CHECK(ui.text("verdict") == "same as the input on this data");

  ui.click("Inputs");
  ui.click("atol");
  ui.type("13");
  ui.click("Apply and check");
  CHECK_HOLDS(ui.text("check"), "Every step gives the input's results");
}

TEST_CASE("ui: a kernel that never ends can be cancelled") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  Ui ui({scratch.write("spin.mlir", "func.func @main() {\n cf.br ^a\n^a:\n cf.br ^a\n}"), "-p",
         "none"});
  ui.key("F5");
  ui.waitFor("Cancel");
  ui.click("Cancel");
  CHECK(ui.has("Try again"));
  ui.click("Assembly");
  CHECK(ui.has("assembly line 1"));
}

TEST_CASE("ui: a value is inspected at the chosen iteration") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  std::string file = scratch.write("loop.mlir", R"(func.func @main() {
  affine.for %i = 70 to 73 {
    %v = vector.broadcast %i : index to vector<4xindex>
  }
  return
})");
  Ui ui({file, "-p", "none", "--printed-line", "4", "--value", "%0"});
  ui.command("Inspect value");
  CHECK_HOLDS(ui.text("visited"), "%i = 70");
  ui.click("→");
  CHECK_HOLDS(ui.text("visited"), "%i = 71");
  CHECK_HOLDS(ui.text("value"), "71");
}

TEST_CASE("ui: after Check, Results shows the function that is wrong") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  Ui ui({scratch.write("two.mlir", "func.func @sound(%a: f32) -> f32 {\n  return %a : f32\n}\n" +
                                       readFile(sourcePath("samples/wrong_padding.mlir")))});
  ui.key("F5");
  CHECK_HOLDS(ui.text("backend"), "@sound");
  ui.click("Run the last step");
  CHECK(ui.text("selected step") == "3");
  ui.key("F7");
  CHECK(ui.text("verdict") == "wrong");
  CHECK_HOLDS(ui.text("backend"), "@exp_product");
  CHECK(!ui.has("speed"));
}

TEST_CASE("ui: a value is inspected through the function that reaches it") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  std::string file = scratch.write("three.mlir", R"(func.func @first() {
  return
}
func.func private @inner(%a: i32) {
  %v = vector.broadcast %a : i32 to vector<4xi32>
  return
}
func.func @second() {
  %a = arith.constant 4711 : i32
  call @inner(%a) : (i32) -> ()
  return
})");
  Ui ui({file, "-p", "none", "--printed-line", "6", "--value", "%0"});
  ui.command("Inspect value");
  CHECK_HOLDS(ui.text("value"), "4711");
}

TEST_CASE("ui: Check does not vouch for the first pass of a log without its input") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  Ui ui({scratch.write("dump.log", run({"mlir-opt", sourcePath("samples/wrong_padding.mlir"),
                                        "--linalg-block-pack-matmul=block-factors=16,16,16",
                                        "--cse", "--mlir-print-ir-after-all"})
                                       .err)});
  ui.key("F7");
  CHECK_HOLDS(ui.text("check"), "the first pass is not checked");
  CHECK(ui.text("step 0") == "0 no dump input");
  CHECK_HOLDS(ui.text("step 1"), "reference");
}

TEST_CASE("ui: the best sizes of a sweep become the pipeline") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  // A tile of one element is so slow that any other size beats it.
  Scratch scratch;
  Ui ui(
      {scratch.write("matmul.mlir", matmulSource("48", "96", "40")), "-p", "host{tile-sizes=1,1}"});
  ui.command("Sweep block and tile sizes");
  std::string best = ui.text("best");
  CHECK(best != "host{tile-sizes=1,1}");
  ui.click("Apply the best");
  CHECK(ui.text("pipeline") == best);
  CHECK_HOLDS(ui.text("sweep"), "as it was");
}

TEST_CASE("ui: a sweep of a schedule keeps its chart while its sizes are applied") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  std::string before = readFile(sourcePath("test/cases/sweep/schedule.mlir"));
  std::string file = scratch.write("schedule.mlir", before);
  Ui ui({file, "--view", "results"});
  ui.click("Sweep");
  ui.click("10:tile_sizes.2");
  ui.type("16,");
  ui.key("Return");
  CHECK_HOLDS(ui.text("sweep problem"), "a value is a number");
  ui.click("10:tile_sizes.2");
  ui.key("End BackSpace Return");
  CHECK(ui.text("best") == "tile_sizes 1x16x1");
  ui.click("Apply the best");
  CHECK(readFile(file) == before);
  ui.click("Write to the file");
  CHECK_HOLDS(ui.text("sweep"), "tile_sizes 1x16x1\nin use");
  CHECK_HOLDS(readFile(file), "tile_sizes [1, 16, 1]");

  ui.click("sweep part 0[0]");
  ui.click("Apply this one");
  ui.click("Write to the file");
  CHECK_HOLDS(ui.text("sweep"), "as it is");
  CHECK(readFile(file) == before);

  scratch.write("schedule.mlir", before + "// More\n");
  ui.waitFor("sweep outdated");
}

TEST_CASE("ui: a slower candidate of a sweep cannot be applied before it is checked") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  Ui ui({scratch.write("a.mlir", readFile(sourcePath("test/cases/sweep/row-maximum.mlir"))),
         "--view", "results"});
  ui.click("Sweep");
  ui.click("other option");
  ui.type("tile_sizes=30x128,32x1");
  ui.key("Return");
  CHECK(ui.text("assurance") == "It passes Check.");
  ui.click("sweep part 0[2]");
  CHECK_FALSE(ui.has("Apply this one"));
  ui.click("Check this one");
  ui.waitFor("sweep", "wrong: ");
  CHECK(ui.text("best") == "tile_sizes 30x128");
}

TEST_CASE("ui: Assembly leaves out the elements of a large constant") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  Ui ui({scratch.write("weights.mlir", R"(func.func @f(%i: index) -> f32 {
  %weights = arith.constant dense<0.3> : tensor<1000000xf32>
  %weight = tensor.extract %weights[%i] : tensor<1000000xf32>
  return %weight : f32
})"),
         "-p", "none", "--view", "assembly"});
  CHECK(ui.has("assembly line 1"));
  CHECK(!llvm::StringRef(ui.everything()).contains(".long"));
}

TEST_CASE("ui: Assembly opens at the inner kernel") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Ui ui({sourcePath("samples/matmul_int8.mlir"), "--target", "znver4", "--step", "convert-to-llvm",
         "--view", "assembly"});
  CHECK(llvm::StringRef(ui.everything()).count("  vpdpbusd ") >= 16);
}
