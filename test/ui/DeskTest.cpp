#include "core/base/Installation.h"
#include "test/cli/Findings.h"
#include "test/ui/Ui.h"

#include "llvm/Support/FileSystem.h"

#include <csignal>

using namespace tilescope;
using namespace tilescope::test;

namespace {

constexpr const char *needsDisplay = "needs Xvfb and xdotool";

const std::string source = R"(func.func @f(%a: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %same = arith.addi %a, %zero : i32
  %square = arith.muli %same, %a : i32
  return %square : i32
}
)";

std::string selectedText(Ui &ui) { return ui.text("ir line " + ui.text("selected line")); }

void answerDialog(Ui &ui, llvm::StringRef title, const std::string &path) {
  ui.waitFor("dialog", title);
  ui.key("ctrl+a");
  ui.type(path);
  ui.key("Return");
}

void setInput(Ui &ui, llvm::StringRef text, llvm::StringRef button) {
  ui.command("Inputs and tolerance");
  ui.click("input 0");
  ui.key("ctrl+a");
  ui.type(text);
  ui.click(button);
}

void bookmark(Ui &ui, llvm::StringRef note) {
  ui.key("ctrl+m");
  ui.type(note);
  ui.key("Return");
}

void quit(Ui &ui) {
  ui.key("ctrl+q");
  REQUIRE(ui.waitForExit() == 0);
}

} // namespace

TEST_CASE("desk: a file opens with its pipeline, inputs, step, selection, runs and panes") {
  SKIP_UNLESS(Ui::available(), needsDisplay);
  Scratch scratch, config;
  std::string file = scratch.write("a.mlir", source), value;
  {
    Ui ui({file, "-p", "cse,canonicalize", "--step", "2"}, config.path());
    setInput(ui, "41", "Apply and run");
    ui.command("Try other options");
    ui.type("max-iterations=3");
    ui.key("Return");
    ui.click("tab graph");
    ui.key("ctrl+shift+backslash");
    ui.click("second tab outline");
    ui.click("kind arith.muli", 0.1);
    ui.click("ir line " + ui.text("selected line"), 0.95);
    ui.key("Right");
    value = ui.text("selected value");
    REQUIRE(!value.empty());
    quit(ui);
  }
  auto isAsItWasLeft = [&](Ui &ui) {
    CHECK(ui.text("file") == "Run 2 of 2: a.mlir");
    CHECK_HOLDS(ui.text("pipeline"), "max-iterations=3");
    CHECK(ui.text("selected step") == "2");
    CHECK_HOLDS(selectedText(ui), "arith.muli");
    CHECK(ui.text("pane") == "graph");
    CHECK(ui.text("second pane") == "outline");
    CHECK(ui.box("pane")[3] < ui.box("second pane")[1]);
  };
  {
    Ui ui({}, config.path());
    ui.key("ctrl+shift+o Return");
    isAsItWasLeft(ui);
    CHECK(ui.text("selected value") == value);
    quit(ui);
  }
  scratch.write("a.mlir", "func.func private @earlier()\n" + source);
  {
    Ui ui({file}, config.path());
    isAsItWasLeft(ui);
    ui.key("ctrl+Next");
    CHECK(ui.text("pipeline") == "cse,canonicalize");
    ui.command("Inputs and tolerance");
    CHECK(ui.text("input 0") == "41");
    quit(ui);
  }
  Ui ui({file, "-p", "sccp", "--view", "why"}, config.path());
  CHECK(ui.text("file") == "a.mlir");
  CHECK(ui.text("pipeline") == "sccp");
  CHECK(ui.text("pane") == "why");
}

TEST_CASE("desk: SIGTERM keeps it, and a damaged one is passed over") {
  SKIP_UNLESS(Ui::available(), needsDisplay);
  Scratch scratch, config;
  std::string file = scratch.write("a.mlir", source);
  {
    Ui ui({file, "-p", "cse,canonicalize"}, config.path());
    ui.click("step 2");
    ui.signal(SIGTERM);
    CHECK(ui.waitForExit() != -1);
  }
  {
    Ui ui({file}, config.path());
    CHECK(ui.text("selected step") == "2");
    ui.command("Open afresh");
    CHECK(ui.text("selected step") == "0");
    CHECK(ui.text("pipeline") != "cse,canonicalize");
  }
  std::string desk = filesBelow(config.path("tilescope/desks"), ".json").front();
  config.write(llvm::StringRef(desk).drop_front(config.path().size()),
               R"({"runs": [7, {"pipeline": "cse", "kept": {"check": [], "focus": {"step": "9.9"},
                   "compare": {"left_run": 5}}}], "kept": {"place": {"step": "77", "pass": "cse",
                   "printed_line": -1, "against": "99"}, "bookmarks": [{}, 3],
                   "panes": {"first": "gone", "second": "gone too", "share": 1e300}}})");
  Ui ui({file}, config.path());
  CHECK(ui.text("selected step") == "1");
  CHECK(ui.has("ir line 2"));
}

TEST_CASE("desk: a plugin is chosen in the window, and comes back only when the user agrees") {
  SKIP_UNLESS(Ui::available(), needsDisplay);
  Scratch scratch, config;
  std::string plugin = programPath("libexample-plugin.so");
  std::string file = scratch.write("a.mlir", R"(func.func @f(%a: i32) -> i32 {
  %b = "example.double"(%a) : (i32) -> i32
  return %b : i32
})");
  {
    Ui ui({file, "-p", "cse"}, config.path());
    CHECK_HOLDS(ui.text("step 0"), "failed");
    ui.command("Load a plugin");
    answerDialog(ui, "Load a plugin", file);
    CHECK_HOLDS(ui.text("notice"), "is no MLIR plugin");
    ui.click("Dismiss");
    ui.command("Load a plugin");
    answerDialog(ui, "Load a plugin", plugin);
    ui.click("step 1");
    quit(ui);
  }
  {
    // To quit without an answer forgets nothing.
    Ui ui({file}, config.path());
    CHECK(ui.text("code to restore") == "The plugin " + plugin);
    CHECK(!ui.has("step 1"));
  }
  {
    Ui ui({file}, config.path());
    ui.click("Restore it");
    CHECK(ui.text("selected step") == "1");
    CHECK_HOLDS(ui.text("ir line 3"), "example.double");
  }
  Ui ui({file}, config.path());
  ui.click("Go on without it");
  CHECK(!ui.has("step 1"));
}

TEST_CASE("desk: a tool, trust and a library are not restored unasked") {
  SKIP_UNLESS(Ui::available(), needsDisplay);
  Scratch scratch;
  std::string written = scratch.path("written");
  std::string tool = scratch.write("tool", "#!/bin/sh\necho ran > " + written + "\nexec " +
                                               findProgram("mlir-opt") + " \"$@\"\n");
  REQUIRE(!llvm::sys::fs::setPermissions(tool, llvm::sys::fs::owner_all));
  std::string plain = scratch.write("a.mlir", source);
  std::string asking = scratch.write(
      "b.mlir", "// RUN: mlir-opt %s --snapshot-op-locations=filename=" + written + "\n" + source);
  using Words = std::vector<std::string>;
  for (const Words &arguments :
       {Words{plain, "-p", "cse", "--opt", tool}, Words{asking, "--trust"},
        Words{plain, "--trust", "-p", "snapshot-op-locations{filename=" + written + "}"}}) {
    INFO(arguments.back());
    Scratch config;
    CHECK(Ui(arguments, config.path()).has("step 1"));
    REQUIRE(!llvm::sys::fs::remove(written, /*IgnoreNonExisting=*/false));
    Ui ui({arguments.front()}, config.path());
    REQUIRE(ui.has("code to restore"));
    CHECK(!llvm::sys::fs::exists(written));
    ui.click("Restore it");
    CHECK(ui.has("step 1"));
    CHECK(!llvm::sys::fs::remove(written, /*IgnoreNonExisting=*/false));
  }

  Scratch config;
  {
    Ui ui({plain, "-p", "cse", "--do", "run.inputs"}, config.path());
    ui.click("libraries");
    ui.type("libm.so.6");
    ui.click("Apply and run");
  }
  Ui ui({plain}, config.path());
  CHECK(ui.text("code to restore") == "The library libm.so.6");
  ui.key("Escape");
  ui.command("Inputs and tolerance");
  CHECK(ui.text("libraries").empty());
}

TEST_CASE("desk: a colleague opens a trace at the finding, with notes, inputs and verdicts") {
  SKIP_UNLESS(Ui::available(), needsDisplay);
  Scratch scratch;
  std::string trace = scratch.path("a.trace");
  {
    Ui ui({scratch.write("a.mlir", source), "-p", "cse,canonicalize"});
    setInput(ui, "41", "Apply and check");
    CHECK_HOLDS(ui.text("step 2"), "same");
    bookmark(ui, "The input is fine");
    ui.click("step 2");
    ui.click("ir line 3", 0.9);
    bookmark(ui, "The add is gone: 100% <b>folded</b>");
    ui.key("ctrl+s");
    answerDialog(ui, "Save the trace", trace);
    ui.waitFor("notice", "Saved");
  }
  Ui ui({trace});
  CHECK(ui.text("selected step") == "2");
  CHECK_HOLDS(selectedText(ui), "arith.muli");
  CHECK(ui.text("shown note") == "The add is gone: 100% <b>folded</b>");
  CHECK_HOLDS(ui.text("step 2"), "was same bookmark");
  CHECK_HOLDS(ui.text("saved check"), "A saved check of this IR and data");
  CHECK(ui.text("saved check is green") == "yes");
  ui.key("F2");
  CHECK(ui.text("shown note") == "The input is fine");
  ui.click("Notes");
  CHECK_HOLDS(ui.text("bookmark 1"), "%square = arith.muli %a, %a");
  ui.click("bookmark 1");
  CHECK(ui.text("selected step") == "2");
  ui.rightClick("bookmark 0");
  ui.click("Remove");
  CHECK(!ui.has("bookmark 1"));

  ui.command("Inputs and tolerance");
  CHECK(ui.text("input 0") == "41");
  setInput(ui, "42", "Apply and run");
  CHECK_HOLDS(ui.text("saved check"), "was made on other data");
  CHECK(ui.text("saved check is green") == "no");
  ui.click("Check again");
  CHECK(!ui.has("saved check"));
  CHECK(!llvm::StringRef(ui.text("step 2")).contains("was"));
}

TEST_CASE("desk: the trace of a check opens at the op at fault") {
  SKIP_UNLESS(Ui::available(), needsDisplay);
  Scratch scratch;
  std::string trace = scratch.path("a.trace");
  REQUIRE(run({"tilescope", "check", scratch.write("b.mlir", binarySource("arith.addf %a, %b")),
               "-p", "cse", "--against", scratch.write("a.mlir", difference), "-o", trace})
              .status == 1);
  Ui ui({trace});
  CHECK_HOLDS(selectedText(ui), "arith.addf");
  CHECK_HOLDS(ui.text("step 0"), "was wrong");
  CHECK_HOLDS(ui.text("saved check"), "The first wrong step is 0");
  CHECK_HOLDS(ui.text("problem 0"), "Saved check: First wrong step");
}

TEST_CASE("desk: a verdict does not outlast the IR that it was given for") {
  SKIP_UNLESS(Ui::available(), needsDisplay);
  Scratch scratch, config;
  std::string file = scratch.write("a.mlir", source);
  {
    Ui ui({file, "-p", "canonicalize"}, config.path());
    ui.key("F7");
    CHECK_HOLDS(ui.text("step 1"), "same");
  }
  CHECK_HOLDS(Ui({file}, config.path()).text("step 1"), "was same");
  std::string edited = source;
  scratch.write("a.mlir", edited.replace(edited.find("muli"), 4, "subi"));
  Ui ui({file}, config.path());
  CHECK(!llvm::StringRef(ui.text("step 1")).contains("same"));
  CHECK(!ui.has("saved check"));
}

TEST_CASE("desk: two windows on one file keep each other's notes") {
  SKIP_UNLESS(Ui::available(), needsDisplay);
  Scratch scratch, config;
  std::string file = scratch.write("a.mlir", source);
  {
    Ui ui({file, "-p", "cse,canonicalize"}, config.path());
    bookmark(ui, "removed");
    quit(ui);
  }
  {
    Ui first({file}, config.path()), second({file}, config.path());
    first.key("ctrl+m");
    first.click("Remove");
    first.click("step 1");
    bookmark(first, "from the first");
    quit(first);
    second.click("step 2");
    bookmark(second, "from the second");
    quit(second);
  }
  Ui ui({file, "--view", "notes"}, config.path());
  CHECK_HOLDS(ui.text("bookmark 0"), "from the first");
  CHECK_HOLDS(ui.text("bookmark 1"), "from the second");
  CHECK(!ui.has("bookmark 2"));
}

TEST_CASE("desk: a trace of version 0.1 takes a note, and is whole when saved again") {
  SKIP_UNLESS(Ui::available(), needsDisplay);
  Scratch scratch;
  std::string old = sourcePath("test/cases/traces/format-1.trace"), anew = scratch.path("a.trace");
  {
    Ui ui({old});
    CHECK_HOLDS(ui.text("step 2"), "failed");
    ui.click("step 1");
    bookmark(ui, "Still fine");
    ui.key("ctrl+s");
    answerDialog(ui, "Save the trace", anew);
    ui.waitFor("notice", "Saved");
  }
  CHECK(Ui({anew}).text("shown note") == "Still fine");
  CHECK(run({"tilescope", "steps", anew, "--json"}).out ==
        run({"tilescope", "steps", old, "--json"}).out);
  std::string shown = run({"tilescope", "show", anew, "--step", "1"}).out;
  CHECK_HOLDS(shown, "vector.mask");
  CHECK(shown == run({"tilescope", "show", old, "--step", "1"}).out);
}
