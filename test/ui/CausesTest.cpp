#include "test/ui/Ui.h"

using namespace tilescope::test;

static std::vector<std::string> whyAbout(const std::string &name) {
  return {sourcePath("test/cases/inside/" + name + ".mlir"), "--step", "1", "--view", "why"};
}

TEST_CASE("window: Why opens with the cause, and its lines lead to the ops") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Ui ui(whyAbout("yield-not-equivalent"));
  CHECK_HOLDS(ui.text("cause 0"), "line 8 writes %top, and line 9 reads the old %top afterwards");
  CHECK_FALSE(ui.has("why fault"));
  ui.click("linalg.sub (line 9)");
  CHECK(ui.text("selected step") == "0");
  CHECK_HOLDS(ui.text("ir line " + ui.text("selected line")), "linalg.sub");
  CHECK_HOLDS(ui.text("cause 0"), "line 8 writes %top");
}

TEST_CASE("window: a cause has its checklist, and another opens at a click") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  std::string file = scratch.write("a.mlir", R"(!t = tensor<3x3xf32>
func.func @f(%a: !t, %b: !t) -> !t {
  %m = linalg.matmul ins(%a, %a : !t, !t) outs(%b : !t) -> !t
  %p = linalg.exp ins(%m : !t) outs(%b : !t) -> !t
  %r = linalg.abs ins(%p : !t) outs(%b : !t) -> !t
  return %r : !t
})");
  Ui ui({file, "-p", "linalg-fuse-elementwise-ops", "--step", "1", "--view", "why"});
  CHECK_HOLDS(ui.text("cause 0"), "linalg.exp (line 4) is not fused into linalg.abs (line 5)");
  CHECK(ui.text("why fix") == "run linalg-generalize-named-ops first");
  CHECK(ui.text("requirement 0") == "met: the producer's loops are all parallel");
  ui.click("Details");
  CHECK(ui.text("requirement 0") == "unmet: the producer reduces over loop d2");
}

TEST_CASE("window: Why starts with the expected cause of each reported question") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  auto [name, part, words] = GENERATE(table<std::string, std::string, std::string>({
      {"dynamic-vectorize", "cause 0", "dynamic shapes need vector_sizes"},
      {"not-fused-into-reduction", "cause 0", "the bound of loop j"},
      {"window-not-vectorized", "cause 0", "only 1-D convolutions vectorize"},
      {"pool-not-legalized", "why fault", "func.func(tosa-to-linalg-named) "},
  }));
  Ui ui(whyAbout(name));
  CHECK_HOLDS(ui.text(part), words);
}
