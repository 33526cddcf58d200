#include "core/base/Error.h"
#include "core/model/figures/Packing.h"
#include "core/numerics/Npy.h"
#include "test/support/Test.h"
#include "viz/Viewer.h"
#include "viz/figures/pack/PackedFigure.h"

#include <random>
#include <set>

using namespace tilescope;
using namespace tilescope::viz;
using namespace tilescope::test;

namespace {

constexpr const char *blocksThenVnni =
    "outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [32, 32]; "
    "inner_dims_pos = [2] inner_tiles = [2] : bf16";

std::unique_ptr<Picture> pictureOf(llvm::StringRef text, const Indices &shape) {
  return unwrap(makePicture(Figure::of(unwrap(parsePackFigure(text, shape)), "")));
}

std::string trailOf(Picture &picture, const Indices &element,
                    llvm::ArrayRef<const char *> settings) {
  View view = picture.initialView();
  for (const char *setting : settings)
    REQUIRE(llvm::toString(applySetting(picture, setting, view)).empty());
  return picture.explain(*picture.hitOf(element, view), view).text;
}

/// The first figure of a step, as the command line finds it.
llvm::json::Object layoutOf(std::vector<std::string> arguments, llvm::StringRef input = {}) {
  arguments.insert(arguments.begin(), {"tilescope", "layout", "--json"});
  Result result = run(arguments, input);
  INFO(result.err);
  REQUIRE(result.status == 0);
  return *result.json().getAsObject();
}

std::vector<HitArea> gridsOf(const Scene &scene, PackPart::Kind kind) {
  std::vector<HitArea> grids;
  llvm::copy_if(scene.areas(), std::back_inserter(grids),
                [&](const HitArea &area) { return PackPart::of(area.hit.part).kind == kind; });
  return grids;
}

std::string tensorOf(const Indices &shape) { return "tensor<" + shapeText(shape) + "xi32>"; }

/// A function that packs its argument up to twice at random, and the same as typed parameters.
struct RandomPacking {
  Indices shape;
  std::string parameters, function;

  explicit RandomPacking(std::mt19937 &random) {
    shape.resize(1 + random() % 3);
    for (int64_t &extent : shape)
      extent = 2 + random() % 6;
    Indices from = shape;
    int count = 1 + random() % 2;
    std::string body;
    for (int i = 0; i < count; ++i) {
      Indices order(from.size()), tiles, to;
      std::iota(order.begin(), order.end(), 0);
      std::ranges::shuffle(order, random);
      Indices dimensions(order.begin(),
                         order.begin() + 1 + random() % std::min<size_t>(from.size(), 2));
      std::ranges::shuffle(order, random);
      Indices outer = from;
      for (int64_t dimension : dimensions) {
        tiles.push_back(1 + random() % 4);
        outer[dimension] = (from[dimension] + tiles.back() - 1) / tiles.back();
      }
      for (int64_t dimension : order)
        to.push_back(outer[dimension]);
      llvm::append_range(to, tiles);
      std::string own = formatText("outer_dims_perm = {0} inner_dims_pos = {1} inner_tiles = {2}",
                                   indicesText(order), indicesText(dimensions), indicesText(tiles));
      parameters += own + ";";
      body += formatText("  %e{0} = tensor.empty() : {3}\n  %t{1} = linalg.pack %t{0} "
                         "padding_value(%pad : i32) {4} into %e{0} : {2} -> {3}\n",
                         i, i + 1, tensorOf(from), tensorOf(to), own);
      from = to;
    }
    function = formatText("func.func @f(%t0: {0}) -> {1} {{\n  %pad = arith.constant -1 : i32\n{2}"
                          "  return %t{3} : {1}\n}\n",
                          tensorOf(shape), tensorOf(from), body, count);
  }
};

} // namespace

TEST_CASE("pack picture: iota run through real linalg.pack ops lies where the picture puts it") {
  std::mt19937 random(5);
  Scratch scratch;
  for (int round = 0; round < 16; ++round) {
    RandomPacking packing(random);
    INFO(packing.function);
    Result ran = run({"tilescope", "run", "-", "-p", "none", "--input", "iota", "--output",
                      scratch.path(std::to_string(round))},
                     packing.function);
    INFO(ran.err);
    REQUIRE(ran.status == 0);
    Tensor packed =
        unwrap(parseNpy(readFile(filesBelow(scratch.path(std::to_string(round)), ".npy").at(0))));
    Tensor source = Tensor::zeros(ElementType::I32, packing.shape);

    std::unique_ptr<Picture> picture = pictureOf(packing.parameters, packing.shape);
    View view = picture->initialView();
    view.settings["as"] = round % 2;
    Layout layout = *picture->layout(view);
    REQUIRE(layout.extents() == packed.shape);
    // Each cell of the last grid is read as a user reads it: from its tooltip.
    Scene scene = drawWhole(*picture, view);
    HitArea grid = gridsOf(scene, PackPart::Whole).back();
    std::set<int64_t> seen;
    int64_t misplaced = 0;
    for (int64_t cell = 0; cell < grid.cells->rows * grid.cells->columns; ++cell) {
      Hint hint = picture->explain(
          {grid.hit.part, {cell / grid.cells->columns, cell % grid.cells->columns}}, view);
      if (hint.element.empty())
        continue;
      llvm::StringRef last = llvm::StringRef(hint.text).rsplit('\n').second;
      int64_t place = packed.offsetOf(*parseIndices(last.split('[').second.split(']').first));
      misplaced += packed.at(place) != source.offsetOf(hint.element);
      misplaced += view["as"] == 0 && place != cell;
      seen.insert(place);
    }
    for (int64_t place = 0; place < packed.size(); ++place)
      misplaced += !seen.contains(place) && packed.at(place) != -1;
    CHECK(misplaced == 0);
    CHECK(int64_t(seen.size()) == llvm::product_of(packing.shape));

    // Each element of the first block, and its padding, is followed to where it came to lie.
    PackFigure figure = unwrap(parsePackFigure(packing.parameters, packing.shape));
    PackedOperand operand = unwrap(PackedOperand::create(figure, figure.chains[0], true));
    Indices origin(packing.shape.size(), 0);
    const std::vector<Footprint> &footprints = operand.footprintsOf(origin);
    for (auto [from, to] : llvm::zip(footprints.front().offsets, footprints.back().offsets))
      CHECK(packed.at(to) == from);

    // What is read from the IR is the same layout.
    Indices corner = packing.shape;
    for (int64_t &index : corner)
      --index;
    llvm::json::Object read = layoutOf(
        {"-", "-p", "none", "--value", "%t0", "--at", shapeText(corner)}, packing.function);
    Indices owner;
    for (const Axis &axis : layout.axes())
      owner.push_back(*read.getArray("owners")->front().getAsObject()->getInteger(axis.name));
    CHECK(packed.at(packed.offsetOf(owner)) == source.offsetOf(corner));
  }
}

TEST_CASE("pack picture: an element is followed to its word, its lane and its tile row") {
  auto picture = pictureOf(blocksThenVnni, {70, 150});
  CHECK(trailOf(*picture, {35, 83}, {"load=zmm"}) ==
        "source[35, 83]\npacked[2, 1, 3, 19]: block [2, 1], at [3, 19]\n"
        "repacked[2, 1, 1, 19, 1]: half 1 of a VNNI pair\nzmm lane 3, bytes 2–3");
  CHECK_HOLDS(trailOf(*picture, {35, 83}, {"load=AMX"}), "tile row 1, bytes 14–15");

  View view = picture->initialView();
  view.pinned = picture->hitOf({35, 83}, view);
  CHECK_HOLDS(drawWhole(*picture, view).allText(), "34,83\nbits 0–15\n35,83\nbits 16–31");
}

TEST_CASE("pack picture: tiles, transposes and vscale move the element at once") {
  auto picture = pictureOf(blocksThenVnni, {70, 150});
  CHECK_HOLDS(trailOf(*picture, {35, 83}, {"tile-0=8"}), "packed[2, 4, 3, 19]");
  CHECK_HOLDS(trailOf(*picture, {35, 83}, {"transpose-outer=false"}), "packed[1, 2, 3, 19]");
  // The pairs stay along k.
  CHECK_HOLDS(trailOf(*picture, {35, 83}, {"transpose-inner=true"}), "repacked[2, 1, 19, 1, 1]");
  View view = picture->initialView();
  view.settings["tile-0"] = 8;
  CHECK_HOLDS(drawWhole(*picture, view).allText(), "differ from the IR");
  CHECK_HOLDS(llvm::toString(applySetting(*picture, "tile-0=0", view)), "from 1 to");
  CHECK_HOLDS(llvm::toString(applySetting(*picture, "tiles=2", view)), "it has tile-0, tile-1");

  auto scalable = pictureOf("inner_dims_pos = [0] inner_tiles = [[4]]", {100});
  CHECK_HOLDS(trailOf(*scalable, {70}, {"vscale=2"}), "packed[8, 6]");
  CHECK_HOLDS(trailOf(*scalable, {70}, {"vscale=16"}), "packed[1, 6]");
}

TEST_CASE("pack picture: a block's scattered runs become one, and its cache lines are counted") {
  auto picture = pictureOf("inner_dims_pos = [0, 1] inner_tiles = [32, 32] : bf16", {100, 70});
  for (const Indices &element : {Indices{0, 0}, Indices{40, 37}, Indices{99, 69}}) {
    std::set<int64_t> rows, lines;
    for (int64_t offset = 0; offset < 7000; ++offset)
      if (offset / 70 / 32 == element[0] / 32 && offset % 70 / 32 == element[1] / 32) {
        rows.insert(offset / 70);
        lines.insert(offset * 2 / 64);
      }
    View view = picture->initialView();
    view.pinned = picture->hitOf(element, view);
    Scene scene = drawWhole(*picture, view);
    CHECK_HOLDS(scene.allText(),
                formatText("\n{0} runs\nin {1} cache lines", rows.size(), lines.size()));
    CHECK_HOLDS(scene.allText(), "\n1 run\nin 32 cache lines");
    std::vector<HitArea> grids = gridsOf(scene, PackPart::Whole);
    CHECK(grids[0].cells->cell == grids[1].cells->cell);
  }
}

TEST_CASE("pack picture: the slider takes the cells from the source's order to the packed one") {
  auto picture = pictureOf("inner_dims_pos = [0, 1] inner_tiles = [4, 4]", {8, 8});
  auto textAt = [&](int64_t move) {
    View view = picture->initialView();
    view.settings["move"] = move;
    return drawWhole(*picture, view).allText();
  };
  CHECK(llvm::StringRef(textAt(0)).count("0,3\n0,4\n") == 2);
  CHECK(llvm::StringRef(textAt(10)).count("0,3\n0,4\n") == 1);
  CHECK_HOLDS(textAt(10), "0,3\n1,0\n");
  CHECK_HOLDS(textAt(5), "on the way");
}

TEST_CASE("pack picture: a large tensor opens with its interleave in sight") {
  auto picture = pictureOf(blocksThenVnni, {700, 1500});
  CHECK_HOLDS(drawWhole(*picture, picture->initialView()).allText(), "0,0\n1,0\n0,1\n1,1\n");
  CHECK_HOLDS(drawWhole(*picture, picture->initialView()).allText(), "word of repacked");
}

TEST_CASE("pack picture: blocks start anew in each matrix of a batch") {
  auto picture = pictureOf("inner_dims_pos = [1, 2] inner_tiles = [4, 8]", {3, 11, 24});
  Scene scene = drawWhole(*picture, picture->initialView());
  const HitArea &logical = scene.areas().front();
  Indices lines;
  for (const Shape &shape : scene.shapes())
    if (const auto *box = std::get_if<Box>(&shape); box && box->fill == Color::Background &&
                                                    box->rect.x == logical.rect.x &&
                                                    box->rect.width == logical.rect.width)
      lines.push_back(
          std::lround((box->rect.center().y - logical.rect.y) / logical.cells->cell.height));
  CHECK(lines == Indices{4, 8, 11, 15, 19, 22, 26, 30});
}

TEST_CASE("pack picture: bad parameters are refused by name") {
  auto refusal = [](const char *text) { return errorOf(parsePackFigure(text, {8, 8})); };
  CHECK_HOLDS(refusal("inner_dims_pos = [0, 0] inner_tiles = [2, 2]"), "different dimensions");
  CHECK_HOLDS(refusal("inner_dims_pos = [2] inner_tiles = [2]"), "below 2, and has 2");
  CHECK_HOLDS(refusal("inner_dims_pos = [0] inner_tiles = [0]"), "not 0");
  CHECK_HOLDS(refusal("inner_dims_pos = [0] inner_tiles = [2, 2]"), "has 1 entries");
  CHECK_HOLDS(refusal("inner_dims_pos = [0] inner_tiles = [2"), "expected a list");
  CHECK_HOLDS(refusal("inner_dims_pos = [0] inner_tiles = [2] outer_dims_perm = [0]"), "rank 2");
}

TEST_CASE("pack picture: the wheel zooms from 4096x4096 to single cells, on both sides") {
  Viewer viewer(pictureOf("outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [32, 16]",
                          {4096, 4096}));
  Size window{900, 560};
  Rect logical = viewer.frame(window).areas().front().rect;
  Point pointer =
      viewer.toWindow(logical.corner() + Point{logical.width * 0.7, logical.height * 0.2});
  viewer.hover(pointer);
  Indices element = viewer.hint().element;
  std::string label = formatText("\n{0},{1}\n", element[0], element[1]);
  // At first only the two lenses can name it.
  CHECK(llvm::StringRef(viewer.frame(window).allText()).count(label) == 2);
  for (int notch = 0; notch < 30; ++notch) {
    viewer.zoomBy(1.35, pointer);
    viewer.frame(window);
    viewer.hover(pointer);
  }
  CHECK(viewer.hint().element == element);
  CHECK(llvm::StringRef(viewer.frame(window).allText()).count(label) == 4);

  viewer.drag(pointer, {-144, 0});
  viewer.frame(window);
  viewer.hover(pointer);
  CHECK(viewer.hint().element == Indices{element[0], element[1] + 2});
  viewer.fit();
  CHECK(viewer.frame(window).areas().front().rect == logical);
}

TEST_CASE("pack picture: a result element lights the row and column that feed it at every level") {
  PackFigure figure{.dimensions = {{"m", 5}, {"n", 7}, {"k", 6}}};
  const std::vector<uint32_t> dimensions[] = {{0, 2}, {2, 1}, {0, 1}};
  for (auto [index, own] : llvm::enumerate(dimensions)) {
    Packing blocks{{{0, 4}, {1, 4}}, {index == 1, index != 1}};
    figure.chains.push_back({{char('A' + index)}, "", "bf16", 16, own, {blocks}});
  }
  figure.chains[1].packings.push_back({{{2, 2}}, {0, 1, 2, 3}});
  std::unique_ptr<Picture> picture = unwrap(makePicture(Figure::of(figure, "")));
  View view = picture->initialView();
  view.pinned = picture->hitOf({3, 5}, view);
  Scene scene = drawWhole(*picture, view, {1200, 1000});
  CHECK_HOLDS(scene.allText(), "C[3, 5] += A[3, :] · B[:, 5]");

  auto fillAt = [&](Point point) {
    Color fill;
    for (const Shape &shape : scene.shapes())
      if (const auto *box = std::get_if<Box>(&shape); box && box->fill && box->rect.contains(point))
        fill = box->fill;
    return fill;
  };
  int grids = 0;
  for (const HitArea &area : gridsOf(scene, PackPart::Whole)) {
    const CellMap &map = *area.cells;
    std::set<std::string> lit;
    for (int64_t row = 0; row < map.rows; ++row)
      for (int64_t column = 0; column < map.columns; ++column) {
        Color fill = fillAt(map.origin +
                            Point{(column + 0.5) * map.cell.width, (row + 0.5) * map.cell.height});
        std::string text = picture->explain({area.hit.part, {row, column}}, view).text;
        if (fill.role == Color::Series && fill.opacity > 128)
          lit.insert(text.substr(0, text.find('\n')));
      }
    char operand = lit.begin()->front();
    if (operand == 'C')
      continue;
    std::set<std::string> feeding;
    for (int k = 0; k < 6; ++k)
      feeding.insert(formatText(operand == 'A' ? "A[3, {0}]" : "B[{0}, 5]", k));
    CHECK(lit == feeding);
    ++grids;
  }
  CHECK(grids == 5);
}

TEST_CASE("pack picture: dynamic sizes, scalable tiles and unpacks are read from the IR") {
  const char *ir = R"(
func.func @f(%a: tensor<?x10xf32>, %d: tensor<?x?x?x?xf32>, %t: index, %p: tensor<3x2x4x8xf32>,
             %o: tensor<13x9xf32>) -> (tensor<?x?x?x?xf32>, tensor<13x9xf32>) {
  %pad = arith.constant 1.5 : f32
  %c4 = arith.constant 4 : index
  %vs = vector.vscale
  %s = arith.muli %c4, %vs : index
  %packed = linalg.pack %a padding_value(%pad : f32) inner_dims_pos = [0, 1] inner_tiles = [%s, %t]
      into %d : tensor<?x10xf32> -> tensor<?x?x?x?xf32>
  %plain = linalg.unpack %p outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [4, 8]
      into %o : tensor<3x2x4x8xf32> -> tensor<13x9xf32>
  return %packed, %plain : tensor<?x?x?x?xf32>, tensor<13x9xf32>
})";
  llvm::json::Object packed = layoutOf({"-", "-p", "none", "--svl", "256", "--value", "%packed",
                                        "--set", "size-0=21", "--set", "tile-1=3", "--at", "20,7"},
                                       ir);
  CHECK_HOLDS(*packed.getString("explanation"), "[2, 2, 4, 1]");
  CHECK_HOLDS(*packed.getString("text"), "padding: 1.5");
  CHECK_FALSE(packed.getString("text")->contains("differ from the IR"));

  llvm::json::Object plain = layoutOf({"-", "-p", "none", "--line", "10", "--at", "12,5"}, ir);
  CHECK_HOLDS(*plain.getString("title"), "Unpacking");
  CHECK_HOLDS(*plain.getString("explanation"), "[1, 1, 1, 4]");
}

TEST_CASE("pack picture: a packed matmul is the most telling figure of its step") {
  std::string sample = sourcePath("samples/matmul_bf16.mlir");
  for (auto [pipeline, step] :
       {std::pair("vnni", "tile-vnni-pack"),
        std::pair("linalg-block-pack-matmul{block-factors=8,16,4}", "last")}) {
    llvm::json::Object found = layoutOf({sample, "-p", pipeline, "--step", step, "--at", "3,17"});
    CHECK_HOLDS(*found.getString("title"), "packed");
    CHECK_HOLDS(*found.getString("explanation"), "C[3, 17] += A[3, :] · B[:, 17]");
    CHECK(found.getObject("controls")->get("tile-k"));
  }
}

TEST_CASE("pack picture: a lone pack has the hue of the operand that it feeds, and no other") {
  auto huesOf = [](const char *pipeline, const char *value) {
    Result result = run({"tilescope", "layout", sourcePath("samples/course/matmul_bf16.mlir"), "-p",
                         pipeline, "--step", "last", "--value", value, "-o", "-"});
    std::string hues;
    for (int operand : {0, 1, 2}) {
      Rgba hue = resolve(Color::operand(operand), Theme::Light);
      if (llvm::StringRef(result.out)
              .contains(formatText("#{0:x-2}{1:x-2}{2:x-2}", hue.red, hue.green, hue.blue)))
        hues += "ABC"[operand];
    }
    return hues;
  };
  CHECK(huesOf("tile-vnni-pack", "%pack") == "A");
  CHECK(huesOf("tile-block-pack{block-factors=4,4,4},tile-vnni-pack", "%pack_0") == "B");
  CHECK(huesOf("tile-block-pack{block-factors=4,4,4}", "%unpack") == "C");
}

TEST_CASE("pack picture: every public pack and unpack is drawn") {
  std::optional<std::string> folder = publicCorpus("pack");
  SKIP_UNLESS(folder, "TILESCOPE_PUBLIC_CORPUS is not set");
  for (const std::string &file : filesBelow(*folder)) {
    CAPTURE(file);
    CHECK_FALSE(layoutOf({file, "-p", "none"}).getArray("axes")->empty());
  }
}

TEST_CASE("pack picture: strips follow a VNNI pair, and name a block as each tensor does") {
  auto textOf = [](const char *pack, const Indices &element) {
    auto picture = pictureOf(pack, {8, 8});
    View view = picture->initialView();
    view.pinned = picture->hitOf(element, view);
    return drawWhole(*picture, view).allText();
  };
  std::string pairs = textOf("inner_dims_pos = [0] inner_tiles = [2] : bf16", {3, 5});
  CHECK_HOLDS(pairs, "2 runs\nin 1 cache line, for the pair");
  CHECK_HOLDS(pairs, "1 run\nin 1 cache line, for the pair");
  std::string swapped =
      textOf("outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [4, 4]", {5, 2});
  CHECK_HOLDS(swapped, "4 runs\nin 2 cache lines, for block (1,0)");
  CHECK_HOLDS(swapped, "1 run\nin 1 cache line, for block (0,1)");
}
