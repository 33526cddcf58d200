// How a tile is transposed, how a large vector splits into tiles, and what a function needs.
#include "core/model/figures/SmeFigures.h"
#include "viz/Grid.h"
#include "viz/figures/sme/VectorLength.h"

namespace tilescope::viz {
namespace {

/// Each slice keeps its colour, and each element its label, from one grid to the next.
class TransposePicture : public Picture {
public:
  explicit TransposePicture(TileTransposeFigure data) : figure(std::move(data)) {}

  std::vector<Control> controls() const override { return {lengthControl(figure.svlBits)}; }

  void draw(Scene &scene, const View &view) override {
    int first = figure.stored.empty() ? Memory : Stored;
    std::string caption =
        first == Stored
            ? "SME has no transpose. Each horizontal slice is stored as a row of memory, and each "
              "row is loaded again as a vertical slice."
            : "Each row of memory is loaded as a vertical slice, so the tile holds the transpose.";
    double top = scene.paragraph({0, 0}, scene.room.width, caption, {Color::Muted}) + 12;
    std::vector<Rect> rooms = splitRoom(
        {0, top, scene.room.width, std::max(scene.room.height - top, 300.0)}, 3 - first, 1, 20);
    int64_t size = sizeOf(view);
    Indices at = view.focus() ? sourceOf(*view.focus()) : Indices{1 % size, -1};
    for (int part = first; part <= Loaded; ++part) {
      PaintedGrid grid = paintGrid(scene, view, gridOf(part, size, rooms[part - first]));
      bool flips = part == Loaded;
      grid.mark(flips ? 0 : at[0], flips ? at[0] : 0, flips ? size : 1, flips ? 1 : size);
      if (view.focus())
        grid.mark(at[flips], at[!flips], 1, 1, Color::Accent);
    }
  }

  Hint explain(const Hit &hit, const View &) override {
    Indices at = sourceOf(hit);
    Hint hint{
        formatText("Lane {1} of slice {0}: element [{0}, {1}] of memory, and [{1}, {0}] of {2}",
                   at[0], at[1], figure.loaded),
        hit.part == Stored ? figure.storeLine : figure.loadLine};
    for (int part : {Stored, Memory, Loaded})
      if (part != hit.part)
        hint.counterparts.push_back({part, part == Loaded ? Indices{at[1], at[0]} : at});
    return hint;
  }

  std::optional<Layout> layout(const View &view) override {
    int64_t size = sizeOf(view);
    return llvm::expectedToOptional(Layout::create(
        {size, size}, {{"memory_row", {{size, 1, 1}}}, {"memory_column", {{size, 0, 1}}}}));
  }

  std::optional<Hit> hitOf(llvm::ArrayRef<int64_t> element, const View &) override {
    return element.size() == 2 ? std::optional(Hit{Loaded, element}) : std::nullopt;
  }

private:
  enum Part : uint8_t { Stored, Memory, Loaded };

  int64_t sizeOf(const View &view) const { return 16 * vscaleOf(view) / figure.elementBytes; }
  static Indices sourceOf(const Hit &hit) {
    return hit.part == Loaded ? Indices{hit.index[1], hit.index[0]} : hit.index;
  }

  Grid gridOf(int part, int64_t size, const Rect &room) const {
    const std::string titles[] = {figure.stored, figure.memory.empty() ? "Memory" : figure.memory,
                                  figure.loaded};
    const char *subtitles[] = {"stored in horizontal slices", "rows of memory",
                               "loaded in vertical slices"};
    Grid grid{part, room, size, size, titles[part], subtitles[part]};
    grid.largestCell = 64;
    grid.rowAxis = "row";
    grid.fill = [part](int64_t row, int64_t column, int64_t) {
      return Color::block(part == Loaded ? column : row);
    };
    grid.label = [part](int64_t row, int64_t column) {
      return part == Loaded ? formatText("{1},{0}", row, column)
                            : formatText("{0},{1}", row, column);
    };
    return grid;
  }

  TileTransposeFigure figure;
};

class SplitPicture : public Picture {
public:
  explicit SplitPicture(TileSplitFigure data) : figure(std::move(data)) {}

  std::vector<Control> controls() const override { return {lengthControl(figure.svlBits)}; }

  void draw(Scene &scene, const View &view) override {
    int64_t size = sizeOf(view), count = figure.tileRows * figure.tileColumns,
            room = figure.elementBytes;
    std::string caption = formatText(
        "{0} is {1}x{2} elements at {3} bits, in {4} tiles of {5}x{5}. ZA has {6} such tile{7}",
        figure.type, figure.tileRows * size, figure.tileColumns * size, 128 * vscaleOf(view), count,
        size, room, room == 1 ? "" : "s");
    caption += count > room ? formatText(", so at least {0} must spill.", count - room) : ".";
    double top = scene.paragraph({0, 0}, scene.room.width, caption,
                                 {count > room ? Color::Warning : Color::Muted}) +
                 12;
    Grid grid{0,
              {0, top, scene.room.width, std::max(scene.room.height - top, 240.0)},
              figure.tileRows * size,
              figure.tileColumns * size};
    grid.rowAxis = "row";
    grid.largestCell = 64;
    grid.fill = [&](int64_t row, int64_t column, int64_t) {
      return Color::tile(row / size + column / size);
    };
    grid.blocks = {{size, size, [&](int64_t row, int64_t column) {
                      return formatText("tile {0}", tileAt(row, column, size));
                    }}};
    PaintedGrid painted = paintGrid(scene, view, grid);
    if (const std::optional<Hit> &focus = view.focus())
      painted.mark(focus->index[0], focus->index[1]);
  }

  Hint explain(const Hit &hit, const View &view) override {
    std::optional<Layout> split = layout(view);
    std::optional<Indices> owner = split ? split->firstOwnerOf(hit.index) : std::nullopt;
    if (!owner)
      return {};
    return {formatText("{0}: tile {1}, row {2}, column {3}", indicesText(hit.index), (*owner)[0],
                       (*owner)[1], (*owner)[2]),
            0, "", hit.index};
  }

  std::optional<Layout> layout(const View &view) override {
    int64_t size = sizeOf(view);
    return llvm::expectedToOptional(
        Layout::create({figure.tileRows * size, figure.tileColumns * size},
                       {{"tile", {{figure.tileRows, 0, size}, {figure.tileColumns, 1, size}}},
                        {"row", {{size, 0, 1}}},
                        {"column", {{size, 1, 1}}}}));
  }

  std::optional<Hit> hitOf(llvm::ArrayRef<int64_t> element, const View &) override {
    return element.size() == 2 ? std::optional(Hit{0, element}) : std::nullopt;
  }

private:
  int64_t sizeOf(const View &view) const { return 16 * vscaleOf(view) / figure.elementBytes; }
  int64_t tileAt(int64_t row, int64_t column, int64_t size) const {
    return row / size * figure.tileColumns + column / size;
  }

  TileSplitFigure figure;
};

/// A hit's index is the printed line that it leads to.
class ModePicture : public Picture {
public:
  explicit ModePicture(SmeModeFigure data) : figure(std::move(data)) {}

  void draw(Scene &scene, const View &) override {
    double y =
        scene.paragraph({0, 0}, scene.room.width, figure.function, {Color::Text, 14, Face::Bold});
    y = drawSection(scene, y, "Streaming mode", figure.streaming);
    y = drawSection(scene, y, "ZA", figure.za);
    y = drawSection(scene, y, "Architecture features, and the first thing that needs each",
                    figure.features);
    drawSection(scene, y, "ABI routines that it may call", figure.routines);
  }

  Hint explain(const Hit &hit, const View &) override {
    return {formatText("printed line {0}", hit.index[0]), static_cast<uint32_t>(hit.index[0])};
  }

private:
  static double drawSection(Scene &scene, double y, llvm::StringRef title,
                            llvm::ArrayRef<SmeModeFigure::Row> rows) {
    constexpr double nameWidth = 176;
    double width = std::min(scene.room.width, 820.0);
    y = scene.paragraph({0, y + 14}, width, title, {Color::Muted, 11}) + 3;
    scene.line({0, y}, {width, y});
    if (rows.empty())
      return scene.paragraph({0, y + 8}, width, "None.", {Color::Muted});
    for (const SmeModeFigure::Row &row : rows) {
      double top = y + 8;
      Color color = row.lacking ? Color::Warning : Color::Accent;
      TextStyle name{color, 12, Face::Mono};
      scene.fill({0, top - 1, textWidth(row.name, name) + 14, 21}, color.faded(0.16), 5);
      scene.text({7, top + 9.5}, row.name, name);
      y = std::max(top + 20, scene.paragraph({nameWidth, top}, width - nameWidth, row.meaning));
      scene.hit({0, top, width, y - top}, {0, {row.printedLine}});
    }
    return y;
  }

  SmeModeFigure figure;
};

PictureRegistration<TileTransposeFigure, TransposePicture> transposeRegistration;
PictureRegistration<TileSplitFigure, SplitPicture> splitRegistration;
PictureRegistration<SmeModeFigure, ModePicture> modeRegistration;
Registered<PlaygroundExample> example({"SME: a vector of four tiles", "vector<[8]x[8]xf32>"});

} // namespace
} // namespace tilescope::viz
