#include "core/base/Error.h"
#include "test/ui/Ui.h"

#include <set>

using namespace tilescope;
using namespace tilescope::test;

namespace {

constexpr const char *needsDisplay = "needs Xvfb and xdotool";
enum Edge : uint8_t { Left, Top, Right, Bottom };

double widthOf(Ui &ui, llvm::StringRef name) { return ui.box(name)[Right] - ui.box(name)[Left]; }

std::string sample() { return sourcePath("samples/matmul_bf16.mlir"); }

} // namespace

TEST_CASE("panes: one key lets a pane or the IR fill the window") {
  SKIP_UNLESS(Ui::available(), needsDisplay);
  Ui ui({sample(), "-p", "cse,canonicalize", "--size", "1280x720"});
  ui.key("F4");
  CHECK(widthOf(ui, "pane") > 1250);
  CHECK(!ui.has("ir"));
  ui.key("Down F4");
  CHECK(ui.text("selected step") == "1");
  CHECK(widthOf(ui, "pane") < 640);

  ui.click("ir line 2");
  ui.key("F4");
  CHECK(widthOf(ui, "ir") > 1230);
  CHECK(!ui.has("pane"));
  ui.click("fill");
  CHECK(ui.has("step 0"));

  // A pane that is asked for comes into sight.
  ui.click("ir line 2");
  ui.key("F4 ctrl+shift+l");
  CHECK(ui.text("pane") == "outline");
}

TEST_CASE("panes: two stand side by side or one above the other, and the tabs keep to one row") {
  SKIP_UNLESS(Ui::available(), needsDisplay);
  Ui ui({sample(), "-p", "cse", "--size", "1280x720", "--view", "layout"});
  CHECK(ui.box("more tabs")[Top] == ui.box("tab layout")[Top]);
  CHECK(ui.box("more tabs")[Right] <= ui.box("arrange panes")[Left]);
  ui.key("ctrl+backslash");
  ui.click("second tab notes");
  CHECK(ui.text("pane") == "layout");
  CHECK(ui.text("second pane") == "notes");
  CHECK(ui.has("No bookmarks yet"));
  CHECK(ui.has("layout"));
  CHECK(ui.box("pane")[Right] < ui.box("second pane")[Left]);

  ui.click("arrange panes");
  ui.click("Two tabs, one above the other");
  CHECK(ui.box("pane")[Bottom] < ui.box("second pane")[Top]);
  ui.click("tab notes");
  CHECK(ui.text("second pane") == "layout");
  ui.key("shift+F4");
  CHECK(widthOf(ui, "second pane") > 1250);
  CHECK(ui.text("step in strip") == "Step 0  input");
  ui.click("close second pane");
  CHECK(!ui.has("second pane"));
}

TEST_CASE("panes: a pinned picture stays beside another step's, and both light one element") {
  SKIP_UNLESS(Ui::available(), needsDisplay);
  Ui ui({sample(), "-p", "tile-block-pack,tile-vnni-pack", "--step", "1", "--view", "layout"});
  REQUIRE(ui.has("layout"));
  ui.click("Pin");
  ui.click("step 2");
  CHECK(ui.text("pinned title") == "Step 1  tile-block-pack");
  CHECK(ui.text("pinned") != ui.text("layout"));
  auto subjectOf = [&](llvm::StringRef name) {
    std::string text = ui.text(name);
    return text.substr(0, text.find('\n'));
  };
  std::set<std::string> subjects;
  for (auto [pointed, other] : {std::pair("layout", "pinned"), std::pair("pinned", "layout")})
    for (int part = 0; part < 40; ++part)
      if (std::string grid = formatText("{0} grid {1}", pointed, part); ui.has(grid)) {
        ui.hover(grid, 0.15, 0.2);
        INFO(grid);
        if (subjectOf("tooltip") == "Padding")
          continue;
        CHECK(subjectOf(formatText("{0} echo", other)) == subjectOf("tooltip"));
        subjects.insert(subjectOf("tooltip"));
      }
  CHECK(subjects.size() >= 3);
  ui.click("Unpin");
  CHECK(!ui.has("second pane"));
}

TEST_CASE("panes: Problems is as tall as its rows, within reason, and merges repeats") {
  SKIP_UNLESS(Ui::available(), needsDisplay);
  Scratch scratch;
  auto logOf = [&](int kinds) {
    std::string log = "// -----// IR Dump After CSE (cse) //----- //\nmodule {\n}\n\n";
    for (int line = 0; line < 3 * kinds; ++line)
      log += formatText("a.mlir:{0}:1: warning: trouble {1}\n", line + 1, line % kinds);
    return scratch.write("a.log", log);
  };
  {
    Ui ui({logOf(6)});
    CHECK(ui.text("problem 5 repeats") == "3 times");
    CHECK(ui.box("problem 5")[Bottom] <= ui.box("status")[Top]);
    ui.click("problem 5");
    CHECK_HOLDS(ui.text("problem detail"), "a.mlir:18:1");
  }
  Ui ui({logOf(60)});
  CHECK(ui.box("problem 0")[Top] > 540);
}

TEST_CASE("panes: Compare has the whole width, any pair of steps, and results and times") {
  SKIP_UNLESS(Ui::available(), needsDisplay);
  Scratch scratch;
  Ui ui({scratch.write("a.mlir", R"(func.func @f(%a: tensor<5xi32>) -> tensor<5xi32> {
  %zero = arith.constant dense<0> : tensor<5xi32>
  %same = arith.addi %a, %zero : tensor<5xi32>
  return %same : tensor<5xi32>
})"),
         "-p", "cse,canonicalize", "--size", "1280x720"});
  ui.click("tab compare");
  CHECK(widthOf(ui, "pane") > 1250);
  ui.click("left 1");
  CHECK(ui.text("left step") == "1  cse");
  CHECK(ui.text("right step") == "2  canonicalize");
  CHECK_HOLDS(ui.text("comparison line 2"), "%a: tensor");
  CHECK_HOLDS(ui.text("right cost"), "the pass took");
  CHECK(!ui.has("results compared"));
  ui.click("Run both");
  CHECK_HOLDS(ui.text("results compared"), "the same results");
  CHECK(ui.text("times compared") != "times not compared");
  CHECK_HOLDS(ui.text("left result"), "same as the input");

  ui.key("ctrl+e");
  ui.waitFor("editor");
  ui.key("ctrl+a");
  ui.type("func.func @f(%a: tensor<5xi32>) -> tensor<5xi32> { "
          "%r = arith.constant dense<1000> : tensor<5xi32> return %r : tensor<5xi32> }");
  ui.click("Continue from here");
  CHECK(!ui.has("results compared"));
  ui.click("Choose each side");
  ui.click("left 2");
  ui.click("right 1");
  CHECK(ui.text("left step") == "2  canonicalize");
  ui.click("Run both");
  CHECK_HOLDS(ui.text("results compared"), "5 of 5 elements differ");
  CHECK(ui.text("times compared") == "times not compared");
}
