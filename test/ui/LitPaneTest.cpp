#include "test/ui/Ui.h"

using namespace tilescope::test;

static std::string testExpecting(const std::string &op) {
  return R"(// RUN: mlir-opt %s -cse | FileCheck %s
func.func @f(%x: i32) -> i32 {
  %a = arith.muli %x, %x : i32
  %b = arith.muli %x, %x : i32
  %c = arith.subi %a, %b : i32
  return %c : i32
}
)" + std::string(80, '\n') +
         "// CHECK: arith.muli\n// CHECK-NEXT: " + op + "\n";
}

TEST_CASE("lit in the window: a failure leads to its CHECK line, and a fix to a pass") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  Ui ui({scratch.write("t.mlir", testExpecting("arith.divsi"))});
  CHECK_HOLDS(ui.text("problem 0"), "fails at t.mlir:89: CHECK-NEXT: expected string not found");
  ui.key("F8");
  CHECK(ui.text("pane") == "lit");
  CHECK_HOLDS(ui.text("lit file line 89"), "CHECK-NEXT: arith.divsi");
  CHECK_HOLDS(ui.text("lit output line 3"), "arith.muli");

  scratch.write("t.mlir", testExpecting("arith.subi"));
  ui.waitFor("lit verdict", "passes FileCheck");
  CHECK_HOLDS(ui.text("problem 0"), "passes FileCheck");
}

TEST_CASE("lit in the window: the selected step is saved, or copied, as a test") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  std::string input = scratch.write("t.mlir", testExpecting("arith.subi"));
  Ui ui({input, "-p", "cse,canonicalize"});
  CHECK_HOLDS(ui.text("problem 0"), "is not checked: the pipeline is not the RUN line's");
  ui.click("step 1");
  ui.command("Save this step as a lit test");
  ui.waitFor("Save");
  ui.key("ctrl+a");
  ui.type(scratch.path("saved.mlir"));
  ui.key("Return");
  ui.waitFor("notice", "Saved the step");
  CHECK(readFile(scratch.path("saved.mlir")) ==
        run({"tilescope", "save-test", input, "-p", "cse,canonicalize", "--step", "1"}).out);
  ui.command("Copy this step as a lit test");
  ui.waitFor("notice", "Copied the step");
}
