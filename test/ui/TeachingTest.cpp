#include "core/base/Error.h"
#include "test/ui/Ui.h"

namespace tilescope::test {

TEST_CASE("lessons: each plays to its end on the real panes") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  std::vector<std::string> lessons = filesBelow(sourcePath("samples"), ".lesson");
  CHECK(lessons.size() >= 6);
  Ui ui({sourcePath("samples/matmul_bf16.mlir"), "-p", "none", "--size", "1280x720"});
  // A lesson finds its op in the text as MLIR prints it.
  ui.key("alt+n");
  for (const std::string &lesson : lessons) {
    std::string source = readFile(lesson);
    llvm::SmallVector<llvm::StringRef> pages;
    llvm::StringRef(source).split(pages, "\n# ");
    ui.command("Lessons");
    ui.type(pages.front().split("title: ").second.split('\n').first);
    ui.key("Return");
    for (size_t page = 1; page < pages.size(); ++page) {
      INFO(lesson << ", page " << page << "\n" << ui.everything());
      REQUIRE(llvm::StringRef(ui.text("lesson"))
                  .ends_with(formatText("{0} of {1}", page, pages.size() - 1)));
      CHECK(!ui.has("lesson problem"));
      CHECK(!ui.has("failure"));
      if (llvm::StringRef wanted = pages[page].split("\nselect: ").second; !wanted.empty())
        CHECK_HOLDS(ui.text("ir line " + ui.text("selected line")), wanted.split('\n').first);
      CHECK((ui.text("pane") != "layout" || ui.has("layout")));
      ui.key("ctrl+Right");
    }
    CHECK(!ui.has("lesson"));
  }
}

TEST_CASE("lessons: a teacher's file says what is wrong with it, and runs nothing unasked") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  Result typo =
      run({"tilescope", scratch.write("typo.lesson", "sample: a.mlir\n# One\nstpe: 2\n")});
  CHECK(typo.status == 2);
  CHECK_HOLDS(typo.err, "typo.lesson:3: 'stpe' is not a setting");

  scratch.write("a.mlir", "func.func @f(%a: f32) -> f32 {\n  return %a : f32\n}\n");
  Ui ui({scratch.write("own.lesson",
                       "\xEF\xBB\xBFtitle: Own\r\nsample: a.mlir\r\npipeline: cse\r\n\r\n"
                       "# One\r\npane: results\r\noffer: run.run\r\n\r\nText.\r\n"
                       "# Two\r\nselect: no.such_op\r\n")});
  CHECK(ui.text("lesson offer") == "run.run");
  CHECK(!ui.has("verdict"));
  ui.click("Next");
  CHECK_HOLDS(ui.text("lesson problem"), "no line of step 0 holds 'no.such_op'");
}

TEST_CASE("gallery: it lists every sample, and one goes from a click to a checked run") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Ui ui({});
  CHECK(ui.text("sample xegpu_gemm") == "picture");
  for (const std::string &sample : filesBelow(sourcePath("samples"))) {
    llvm::StringRef name = llvm::StringRef(sample).rsplit("samples/").second.rsplit('.').first;
    INFO(sample);
    CHECK(ui.has("sample " + name.str()));
    CHECK(readFile(sample).starts_with("// "));
  }
  ui.click("sample matmul_bf16");
  CHECK(ui.text("file") == "matmul_bf16.mlir");
  ui.click("step 0");
  ui.key("ctrl+Down");
  CHECK(ui.text("selected step") != "0");
  ui.hover("layout grid 0", 0.3, 0.3);
  CHECK_HOLDS(ui.text("tooltip"), "[");
  ui.key("F5");
  CHECK_HOLDS(llvm::StringRef(ui.text("verdict")).lower(), "same");
}

} // namespace tilescope::test
