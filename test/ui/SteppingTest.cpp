#include "test/ui/Ui.h"

#include "llvm/ADT/StringExtras.h"

#include <set>
#include <sys/stat.h>
#include <thread>

namespace tilescope::test {
namespace {

constexpr const char *needsDisplay = "needs Xvfb and xdotool";

/// `cse` removes printed line 5, and `canonicalize` the multiplication by one.
constexpr const char *arithmetic = R"(func.func @first(%a: i32, %b: i32) -> i32 {
  %one = arith.constant 1 : i32
  %x = arith.addi %a, %b : i32
  %y = arith.addi %a, %b : i32
  %m = arith.muli %x, %one : i32
  %d = arith.divsi %m, %b : i32
  %s = arith.shli %d, %y : i32
  return %s : i32
}
func.func @second(%a: f32) -> f32 {
  %n = arith.negf %a : f32
  return %n : f32
}
)";

std::string selectedText(Ui &ui) { return ui.text("ir line " + ui.text("selected line")); }

} // namespace

TEST_CASE("window: keys and clicks step, and the selection follows its op") {
  SKIP_UNLESS(Ui::available(), needsDisplay);
  Scratch scratch;
  Ui ui({scratch.write("a.mlir", arithmetic), "-p", "cse,cse,canonicalize,convert-arith-to-llvm"});
  CHECK(ui.text("file") == "a.mlir");
  CHECK_HOLDS(ui.text("step 1"), "−1 cse");
  ui.key("Down");
  CHECK(ui.text("selected step") == "1");
  CHECK(ui.text("change") == "+1 −2");
  CHECK_HOLDS(ui.text("step description"), "computes the same value");
  ui.key("ctrl+Down");
  CHECK(ui.text("selected step") == "3");

  ui.click("step 0");
  ui.click("ir line 7", 0.05);
  CHECK_HOLDS(selectedText(ui), "arith.divsi");
  ui.click("step 4");
  CHECK_HOLDS(selectedText(ui), "llvm.sdiv");
  ui.key("Home");
  CHECK(ui.text("selected line") == "7");

  ui.key("End Right");
  CHECK(ui.text("selected step") == "4.1");
  CHECK_HOLDS(ui.text("step description"), "Matched arith.addi (line 3) and made llvm.add");
  ui.key("Down");
  CHECK(ui.text("selected step") == "4.2");
  ui.key("Left");
  CHECK(ui.text("selected step") == "4");
  CHECK(!ui.has("step 4.1"));

  ui.rightClick("step 0");
  ui.click("Compare with this step");
  CHECK_HOLDS(ui.text("change"), "since 0");
  ui.click("Split");
  CHECK_HOLDS(ui.text("ir old line 2"), "@first");

  int64_t frames = ui.frames();
  std::this_thread::sleep_for(std::chrono::milliseconds(700));
  CHECK(ui.frames() == frames);
}

TEST_CASE("window: the IR view searches, folds, explains, finds definitions and copies") {
  SKIP_UNLESS(Ui::available(), needsDisplay);
  Scratch scratch;
  Ui ui({scratch.write("a.mlir", arithmetic), "-p", "none", "--size", "1280x720"});
  ui.key("ctrl+f");
  ui.type("ARITH.ADDI");
  CHECK(ui.text("search count") == "1 of 2");
  ui.key("Return");
  CHECK(ui.text("selected line") == "5");
  ui.key("Escape");
  CHECK(!ui.has("search"));

  ui.click("ir line 8", 0.05);
  ui.hover("ir token arith.shli");
  CHECK_HOLDS(ui.text("tooltip"), "Arithmetic");
  ui.click("ir token %y");
  CHECK(ui.text("selected value") == "%1");
  ui.key("F12");
  CHECK(ui.text("selected line") == "5");
  ui.key("shift+F12 Return");
  CHECK(ui.text("selected line") == "8");

  ui.key("space");
  CHECK(!ui.has("ir line 8"));
  ui.key("Down Down");
  CHECK(ui.text("selected line") == "11");
  ui.click("ir fold 2");
  CHECK(ui.has("ir line 8"));
  ui.key("ctrl+t");
  ui.type("fir");
  ui.key("Return");
  CHECK(ui.text("function") == "@first");

  ui.key("Down ctrl+c ctrl+p ctrl+v");
  CHECK_HOLDS(ui.text("query"), "%one = arith.constant 1 : i32");
}

TEST_CASE("window: the pipeline editor adds, reorders, switches off and sets options") {
  SKIP_UNLESS(Ui::available(), needsDisplay);
  Scratch scratch;
  Ui ui({scratch.write("a.mlir", arithmetic), "-p", "cse"});
  ui.command("Edit the pipeline");
  ui.waitFor("pass search");
  ui.type("canonicalize");
  CHECK_HOLDS(ui.text("pass description"), "Folds constants");
  ui.key("Return");
  ui.click("Up");
  ui.click("option disable-patterns");
  ui.type("Fold");
  ui.click("switch 2");
  ui.key("Escape ctrl+shift+e");
  CHECK(ui.text("pipeline text") == "canonicalize{disable-patterns=Fold}");
  ui.click("Apply");
  CHECK_HOLDS(ui.text("step 1"), "canonicalize");
  CHECK(!ui.has("step 2"));

  ui.key("ctrl+shift+e");
  CHECK(ui.text("switch 2") == "off");
  ui.click("switch 2");
  ui.click("Open as a new run");
  CHECK_HOLDS(ui.text("step 2"), "cse");
  ui.click("file");
  ui.click("run 1");
  CHECK(!ui.has("step 2"));
}

TEST_CASE("window: a file that changes on disk is reloaded, and the selection stays") {
  SKIP_UNLESS(Ui::available(), needsDisplay);
  Scratch scratch;
  Ui ui({scratch.write("a.mlir", arithmetic), "-p", "cse", "--step", "1"});
  ui.click("ir line 6", 0.05);
  REQUIRE(llvm::StringRef(selectedText(ui)).contains("arith.divsi"));

  scratch.write("a.mlir", "func.func @f() {\n  %x = arith.addi %y %y\n}\n");
  ui.waitFor("fault", "a.mlir:2:21: error: expected ','");
  CHECK_HOLDS(ui.text("fault"), "%y %y\n                    ^");
  ui.waitFor("problem 0", "2:21");

  scratch.write("a.mlir", std::string("func.func private @added()\n") + arithmetic);
  ui.waitFor("ir line 2", "@added");
  CHECK(ui.text("selected step") == "1");
  CHECK_HOLDS(selectedText(ui), "arith.divsi");
}

TEST_CASE("window: a crash names its pass and keeps the earlier steps, and a hang is cancelled") {
  SKIP_UNLESS(Ui::available(), needsDisplay);
  Scratch scratch;
  {
    Ui ui({sourcePath("samples/matmul_bf16.mlir"), "-p",
           "cse,linalg-block-pack-matmul{block-factors=0,32,32},cse"});
    CHECK(ui.text("selected step") == "2");
    CHECK_HOLDS(ui.text("fault"), "(linalg-block-pack-matmul) crashed with SIG");
    CHECK_HOLDS(ui.text("step 2"), "crashed");
    ui.click("step 1");
    CHECK_HOLDS(ui.text("ir line 3"), "linalg.matmul");
  }
  // The pass waits for ever to write to a pipe that nobody reads.
  REQUIRE(mkfifo(scratch.path("pipe").c_str(), 0600) == 0);
  Ui ui({scratch.write("a.mlir", arithmetic), "-p",
         "cse,snapshot-op-locations{filename=" + scratch.path("pipe") + "}", "--trust"});
  ui.waitFor("step 2", "running");
  ui.key("Down");
  ui.waitFor("change", "+1 −2");
  ui.click("Cancel all");
  CHECK_HOLDS(ui.text("step 2"), "cancelled");
}

TEST_CASE("window: a log in another project's dialects steps, diffs and finds definitions") {
  SKIP_UNLESS(Ui::available(), needsDisplay);
  auto dump = [](const std::string &pass, const std::string &body) {
    return "// -----// IR Dump After P (" + pass + ") //----- //\nmodule {\n  own.func @k() {\n" +
           body + "  }\n}\n";
  };
  Scratch scratch;
  Ui ui({scratch.write("dump.log",
                       dump("one", "    %0 = own.make\n    own.use %0\n") +
                           dump("two", "    %0 = own.more\n    %1 = own.make\n    own.use %1\n"))});
  CHECK(ui.text("selected step") == "1");
  CHECK_HOLDS(ui.text("step 0"), "no dump");
  CHECK_HOLDS(ui.text("step 1"), " ops one");
  CHECK(!ui.has("change"));
  ui.click("ir line 4", 0.05);
  ui.key("F10");
  CHECK(ui.text("change") == "+1 −0");
  CHECK(ui.text("selected line") == "5");
  ui.key("F12");
  CHECK_HOLDS(selectedText(ui), "%1 = own.make");
  CHECK(!ui.has("failure"));
}

TEST_CASE("window: an error that a lit test expects is not shown as a failure") {
  SKIP_UNLESS(Ui::available(), needsDisplay);
  Scratch scratch;
  Ui ui({scratch.write("a.mlir", R"(// RUN: mlir-opt %s -verify-diagnostics
func.func @f(%a: f32) -> i32 {
  // expected-error @+1 {{doesn't match function result type}}
  return %a : f32
})")});
  CHECK(ui.text("step 0") == "0 expected error input");
}

TEST_CASE("window: a diff opens past the aliases, and a rewrite's row names its op") {
  SKIP_UNLESS(Ui::available(), needsDisplay);
  std::string source;
  for (int index = 0; index < 60; ++index)
    source += "func.func private @unused" + std::to_string(index) + "()\n";
  source += R"(func.func @f(%a: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %r = linalg.matmul ins(%a, %a : tensor<4x4xf32>, tensor<4x4xf32>) outs(%a : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %r : tensor<4x4xf32>
})";
  Scratch scratch;
  Ui ui({scratch.write("a.mlir", source), "-p", "linalg-block-pack-matmul{block-factors=2,2,2}",
         "--size", "1280x720"});
  ui.key("Down");
  CHECK_HOLDS(ui.everything(), "linalg.pack");
  ui.key("Right");
  CHECK(ui.text("step 1.1") == "1 linalg.matmul BlockPackMatmul");
}

TEST_CASE("window: files open by dialog and from the recent list, and settings last") {
  SKIP_UNLESS(Ui::available(), needsDisplay);
  Scratch scratch;
  scratch.write("é 100%s ##.mlir", arithmetic);
  std::string config = scratch.path("config");
  {
    Ui ui({"--size", "1280x720"}, config);
    ui.key("ctrl+o");
    ui.type(scratch.path("missing.mlir"));
    ui.key("Return");
    CHECK_HOLDS(ui.text("file problem"), "There is no");
    ui.key("ctrl+a");
    ui.type(scratch.path());
    ui.key("Return");
    ui.click("é 100%s ##.mlir");
    CHECK(ui.text("file") == "é 100%s ##.mlir");
    ui.command("Light theme");
    ui.key("F1");
    CHECK_HOLDS(ui.text("shortcut go.next"), "F10");
    ui.key("Escape ctrl+q");
    CHECK(ui.waitForExit() == 0);
  }
  CHECK_HOLDS(readFile(config + "/tilescope/settings.json"), "\"width\": 1280");
  Ui ui({}, config);
  CHECK(ui.text("theme") == "light");
  ui.key("ctrl+shift+o Return");
  CHECK_HOLDS(ui.text("ir line 2"), "@first");
}

TEST_CASE(
    "window: the keyboard alone reaches the IR and the tabs, and no two commands share a key") {
  SKIP_UNLESS(Ui::available(), needsDisplay);
  Scratch scratch;
  Ui ui({scratch.write("a.mlir", arithmetic), "-p", "cse", "--size", "800x500", "--scale", "2"});
  ui.key("F6 Down Down Right");
  CHECK(ui.text("selected line") == "2");
  CHECK(ui.text("selected step") == "0");
  ui.key("F6 Down Right Return");
  CHECK(ui.text("pane") == "graph");

  ui.key("F1");
  std::string shown = ui.everything();
  std::set<llvm::StringRef> chords;
  for (llvm::StringRef line : llvm::split(shown, '\n'))
    if (line.starts_with("shortcut "))
      for (llvm::StringRef chord : llvm::split(line.split(": ").second, ' ')) {
        INFO(line.str());
        CHECK(chords.insert(chord).second);
      }
  CHECK(chords.size() > 50);
}

TEST_CASE("window: without a display it says so") {
  Result result = run({"env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", findProgram("tilescope")});
  CHECK(result.status == 2);
  CHECK_HOLDS(result.err, "cannot open a window");
}

} // namespace tilescope::test
