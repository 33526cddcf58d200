// No picture may cut a label off or draw one over another. With TILESCOPE_PICTURES set to a folder,
// each picture is also saved there, to be looked at.
#include "core/base/WriteWhole.h"
#include "core/model/figures/Packing.h"
#include "core/numerics/Compare.h"
#include "core/numerics/Nests.h"
#include "core/protocol/requests/FigureRequest.h"
#include "core/protocol/requests/GraphRequest.h"
#include "core/session/queries/TrafficQueries.h"
#include "test/session/Opened.h"
#include "test/tools/Respelling.h"
#include "viz/Viewer.h"
#include "viz/export/Export.h"
#include "viz/graph/GraphPicture.h"
#include "viz/lesson/ProfilePicture.h"
#include "viz/results/SpeedPictures.h"
#include "viz/results/SweepPicture.h"
#include "viz/results/TensorPicture.h"
#include "viz/traffic/NestPicture.h"
#include "viz/traffic/TrafficPicture.h"

#include "llvm/ADT/StringExtras.h"

#include <set>

using namespace tilescope;
using namespace tilescope::viz;
using namespace tilescope::test;

namespace {

/// Both screens whole, the side pane of each, and a slide.
constexpr Size windows[] = {{1280, 720}, {1920, 1080}, {470, 520}, {720, 880}, {670, 370}};

bool isGrid(const HitArea &area) { return area.cells.has_value(); }

/// What is wrong with the labels in a window, a line each. A list may be scrolled and a graph
/// panned, but grids have to fit.
std::string faultsIn(Viewer &viewer, Size window) {
  const Scene &scene = viewer.frame(window);
  std::string faults;
  Point far = viewer.toWindow({scene.extent().width, scene.extent().height});
  bool grids = llvm::any_of(scene.areas(), isGrid);
  if (!scene.centerOfInterest && (far.x > window.width || (grids && far.y > window.height)))
    faults += formatText("the picture reaches to {0:F0}, {1:F0}\n", far.x, far.y);

  std::vector<std::pair<Rect, const std::string *>> labels;
  for (const Shape &shape : scene.shapes())
    if (const auto *text = std::get_if<Text>(&shape); text && text->text != "  ")
      labels.emplace_back(boundsOf(*text), &text->text);
  std::ranges::sort(labels, {}, [](const auto &label) { return label.first.y; });
  for (auto one = labels.begin(); one != labels.end(); ++one) {
    if (one->first.x < -2 || one->first.y < -2)
      faults += "'" + *one->second + "' is cut off\n";
    for (auto other = one + 1; other != labels.end() && other->first.y < one->first.bottom();
         ++other)
      if (!one->first.grown(-0.5).clippedTo(other->first).empty())
        faults += "'" + *one->second + "' overlaps '" + *other->second + "'\n";
  }
  return faults;
}

void saveIfAsked(Viewer &viewer, Size window, std::string name) {
  const char *folder = std::getenv("TILESCOPE_PICTURES");
  if (!folder)
    return;
  std::ranges::replace_if(name, std::not_fn(llvm::isAlnum), '-');
  Scene scene = drawWhole(viewer.picture(), viewer.view(), viewer.frame(window).room);
  llvm::cantFail(writeWhole(formatText("{0}/{1}.{2}.png", folder, name, int(window.width)),
                            unwrap(toPng(scene, Theme::Light, viewer.scale() / 2))));
}

/// Each control at its ends, but for the sizes that one may type.
std::vector<std::pair<std::string, int64_t>> settingsOf(const Picture &picture) {
  std::vector<std::pair<std::string, int64_t>> settings;
  for (const Control &control : picture.controls())
    for (int64_t value : std::set{control.least, (control.least + control.most) / 2, control.most})
      if (control.kind != Control::Number && value != control.initial)
        settings.emplace_back(control.name, value);
  return settings;
}

/// As it opens, with the pointer on its first grid and on its last, zoomed, and under each setting.
void checkLabels(std::unique_ptr<Picture> picture, const std::string &name) {
  const Viewer opened(std::move(picture));
  std::string faults;
  for (Size window : windows) {
    auto check = [&](Viewer &viewer, const std::string &state) {
      if (std::string found = faultsIn(viewer, window); !found.empty())
        faults += formatText("{0}x{1}, {2}: {3}\n", int(window.width), int(window.height), state,
                             llvm::StringRef(found).split('\n').first);
    };
    Viewer viewer = opened;
    check(viewer, "as it opens");
    saveIfAsked(viewer, window, name);
    if (std::vector<HitArea> areas = viewer.frame(window).areas(); !areas.empty())
      for (const Rect &rect : {areas.front().rect, areas.back().rect}) {
        viewer.hover(viewer.toWindow(rect.corner() + Point{rect.width, rect.height} * 0.9));
        check(viewer, "pointed at");
      }
    if (llvm::any_of(viewer.frame(window).areas(), isGrid)) {
      viewer.zoomBy(7);
      check(viewer, "zoomed");
    }
    for (const auto &[control, value] : settingsOf(opened.picture())) {
      viewer = opened;
      viewer.set(control, value);
      check(viewer, formatText("{0}={1}", control, value));
    }
  }
  INFO(name << "\n" << faults);
  CHECK(faults.empty());
}

StepRef stepNamed(Run &run, llvm::StringRef name) {
  const std::vector<Step> &steps = run.trace().steps;
  auto found = llvm::find_if(steps, [&](const Step &step) { return step.name == name; });
  REQUIRE(found != steps.end());
  return {uint32_t(found - steps.begin())};
}

Run &sample(Session &session, const std::string &file, const std::string &pipeline) {
  return traced(session, {.path = sourcePath("samples/" + file), .pipeline = pipeline});
}

} // namespace

TEST_CASE("labels: the check finds one that is cut off, and two that overlap") {
  struct Faulty : Picture {
    void draw(Scene &scene, const View &) override {
      scene.text({0, 10}, "left", {.align = Align::Right});
      scene.text({0, 40}, "under");
      scene.text({20, 48}, "over");
      scene.text({0, 80}, std::string(400, 'w'));
    }
  };
  Viewer viewer(std::make_unique<Faulty>());
  std::string faults = faultsIn(viewer, {1280, 720});
  for (const char *fault : {"'left' is cut off", "'under' overlaps 'over'", "reaches to"})
    CHECK_HOLDS(faults, fault);
}

TEST_CASE("labels: every kind of figure keeps them whole and apart") {
  struct Source {
    const char *file, *pipeline;
    std::vector<std::string> steps;
  };
  const Source sources[] = {
      {"matmul_bf16.mlir",
       "vnni{target=sapphirerapids block-factors=32,32,32}",
       {"input", "tile-block-pack", "tile-vnni-pack", "tile-vectorize", "tile-contract-to-dot"}},
      {"matmul_int8.mlir", "vnni{target=sapphirerapids}", {"tile-contract-to-dot"}},
      {"amx_bf16.mlir", "amx", {"tile-amx-keep-tiles"}},
      {"flat_pair_one_table.mlir", "none", {"input"}},
      {"sme_matmul.mlir",
       "sme",
       {"tile-sme-outer-products", "convert-vector-to-arm-sme", "arm-sme-outer-product-fusion",
        "tile-sme-allocate-tiles"}},
      {"sme/spills.mlir", "sme", {"tile-sme-allocate-tiles"}},
      {"xegpu_gemm.mlir", "xegpu{until=xevm}", {"input", inEnginesNames("xegpu-blocking")}},
      {"xegpu_conflict.mlir", "none", {"input"}},
      {"triton_swizzle.ttgir", "none", {"input"}}};

  std::set<std::string> kinds;
  auto check = [&](const Figure &figure, const std::string &name) {
    kinds.insert(figure.kind);
    checkLabels(unwrap(makePicture(figure)), figure.kind + " " + name);
  };
  Session session;
  for (const Source &source : sources) {
    Run &run = sample(session, source.file, source.pipeline);
    for (const std::string &step : source.steps) {
      std::set<std::string> seen;
      // A loop's figure takes a compile, so only one step is asked for it.
      FigureRequest request{.step = stepNamed(run, step),
                            .withLoops = &step == &sources[0].steps.back()};
      for (const Figure &figure : unwrap(run.answerTo(request)))
        if (seen.insert(figure.kind).second &&
            (figure.interest >= Interest::Central || !kinds.contains(figure.kind)))
          check(figure, formatText("{0} {1}", source.file, step));
    }
  }
  for (const PlaygroundExample &example : Registered<PlaygroundExample>::all()) {
    TypedFigureRequest request{example.text, parseIndices(example.shape).value_or(Indices())};
    check(unwrap(session.run()->answerTo(request)).at(0), example.title);
  }
  for (const PictureFactory &factory : Registered<PictureFactory>::all()) {
    INFO("No sample above, and no example of the playground, has a figure of kind "
         << factory.kind);
    CHECK(kinds.contains(factory.kind));
  }
}

TEST_CASE("labels: packs of awkward shapes keep them whole and apart") {
  const std::pair<const char *, Indices> packs[] = {
      {"inner_dims_pos = [0] inner_tiles = [8]", {100}},
      {"inner_dims_pos = [0] inner_tiles = [1]", {1, 1}},
      {"inner_dims_pos = [1, 2] inner_tiles = [4, 8]", {3, 11, 24}},
      {"inner_dims_pos = [0] inner_tiles = [16]", {4096, 3}},
      {"outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [16]", {4096, 4096}},
      {"inner_dims_pos = [0, 1] inner_tiles = [64, 16]; inner_dims_pos = [2] inner_tiles = [4] : "
       "i8",
       {200, 100}}};
  for (const auto &[text, shape] : packs)
    checkLabels(unwrap(makePicture(Figure::of(unwrap(parsePackFigure(text, shape)), ""))),
                "pack " + shapeText(shape));
}

TEST_CASE("labels: graphs keep them apart, and a small one opens whole") {
  Session session;
  Run &run = sample(session, "xegpu_conflict.mlir", "none");
  for (const std::string &kind : unwrap(run.answerTo(GraphRequest{})).kinds) {
    Graph graph = unwrap(run.answerTo(GraphRequest{.kind = kind})).graph;
    Placement placement = unwrap(placeGraph(graph, 120));
    checkLabels(std::make_unique<GraphPicture>(graph, placement), "graph " + kind);

    Viewer viewer(std::make_unique<GraphPicture>(graph, placement));
    Rect window{0, 0, 470, 420};
    viewer.frame({window.width, window.height});
    CAPTURE(kind);
    CHECK(window.contains(viewer.toWindow({0, 0})));
    CHECK(window.contains(viewer.toWindow({placement.size.width, placement.size.height})));
  }
}

TEST_CASE("graph: the thumbnails of lanes show one round, so that pairs differ from singles") {
  Session session;
  Run &run = sample(session, "xegpu_conflict.mlir", "none");
  std::set<Indices> shapes;
  for (const Graph::Node &node :
       unwrap(run.answerTo(GraphRequest{.kind = "lane-propagation"})).graph.nodes)
    shapes.insert(node.thumbnail.value().shape());
  CHECK(shapes == std::set<Indices>{{1, 16}, {2, 16}});
}

TEST_CASE("labels: heat maps keep them whole and apart, and use their pane") {
  for (const Indices &shape :
       {Indices{4, 4}, Indices{100, 150}, Indices{3, 512, 24}, Indices{70}}) {
    Tensor expected = Tensor::zeros(ElementType::F32, shape), actual = expected;
    for (int64_t offset = 0; offset < actual.size(); ++offset) {
      expected.set(offset, std::sin(offset * 0.37) * 40);
      actual.set(offset, expected.at(offset) + (offset % 13 == 5 ? 3 : 0));
    }
    checkLabels(tensorPicture({"result 0", actual}), "values " + shapeText(shape));
    checkLabels(tensorPicture({"result 0", actual}, {}, expected,
                              compareTensors({{"", expected}, {"", actual}}, {})),
                "errors " + shapeText(shape));
    if (shape.size() == 2) {
      Viewer viewer(tensorPicture({"result 0", actual}));
      Rect map = viewer.frame({720, 620}).areas().front().rect;
      CHECK(map.width * map.height > 0.5 * 720 * 620);
    }
  }
}

TEST_CASE("labels: the charts of speed keep them whole and apart") {
  std::vector<LadderRequest::Answer> rungs{Roofs{140, 300, 120, 30}};
  std::vector<SweepRequest::Answer> candidates;
  const double speeds[] = {0.4, 0.41, 3.2, 3.2, 3.3, 61, 118, 121};
  for (auto [index, gflops] : llvm::enumerate(speeds)) {
    rungs.emplace_back(Rung{.step = {uint32_t(index)},
                            .name = index % 2 ? "tile-pack-panels" : "convert-vector-to-scf",
                            .seconds = 0.1 / gflops,
                            .gflops = gflops,
                            .intensity = index < 4 ? 0.25 : 12});
    candidates.push_back({.candidate = {formatText("tile {0}x64, blocks 96,256,512", index + 1)},
                          .seconds = 0.1 / gflops,
                          .gflops = gflops,
                          .peakGflops = 140,
                          .checked = true});
  }
  candidates.push_back({.candidate = {"tile 9x64"}, .problem = "its results are wrong"});
  for (uint32_t accumulators : {1, 16, 128}) {
    ProfileRequest::Answer answer{
        .profile = {.seconds = 1e-5, .samples = 100}, .operations = 1e6, .peakGflops = 140};
    answer.profile.code.loops = {{.share = 1,
                                  .instructions = 9,
                                  .multiplies = 4,
                                  .accumulators = accumulators,
                                  .registers = 16,
                                  .operations = 64}};
    std::unique_ptr<Picture> picture = profilePicture(answer);
    REQUIRE(picture);
    std::string text = drawWhole(*picture, {}).allText();
    CHECK_HOLDS(text, "71% of the peak");
    CHECK(llvm::StringRef(text).contains("At least 112 must") == (accumulators == 128));
    checkLabels(std::move(picture), formatText("profile of {0}", accumulators));
  }
  checkLabels(ladderPicture(Ladder(rungs)), "ladder");
  checkLabels(rooflinePicture(Ladder(rungs)), "roofline");
  checkLabels(sweepPicture(candidates), "sweep");
}

TEST_CASE("labels: the pictures of traffic keep them whole and apart") {
  Session session;
  Run &run = traced(session, {.path = "product.mlir",
                              .text = R"(
func.func @f(%a: memref<24x48xf32>, %b: memref<48x32xf32>, %c: memref<24x32xf32>) {
  linalg.matmul ins(%a, %b : memref<24x48xf32>, memref<48x32xf32>) outs(%c : memref<24x32xf32>)
  return
})",
                              .pipeline = "convert-linalg-to-affine-loops,func.func(affine-loop-"
                                          "tile{tile-sizes=8,16,16})"});
  TrafficRequest request;
  TrafficChart chart;
  for (uint32_t step = 0; step <= run.trace().lastGoodStep(); ++step) {
    request = trafficRequest(run, {}, {step}, unwrap(readCaches({"2048,2,64"})));
    chart.steps.push_back({run.trace().steps[step].name, unwrap(run.answerTo(request))});
  }
  checkLabels(trafficPicture(chart), "traffic");

  const StepTraffic &traffic = chart.steps.back().traffic;
  NestShot shot = shotOf(traffic, nestsOf(traffic).at(0), 0, 2);
  NestFrame frame = unwrap(run.answerTo(FilmRequest{request, shot, 7, 1, 1})).at(0);
  checkLabels(nestPicture(std::make_shared<NestMoment>(
                  NestMoment{traffic.loops, shot, frame, {"affine-loop-tile", 1000}})),
              "nest");
}

TEST_CASE("labels: a conversion keeps its titles whole in the side pane") {
  Session session;
  Run &run = sample(session, "triton_swizzle.ttgir", "none");
  Viewer viewer(unwrap(makePicture(unwrap(run.answerTo(FigureRequest{{}, 28})).at(0))));
  std::string text = viewer.frame({440, 350}).allText();
  for (const char *title : {"Has #mma\n", "Wants #rows\n", "Change of owner\n"})
    CHECK_HOLDS(text, title);
}
