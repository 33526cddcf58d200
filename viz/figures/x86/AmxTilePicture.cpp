#include "core/model/figures/X86Figures.h"
#include "viz/ProductGrids.h"
#include "viz/figures/WorkedProduct.h"

namespace tilescope::viz {
namespace {

using Tile = AmxTileFigure::Tile;

std::string placeIn(const Tile &tile, int64_t row, int64_t column) {
  int64_t byte = column * tile.elementBytes;
  return tile.elementBytes == 1
             ? formatText("row {0}, byte {1}", row, byte)
             : formatText("row {0}, bytes {1}-{2}", row, byte, byte + tile.elementBytes - 1);
}

/// Each tile is a grid of the elements that fit the register, whether it uses them or not. A
/// multiply is first shown worked through, with B in its logical form.
class AmxTilePicture : public Picture {
public:
  explicit AmxTilePicture(AmxTileFigure data) : figure(std::move(data)) {}

  std::vector<Control> controls() const override {
    if (!isMultiply())
      return {};
    std::vector<Control> all = worked().controls(true);
    all.insert(all.begin(), Control::choice("show", "Show", {"numbers", "registers"}));
    return all;
  }

  bool heeds(llvm::StringRef control, const View &view) const override {
    return control == "show" || showsNumbers(view);
  }

  void draw(Scene &scene, const View &view) override {
    if (showsNumbers(view))
      return worked().draw(scene, view);
    double top = scene.paragraph({0, 0}, scene.room.width, caption(), {Color::Muted}) + 12;
    Rect room{0, top, scene.room.width, std::max(scene.room.height - top - 34, 200.0)};
    std::array<Grid, 3> grids;
    for (int part = 0; part < tileCount(); ++part)
      grids[part] = gridOf(part, room);
    if (isMultiply())
      arrangeProduct(grids, room, 1.5);
    double bottom = top;
    for (int part = 0; part < tileCount(); ++part) {
      PaintedGrid painted = paintGrid(scene, view, grids[part]);
      if (view.focus() && view.focus()->part < WorkedProduct::firstPart)
        markRelated(painted, part, *view.focus());
      bottom = std::max(bottom, painted.bounds.bottom());
    }
    paintLegend(
        scene, {0, bottom + 12}, scene.room.width,
        {{colorOf(0).faded(0.85), "used; shades mark the 32-bit words"}, {Color::Panel, "unused"}});
  }

  void click(const Hit &hit, View &view) override {
    showsNumbers(view) ? worked().click(hit, view) : Picture::click(hit, view);
  }

  Hint explain(const Hit &hit, const View &view) override {
    if (hit.part >= WorkedProduct::firstPart)
      return worked().explain(hit, view);
    const Tile &tile = figure.tiles[hit.part];
    int64_t row = hit.index[0], column = hit.index[1];
    std::string place = placeIn(tile, row, column);
    if (!holds(hit))
      return {place + ": unused"};
    Hint hint{formatText("{0}[{1}, {2}]: {3}", tile.value, row, column, place), 0, tile.value,
              hit.index};
    int64_t group = 4 / figure.tiles[0].elementBytes;
    if (isMultiply() && hit.part == A)
      hint.text += formatText("\nA[m = {0}, k = {1}]", row, column);
    else if (isMultiply() && hit.part == B)
      hint.text +=
          formatText("\nB[k = {0}, n = {1}]", row * group + column % group, column / group);
    else if (isMultiply())
      hint.text += formatText("\nadds row {0} of A times word {1} of each row of B", row, column);
    return hint;
  }

  std::optional<Layout> layout(const View &) override {
    const Tile &tile = figure.tiles.back();
    return llvm::expectedToOptional(
        Layout::create({tile.rows, tile.columns},
                       {{"row", {{tile.rows, 0, 1}}},
                        {"byte", {{tile.columns, 1, 1}, Digit::copies(tile.elementBytes)}}}));
  }

  std::optional<Hit> hitOf(llvm::ArrayRef<int64_t> element, const View &view) override {
    if (showsNumbers(view))
      return worked().hitOf(element);
    return element.size() == 2 ? std::optional(Hit{tileCount() - 1, element}) : std::nullopt;
  }

private:
  enum Part : uint8_t { A, B, C };

  int tileCount() const { return static_cast<int>(figure.tiles.size()); }
  bool isMultiply() const { return tileCount() == 3; }
  bool showsNumbers(const View &view) const { return isMultiply() && view["show"] == 0; }
  Color colorOf(int part) const { return isMultiply() ? Color::operand(part) : Color::series(5); }
  bool holds(const Hit &hit) const {
    return hit.index[0] < figure.tiles[hit.part].rows &&
           hit.index[1] < figure.tiles[hit.part].columns;
  }

  WorkedProduct worked() const {
    const Tile &a = figure.tiles[A], &c = figure.tiles[C];
    int64_t group = 4 / a.elementBytes;
    WorkedProduct product{
        .headline = formatText("{0} is a whole matmul: {1}x{2} by {2}x{3}", figure.instruction,
                               c.rows, a.columns, c.columns),
        .caption = formatText("Each step takes a 32-bit word from each row of A, and one "
                              "row of B's tile, which holds {0} rows of B.",
                              group),
        .rows = c.rows,
        .columns = c.columns,
        .depth = a.columns,
        .group = group,
        .groupName = "word"};
    for (int part : {A, B, C})
      product.subtitles[part] = figure.tiles[part].value + ", " + figure.tiles[part].element;
    product.placeOf = [this, group](int part, int64_t row, int64_t column) {
      Indices cell =
          part == B ? Indices{row / group, column * group + row % group} : Indices{row, column};
      const Tile &tile = figure.tiles[part];
      return tile.value + indicesText(cell) + ": " + placeIn(tile, cell[0], cell[1]);
    };
    return product;
  }

  std::string caption() const {
    if (!isMultiply())
      return "A tile register has 16 rows of 64 bytes.";
    const Tile &a = figure.tiles[A], &c = figure.tiles[C];
    int64_t most = 16 * 16 * AmxTileFigure::rowBytes / a.elementBytes;
    int64_t products = c.rows * c.columns * a.columns;
    return formatText(
        "{0} does {1} multiply-adds here, {2}% of the {3} that full tiles give. Point at "
        "an element of C to see what feeds it.",
        figure.instruction, products, products * 100 / most, most);
  }

  Grid gridOf(int part, const Rect &room) const {
    const Tile &tile = figure.tiles[part];
    int64_t perWord = 4 / tile.elementBytes;
    Grid grid{part, room, AmxTileFigure::mostRows, AmxTileFigure::rowBytes / tile.elementBytes};
    grid.title = isMultiply()         ? formatText("{0}  {1}", "ABC"[part], tile.value)
                 : tile.value.empty() ? "Tile"
                                      : tile.value;
    grid.subtitle = formatText("{0}x{1}x{2}: {3} rows of {4} bytes", tile.rows, tile.columns,
                               tile.element, tile.rows, tile.columns * tile.elementBytes);
    grid.fill = [this, &tile, part, perWord](int64_t row, int64_t column, int64_t) {
      if (row >= tile.rows || column >= tile.columns)
        return Color(Color::Panel);
      return colorOf(part).faded(column / perWord % 2 ? 0.55 : 0.85);
    };
    grid.columnLabel = [&tile](int64_t column) {
      return std::to_string(column * tile.elementBytes);
    };
    if (isMultiply() && part != C)
      grid.label = [&tile, part, perWord](int64_t row, int64_t column) {
        bool used = row < tile.rows && column < tile.columns;
        return used ? formatText("k{0}", part == A ? column : row * perWord + column % perWord)
                    : "";
      };
    grid.rowAxis = "row";
    grid.columnAxis = "byte";
    grid.aspect = 0.5 * tile.elementBytes;
    return grid;
  }

  /// Marks, in the grid of `part`, the focus itself or the elements that it meets in the multiply.
  void markRelated(const PaintedGrid &grid, int part, const Hit &focus) const {
    int64_t row = focus.index[0], column = focus.index[1];
    if (part == focus.part)
      return grid.mark(row, column);
    if (!holds(focus))
      return;
    const Tile &tile = figure.tiles[part];
    int64_t group = 4 / figure.tiles[A].elementBytes;
    if (focus.part == C && part == B)
      grid.mark(0, column * group, tile.rows, group);
    else if (focus.part == A && part == B)
      grid.mark(column / group, 0, 1, tile.columns);
    else if (focus.part == B)
      grid.mark(0, part == A ? row * group + column % group : column / group, tile.rows, 1);
    else
      grid.mark(row, 0, 1, tile.columns);
  }

  AmxTileFigure figure;
};

PictureRegistration<AmxTileFigure, AmxTilePicture> registration;
Registered<PlaygroundExample> example({"AMX: a tile, partly used", "!amx.tile<12x24xbf16>"});

} // namespace
} // namespace tilescope::viz
