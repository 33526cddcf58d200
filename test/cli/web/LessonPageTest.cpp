#include "core/session/Session.h"
#include "core/session/queries/Lessons.h"
#include "test/cli/web/Browser.h"
#include "viz/export/Export.h"
#include "viz/lesson/PagePicture.h"
#include "viz/web/Recording.h"

#include "llvm/Support/FileSystem.h"

using namespace tilescope;
using namespace tilescope::test;

namespace {

constexpr const char *matmul = R"mlir(
func.func @f(%A: tensor<6x7xf32>, %B: tensor<7x5xf32>, %C: tensor<6x5xf32>) -> tensor<6x5xf32> {
  %r = linalg.matmul ins(%A, %B : tensor<6x7xf32>, tensor<7x5xf32>) outs(%C : tensor<6x5xf32>) -> tensor<6x5xf32>
  return %r : tensor<6x5xf32>
})mlir";

constexpr const char *pictures = R"(title: <b>Blocks & "more"
sample: matmul.mlir
pipeline: tile-block-pack{block-factors=4,2,3}
step: last
show: pane

# One </h2><img src=x>
select: linalg.pack %A
figure: pack
element: 5,2

*Pack* $A_{ik}$ with `<script>`.

# Two
select: linalg.pack %A
figure: pack
controls: none
ask: Where has it gone?
click: %A[4, 6]
grid: 2
hint: Divide.
because: So it is.

Click.
)";

constexpr const char *exercises = R"(title: Exercises
sample: matmul.mlir
pipeline: none
cache: 128,8,16

# A number
show: ir
select: linalg.matmul
ask: How many?
number: 1024 ± 0.1
hint: More.
because: Because.

# A goal
ask: Spell it out.
goal: has linalg.generic
solution: linalg-generalize-named-ops

# Turns
show: pane
pane: traffic
start: run.nest
depth: 2
turn: 27
)";

struct Written {
  explicit Written(const char *text) : lesson(scratch.write("a.lesson", text)) {
    scratch.write("matmul.mlir", matmul);
    Result result = run({"tilescope", "report", lesson, "-o", page});
    INFO(result.err);
    REQUIRE(result.status == 0);
  }
  Scratch scratch;
  std::string lesson, page = scratch.path("a.html");
};

/// As the window sets it up.
viz::Viewer viewerOf(const LessonPage &page) {
  Session session;
  REQUIRE(!session.open(optionsOf(page)));
  viz::Viewer viewer(
      unwrap(viz::makePicture(unwrap(PageStager().await(*session.run(), page)).figures.front())));
  REQUIRE(!viz::setUpPage(viewer, page));
  return viewer;
}

viz::Point centerOf(const viz::Scene &scene, const viz::Hit &hit) {
  auto area = llvm::find_if(scene.areas(), [&](auto &each) { return each.hit.part == hit.part; });
  auto [width, height] = area->cells->cell;
  return area->cells->origin +
         viz::Point{(hit.index[1] + 0.5) * width, (hit.index[0] + 0.5) * height};
}

/// Whether the picture on show has just the shapes of `scene`.
bool shows(Browser &browser, const viz::Scene &scene) {
  std::string svg;
  for (const viz::Shape &shape : scene.shapes())
    svg += viz::toAdaptiveSvg(shape);
  return browser.evaluate(formatText(
             "(copy = {0}.cloneNode(), copy.innerHTML = {1}, copy.innerHTML == {0}.innerHTML)",
             browser.shown("figure svg"), llvm::json::Value(svg))) == "true";
}

viz::Size roomOn(Device device) { return device.isPhone ? viz::phoneRoom : viz::desktopRoom; }

} // namespace

TEST_CASE("lesson page: pointing and the controls show what the window's picture draws") {
  SKIP_UNLESS(Browser::available(), "needs chromium");
  Written written(pictures);
  Lesson lesson = unwrap(readLesson(written.lesson));
  Browser browser;
  for (Device device : {desktop, phone}) {
    CAPTURE(device.width);
    browser.open(written.page, device);
    CHECK(browser.text("h1") == "<b>Blocks & \"more\"");
    CHECK(browser.text("h2") == "One </h2><img src=x>");
    CHECK(browser.text(".prose code") == "<script>");
    CHECK(browser.layoutFaults().empty());

    viz::Viewer viewer = viewerOf(lesson.pages[0]);
    viewer.frame(roomOn(device));
    viz::View view = viewer.view();
    viz::Scene first = drawWhole(viewer.picture(), view, roomOn(device));
    CHECK(shows(browser, first));
    for (const viz::HitArea &area : first.areas()) {
      view.hovered = {area.hit.part, {area.cells->rows / 2, area.cells->columns / 3}};
      viz::Point at = centerOf(first, *view.hovered);
      browser.pointAt("figure", at.x, at.y);
      CHECK_FALSE(shows(browser, first));
      CHECK(shows(browser, drawWhole(viewer.picture(), view, roomOn(device))));
      CHECK(browser.text("figcaption") == viewer.picture().explain(*view.hovered, view).text);
    }

    browser.evaluate(browser.shown("[type=range]") + ".focus()");
    browser.evaluate("(slider = document.activeElement, slider.value = 3, slider.oninput())");
    viewer.set("move", 3);
    CHECK(shows(browser, drawWhole(viewer.picture(), viewer.view(), roomOn(device))));
    browser.click("#forward");
    browser.click("#back");
    CHECK(shows(browser, first));

    // The exercise gives nothing away, and takes only the right grid.
    browser.click("#forward");
    viz::Viewer asked = viewerOf(lesson.pages[1]);
    viz::Scene scene = drawWhole(asked.picture(), asked.view(), roomOn(device));
    ClickTask task = std::get<ClickTask>(lesson.pages[1].exercise->task);
    auto clickInGrid = [&](uint32_t grid) {
      task.grid = grid;
      viz::Point at = centerOf(scene, answersTo(task, asked.picture(), asked.view(), scene).at(0));
      browser.pointAt("figure", at.x, at.y);
      if (!device.isPhone) {
        CHECK_FALSE(llvm::StringRef(browser.text("figcaption")).contains("4, 6"));
        browser.clickAt("figure", at.x, at.y);
      }
      return browser.text(".exercise");
    };
    uint32_t rightGrid = task.grid;
    CHECK_HOLDS(clickInGrid(1), "another grid.\n\nDivide.");
    CHECK(browser.evaluate("all('.controls label').some(label => label.offsetParent)") == "false");
    CHECK_HOLDS(clickInGrid(rightGrid), "Right.\n\nSo it is.");
    CHECK(browser.layoutFaults().empty());
  }
  CHECK(llvm::all_of(browser.requests,
                     [&](llvm::StringRef address) { return address.ends_with(written.page); }));
  CAPTURE(browser.errors);
  CHECK(browser.errors.empty());
}

TEST_CASE(
    "lesson page: numbers are judged as in the window, a goal has its solution, a nest plays") {
  SKIP_UNLESS(Browser::available(), "needs chromium");
  Written written(exercises);
  NumberTask task = unwrap(readNumberTask("1024 ± 0.1"));
  Browser browser;
  browser.open(written.page);
  for (const char *typed :
       {"1024",     "1,024", " 1024.1 ",    "1023.89", "10,24", "1.024e3",  "2048/2", "1024/0",
        "1024/1/1", "0x400", "1024 apples", "+1024",   "-1024", "1024.",    "e3",     "-",
        ".1024e4",  "1e999", "1024/",       " ",       "1_024", "Infinity", "<b>"}) {
    CAPTURE(typed);
    browser.type("form input", typed);
    browser.click("form button");
    CHECK(browser.text(".remark") == judgeNumber(task, typed).remark);
  }

  for (Device device : {desktop, phone}) {
    CAPTURE(device.width);
    browser.open(written.page, device);
    CHECK_HOLDS(browser.text(".cited"), "%r = linalg.matmul ins(%A, %B");
    browser.click(".cited .op");
    CHECK_FALSE(browser.text("#tip").empty());
    browser.type("form input", "1024");
    browser.click("form button");
    CHECK_HOLDS(browser.text(".exercise"), "Right.\n\nBecause.");
    CHECK(browser.layoutFaults().empty());

    browser.click("#forward");
    CHECK_FALSE(llvm::StringRef(browser.text()).contains("✓"));
    browser.click(".solve");
    CHECK(browser.layoutFaults().empty());
    CHECK_HOLDS(browser.text(".solved"), "✓ The same results");
    CHECK_HOLDS(browser.text(".solved"), "= linalg.generic");

    browser.click("#forward");
    CHECK(browser.text("output") == "28");
    CHECK(browser.layoutFaults().empty());
    std::string before = browser.evaluate(browser.shown("svg") + ".innerHTML");
    browser.click(".play button");
    browser.waitFor(browser.shown("output") + ".value == 30");
    CHECK(browser.text(".play button") == "Play");
    CHECK(browser.evaluate(browser.shown("svg") + ".innerHTML") != before);
  }
  CAPTURE(browser.errors);
  CHECK(browser.errors.empty());
}

TEST_CASE("lesson page: a mistake writes nothing, and no code runs unasked") {
  Scratch scratch;
  std::string page = scratch.path("a.html");
  auto write = [&](const std::string &settings, const std::string &sample) {
    scratch.write("m.mlir", sample);
    std::string lesson = "title: T\nsample: m.mlir\npipeline: none\n\n# Page\n" + settings;
    return run({"tilescope", "report", scratch.write("a.lesson", lesson), "-o", page});
  };
  Result missing = write("select: linalg.conv\n", matmul);
  CHECK(missing.status == 2);
  CHECK_HOLDS(missing.err, "a.lesson:6: no line");
  CHECK_HOLDS(write("ask: Do.\ngoal: has scf.for\nsolution: cse\n", matmul).err, "solution misses");
  CHECK_FALSE(llvm::sys::fs::exists(page));
  for (const char *input : {"a.lesson", "m.mlir"}) {
    write("", matmul);
    CHECK_HOLDS(
        run({"tilescope", "report", scratch.path("a.lesson"), "-o", scratch.path(input)}).err,
        "would replace the input");
  }

  CHECK(write("pane: results\nstart: run.check\n",
              std::string(matmul) + "\nfunc.func private @outside()\n")
            .status == 0);
  CHECK_HOLDS(readFile(page), "--check runs them");
  CHECK_FALSE(llvm::StringRef(unpacked(readFile(page))).contains(scratch.path()));
}

TEST_CASE("site: its index leads to each lesson, and a lesson to the next") {
  SKIP_UNLESS(Browser::available(), "needs chromium");
  Scratch scratch;
  scratch.write("m.mlir", matmul);
  auto lesson = [&](const std::string &file, const std::string &title, const std::string &more) {
    return scratch.write(file, "title: " + title + "\nsample: m.mlir\npipeline: none\nshow: ir\n" +
                                   more + "\n# Page\n\nText.\n");
  };
  std::string first = lesson("1_one.lesson", "<i>One", "next: 2_c:#2.lesson\n"),
              second = lesson("2_c:#2.lesson", "Two", "next: absent.lesson\n");
  REQUIRE(run({"tilescope", "site", first, second, "-o", scratch.path("site")}).status == 0);
  CHECK_HOLDS(run({"tilescope", "site", first, lesson("3_ONE.lesson", "Again", ""), "-o",
                   scratch.path("other")})
                  .err,
              "which another page has");

  Browser browser;
  for (Device device : {desktop, phone}) {
    browser.open(scratch.path("site/index.html"), device);
    CHECK(browser.text("h2") == "<i>One");
    CHECK(browser.layoutFaults().empty());
    browser.click("li a");
    browser.click("#onward");
    browser.waitFor("document.title == 'Two · Tilescope' && location.hash != ''");
    CHECK(browser.evaluate("one('#onward')") == "null");
    browser.click("header a");
    browser.waitFor("document.title == 'Lessons · Tilescope'");
  }
  CHECK(browser.errors.empty());
}
