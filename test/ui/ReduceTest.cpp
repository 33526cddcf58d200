#include "core/base/Installation.h"
#include "test/tools/BuriedFaults.h"
#include "test/ui/Ui.h"

using namespace tilescope;
using namespace tilescope::test;

TEST_CASE("reduce: a click on a problem shrinks it, and opens the test as a new run") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  const StockFault &fault = stockFaults().front();
  Ui ui({scratch.write("model.mlir", buriedInModel(fault, 8, 1)), "-p", fault.pipeline});
  CHECK_HOLDS(ui.text("problem 0"), "crashes in BlockPackMatmul");
  ui.click("problem 0 reduce");
  ui.waitFor("reduction", "complete");
  CHECK_HOLDS(ui.text("reduction"), "ops to 3,");
  CHECK(ui.text("file") == "Run 2 of 2: <reduced>");
  CHECK_HOLDS(ui.text("problem 0"), "crashes in BlockPackMatmul");
  CHECK_HOLDS(ui.text("test line 1"), "RUN: mlir-opt %s --linalg-block-pack-matmul");

  ui.click("Save the report…");
  ui.key("ctrl+a");
  ui.type(scratch.path("bug.md"));
  ui.key("Return");
  ui.waitFor("notice", "bug.md");
  CHECK_HOLDS(readFile(scratch.path("bug.md")), "tensor<1x1xf32>");
}

TEST_CASE("reduce: it can be stopped, and keeps the smallest so far out of the user's way") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  // Each try that keeps the hang takes its time.
  std::string program = "func.func @f(%v0: i32) -> i32 {\n";
  for (int index = 0; index < 200; ++index)
    program += llvm::formatv("  %v{0} = arith.muli %v{1}, %v0 : i32\n", index + 1, index);
  Ui ui({scratch.write("long.mlir", program + "  return %v200 : i32\n}\n"), "-p", "only-hang",
         "--load-pass-plugin", programPath("libfaulty-plugin.so"), "--timeout", "3"});
  ui.waitFor("problem 0 reduce");
  ui.key("shift+F7");
  ui.waitFor("reduction", "so far");
  ui.click("tab results");
  ui.key("shift+F7");
  ui.waitFor("notice", "The reduced test is in the Reduce pane");
  CHECK_HOLDS(ui.text("file"), "long.mlir");

  ui.key("shift+F7");
  CHECK(ui.text("question") == "Reducing another finding would discard the reduced test.");
  ui.click("Keep it");
  ui.key("ctrl+q");
  CHECK(ui.text("question") == "Quitting would discard the reduced test.");
  ui.click("Keep it");
  ui.click("tab reduce");
  ui.click("Open as a run");
  ui.waitFor("file", "<reduced>");
  CHECK_HOLDS(ui.text("reduction"), "so far");
  CHECK_HOLDS(ui.text("test line 1"), "(only-hang)");
}

TEST_CASE("extract: the selected op opens as a function of its own") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  Ui ui({scratch.write("two.mlir", R"(func.func @f(%a: f32, %b: f32) -> f32 {
  %sum = arith.addf %a, %b : f32
  %root = math.sqrt %sum : f32
  return %root : f32
})"),
         "-p", "cse"});
  ui.rightClick("ir line 4", 0.9);
  ui.click("Extract as a function");
  ui.waitFor("file", "<extracted>");
  CHECK_HOLDS(ui.text("ir line 3"), "math.sqrt");
  CHECK(!llvm::StringRef(ui.everything()).contains("arith.addf"));
}
