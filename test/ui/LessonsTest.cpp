#include "core/session/queries/Lessons.h"

#include "test/ui/Ui.h"

namespace tilescope::test {

/// All that is on screen and no matter of time or of the pointer, with the places of the grids.
static std::string stateOf(Ui &ui) {
  std::string state;
  for (const char *name :
       {"lesson",   "lesson text", "lesson quote",  "lesson fits",   "file",
        "pipeline", "pane",        "selected step", "selected line", "selected element",
        "figure",   "layout",      "nest",          "turn",          "traffic",
        "caches",   "verdict",     "change",        "version 1",     "version 2"})
    state += formatText("{0}: {1}\n", name, ui.has(name) ? ui.text(name) : "absent");
  for (std::string name : {"layout grid 0", "layout grid 1", "nest grid 3"})
    if (ui.has(name))
      state += formatText("{0}: {1}\n", name, llvm::iterator_range(ui.box(name)));
  if (std::string line = "ir line " + ui.text("selected line"); ui.has(line))
    state += ui.text(line);
  return state;
}

static void checkPage(Ui &ui, const LessonPage &page) {
  CHECK(!ui.has("lesson problem"));
  CHECK(!ui.has("failure"));
  CHECK(!ui.has("figure note"));
  CHECK(ui.text("lesson text") == plainText(page.text));
  CHECK((page.show == PageFrame::All || ui.text("lesson fits") == "yes"));
  CHECK((page.figure.empty() || ui.has("layout")));
  CHECK((!page.turn || ui.text("turn") == std::to_string(*page.turn)));
}

/// Changes what a reader can: the names, the zoom, the lit cell, the step and the tab.
static void lookAround(Ui &ui) { ui.key("alt+n alt+i alt+Right alt+period ctrl+Down ctrl+Tab"); }

TEST_CASE("lessons: every page is the same forward and backward") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  std::vector<std::string> paths = filesBelow(sourcePath("samples"), ".lesson");
  CHECK(paths.size() >= 10);
  for (const std::string &path : paths)
    DYNAMIC_SECTION(lessonName(path)) {
      Lesson lesson = unwrap(readLesson(path));
      Ui ui({path, "--size", "1280x720"});
      std::vector<std::string> forward;
      for (const LessonPage &page : lesson.pages) {
        if (!forward.empty())
          ui.key("ctrl+Right");
        INFO(page.title << "\n" << ui.everything());
        checkPage(ui, page);
        forward.push_back(stateOf(ui));
      }
      for (size_t page = forward.size() - 1; page-- > 0;) {
        lookAround(ui);
        ui.key("ctrl+Left");
        CHECK(stateOf(ui) == forward[page]);
      }
    }
}

static std::string lessonOn(Scratch &scratch, llvm::StringRef sample, llvm::StringRef pages) {
  return scratch.write("own.lesson",
                       formatText("title: Own\nsample: {0}\n{1}",
                                  sourcePath("samples/course/" + sample.str()), pages));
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
                       "# Two\r\nselect: no.such_op\r\n"
                       "# Three\r\nstep: last\r\nstart: run.run\r\n")});
  CHECK(ui.text("lesson offer") == "run.run");
  CHECK(!ui.has("verdict"));
  ui.click("Next");
  CHECK_HOLDS(ui.text("lesson problem"), "own.lesson:11: no line of step 0 holds 'no.such_op'");
  ui.click("Next");
  CHECK(!ui.has("verdict"));
  ui.click("lesson start");
  CHECK_HOLDS(ui.text("verdict"), "same");
  ui.click("Finish");
  CHECK(!ui.has("lesson"));
}

TEST_CASE("lessons: a saved file is reloaded at its page, and a broken one keeps the last") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  Ui ui({lessonOn(scratch, "matmul.mlir", "# One\n# Two\n\nOld."), "--page", "2"});
  CHECK(ui.text("lesson text") == "Old.");
  lessonOn(scratch, "matmul.mlir", "# Zero\n# One\n# Two\npane: why\n\n*New*.");
  ui.waitFor("lesson text", "New.");
  CHECK_HOLDS(ui.text("lesson"), "3 of 3");
  CHECK(ui.text("pane") == "why");
  lessonOn(scratch, "matmul.mlir", "# Two\nzoom: much");
  ui.waitFor("lesson problem", "own.lesson:4: zoom takes");
  CHECK(ui.text("lesson text") == "New.");
}

TEST_CASE("lessons: a control stays on its page, and the user's names come back") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  Ui ui({lessonOn(scratch, "matmul.mlir",
                  "pipeline: sme\nstep: tile-sme-allocate-tiles\nnames: off\n"
                  "# One\nfigure: za\nset: svl=128\ncontrols: svl\n# Two\nfigure: za\n"
                  "# Three\nstep: input\nselect: linalg.matmul\n")});
  CHECK_HOLDS(ui.text("svl"), "128");
  CHECK(!ui.has("slices"));
  ui.click("Next");
  CHECK_HOLDS(ui.text("svl"), "512");
  CHECK(ui.has("slices"));
  ui.click("Next");
  std::string line = "ir line " + ui.text("selected line");
  CHECK_HOLDS(ui.text(line), "%arg0");
  ui.click("Leave");
  CHECK_HOLDS(ui.text(line), "%A");
}

TEST_CASE("lessons: a click, a number and a pipeline are judged") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  Ui ui({lessonOn(scratch, "matmul.mlir",
                  "pipeline: tile-block-pack{block-factors=4,4,4}\nshow: pane\nstep: last\n"
                  "# Click\nselect: linalg.pack %A\nask: Where?\nclick: %A[0, 0]\ngrid: 2\n"
                  "# Number\nask: How many?\nnumber: 64\n"
                  "# Goal\nask: Do it.\npipeline: cse\ngoal: has linalg.generic\n")});
  ui.hover("layout grid 1", 0.9, 0.9);
  CHECK(!ui.has("tooltip"));
  ui.click("layout grid 1", 0.97, 0.97);
  CHECK_HOLDS(ui.text("feedback"), "That is %A[7, 7]");
  ui.click("layout grid 0", 0.03, 0.03);
  CHECK_HOLDS(ui.text("feedback"), "another grid");
  ui.click("layout grid 1", 0.03, 0.03);
  CHECK(ui.text("feedback") == "Right.");

  ui.click("Next");
  ui.click("answer");
  ui.type("6");
  ui.key("Return");
  CHECK(ui.text("feedback") == "It is not 6.");
  ui.click("answer");
  ui.key("End");
  ui.type("4");
  ui.click("Answer");
  CHECK(ui.text("feedback") == "Right.");

  ui.click("Next");
  ui.click("Try it");
  CHECK_HOLDS(ui.text("goal 0"), "✗");
  ui.click("answer");
  ui.key("End");
  ui.type(",linalg-generalize-named-ops");
  ui.key("Return");
  CHECK(ui.text("feedback") == "Right.");
  CHECK(ui.text("selected step") == "2");
  // The tick was for other text.
  ui.click("answer");
  ui.type("x");
  CHECK(!ui.has("feedback"));
}

TEST_CASE("lessons: a picture offers only the controls that change it") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Scratch scratch;
  Ui ui({lessonOn(scratch, "../xegpu_gemm.mlir",
                  "pipeline: none\n# One\nselect: xegpu.dpas\nfigure: dpas\n"
                  "# Two\nselect: xegpu.dpas\nfigure: dpas\nset: level=numbers\n")});
  CHECK(std::tuple(ui.has("subgroup"), ui.has("lane"), ui.has("k")) ==
        std::tuple(true, false, false));
  ui.click("Next");
  CHECK(std::tuple(ui.has("subgroup"), ui.has("lane"), ui.has("k")) ==
        std::tuple(false, true, true));
}

TEST_CASE("lessons: the reduced case goes with the page that made it") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Ui ui({"--lesson", "miscompile", "--page", "5"});
  CHECK_HOLDS(ui.text("check"), "first wrong step");
  ui.click("lesson offer");
  CHECK_HOLDS(ui.text("reduction"), "complete");
  CHECK_HOLDS(ui.text("file"), "Run 2 of 2");
  ui.click("Next");
  CHECK(ui.text("file") == "exponentials.mlir");
}

TEST_CASE("lessons: presenting leaves the page and its picture, and PageDown turns it") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Ui ui({"--lesson", "pack", "--size", "1280x720"});
  std::array<double, 4> before = ui.box("pane");
  ui.key("ctrl+F5");
  CHECK(!ui.has("menu File"));
  CHECK(!ui.has("tab layout"));
  CHECK(ui.box("pane")[3] - ui.box("pane")[1] > before[3] - before[1]);
  ui.key("Next Next Prior");
  CHECK_HOLDS(ui.text("lesson"), "2 of");
  CHECK(ui.has("layout"));
  ui.key("Escape");
  CHECK(ui.has("menu File"));
  CHECK_HOLDS(ui.text("lesson"), "2 of");
}

} // namespace tilescope::test
