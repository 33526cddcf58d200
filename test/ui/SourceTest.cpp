#include "core/base/Installation.h"
#include "test/ui/Ui.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace tilescope::test;

namespace {

const std::string scheduled = sourcePath("test/cases/source/scheduled.mlir");
const std::string attention = sourcePath("test/cases/xegpu/attention-two-conflicts.mlir");

std::string replaced(llvm::StringRef text, llvm::StringRef from, llvm::StringRef to) {
  REQUIRE(text.contains(from));
  return llvm::join(llvm::split(text, from), to);
}

std::string selectedOp(Ui &ui) { return ui.text("ir line " + ui.text("selected line")); }

/// A line of the IR in sight that holds `part`.
std::string lineWith(Ui &ui, llvm::StringRef part) {
  std::string screen = ui.everything();
  for (llvm::StringRef probe : llvm::split(screen, '\n'))
    if (probe.consume_front("ir line ") && probe.contains(part))
      return probe.split(':').first.str();
  FAIL("no line holds " << part.str() << "\n" << screen);
  return {};
}

bool shows(Ui &ui, llvm::StringRef part) { return llvm::StringRef(ui.everything()).contains(part); }

} // namespace

TEST_CASE("source: a line leads to its ops at any step, and an op to its line") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Ui ui({scheduled});
  ui.key("ctrl+u");
  CHECK(ui.text("source line 4") == "// The product is added to %c.");
  ui.click("source line 7");
  CHECK_HOLDS(selectedOp(ui), "linalg.matmul ins(%a, %b : !a");
  ui.click("step 2");
  ui.click("source line 8");
  CHECK_HOLDS(selectedOp(ui), "return");
  ui.click("source line 6");
  CHECK_HOLDS(selectedOp(ui), "arith.mulf");
  ui.key("s");
  CHECK_HOLDS(selectedOp(ui), "arith.addf");

  ui.hover("ir");
  ui.wheel(20);
  std::string function = lineWith(ui, "func.func @matmul");
  ui.click("ir line " + function, 0.3);
  CHECK_HOLDS(ui.text("source status"), "Line 5 is");
  ui.click("tab layout");
  ui.click("ir margin " + function);
  CHECK(ui.text("pane") == "source");
  ui.key("alt+n");
  CHECK_HOLDS(selectedOp(ui), "%arg0: memref<12x20xf32>");
}

TEST_CASE("source: the running transform op is lit, and the script is folded in the steps") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Ui ui({scheduled, "--view", "source"});
  CHECK(ui.has("ir fold 6"));
  CHECK(!ui.has("ir line 8"));
  ui.hover("ir line 6");
  ui.click("ir fold 6");
  CHECK_HOLDS(ui.text("ir line 8"), "%found = transform.structured.match");
  ui.click("step 1");
  ui.key("F11");
  CHECK_HOLDS(ui.text("source status"), "runs the transform op on line 13");
  ui.key("F10");
  CHECK_HOLDS(ui.text("source status"), "runs the transform op on line 14");
}

TEST_CASE("source: locations lead to Python and Fortran, in a file and in a log") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  std::string file = sourcePath("test/cases/source/located.mlir");
  if (GENERATE(false, true)) {
    for (std::string name : {"kernel.py", "kernel.f90"})
      scratch.write(name, readFile(sourcePath("test/cases/source/" + name)));
    file = scratch.write("a.log", run({"mlir-opt", file, "--cse", "--mlir-print-ir-before-all",
                                       "--mlir-print-debuginfo"})
                                      .err);
  }
  Ui ui({file, "--view", "source"});
  ui.click("ir line " + lineWith(ui, "arith.mulf"), 0.3);
  CHECK(ui.text("source file") == "kernel.py");
  CHECK_HOLDS(ui.text("source status"), "Line 3 is 1 op");
  ui.click("source line 4");
  CHECK_HOLDS(selectedOp(ui), "arith.addf");
  ui.click("ir line " + lineWith(ui, "arith.divf"), 0.3);
  CHECK(ui.text("source file") == "kernel.f90");
  CHECK_HOLDS(ui.text("source line 4"), "halve = x / 2.0");
}

TEST_CASE("source: a line that a message cites is a link to it") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Ui ui({sourcePath("samples/xegpu_conflict.mlir")});
  ui.click("problem 0");
  ui.click("link line 18");
  CHECK(ui.text("pane") == "source");
  CHECK_HOLDS(ui.text("source line 18"), "xegpu.load_nd");
  CHECK_HOLDS(ui.text("source status"), "Line 18 is 1 op");
  CHECK_HOLDS(selectedOp(ui), "xegpu.load_nd");
}

TEST_CASE("source: an XeGPU op takes two rows at most, and its chips open on demand") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Ui ui({attention, "-p", "none", "--printed-line", "13"});
  REQUIRE(llvm::StringRef(selectedOp(ui)).contains("%s = xegpu.dpas"));
  for (int line = 4; line <= 16; ++line)
    CHECK(std::stoi(ui.text("ir rows " + std::to_string(line))) <= 2);
  CHECK_HOLDS(ui.text("ir chip 13.0"), "a: #q [");
  ui.hover("ir chip 13.0");
  ui.waitFor("tooltip", "#q = #xegpu.layout<sg_layout = [4, 2], sg_data = [16, 64]>");
  CHECK(!ui.has("ir token sg_data"));
  ui.click("ir chip 13.0");
  CHECK(ui.has("ir token sg_data"));
  ui.key("o");
  CHECK(!ui.has("ir token sg_data"));
  ui.key("alt+c alt+n");
  CHECK(std::stoi(ui.text("ir rows 13")) > 2);
}

TEST_CASE("source: the editor opens at the line, and what it saves is loaded") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  std::string file = scratch.write("my file.mlir", readFile(scheduled));
  std::string editor = scratch.write("edit", "sed -i \"$1s/%a/%edited/; 5s/%a/%edited/\" \"$2\"\n");
  setenv("TILESCOPE_EDITOR", ("sh " + editor + " {line} {file}").c_str(), 1);
  Ui ui({file, "--view", "source"});
  unsetenv("TILESCOPE_EDITOR");
  ui.click("source line 6");
  ui.click("Open in editor");
  ui.waitFor("source line 6", "ins(%edited, %b");
  CHECK_HOLDS(selectedOp(ui), "ins(%edited, %b");
}

TEST_CASE("source: both conflicts are fixed in the file itself, and only when asked") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  std::string original = readFile(attention), file = scratch.write("a.mlir", original);
  Ui ui({file});
  ui.click("patch repair 0");
  CHECK_HOLDS(ui.text("patch summary"), "has 2 conflicts now, and 1 with this change");
  CHECK(ui.text("patch size") == "+2 −1");
  ui.click("Cancel");
  CHECK(readFile(file) == original);

  ui.click("patch repair 0");
  ui.click("Write to the file");
  CHECK_HOLDS(ui.text("notice"), "Wrote a.mlir");
  ui.click("patch repair 0");
  CHECK_HOLDS(ui.text("patch summary"), "has 1 conflict now, and none with this change");
  ui.key("ctrl+Return");
  CHECK(!ui.has("patch repair 0"));
  CHECK(!shows(ui, "subgroup conflict"));
  CHECK(run({"tilescope", "conflicts", file}).status == 0);
  CHECK(llvm::StringRef(readFile(file)).starts_with(original.substr(0, original.find("%zero"))));
}

TEST_CASE("source: repairs that were tried in a run become one patch") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  std::string file = scratch.write("a.mlir", readFile(attention));
  Ui ui({file, "-p", "tile-xegpu-repair,tile-xegpu-repair,cse", "--view", "source"});
  ui.click("Patch the file…");
  CHECK_HOLDS(ui.text("patch summary"), "has 2 conflicts now, and none with this change");
  ui.click("Write to the file");
  CHECK(ui.text("pipeline") == "cse");
  CHECK(run({"tilescope", "conflicts", file}).status == 0);
}

TEST_CASE("source: a changed option becomes a patch to the RUN line") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  std::string original = "// RUN: mlir-opt %s --cse --canonicalize=max-iterations=1\n"
                         "func.func private @declared()\n";
  std::string file = scratch.write("a.mlir", original);
  Ui ui({file, "-p", "cse,canonicalize{max-iterations=3}"});
  ui.command("Patch the file with");
  CHECK(ui.text("patch size") == "+1 −1");
  CHECK(readFile(file) == original);
  ui.click("Write to the file");
  CHECK_HOLDS(ui.text("pipeline"), "max-iterations=3");
  CHECK(readFile(file) == replaced(original, "=1", "=3"));
}

TEST_CASE("source: a script is watched, and a step that it loses gives way to the nearest") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  std::string whole = readFile(scheduled);
  size_t cut = whole.find("module attributes");
  std::string script = whole.substr(cut), library = scratch.write("script.mlir", script);
  Ui ui({scratch.write("a.mlir", whole.substr(0, cut)), "-p",
         "transform-preload-library{transform-library-paths=" + library + "},transform-interpreter",
         "--step", "2.2", "--view", "source"});
  CHECK(ui.text("source file") == "script.mlir");
  CHECK(shows(ui, "step %c4"));

  scratch.write("script.mlir", replaced(script, "[4]", "[6]"));
  ui.waitFor("source line 4", "[6]");
  CHECK(ui.text("selected step") == "2.2");
  CHECK(shows(ui, "step %c6"));
  ui.key("shift+F11");
  CHECK(shows(ui, "step %c6"));

  ui.key("F11 F10");
  REQUIRE(ui.text("selected step") == "2.2");
  scratch.write("script.mlir", replaced(script, "%tiled,", "//"));
  ui.waitFor("selected step", "2.1");
}

TEST_CASE("source: where a reload stops short of the selected step, the last one is selected") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  Ui ui({scratch.write("a.mlir", readFile(scheduled)), "--step", "2"});
  scratch.write("a.mlir", replaced(readFile(scheduled), "@__transform_main", "@other"));
  ui.waitFor("selected step", "1");
  CHECK_HOLDS(ui.text("fault"), "__transform_main");
  scratch.write("a.mlir", readFile(scheduled));
  ui.waitFor("selected step", "2");
}

TEST_CASE("source: a rebuilt plugin is loaded anew") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  std::string plugin = scratch.path("plugin.so");
  auto install = [&](const char *name) {
    scratch.write("next.so", readFile(tilescope::programPath(name)));
    REQUIRE(!llvm::sys::fs::rename(scratch.path("next.so"), plugin));
  };
  install("libexample-plugin.so");
  Ui ui({scratch.write("a.mlir", "func.func private @declared()\n"), "-p", "cse,example-lower",
         "--load-pass-plugin", plugin, "--step", "2"});
  CHECK(!ui.has("problem 0"));
  install("libfaulty-plugin.so");
  ui.waitFor("problem 0", "example-lower");
  install("libexample-plugin.so");
  ui.waitFor("step 2", "example-lower");
  CHECK(!ui.has("problem 0"));
}

TEST_CASE("source: a reload keeps trust, unless the file now runs something else") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  auto save = [&](const char *written, const std::string &function) {
    return scratch.write(
        "a.mlir", "// RUN: mlir-opt %s --snapshot-op-locations=filename=" + scratch.path(written) +
                      "\nfunc.func private @" + function + "()\n");
  };
  Ui ui({save("first", "one")});
  ui.click("Trust this file and run it");
  CHECK(!ui.has("problem 0"));
  save("first", "two");
  ui.waitFor("ir line 2", "@two");
  CHECK(!ui.has("problem 0"));
  CHECK_HOLDS(readFile(scratch.path("first")), "@two");
  save("second", "two");
  ui.waitFor("problem 0", "writes a file");
  CHECK(readFile(scratch.path("second")).empty());
}
