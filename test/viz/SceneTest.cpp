#include "core/model/figures/LiveRangeFigure.h"
#include "test/support/Test.h"
#include "viz/Font.h"
#include "viz/LayoutGrid.h"
#include "viz/Viewer.h"
#include "viz/export/Export.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

#include <stb/stb_image.h>

using namespace tilescope;
using namespace tilescope::viz;
using namespace tilescope::test;

TEST_CASE("scene: what is out of sight is dropped, but counts towards the extent") {
  Scene scene({100, 100}, {0, 0, 100, 100});
  scene.fill({10, 10, 10, 10}, Color::Accent);
  scene.fill({500, 700, 10, 10}, Color::Accent);
  scene.text({400, 50}, "far");
  CHECK(scene.shapes().size() == 1);
  CHECK(scene.extent() == Size{510, 710});
}

TEST_CASE("scene: a paragraph keeps its words and its width") {
  Scene scene;
  scene.paragraph({}, 90, "größer words than fit on a line\nand_one_word_that_is_far_too_long");
  CHECK(scene.extent().width <= 90.001);
  std::string drawn = scene.allText();
  CHECK_HOLDS(drawn, "line\nand_one");
  llvm::erase_if(drawn, llvm::isSpace);
  CHECK(drawn == "größerwordsthanfitonalineand_one_word_that_is_far_too_long");
  CHECK(llvm::json::isUTF8(elided("ääääääääääääääää", 40)));
}

TEST_CASE("viewer: a chart grows into an empty pane, as far as it stays whole") {
  struct Chart : Picture {
    explicit Chart(double height) : height(height) {}
    void draw(Scene &scene, const View &) override {
      scene.fill({0, 0, scene.room.width, height}, Color::Accent);
    }
    double height;
  };
  auto scaleOf = [](double height, Size window) {
    Viewer viewer(std::make_unique<Chart>(height));
    Size extent = viewer.frame(window).extent();
    Point far = viewer.toWindow({extent.width, extent.height});
    CHECK(Rect{0, 0, window.width, window.height}.contains(far));
    return viewer.scale();
  };
  CHECK(scaleOf(200, {900, 600}) > 1.3);
  CHECK(scaleOf(450, {900, 600}) > 1.1);
  CHECK(scaleOf(560, {900, 600}) == 1);
  CHECK(scaleOf(200, {470, 600}) == 1);
}

TEST_CASE("scene: labels stand out from every fill in both themes") {
  auto brightness = [](Rgba c) { return 0.299 * c.red + 0.587 * c.green + 0.114 * c.blue; };
  for (Theme theme : {Theme::Dark, Theme::Light})
    for (int i = 0; i < 8; ++i)
      for (Color fill :
           {Color::series(i), Color::block(i), Color::heat(i / 7.0), Color(Color::Padding)})
        CHECK(std::abs(brightness(resolve(fill, theme)) - brightness(resolve(fill.ink(), theme))) >
              90);
}

TEST_CASE(
    "scene: a grid of any size costs a bounded number of cells, and finds the one under a point") {
  for (int64_t side : {7LL, 64LL, 4096LL, 1LL << 30}) {
    int64_t asked = 0;
    Grid grid{.part = 3, .room = {0, 0, 500, 500}, .rows = side, .columns = side};
    grid.fill = [&](int64_t row, int64_t column, int64_t span) {
      ++asked;
      return Color::series((row + column) / span);
    };
    Scene scene;
    PaintedGrid painted = paintGrid(scene, {}, grid);
    CAPTURE(side);
    CHECK(asked <= 100 * 100);
    CHECK(scene.hitAt(painted.rectOf(side - 2, 5).center()) == Hit{3, {side - 2, 5}});
  }
}

TEST_CASE("scene: a label that lies on both data and padding gets a plate") {
  auto shapesWith = [](int64_t dataColumns) {
    Grid grid{.room = {0, 0, 200, 200}, .rows = 32, .columns = 32};
    grid.fill = [=](int64_t, int64_t column, int64_t) {
      return column < dataColumns ? Color::series(0) : Color(Color::Padding);
    };
    grid.blocks.push_back({32, 32, [](int64_t, int64_t) { return std::string("(0,0)"); }});
    Scene scene;
    paintGrid(scene, {}, grid);
    return scene.shapes().size();
  };
  CHECK(shapesWith(16) == shapesWith(4) + 1);
}

TEST_CASE("scene: a picture shrinks to fit, and a long list scrolls instead") {
  struct Column : Picture {
    explicit Column(double height) : height(height) {}
    void draw(Scene &scene, const View &) override {
      scene.fill({0, 0, 100, height}, Color::Accent);
    }
    double height;
  };
  auto zoomFor = [](double height) {
    return Viewer(std::make_unique<Column>(height)).frame({500, 500}).zoom;
  };
  CHECK(zoomFor(540) < 1);
  CHECK(zoomFor(2000) == 1);

  Viewer list(std::make_unique<Column>(2000)), card(std::make_unique<Column>(200));
  list.frame({500, 500});
  card.frame({500, 500});
  CHECK(!card.scroll(-60));
  REQUIRE(list.scroll(-1e6));
  CHECK(list.toWindow({0, 2000}).y == 492);
}

TEST_CASE("scene: a chart of live ranges keeps its headings in sight") {
  LiveRangeFigure chart;
  chart.registers = {"tmm0"};
  chart.rows.resize(200);
  Viewer viewer(unwrap(makePicture({.kind = LiveRangeFigure::kind, .data = encode(chart)})));
  viewer.frame({500, 500});
  REQUIRE(viewer.scroll(-1000));
  CHECK_HOLDS(viewer.frame({500, 500}).allText(), "tmm0");
}

TEST_CASE("scene: fonts are found in any folder that the desktop names") {
  Scratch scratch;
  REQUIRE(!llvm::sys::fs::create_directories(scratch.path("fonts/TTF")));
  std::string own = scratch.write("fonts/TTF/Inter-Regular.ttf", "");
  const char *set = std::getenv("XDG_DATA_HOME");
  std::string before = set ? set : "";
  setenv("XDG_DATA_HOME", scratch.path().c_str(), 1);
  CHECK(llvm::sys::fs::equivalent(fontPath(Face::Sans), own));
  setenv("XDG_DATA_HOME", before.c_str(), 1);
}

TEST_CASE("scene: an owner grid names every owner of a shared block") {
  Layout layout = unwrap(Layout::create(
      {8, 8}, {{"lane", {Digit::copies(2), {2, 1, 4}}}, {"value", {{8, 0, 1}, {4, 1, 1}}}}));
  Grid grid = ownerGrid(layout, "lane");
  grid.room = {0, 0, 300, 300};
  Scene scene;
  paintGrid(scene, {}, grid);
  CHECK_HOLDS(scene.allText(), "0,2\n1,3\n");
  CHECK(ownersText({8, 9, 10, 11}) == "8-11");
  CHECK(ownersText({0, 4, 8, 12}) == "0,4,…,12");
}

TEST_CASE("export: text stays text in SVG") {
  Scene scene;
  scene.text({0, 10}, "</text><script>&\"\x01\xff");
  std::string svg = toSvg(scene, Theme::Light);
  CHECK_HOLDS(svg, "&lt;/text&gt;&lt;script&gt;&amp;&quot;?");
  CHECK(llvm::json::isUTF8(svg));
}

TEST_CASE("export: a PNG has each shape where the scene has it") {
  Scene scene;
  scene.fill({0, 0, 20, 20}, Color::series(1));
  scene.fill({30, 0, 20, 20}, Color::Danger, 5);
  scene.outline({60, 0, 20, 20}, Color::Good, 4);
  scene.line({0, 40}, {80, 60}, Color::Accent, 4);
  std::string png = unwrap(exportAs("a.PNG", scene, Theme::Dark));
  int width = 0, height = 0;
  std::unique_ptr<uint8_t, void (*)(void *)> pixels(
      stbi_load_from_memory(llvm::StringRef(png).bytes_begin(), png.size(), &width, &height,
                            nullptr, 3),
      stbi_image_free);
  REQUIRE(width == 2 * (80 + 2 * exportMargin));
  auto shows = [&](int x, int y, Color color) {
    const uint8_t *at =
        pixels.get() + 6 * ((y + int(exportMargin)) * width + x + int(exportMargin));
    return Rgba{at[0], at[1], at[2], 255} == resolve(color, Theme::Dark);
  };
  CHECK(shows(10, 10, Color::series(1)));
  CHECK(shows(40, 10, Color::Danger));
  CHECK(shows(30, 0, Color::Background));
  CHECK(shows(60, 10, Color::Good));
  CHECK(shows(70, 10, Color::Background));
  CHECK(shows(40, 50, Color::Accent));
  CHECK_HOLDS(errorOf(exportAs("a.jpg", scene, Theme::Dark)), ".svg, .png or .pdf");
}

TEST_CASE("export: a PDF for a slide carries its fonts, and its sentences have 18 points") {
  SKIP_UNLESS(!findProgram("pdffonts").empty(), "needs poppler-utils");
  Scratch scratch;
  std::string pdf = scratch.path("slide.pdf");
  REQUIRE(run({"tilescope", "layout", "--attr", "inner_dims_pos = [0, 1] inner_tiles = [4, 4]",
               "--shape", "8x8", "--slide", "-o", pdf})
              .status == 0);
  std::string fonts = run({"pdffonts", pdf}).out;
  CHECK_HOLDS(fonts, "JetBrainsMono-Regular");
  CHECK_FALSE(llvm::StringRef(fonts).contains(" no "));
  // At 72 dots to the inch, a pixel is a point.
  std::string page = run({"pdftohtml", "-xml", "-zoom", "1", "-stdout", pdf}).out;
  CHECK_HOLDS(page, "4 runs");
  CHECK_HOLDS(page, R"(size="18")");
  int width = 0, height = 0;
  llvm::StringRef(page).split("width=\"").second.consumeInteger(10, width);
  llvm::StringRef(page).split("height=\"").second.consumeInteger(10, height);
  CHECK((width > 800 && width <= 960));
  CHECK((height > 400 && height <= 540));
}

TEST_CASE("scene: text grows with the window, and a tooltip finds a place off the labels") {
  struct Labelled : Picture {
    void draw(Scene &scene, const View &) override {
      scene.paragraph({}, scene.room.width, std::string(800, 'x'));
    }
  };
  Viewer viewer(std::make_unique<Labelled>());
  viewer.frame({1920, 1080});
  CHECK(viewer.scale() > 1.8);
  double bottom = viewer.toWindow({0, viewer.frame({1920, 1080}).extent().height}).y;
  CHECK(viewer.freeCorner({300, 80}, {500, 20}).value_or(Point()).y >= bottom);
  CHECK_FALSE(viewer.freeCorner({300, 1000}, {500, 20}));
}
