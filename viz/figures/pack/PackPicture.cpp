// A tensor at each level of its packing, or the three operands of a contraction at each of theirs.
#include "core/model/Error.h"
#include "viz/figures/pack/PackControls.h"
#include "viz/figures/pack/PackedOperand.h"

#include "llvm/ADT/StringExtras.h"

#include <set>

namespace tilescope::viz {
namespace {

/// A grid's part says which operand and level it shows. One level stands for the holder.
constexpr int levelsPerOperand = 16, holderLevel = levelsPerOperand - 1;
int partOf(size_t operand, size_t level) { return operand * levelsPerOperand + level; }

constexpr double gap = 20, stripHeight = 66, wordHeight = 62, linePitch = 19;

struct Spot {
  size_t operand;
  Indices element;
};

/// An element with some indices left free.
using Pattern = std::vector<std::optional<int64_t>>;

bool matches(const Pattern &pattern, llvm::ArrayRef<int64_t> element) {
  return llvm::equal(pattern, element,
                     [](auto want, int64_t got) { return !want || *want == got; });
}

std::string patternText(const Pattern &pattern) {
  auto word = [](std::optional<int64_t> index) { return index ? std::to_string(*index) : ":"; };
  return "[" + llvm::join(llvm::map_range(pattern, word), ", ") + "]";
}

std::string cellText(llvm::ArrayRef<int64_t> element) {
  return formatText("{0:$[,]}", llvm::make_range(element.begin(), element.end()));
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
    if (std::optional<Spot> spot = prepare(view) ? spotOf(hit, view) : std::nullopt)
      Picture::click({partOf(spot->operand, 0), operands[spot->operand].cellOf(0, spot->element)},
                     view);
  }

  Hint explain(const Hit &hit, const View &view) override {
    std::optional<Spot> spot = prepare(view) ? spotOf(hit, view) : std::nullopt;
    if (!spot)
      return {"Padding"};
    Hint hint{llvm::join(operands[spot->operand].trail(spot->element), "\n")};
    if (operands.size() > 1)
      hint.text += "\n" + feedText(*spot);
    if (spot->operand + 1 == operands.size())
      hint.element = spot->element;
    for (auto [index, operand] : llvm::enumerate(operands))
      for (size_t level = 0; level < operand.levels.size(); ++level)
        hint.counterparts.push_back(
            {partOf(index, level), operand.cellOf(level, firstLinked(*spot, index))});
    return hint;
  }

  void draw(Scene &scene, const View &view) override {
    if (!prepare(view)) {
      scene.paragraph({}, scene.room.width, problem, {Color::Danger});
      return;
    }
    std::optional<Spot> spot = view.focus() ? spotOf(*view.focus(), view) : std::nullopt;
    // With nothing packed there are no blocks to see, so one element stands as an example.
    if (!view.focus() &&
        llvm::all_of(operands, [](const auto &each) { return each.levels.size() == 1; })) {
      spot = Spot{operands.size() - 1, operands.back().foldings.front().shape};
      for (int64_t &index : spot->element)
        index /= 3;
    }
    size_t lines = operands.size() > 1 ? 3 : 2;
    bool words = llvm::any_of(operands, [](const auto &each) { return vnniFactor(each.chain); });
    double footer = 34 + (words ? wordHeight : 0) + (lines + 1) * linePitch;
    Rect room{0, 0, scene.room.width, std::max(scene.room.height - footer, 200.0)};
    double y = paintGrids(scene, view, room, spot) + 10;
    y = paintLegend(scene, {0, y}, room.width, legend()) + 4;
    if (words)
      y = paintWords(scene, {0, y + 4, room.width, wordHeight}, spot);
    paintCaption(scene, y, spot);
  }

private:
  bool prepare(const View &view) {
    if (std::exchange(settings, view.settings) == view.settings)
      return problem.empty();
    adjusted = adjustPack(original, view);
    operands.clear();
    problem.clear();
    litCells.clear();
    for (const PackChain &chain : adjusted.figure.chains)
      if (llvm::Error error =
              PackedOperand::create(adjusted.figure, chain).moveInto(operands.emplace_back()))
        problem = llvm::toString(std::move(error));
    return problem.empty();
  }

  /// The elements of an operand that meet `spot` in the contraction.
  Pattern linked(const Spot &spot, size_t operand) const {
    const std::vector<uint32_t> &known = operands[spot.operand].chain.dimensions;
    Pattern pattern;
    for (uint32_t dimension : operands[operand].chain.dimensions)
      if (auto found = llvm::find(known, dimension); found != known.end())
        pattern.emplace_back(spot.element[found - known.begin()]);
      else
        pattern.emplace_back();
    return pattern;
  }

  Indices firstLinked(const std::optional<Spot> &spot, size_t operand) const {
    Indices element(operands[operand].chain.dimensions.size(), 0);
    if (spot)
      for (auto [place, index] : llvm::zip(element, linked(*spot, operand)))
        place = index.value_or(0);
    return element;
  }

  /// Which load an operand's holder shows. It stays put while the pointer is on a holder.
  int64_t shownLoad(size_t operand, const View &view) const {
    bool onHolder = view.hovered && view.hovered->part % levelsPerOperand == holderLevel;
    const std::optional<Hit> &hit = onHolder ? view.pinned : view.focus();
    std::optional<Spot> spot = hit ? spotOf(*hit, view) : std::nullopt;
    return operands[operand].loaded->firstOwnerOf(firstLinked(spot, operand))->front();
  }

  std::optional<Indices> heldAt(const PackedOperand &operand, int64_t load, int64_t row,
                                int64_t column) const {
    int64_t fields = operand.fields();
    return operand.loaded->elementAt({load, row, column / fields, column % fields});
  }

  std::optional<Spot> spotOf(const Hit &hit, const View &view) const {
    size_t index = hit.part / levelsPerOperand, level = hit.part % levelsPerOperand;
    const PackedOperand &operand = operands[index];
    std::optional<Indices> element;
    if (level == holderLevel && operand.loaded)
      element = heldAt(operand, shownLoad(index, view), hit.index[0], hit.index[1]);
    else if (level < operand.levels.size())
      element = operand.elementAt(level, hit.index[0], hit.index[1]);
    return element ? std::optional(Spot{index, *element}) : std::nullopt;
  }

  std::string feedText(const Spot &spot) const {
    auto term = [&](size_t i) { return operands[i].name() + patternText(linked(spot, i)); };
    return formatText("{0} += {1} · {2}", term(2), term(0), term(1));
  }

  /// Colours and labels a grid by the element in each cell. Of another operand than the one in
  /// focus, only what meets the focus stays bright.
  void fillWith(Grid &grid, size_t index, const std::optional<Spot> &spot,
                const std::function<std::optional<Indices>(int64_t, int64_t)> &elementAt) {
    std::optional<Pattern> lit;
    if (spot && spot->operand != index)
      lit = linked(*spot, index);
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
    size_t rank = operand.chain.dimensions.size();
    Indices block = folding.shape;
    if (level > 0) {
      std::fill_n(block.begin(), rank, 1);
      if (level > 1)
        grid.blocks.push_back(folding.blocksOf(operand.levels[level].block));
    } else if (operand.levels.size() > 1) {
      block.assign(rank, 1);
      for (auto [place, tile] : llvm::enumerate(operand.chain.packings.front().tiles))
        block[tile.dimension] = operand.levels[1].block[rank + place];
    } else if (rank > 2) {
      std::fill_n(block.begin(), rank - 2, 1);
    }
    grid.blocks.push_back(folding.blocksOf(block));
    if (operand.levels.size() > 1)
      grid.blocks.back().label = [&operand, level, rank](int64_t row, int64_t column) {
        std::optional<Indices> element = operand.elementAt(level, row, column);
        if (!element)
          return std::string();
        Indices position = *operand.levels[1].layout.firstOwnerOf(*element);
        return "(" + cellText(llvm::ArrayRef(position).take_front(rank)) + ")";
      };
    return grid;
  }

  /// Paints the cells that meet the focus where they are too small to show by their own colour.
  void markLinked(const PaintedGrid &painted, size_t index, size_t level, const Spot &spot) {
    const PackedOperand &operand = operands[index];
    Pattern pattern = linked(spot, index);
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
            Color::Text);
    }
  }

  Rect paintLevel(Scene &scene, const View &view, size_t index, size_t level, const Rect &room,
                  const std::optional<Spot> &spot) {
    Grid grid = levelGrid(index, level, spot);
    grid.room = room;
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
    int64_t load = shownLoad(index, view);
    Grid grid{.part = partOf(index, holderLevel),
              .room = room,
              .rows = holderRows(operand.holder),
              .columns = operand.lanes() * fields,
              .title = tile                            ? "Tile"
                       : operand.holder == Holder::Zmm ? "zmm"
                                                       : "ymm",
              .subtitle = tile                ? "16 rows of 64 bytes"
                          : operand.broadcast ? "one word in every lane"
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
             [&, load](int64_t row, int64_t column) { return heldAt(operand, load, row, column); });
    PaintedGrid painted = paintGrid(scene, view, grid);
    if (spot && spot->operand == index)
      for (const Indices &at : operand.loaded->ownersOf(spot->element))
        if (at[0] == load)
          painted.mark(at[1], at[2] * fields + at[3]);
    return painted.bounds;
  }

  /// A grid to paint: an operand's level, in a row and column of the page.
  struct Slot {
    size_t operand, level, row, column;
  };

  std::vector<Slot> arrange(const Rect &room) const {
    size_t deepest = 0;
    for (const PackedOperand &operand : operands)
      deepest = std::max(deepest, operand.levels.size());
    // Unpacked, a product is drawn as it is taught: B above C, and A to its left.
    if (operands.size() > 1 && deepest == 1)
      return {{1, 0, 0, 1}, {0, 0, 1, 0}, {2, 0, 1, 1}};
    bool tiles = adjusted.figure.holder == Holder::AmxTile;
    size_t count = deepest + tiles, across = count;
    if (operands.size() == 1)
      across = llvm::count_if(splitRoom(room, count), [&](Rect cell) { return cell.y == room.y; });
    std::vector<Slot> slots;
    for (size_t place = 0; place < count; ++place)
      for (auto [index, operand] : llvm::enumerate(operands)) {
        size_t level = place == deepest ? holderLevel : place;
        if (level != holderLevel && level >= operand.levels.size())
          continue;
        slots.push_back(operands.size() == 1 ? Slot{index, level, place / across, place % across}
                                             : Slot{index, level, place, index});
      }
    return slots;
  }

  /// Returns the y below the grids.
  double paintGrids(Scene &scene, const View &view, Rect room, const std::optional<Spot> &spot) {
    Holder holder = adjusted.figure.holder;
    bool registers = holder == Holder::Ymm || holder == Holder::Zmm;
    room.height -= registers ? stripHeight + gap / 2 : 0;
    std::vector<Slot> slots = arrange(room);
    size_t rows = slots.back().row + 1, columns = 0;
    for (const Slot &slot : slots)
      columns = std::max(columns, slot.column + 1);
    double width = (room.width + gap) / columns, top = 0, bottom = 0;
    for (auto [place, slot] : llvm::enumerate(slots)) {
      if (place > 0 && slot.row != slots[place - 1].row)
        top = bottom + gap / 2;
      double height = std::max((room.height - top + gap / 2) / (rows - slot.row) - gap / 2, 90.0);
      Rect cell{slot.column * width, top, width - gap, height};
      Rect used = slot.level == holderLevel
                      ? paintHolder(scene, view, slot.operand, cell, spot)
                      : paintLevel(scene, view, slot.operand, slot.level, cell, spot);
      // Zooming fills the whole cell, and must not push the other grids about.
      bottom = std::max(bottom, view.windows.empty() ? used.bottom() : cell.bottom());
    }
    top = bottom + gap / 2;
    width = (room.width + gap) / operands.size();
    for (size_t index = 0; registers && index < operands.size(); ++index)
      bottom = std::max(bottom, paintHolder(scene, view, index,
                                            {index * width, top, width - gap, stripHeight}, spot)
                                    .bottom());
    return bottom;
  }

  std::vector<LegendEntry> legend() const {
    std::vector<LegendEntry> entries;
    bool grouped = false, striped = false, packed = false;
    std::optional<std::string> padding;
    for (auto [operand, span] : llvm::zip(operands, spans)) {
      packed |= operand.levels.size() > 1;
      grouped |= operand.groupsBlocks(span);
      striped |= span == 1;
      if (operand.hasPadding() && padding.value_or("").empty())
        padding = operand.chain.padding;
    }
    if (packed)
      entries.push_back(
          {Color::series(0), grouped ? "a group of blocks (zoom in for one)" : "a block"});
    if (striped)
      entries.push_back({Color::series(0).faded(0.6),
                         vnniFactor(operands.front().chain) ? "odd k" : "odd rows of the source"});
    if (padding)
      entries.push_back({Color::Padding, padding->empty() ? "padding" : "padding: " + *padding});
    return entries;
  }

  /// The values that share a 32-bit word, for each operand in VNNI layout.
  double paintWords(Scene &scene, const Rect &room, const std::optional<Spot> &spot) {
    size_t count =
        llvm::count_if(operands, [](const auto &each) { return vnniFactor(each.chain); });
    double width = std::min((room.width + gap) / count - gap, 420.0), x = room.x;
    for (auto [index, operand] : llvm::enumerate(operands)) {
      Indices own = firstLinked(spot, index);
      std::vector<std::optional<Indices>> word = operand.wordOf(own);
      if (word.empty())
        continue;
      scene.text({x, room.y + 7}, "One 32-bit word of " + operand.name(),
                 {Color::Text, 12, Face::Bold});
      for (auto [field, element] : llvm::enumerate(word)) {
        Rect box{x + field * width / word.size(), room.y + 18, width / word.size() - 2, 22};
        Color fill = element ? operand.colorOf(*element, 1) : Color::Padding;
        scene.add(Box{box, fill,
                      spot && spot->operand == index && element == own ? Color::Text : Color::None,
                      2, 3});
        scene.text(box.center(), element ? cellText(*element) : "padding",
                   {fill.ink(), 11, Face::Mono, Align::Center});
        uint32_t bits = operand.chain.elementBits;
        scene.text({box.center().x, box.bottom() + 9},
                   formatText("bits {0}–{1}", field * bits, (field + 1) * bits - 1),
                   {Color::Muted, 10, Face::Sans, Align::Center});
      }
      x += width + gap;
    }
    return room.bottom();
  }

  void paintCaption(Scene &scene, double y, const std::optional<Spot> &spot) const {
    double width = scene.room.width;
    if (adjusted.whatIf)
      y = scene.paragraph({0, y}, width, "What if: these settings differ from the IR.",
                          {Color::Warning});
    if (!spot)
      return;
    TextStyle code{Color::Text, 12, Face::Mono};
    if (operands.size() > 1)
      y = scene.paragraph({0, y}, width, feedText(*spot), code);
    if (operands[spot->operand].levels.size() > 1)
      scene.paragraph({0, y}, width,
                      llvm::join(operands[spot->operand].trail(spot->element), " → "), code);
  }

  PackFigure original;
  std::optional<decltype(View::settings)> settings;
  AdjustedPack adjusted;
  std::vector<PackedOperand> operands;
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
