#include "test/ui/Ui.h"

using namespace tilescope::test;

namespace {

constexpr const char *needsDisplay = "needs Xvfb and xdotool";

const std::string twoLayers = R"(// Two layers.
func.func @net(%a: memref<3x5xf32>, %b: memref<5x7xf32>, %c: memref<3x7xf32>, %bias: f32) -> f32 {
  linalg.fill ins(%bias : f32) outs(%c : memref<3x7xf32>)
  linalg.matmul ins(%a, %b : memref<3x5xf32>, memref<5x7xf32>) outs(%c : memref<3x7xf32>)
  %scaled = arith.mulf %bias, %bias : f32 loc("head/scale")
  return %scaled : f32
}
func.func @other(%x: i32) -> i32 {
  %y = arith.muli %x, %x : i32
  return %y : i32
}
)";
const std::string toLoops = "cse,linalg-generalize-named-ops,convert-linalg-to-loops,cse";

std::string selectedText(Ui &ui) { return ui.text("ir line " + ui.text("selected line")); }

} // namespace

TEST_CASE("find: the window shows where each hit lives, and leads there") {
  SKIP_UNLESS(Ui::available(), needsDisplay);
  Scratch scratch;
  Ui ui({scratch.write("a.mlir", twoLayers), "-p", toLoops});
  ui.key("ctrl+shift+f");
  ui.type("linalg\\.(matmul|generic");
  CHECK_HOLDS(ui.text("find problem"), "missing )");
  ui.type(")|scf\\.for");
  CHECK(ui.text("hit linalg.matmul") == "1 here, in steps 0–1");
  CHECK(ui.text("hit linalg.generic") == "0 here, in steps 2");
  CHECK(ui.text("hit scf.for") == "0 here, in steps 3–4");
  ui.key("Return");
  CHECK_HOLDS(selectedText(ui), "linalg.matmul");

  ui.click("hit linalg.generic", 0.1);
  CHECK(ui.text("selected step") == "2");
  CHECK_HOLDS(selectedText(ui), "linalg.generic");
  CHECK(ui.text("Is gone") == "step 3  convert-linalg-to-loops");
  ui.click("hit scf.for bars", 0.9);
  CHECK(ui.text("found lines") == "5 lines in step 4");
  ui.click("First appears");
  CHECK(ui.text("selected step") == "3");

  ui.key("ctrl+shift+f");
  ui.type("%scaled =");
  CHECK(ui.text("hit %scaled =") == "1 here, in steps 0–4");
  ui.type("x");
  CHECK(ui.has("No step matches"));

  ui.key("ctrl+shift+f");
  ui.type("head/scale");
  ui.click("found 5");
  CHECK(ui.text("pane") == "source");
  CHECK(ui.text("selected step") == "3");
  CHECK_HOLDS(selectedText(ui), "%scaled = arith.mulf");
}

TEST_CASE("find: a convolution of ResNet-50 is found by its name, and followed to its multiply") {
  SKIP_UNLESS(Ui::available(), needsDisplay);
  std::optional<std::string> model = publicCorpus("models/resnet-50-linalg.mlir");
  SKIP_UNLESS(model, "needs TILESCOPE_PUBLIC_CORPUS");
  Ui ui({*model, "-p",
         "canonicalize,one-shot-bufferize{bufferize-function-boundaries},convert-linalg-to-loops"});
  ui.key("ctrl+shift+f");
  ui.type("%37 =");
  ui.key("Return");
  CHECK_HOLDS(selectedText(ui), "%37 = linalg.conv_2d_nhwc_hwcf");
  ui.key("ctrl+k");
  CHECK(ui.text("focus") == "Focus on linalg.conv_2d_nhwc_hwcf (line 460)");
  ui.key("ctrl+shift+l");
  ui.click("kind arith.mulf", 0.1);
  CHECK(ui.text("selected step") == "3");
  CHECK(ui.text("kind arith.mulf") == "1 here, in steps 3");
  CHECK_HOLDS(selectedText(ui), "%_37_");
  CHECK_HOLDS(selectedText(ui), "arith.mulf");
}

TEST_CASE("find: the outline counts a function's ops along the pipeline") {
  SKIP_UNLESS(Ui::available(), needsDisplay);
  Scratch scratch;
  Ui ui({scratch.write("a.mlir", twoLayers), "-p", toLoops});
  ui.key("ctrl+shift+l");
  CHECK(ui.text("outline of") == "@net");
  CHECK(ui.text("kind arith.mulf") == "1 here, in steps 0–4");
  CHECK(!ui.has("kind arith.muli"));
  ui.click("kind scf.for", 0.1);
  CHECK(ui.text("selected step") == "3");
  CHECK(ui.text("kind scf.for") == "5 here, in steps 3–4");
  CHECK(ui.text("kind arith.mulf") == "2 here, in steps 0–4");
  std::string first = ui.text("selected line");
  ui.click("kind scf.for", 0.1);
  CHECK(ui.text("selected line") != first);
  CHECK_HOLDS(selectedText(ui), "scf.for");

  ui.click("outline of");
  ui.type("other");
  ui.key("Return");
  CHECK(ui.has("kind arith.muli"));
  CHECK(!ui.has("kind scf.for"));
}

TEST_CASE("find: Focus leaves one op's descendants, in the diff and in the IR") {
  SKIP_UNLESS(Ui::available(), needsDisplay);
  Scratch scratch;
  Ui ui({scratch.write("a.mlir", twoLayers), "-p", toLoops, "--view", "graph"});
  auto shown = [&] {
    std::string code;
    for (int line = 1; line < 40; ++line)
      if (std::string name = "ir line " + std::to_string(line); ui.has(name))
        code += ui.text(name) + "\n";
    return code;
  };
  auto times = [&](llvm::StringRef part) { return llvm::StringRef(shown()).count(part); };
  ui.click("ir line 4", 0.9);
  REQUIRE(llvm::StringRef(selectedText(ui)).contains("linalg.matmul"));
  ui.key("ctrl+k");
  CHECK(ui.text("focus") == "Focus on linalg.matmul (line 4)");
  CHECK(times("linalg.") == 1);

  ui.click("step 3");
  for (const char *mode : {"ctrl+2", "ctrl+3", "ctrl+1"}) {
    ui.key(mode);
    CHECK(times("scf.for") == 3);
    CHECK(times("arith.mulf") == 1);
    CHECK(times("arith.muli") == 0);
  }
  ui.key("ctrl+shift+l");
  CHECK(ui.text("kind scf.for") == "3 here, in steps 3–4");
  ui.click("kind arith.addf", 0.1);
  CHECK_HOLDS(selectedText(ui), "arith.addf");
  ui.click("Show all");
  CHECK(times("scf.for") == 5);

  // An op's body goes with it.
  ui.click("kind linalg.generic", 0.1);
  ui.click("kind linalg.generic", 0.1);
  ui.key("ctrl+k");
  CHECK(ui.text("kind arith.mulf") == "1 here, in steps 2–4");
}
