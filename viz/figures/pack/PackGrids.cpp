#include "viz/figures/pack/PackGrids.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>
#include <set>

namespace tilescope::viz {
namespace {

using Pattern = PackedFigure::Pattern;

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

void nameAxes(Grid &grid, const PackFigure &figure, const PackedOperand &operand, size_t level) {
  const std::vector<uint32_t> &dimensions = operand.chain.dimensions;
  if (level > 0 && operand.asMemory) {
    grid.rowAxis = "offset";
    grid.rowLabel = [length = grid.columns](int64_t row) { return std::to_string(row * length); };
    grid.columnLabel = [](int64_t column) { return formatText("+{0}", column); };
  } else if (level == 0 && dimensions.size() == 2 && !operand.chain.role.empty()) {
    grid.rowAxis = figure.dimensions[dimensions[0]].name;
    grid.columnAxis = figure.dimensions[dimensions[1]].name;
  } else {
    grid.rowAxis = "row";
    grid.columnAxis = "column";
  }
}

} // namespace

/// Colours and labels a grid by the element in each cell. Of another operand than the one in focus,
/// only what meets the focus stays bright.
void PackGrids::fillWith(Grid &grid, const ElementAt &elementAt) {
  PackPart part = PackPart::of(grid.part);
  const PackedOperand &operand = figure.operands[part.operand];
  std::optional<Pattern> lit;
  if (spot && spot->operand != part.operand)
    lit = figure.linked(*spot, part.operand);
  bool whole = part.kind == PackPart::Whole;
  // Interleaving shows by nothing else.
  double paleness = whole && !vnniFactor(operand.chain) ? 0.8 : 0.55;
  grid.fill = [=, this, &operand](int64_t row, int64_t column, int64_t span) -> Color {
    // All the levels colour as the first does, so that a colour means one thing.
    if (whole && part.level == 0)
      spans[part.operand] = span;
    std::optional<Indices> element = elementAt(row, column);
    if (!element)
      return Color::Padding;
    Color color = operand.colorOf(*element, spans[part.operand]);
    if (lit && (span > 1 || !matches(*lit, *element)))
      return color.faded(0.25);
    if (!lit && operand.levels.size() == 1)
      return color.faded(0.55);
    return color.faded(span == 1 && operand.levels.size() > 1 && operand.isPale(*element) ? paleness
                                                                                          : 1);
  };
  grid.label = [=](int64_t row, int64_t column) {
    std::optional<Indices> element = elementAt(row, column);
    return element ? cellText(*element) : "·";
  };
}

Grid PackGrids::levelGrid(size_t index, size_t level) {
  const PackedOperand &operand = figure.operands[index];
  const Folding &folding = operand.foldings[level];
  Grid grid{.part = PackPart{index, level}.number(),
            .rows = folding.rows(),
            .columns = folding.columns(),
            .title = level ? operand.levels[level].name : operand.name(),
            .subtitle = shapeText(operand.levels[level].layout.extents())};
  if (level == 0)
    grid.subtitle += "x" + operand.chain.elementType;
  nameAxes(grid, figure.adjusted.figure, operand, level);
  fillWith(grid, [&operand, level](int64_t row, int64_t column) {
    return operand.elementAt(level, row, column);
  });

  // Lines go around the blocks of the first packing, and around what later ones add.
  if (level > 1)
    grid.blocks.push_back(operand.asMemory ? Grid::Blocks{1, operand.levels[level].block.back()}
                                           : folding.blocksOf(operand.levels[level].block));
  grid.blocks.push_back(operand.blocksAt(level));
  if (operand.levels.size() > 1)
    grid.blocks.back().label = [&operand, level](int64_t row, int64_t column) {
      std::optional<Indices> element = operand.elementAt(level, row, column);
      return element ? operand.blockName(level, *element) : "";
    };
  return grid;
}

/// Paints the cells that meet the focus where they are too small to show by their own colour.
void PackGrids::markLinked(const PaintedGrid &painted, size_t index, size_t level) {
  const PackedOperand &operand = figure.operands[index];
  double dot = 2.5 / scene.zoom;
  std::set<std::pair<int64_t, int64_t>> done;
  for (const Indices &element :
       sampleOf(figure.linked(*spot, index), operand.foldings.front().shape, 512)) {
    Indices cell = operand.cellOf(level, element);
    Rect rect = painted.rectOf(cell[0], cell[1]);
    Rect grown{rect.x, rect.y, std::max(rect.width, dot), std::max(rect.height, dot)};
    if (done.emplace(rect.x / dot * 1.5, rect.y / dot * 1.5).second)
      scene.fill(grown.clippedTo(painted.frame), Color::operand(index, 2));
  }
}

PaintedGrid PackGrids::paintLevel(const Grid &grid) {
  auto [index, level, kind] = PackPart::of(grid.part);
  const PackedOperand &operand = figure.operands[index];
  PaintedGrid painted = paintGrid(scene, view, grid);
  if (std::optional<uint32_t> feeds = figure.adjusted.figure.feeds)
    scene.outline(painted.frame.grown(1), Color::operand(*feeds), 2);
  if (auto cells = operand.footprintsOf(figure.firstLinked(spot, index))[level].cells;
      cells && operand.levels.size() > 1 && (!spot || spot->operand == index))
    painted.mark((*cells)[0], (*cells)[1], (*cells)[2], (*cells)[3]);
  if (spot && spot->operand == index) {
    Indices cell = operand.cellOf(level, spot->element);
    painted.mark(cell[0], cell[1]);
  } else if (spot && std::min(painted.map.cell.width, painted.map.cell.height) * scene.zoom < 5) {
    markLinked(painted, index, level);
  }
  return painted;
}

PaintedGrid PackGrids::paintMoving(const Grid &grid, double share) {
  auto [index, level, kind] = PackPart::of(grid.part);
  const PackedOperand &operand = figure.operands[index];
  Grid still = levelGrid(index, level - 1);
  if (share > 0)
    still = {.rows = grid.rows, .columns = grid.columns};
  still.title = grid.title;
  still.subtitle = share > 0 ? "on the way" : "before the move";
  still.room = grid.room;
  still.aspect = grid.aspect;
  still.largestCell = grid.largestCell;
  still.interactive = still.rulers = false;
  still.columnAxis.clear();
  // The cells start where they will end, whatever the rulers take.
  Size margins = marginsOf(grid), own = marginsOf(still);
  still.room.x += margins.width;
  still.room.width -= margins.width;
  still.room.height -= margins.height - own.height;
  PaintedGrid painted = paintGrid(scene, view, still);
  if (share == 0)
    return painted;

  // Of many cells, patches move as their first cell does. They are cut from the nearer order.
  size_t nearer = share < 0.5 ? level - 1 : level;
  const Folding &folding = operand.foldings[nearer];
  constexpr double mostPatches = 5000;
  int64_t down = 1, across = 1;
  while (double(folding.rows()) / down * folding.columns() / across > mostPatches)
    (across <= 2 * down && across < folding.columns() ? across : down) *= 2;
  for (int64_t row = 0; row < folding.rows(); row += down)
    for (int64_t column = 0; column < folding.columns(); column += across) {
      std::optional<Indices> element = operand.elementAt(nearer, row, column);
      if (!element)
        continue;
      Indices from = operand.cellOf(level - 1, *element), to = operand.cellOf(level, *element);
      Point at = painted.rectOf(from[0], from[1]).corner() * (1 - share) +
                 painted.rectOf(to[0], to[1]).corner() * share;
      Size cell = painted.map.cell;
      Rect patch{at.x, at.y, across * cell.width, down * cell.height};
      bool large = cell.height >= 9;
      scene.add(Box{patch.clippedTo(painted.map.room), operand.colorOf(*element, spans[index]),
                    large ? Color::Background : Color::None});
    }
  return painted;
}

void PackGrids::paintLens(const PaintedGrid &whole, size_t index, size_t level, const Rect &room) {
  const PackedOperand &operand = figure.operands[index];
  std::array<int64_t, 4> lens = figure.lensOf(index, level, view);
  Grid grid{.part = PackPart{index, level, PackPart::Lens}.number(),
            .room = room,
            .rows = lens[2],
            .columns = lens[3],
            .rulers = false,
            .aspect = std::min(room.width / lens[3] / (room.height / 4), 3.0),
            .largestCell = room.height / 4};
  fillWith(grid, [&](int64_t row, int64_t column) {
    return operand.elementAt(level, lens[0] + row, lens[1] + column);
  });
  if (int64_t word = vnniFactor(operand.chain);
      word && level + 1 == operand.levels.size() && lens[1] % word == 0)
    grid.blocks = {{1, word}};
  PaintedGrid painted = paintGrid(scene, view, grid);
  paintZoomLines(scene, whole.rectOf(lens[0], lens[1], lens[2], lens[3]).clippedTo(whole.frame),
                 painted.frame);
  if (spot) {
    Indices cell = operand.cellOf(level, spot->element);
    painted.mark(cell[0] - lens[0], cell[1] - lens[1]);
  }
}

double PackGrids::paintHolder(size_t index, const Rect &room) {
  const PackedOperand &operand = figure.operands[index];
  if (!operand.loaded)
    return room.y;
  bool tile = operand.holder == Holder::AmxTile;
  int64_t fields = operand.fields(), bytes = operand.chain.elementBits / 8;
  int64_t load = figure.shownLoad(index, view);
  Grid grid{.part = PackPart{index, 0, PackPart::Holder}.number(),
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
            .columnAxis = tile ? "byte" : "lane",
            .aspect = tile ? 1.0 / fields : 1};
  grid.columnLabel = [=](int64_t column) {
    return tile || column % fields == 0 ? std::to_string(tile ? column * bytes : column / fields)
                                        : "  ";
  };
  if (!tile) {
    grid.rowLabel = [](int64_t) { return std::string(); };
    Size margins = marginsOf(grid);
    grid.aspect = std::clamp(
        (room.width - margins.width) / grid.columns / (room.height - margins.height), 1.0, 2.5);
  }
  fillWith(grid, [&](int64_t row, int64_t column) { return operand.heldAt(load, row, column); });
  PaintedGrid painted = paintGrid(scene, view, grid);
  if (spot && spot->operand == index)
    for (const Indices &at : operand.loaded->ownersOf(spot->element))
      if (at[0] == load)
        painted.mark(at[1], at[2] * fields + at[3]);
  return painted.bounds.bottom();
}

} // namespace tilescope::viz
