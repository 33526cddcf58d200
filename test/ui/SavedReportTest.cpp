#include "test/ui/Ui.h"

#include "llvm/ADT/StringExtras.h"

using namespace tilescope::test;

namespace {

/// Its one pass differs only above 1000, which is no ordinary value.
constexpr const char *clampingLog = R"(// -----// IR Dump Before CSE (cse) //----- //
module {
  func.func @f(%arg0: f32) -> f32 {
    return %arg0 : f32
  }
}

// -----// IR Dump After CSE (cse) //----- //
module {
  func.func @f(%arg0: f32) -> f32 {
    %cst = arith.constant 1.000000e+03 : f32
    %0 = arith.minimumf %arg0, %cst : f32
    return %0 : f32
  }
}
)";

std::string savedBy(Ui &ui, llvm::StringRef command, const std::string &path) {
  ui.command(command);
  ui.key("ctrl+a");
  ui.type(path);
  ui.key("Return");
  ui.waitFor("notice", path);
  return readFile(path);
}

} // namespace

TEST_CASE("saved report: it holds the check that is on screen") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  Ui ui({scratch.write("clamp.log", clampingLog), "--view", "results"});
  CHECK_HOLDS(savedBy(ui, "Check and save a report", scratch.path("default.html")),
              "is on the edge");
  CHECK_HOLDS(ui.text("check"), "is on the edge");

  ui.click("Inputs");
  ui.click("input 0");
  ui.type("5000");
  ui.click("seed");
  ui.key("ctrl+a");
  ui.type("7");
  ui.click("atol");
  ui.type("0.25");
  ui.click("Apply and check");
  CHECK_HOLDS(ui.text("check"), "The first wrong step is 1");
  for (const std::string &page : {savedBy(ui, "Check and save a report", scratch.path("a.html")),
                                  savedBy(ui, "Save a report", scratch.path("b.html"))}) {
    CHECK_HOLDS(page, "The first wrong step is 1");
    CHECK_HOLDS(page, "inputs 5000; seed 7; absolute tolerance 0.25.");
    CHECK(!llvm::StringRef(page).contains("is on the edge"));
  }
}

TEST_CASE("saved report: the command takes every flag of check, and comes to its verdict") {
  Scratch scratch;
  std::string log = scratch.write("clamp.log", clampingLog);
  auto report = [&](std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"tilescope", "report", log, "--check", "-o", "-"});
    return run(flags);
  };
  CHECK(report({}).status == 1);
  CHECK(report({"--allow", "edge"}).status == 0);
  CHECK(report({"--input", "5000", "--atol", "4000"}).status == 0);
  Result wrong = report({"--input", "5000", "--sweep-svl", "128,512", "--no-narrow"});
  CHECK(wrong.status == 1);
  CHECK_HOLDS(wrong.out, "The first wrong step is 1");
  CHECK_HOLDS(wrong.out, "vector lengths 128, 512");

  std::string checkHelp = run({"tilescope", "check", "--help"}).out,
              reportHelp = run({"tilescope", "report", "--help"}).out;
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(checkHelp, words, " \n,.;:");
  CHECK(llvm::is_contained(words, "--backend"));
  for (llvm::StringRef word : words)
    if (word.starts_with("--"))
      CHECK_HOLDS(reportHelp, word);
}
