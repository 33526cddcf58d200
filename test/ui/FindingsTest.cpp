#include "test/cli/Findings.h"

#include "test/ui/Ui.h"

using namespace tilescope::test;

TEST_CASE("findings: the window shows an edge on its data, and saves that with the trace") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  Ui ui({scratch.write("b.mlir", maximumNumber), "-p", "cse", "--step", "1", "--against",
         scratch.write("a.mlir", maximum)});
  ui.key("F7");
  CHECK_HOLDS(ui.text("check"), "on the edge");
  CHECK(ui.text("selected step") == "0");
  CHECK_HOLDS(ui.text("step 0"), "edge");
  CHECK_HOLDS(ui.text("evidence"), "Checked @f on");
  CHECK_HOLDS(ui.text("data"), "the data that failed: @f on");
  CHECK(ui.text("verdict") == "edge");
  CHECK_HOLDS(ui.text("problem 0"), "First step on the edge");
  CHECK_HOLDS(ui.text("problem 1"), "arith.maxnumf (line 2)");
  ui.click("problem 1");
  CHECK(ui.text("selected line") == "3");
  ui.click("Use the usual inputs");
  CHECK(ui.text("verdict") == "same as the original on this data");
  ui.click("Use the data that failed");
  CHECK(ui.text("verdict") == "edge");

  std::string trace = scratch.path("a.trace");
  ui.key("ctrl+s");
  ui.waitFor("dialog", "Save the trace");
  ui.key("ctrl+a");
  ui.type(trace);
  ui.key("Return");
  ui.waitFor("notice", "Saved");
  CHECK(jsonAt(run({"tilescope", "run", trace, "--compare", "--json"}), "comparison/verdict") ==
        "edge");
}

TEST_CASE("findings: a click on an element leads to the store that wrote it") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  Ui ui({scratch.write("a.mlir", R"(func.func @f(%out: memref<2xi32>) {
  %one = arith.constant 1 : i32
  affine.store %one, %out[0] : memref<2xi32>
  affine.store %one, %out[1] : memref<2xi32>
  return
})"),
         "-p", "none"});
  ui.key("F5");
  REQUIRE(ui.has("results grid 1"));
  ui.click("results grid 1", 0.75);
  CHECK(ui.text("writer") == "[1] was written by affine.store (line 4)");
  CHECK(ui.text("selected line") == "5");
  ui.click("results grid 1", 0.25);
  CHECK(ui.text("writer") == "[0] was written by affine.store (line 3)");
  CHECK(ui.text("selected line") == "4");
}

TEST_CASE("findings: an edit in the window is checked against the original") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  Ui ui({scratch.write("a.mlir", difference), "-p", "cse,canonicalize", "--step", "1"});
  REQUIRE(ui.has("ir line 3"));
  ui.key("ctrl+e");
  ui.waitFor("editor");
  ui.key("ctrl+a");
  ui.type("func.func @f(%a: tensor<5xf32>, %b: tensor<5xf32>) -> tensor<5xf32> { "
          "return %a : tensor<5xf32> }");
  ui.click("Continue from here");
  REQUIRE(ui.has("runs compared"));
  ui.key("F7");
  CHECK_HOLDS(ui.text("check"), "The first wrong step is 0");
  ui.click("tab compare");
  CHECK(ui.text("right finding 0") == "wrong");
}

TEST_CASE("findings: a check that is cancelled vouches for nothing") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  Ui ui({scratch.write("a.log", endlessLog)});
  ui.key("F7");
  ui.waitFor("check progress", "Checking: 1 of 2 steps");
  ui.click("Cancel");
  CHECK_HOLDS(ui.text("check"), "The check stopped");
  CHECK_HOLDS(ui.text("step 1"), "not run");
  CHECK(!ui.has("evidence"));
}

TEST_CASE("findings: a finding at another vector length is opened at that length") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Ui ui({sourcePath("samples/sme_lost_mask.mlir"), "--do", "run.inputs"});
  REQUIRE(ui.has("every length"));
  ui.click("every length");
  ui.click("Apply and check");
  CHECK_HOLDS(ui.text("check"), "at 128 bits");
  CHECK(!ui.has("data"));
  ui.click("Open it at 128 bits");
  CHECK_HOLDS(ui.text("data"), "the data that failed");
  CHECK(ui.text("verdict") == "wrong");
}
