// A tensor at each level of its packing, or the three operands of a contraction at each of theirs.
#include "viz/figures/pack/PackedFigure.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

#include <set>

namespace tilescope::viz {
namespace {

using Spot = PackedFigure::Spot;
using Pattern = PackedFigure::Pattern;

constexpr double gap = 20, stripHeight = 66;

bool matches(const Pattern &pattern, llvm::ArrayRef<int64_t> element) {
  return llvm::equal(pattern, element,
                     [](auto want, int64_t got) { return !want || *want == got; });
}

/// Up to `limit` of the elements that match, evenly spread.
std::vector<Indices> sampleOf(const Pattern &pattern, const Indices &shape, int64_t limit) {
  Folding free{shape, std::vector<bool>(shape.size())};
  for (auto [extent, index] : llvm::zip(free.shape, pattern))
    extent = index ? 1 : extent;
  std::vector<Indices> sample;
  for (int64_t i = 0; i < free.rows(); i += (free.rows() - 1) / limit + 1)
    for (auto [place, index] : llvm::zip(sample.emplace_back(free.indexAt(i, 0)), pattern))
      place = index.value_or(place);
  return sample;
}

class PackPicture : public Picture {
public:
  explicit PackPicture(PackFigure figure) : original(std::move(figure)) {}

  std::vector<Control> controls() const override { return packControls(original); }

  std::optional<Layout> layout(const View &view) override {
    return prepare(view) ? std::optional(operands.back().levels.back().layout) : std::nullopt;
  }

  std::optional<Hit> hitOf(llvm::ArrayRef<int64_t> element, const View &view) override {
    if (!prepare(view) || !operands.back().levels.front().layout.contains(element))
      return std::nullopt;
    return Hit{partOf(operands.size() - 1, 0), operands.back().cellOf(0, element)};
  }

  /// A holder shows other elements as the focus moves, so the element itself is pinned.
  void click(const Hit &hit, View &view) override {
    if (std::optional<Spot> spot = prepare(view) ? figure.spotOf(hit, view) : std::nullopt)
      Picture::click({partOf(spot->operand, 0), operands[spot->operand].cellOf(0, spot->element)},
                     view);
  }

  Hint explain(const Hit &hit, const View &view) override {
    std::optional<Spot> spot = prepare(view) ? figure.spotOf(hit, view) : std::nullopt;
    if (!spot)
      return {"Padding"};
    Hint hint{llvm::join(operands[spot->operand].trail(spot->element), "\n")};
    if (operands.size() > 1)
      hint.text += "\n" + figure.feedText(*spot);
    if (spot->operand + 1 == operands.size())
      hint.element = spot->element;
    for (auto [index, operand] : llvm::enumerate(operands))
      for (size_t level = 0; level < operand.levels.size(); ++level)
        hint.counterparts.push_back(
            {partOf(index, level), operand.cellOf(level, figure.firstLinked(spot, index))});
    return hint;
  }

  void draw(Scene &scene, const View &view) override {
    if (!prepare(view)) {
      scene.paragraph({}, scene.room.width, problem, {Color::Danger});
      return;
    }
    std::optional<Spot> spot = view.focus() ? figure.spotOf(*view.focus(), view) : std::nullopt;
    // With nothing packed there are no blocks to see, so one element stands as an example.
    if (!view.focus() &&
        llvm::all_of(operands, [](const auto &each) { return each.levels.size() == 1; })) {
      spot = Spot{operands.size() - 1, operands.back().foldings.front().shape};
      for (int64_t &index : spot->element)
        index /= 3;
    }
    Rect room{0, 0, scene.room.width, std::max(scene.room.height - footerHeight(figure), 200.0)};
    paintFooter(scene, paintGrids(scene, view, room, spot), figure, spot, spans);
  }

private:
  bool prepare(const View &view) {
    if (std::exchange(settings, view.settings) == view.settings)
      return problem.empty();
    figure.adjusted = adjustPack(original, view);
    operands.clear();
    problem.clear();
    litCells.clear();
    for (const PackChain &chain : figure.adjusted.figure.chains)
      if (llvm::Error error = PackedOperand::create(figure.adjusted.figure, chain)
                                  .moveInto(operands.emplace_back()))
        problem = llvm::toString(std::move(error));
    return problem.empty();
  }

  /// Colours and labels a grid by the element in each cell. Of another operand than the one in
  /// focus, only what meets the focus stays bright.
  void fillWith(Grid &grid, size_t index, const std::optional<Spot> &spot,
                const std::function<std::optional<Indices>(int64_t, int64_t)> &elementAt) {
    std::optional<Pattern> lit;
    if (spot && spot->operand != index)
      lit = figure.linked(*spot, index);
    bool first = grid.part == partOf(index, 0);
    grid.fill = [=, this](int64_t row, int64_t column, int64_t span) -> Color {
      // All the levels colour as the first does, so that a colour means one thing.
      if (first)
        spans[index] = span;
      std::optional<Indices> element = elementAt(row, column);
      if (!element)
        return Color::Padding;
      bool bright = !lit || (span == 1 && matches(*lit, *element));
      return operands[index].colorOf(*element, spans[index]).faded(bright ? 1 : 0.25);
    };
    grid.label = [=](int64_t row, int64_t column) {
      std::optional<Indices> element = elementAt(row, column);
      return element ? cellText(*element) : "·";
    };
  }

  Grid levelGrid(size_t index, size_t level, const std::optional<Spot> &spot) {
    const PackedOperand &operand = operands[index];
    const Folding &folding = operand.foldings[level];
    Grid grid{.part = partOf(index, level), .rows = folding.rows(), .columns = folding.columns()};
    grid.title = level ? operand.levels[level].name : operand.name();
    grid.subtitle = shapeText(folding.shape) + (level ? "" : "x" + operand.chain.elementType);
    fillWith(grid, index, spot, [&operand, level](int64_t row, int64_t column) {
      return operand.elementAt(level, row, column);
    });

    // Lines go around the blocks of the first packing, and around what later ones add.
    if (level > 1)
      grid.blocks.push_back(folding.blocksOf(operand.levels[level].block));
    grid.blocks.push_back(folding.blocksOf(operand.blockAt(level)));
    if (operand.levels.size() > 1)
      grid.blocks.back().label = [&operand, level](int64_t row, int64_t column) {
        std::optional<Indices> element = operand.elementAt(level, row, column);
        return element ? operand.blockName(*element) : "";
      };
    return grid;
  }

  /// Paints the cells that meet the focus where they are too small to show by their own colour.
  void markLinked(const PaintedGrid &painted, size_t index, size_t level, const Spot &spot) {
    const PackedOperand &operand = operands[index];
    Pattern pattern = figure.linked(spot, index);
    auto &[known, cells] = litCells[partOf(index, level)];
    if (std::exchange(known, pattern) != pattern) {
      cells.clear();
      for (const Indices &element : sampleOf(pattern, operand.foldings.front().shape, 1024))
        cells.push_back(operand.cellOf(level, element));
    }
    double dot = 2.5 / painted.scene.zoom;
    std::set<std::pair<int64_t, int64_t>> done;
    for (const Indices &cell : cells) {
      Rect rect = painted.rectOf(cell[0], cell[1]);
      if (done.emplace(rect.x / dot * 1.5, rect.y / dot * 1.5).second)
        painted.scene.fill(
            Rect{rect.x, rect.y, std::max(rect.width, dot), std::max(rect.height, dot)}.clippedTo(
                painted.frame),
            Color::Accent);
    }
  }

  Rect paintLevel(Scene &scene, const View &view, size_t index, size_t level, const Rect &room,
                  const std::optional<Spot> &spot) {
    Grid grid = levelGrid(index, level, spot);
    grid.room = room;
    // The cells of a tall, narrow grid widen until they can hold their indices.
    double cellHeight = std::min(room.height / grid.rows, grid.largestCell);
    if (cellHeight >= 6 && operands.size() == 1)
      grid.aspect =
          std::clamp(std::min((room.width - 30) / grid.columns, 56.0) / cellHeight, 1.0, 4.0);
    PaintedGrid painted = paintGrid(scene, view, grid);
    if (spot && spot->operand == index) {
      Indices cell = operands[index].cellOf(level, spot->element);
      painted.mark(cell[0], cell[1]);
    } else if (spot && std::min(painted.map.cell.width, painted.map.cell.height) * scene.zoom < 5) {
      markLinked(painted, index, level, *spot);
    }
    return painted.bounds;
  }

  Rect paintHolder(Scene &scene, const View &view, size_t index, const Rect &room,
                   const std::optional<Spot> &spot) {
    const PackedOperand &operand = operands[index];
    if (!operand.loaded)
      return {room.x, room.y};
    bool tile = operand.holder == Holder::AmxTile;
    int64_t fields = operand.fields(), bytes = operand.chain.elementBits / 8;
    int64_t load = figure.shownLoad(index, view);
    Grid grid{.part = partOf(index, holderLevel),
              .room = room,
              .rows = holderRows(operand.holder),
              .columns = operand.lanes() * fields,
              .title = tile                            ? "Tile"
                       : operand.holder == Holder::Zmm ? "zmm"
                                                       : "ymm",
              .subtitle = tile                ? "16 rows of 64 bytes"
                          : operand.broadcast ? "broadcast"
                                              : formatText("{0} lanes", operand.lanes()),
              .blocks = {{1, fields}},
              .aspect = tile ? 1.0 / fields : 1};
    grid.columnLabel = [=](int64_t column) {
      return tile || column % fields == 0 ? std::to_string(tile ? column * bytes : column / fields)
                                          : "  ";
    };
    if (!tile)
      grid.rowLabel = [](int64_t) { return std::string(); };
    fillWith(grid, index, spot,
             [&, load](int64_t row, int64_t column) { return operand.heldAt(load, row, column); });
    PaintedGrid painted = paintGrid(scene, view, grid);
    if (spot && spot->operand == index)
      for (const Indices &at : operand.loaded->ownersOf(spot->element))
        if (at[0] == load)
          painted.mark(at[1], at[2] * fields + at[3]);
    return painted.bounds;
  }

  /// Where to paint an operand's level.
  struct Slot {
    size_t operand, level;
    Rect room;
  };

  /// Unpacked, a product is drawn as it is taught: at one scale, B above C, and A to its left.
  std::vector<Slot> arrangeProduct(const Rect &room) const {
    constexpr Size rulers{26, 38};
    constexpr double leastSide = 64;
    const Folding &a = operands[0].foldings[0], &b = operands[1].foldings[0],
                  &c = operands[2].foldings[0];
    Size space{room.width - 2 * rulers.width - gap, room.height - 2 * rulers.height - gap / 2};
    double cell = std::min({space.width / double(a.columns() + std::max(b.columns(), c.columns())),
                            space.height / double(b.rows() + std::max(a.rows(), c.rows())),
                            Grid().largestCell});
    double left = std::clamp(a.columns() * cell, leastSide, space.width - leastSide) + rulers.width;
    double top =
        std::clamp(b.rows() * cell, leastSide / 2, space.height - leastSide / 2) + rulers.height;
    Size result{std::max(std::max(b.columns(), c.columns()) * cell, leastSide) + rulers.width,
                std::max(std::max(a.rows(), c.rows()) * cell, leastSide / 2) + rulers.height};
    return {{1, 0, {left + gap, 0, result.width, top}},
            {0, 0, {0, top + gap / 2, left, result.height}},
            {2, 0, {left + gap, top + gap / 2, result.width, result.height}}};
  }

  /// A lone operand's levels flow; those of a contraction stand in a column for each operand.
  std::vector<Slot> arrange(const Rect &room) const {
    size_t deepest = 0;
    for (const PackedOperand &operand : operands)
      deepest = std::max(deepest, operand.levels.size());
    if (operands.size() > 1 && deepest == 1)
      return arrangeProduct(room);
    size_t count = deepest + (figure.adjusted.figure.holder == Holder::AmxTile),
           columns = operands.size();
    if (operands.size() == 1)
      columns = llvm::count_if(splitRoom(room, count), [&](Rect cell) { return cell.y == room.y; });
    size_t rows = llvm::divideCeil(count * operands.size(), columns);
    Size pitch{(room.width + gap) / columns, (room.height + gap / 2) / rows};
    pitch.height =
        std::max(rows > 1 ? std::min(pitch.height, pitch.width + gap) : pitch.height, 100.0);

    std::vector<Slot> slots;
    for (size_t place = 0; place < count * operands.size(); ++place) {
      size_t index = place % operands.size(), level = place / operands.size(),
             row = place / columns;
      if (level == deepest || level < operands[index].levels.size())
        slots.push_back({index,
                         level == deepest ? holderLevel : level,
                         {place % columns * pitch.width, row * pitch.height, pitch.width - gap,
                          pitch.height - gap / 2}});
    }
    return slots;
  }

  /// Returns the y below the grids.
  double paintGrids(Scene &scene, const View &view, Rect room, const std::optional<Spot> &spot) {
    Holder holder = figure.adjusted.figure.holder;
    bool registers = holder == Holder::Ymm || holder == Holder::Zmm;
    room.height -= registers ? stripHeight + gap / 2 : 0;
    double bottom = 0;
    for (const Slot &slot : arrange(room)) {
      Rect used = slot.level == holderLevel
                      ? paintHolder(scene, view, slot.operand, slot.room, spot)
                      : paintLevel(scene, view, slot.operand, slot.level, slot.room, spot);
      bottom = std::max(bottom, used.bottom());
    }
    double top = bottom + gap / 2, width = (room.width + gap) / operands.size();
    for (size_t index = 0; registers && index < operands.size(); ++index)
      bottom = std::max(bottom, paintHolder(scene, view, index,
                                            {index * width, top, width - gap, stripHeight}, spot)
                                    .bottom());
    return bottom;
  }

  PackFigure original;
  std::optional<decltype(View::settings)> settings;
  PackedFigure figure;
  std::vector<PackedOperand> &operands = figure.operands;
  std::string problem;
  /// How many cells a patch of each operand's first grid stands for.
  std::array<int64_t, 3> spans{1, 1, 1};
  /// By part: the cells that were last found to meet the focus.
  std::map<int, std::pair<Pattern, std::vector<Indices>>> litCells;
};

PictureRegistration<PackFigure, PackPicture> registration;

Registered<PlaygroundExample> blocks({"Pack: blocks with padding",
                                      "inner_dims_pos = [0, 1] inner_tiles = [8, 4]", "20x14"});
Registered<PlaygroundExample> vnni({"Pack: blocks, then VNNI pairs",
                                    "outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles "
                                    "= [8, 16]; inner_dims_pos = [2] inner_tiles = [2] : bf16",
                                    "16x32"});
Registered<PlaygroundExample> scalable({"Pack: scalable tiles",
                                        "inner_dims_pos = [0, 1] inner_tiles = [[2], 4]", "30x16"});

} // namespace
} // namespace tilescope::viz
