#include "core/model/figures/SmeFigures.h"
#include "viz/Grid.h"
#include "viz/figures/sme/VectorLength.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope::viz {
namespace {

/// The array beside one of its tiles, over a chart of which tiles overlap which.
class ZaPicture : public Picture {
public:
  explicit ZaPicture(ZaFigure data) : figure(std::move(data)) {}

  std::vector<Control> controls() const override {
    return {lengthControl(figure.svlBits),
            Control::choice("elements", "Elements",
                            {"B 8-bit", "H 16-bit", "S 32-bit", "D 64-bit", "Q 128-bit"},
                            llvm::Log2_64(figure.elementBytes)),
            {"tile", "Tile", Control::Number, figure.tile.value_or(0), 0, 15},
            Control::choice("slices", "Slices", {"horizontal", "vertical"}, figure.vertical)};
  }

  void draw(Scene &scene, const View &view) override {
    Choice chosen(view);
    double width = scene.room.width;
    double top = scene.paragraph({0, 0}, width, caption(chosen), {Color::Muted}) + 12;
    double height = std::clamp(scene.room.height - top - chartHeight - 24, 150.0,
                               std::max(width / 2 + 30, 150.0));
    double half = std::min((width - 24) / 2, height + 10);
    PaintedGrid array = paintGrid(scene, view, arrayGrid(chosen, {0, top, half, height}));
    PaintedGrid tile = paintGrid(scene, view, tileGrid(chosen, {half + 24, top, half, height}));
    markSlice(array, tile, chosen, view);
    drawOverlaps(scene, view, chosen, std::max(array.bounds.bottom(), tile.bounds.bottom()) + 20);
  }

  Hint explain(const Hit &hit, const View &view) override {
    if (hit.part == OverlapPart)
      return {overlapText(hit.index[0], hit.index[1])};
    Choice chosen(view);
    Indices at = elementOf(hit, chosen);
    Indices owner = *chosen.layout().firstOwnerOf(at);
    std::string bytes = chosen.bytes == 1
                            ? formatText("byte {0}", owner[1])
                            : formatText("bytes {0}-{1}", owner[1], owner[1] + chosen.bytes - 1);
    Hint hint{
        formatText("{0}[{1}, {2}]: row {3} of ZA, {4}\nhorizontal slice {1}, vertical slice {2}",
                   zaTileName(chosen.bytes, at[0]), at[1], at[2], owner[0], bytes)};
    if (at[0] == chosen.tile) {
      hint.element = {at[1], at[2]};
      hint.counterparts = {hit.part == ArrayPart ? Hit{TilePart, hint.element}
                                                 : Hit{ArrayPart, {owner[0], at[2]}}};
    }
    return hint;
  }

  void click(const Hit &hit, View &view) override {
    if (hit.part == OverlapPart) {
      view.settings["elements"] = llvm::Log2_64(hit.index[0]);
      view.settings["tile"] = hit.index[1];
      view.pinned.reset();
      return;
    }
    view.settings["tile"] = elementOf(hit, Choice(view))[0];
    Picture::click(hit, view);
  }

  std::optional<Layout> layout(const View &view) override {
    Choice chosen(view);
    return llvm::expectedToOptional(
        Layout::create({chosen.size, chosen.size},
                       {{"slice", {{chosen.size, 0, 1}}},
                        {"byte", {{chosen.size, 1, 1}, Digit::copies(chosen.bytes)}}}));
  }

  std::optional<Hit> hitOf(llvm::ArrayRef<int64_t> element, const View &) override {
    return element.size() == 2 ? std::optional(Hit{TilePart, element}) : std::nullopt;
  }

private:
  enum Part : uint8_t { ArrayPart, TilePart, OverlapPart };
  static constexpr double barHeight = 22, chartHeight = 26 + 5 * barHeight;

  struct Choice {
    explicit Choice(const View &view)
        : length(16 * vscaleOf(view)), bytes(int64_t(1) << view["elements"]), size(length / bytes),
          tile(view["tile"] % bytes), vertical(view["slices"]) {}

    /// From (tile, row, column) to the array's rows and bytes.
    Layout layout() const {
      return llvm::cantFail(
          Layout::create({bytes, size, size}, {{"row", {{size, 1, 1}, {bytes, 0, 1}}},
                                               {"byte", {{size, 2, 1}, Digit::copies(bytes)}}}));
    }

    int64_t length, bytes, size, tile;
    bool vertical;
  };

  /// A hit that was pinned at another length or element size is brought within this one.
  static Indices elementOf(const Hit &hit, const Choice &chosen) {
    int64_t column = hit.index[1] % chosen.size;
    if (hit.part == TilePart)
      return {chosen.tile, hit.index[0] % chosen.size, column};
    return *chosen.layout().elementAt({hit.index[0] % chosen.length, column * chosen.bytes});
  }

  std::string caption(const Choice &chosen) const {
    std::string text =
        formatText("At {0} bits ZA has {1} rows of {1} bytes. ", 8 * chosen.length, chosen.length);
    text += chosen.bytes == 1
                ? "It is one tile of bytes."
                : formatText("Its {0} tiles of {1}-bit elements take turns, row by row.",
                             chosen.bytes, 8 * chosen.bytes);
    return chosen.bytes == figure.elementBytes
               ? text + " " + llvm::StringRef(figure.caption).trim().str()
               : text;
  }

  static Grid arrayGrid(const Choice &chosen, const Rect &room) {
    Grid grid{ArrayPart, room, chosen.length, chosen.size, "ZA", ""};
    grid.rowAxis = "row";
    grid.columnAxis = "byte";
    grid.aspect = double(chosen.bytes);
    grid.fill = [chosen](int64_t row, int64_t, int64_t span) {
      if (span >= chosen.bytes && span > 1)
        return Color::block(chosen.tile).faded(0.5);
      return Color::block(row % chosen.bytes)
          .faded(row % chosen.bytes == chosen.tile ? 0.95 : 0.22);
    };
    grid.label = [chosen](int64_t row, int64_t column) {
      return row % chosen.bytes == chosen.tile ? formatText("{0},{1}", row / chosen.bytes, column)
                                               : zaTileName(chosen.bytes, row % chosen.bytes);
    };
    grid.columnLabel = [chosen](int64_t column) { return std::to_string(column * chosen.bytes); };
    return grid;
  }

  static Grid tileGrid(const Choice &chosen, const Rect &room) {
    Grid grid{TilePart,
              room,
              chosen.size,
              chosen.size,
              zaTileName(chosen.bytes, chosen.tile),
              formatText("{0}x{0}, in {1} slices", chosen.size,
                         chosen.vertical ? "vertical" : "horizontal")};
    grid.largestCell = 200;
    grid.rowAxis = "row";
    grid.columnAxis = "column";
    grid.fill = [chosen](int64_t row, int64_t column, int64_t) {
      return Color::block(chosen.tile).faded((chosen.vertical ? column : row) % 2 ? 0.7 : 0.95);
    };
    grid.label = [](int64_t row, int64_t column) { return formatText("{0},{1}", row, column); };
    return grid;
  }

  /// The slice through the element in focus; with none, the second slice.
  static void markSlice(const PaintedGrid &array, const PaintedGrid &tile, const Choice &chosen,
                        const View &view) {
    bool pointed = view.focus() && view.focus()->part != OverlapPart;
    Indices at = elementOf(pointed ? *view.focus() : Hit{TilePart, {1, 1}}, chosen);
    auto rowOf = [&](int64_t row) { return at[0] + chosen.bytes * row; };
    if (chosen.vertical)
      for (int64_t row = 0; row < chosen.size; ++row)
        array.mark(rowOf(row), at[2]);
    else
      array.mark(rowOf(at[1]), 0, 1, chosen.size);
    if (pointed)
      array.mark(rowOf(at[1]), at[2], 1, 1, Color::Accent);
    if (at[0] != chosen.tile)
      return;
    if (chosen.vertical)
      tile.mark(0, at[2], chosen.size, 1);
    else
      tile.mark(at[1], 0, 1, chosen.size);
    if (pointed)
      tile.mark(at[1], at[2], 1, 1, Color::Accent);
  }

  static bool overlap(int64_t bytes, int64_t tile, int64_t otherBytes, int64_t other) {
    return (tile - other) % std::min(bytes, otherBytes) == 0;
  }

  static std::string overlapText(int64_t bytes, int64_t tile) {
    std::string text = zaTileName(bytes, tile) + " shares its bytes with";
    for (int64_t otherBytes = 1; otherBytes <= 16; otherBytes *= 2) {
      std::vector<std::string> names;
      for (int64_t other = 0; other < otherBytes && otherBytes != bytes; ++other)
        if (overlap(bytes, tile, otherBytes, other))
          names.push_back(zaTileName(otherBytes, other));
      if (!names.empty())
        text += "\n" + llvm::join(names, " ");
    }
    return text;
  }

  /// Tiles stand in bit-reversed order, which puts each one under those that hold it.
  static void drawOverlaps(Scene &scene, const View &view, const Choice &chosen, double top) {
    double width = std::min(scene.room.width, 900.0), left = 22;
    double taken = scene.text({0, top + 9}, "Overlap", {Color::Text, 13, Face::Bold});
    scene.text({taken + 8, top + 9}, "a tile shares its bytes with those above and below it",
               {Color::Muted, 11.5});
    for (int64_t level = 0; level < 5; ++level) {
      int64_t bytes = int64_t(1) << level;
      double y = top + 26 + level * barHeight, each = (width - left) / bytes;
      scene.text({0, y + barHeight / 2 - 1}, std::string(1, "BHSDQ"[level]),
                 {Color::Muted, 11, Face::Bold});
      for (int64_t place = 0; place < bytes; ++place) {
        int64_t tile = llvm::reverseBits<uint8_t>(place) >> (8 - level);
        Rect bar{left + place * each, y, each - 2, barHeight - 2};
        Hit hit{OverlapPart, {bytes, tile}};
        bool shares = overlap(chosen.bytes, chosen.tile, bytes, tile),
             same = shares && bytes == chosen.bytes;
        Color fill =
            shares ? Color::block(chosen.tile).faded(same ? 1 : 0.35) : Color(Color::Panel);
        scene.add(Box{bar, fill, view.hovered == hit ? Color::Accent : Color::Border, 1, 3});
        TextStyle style{same ? fill.ink() : Color(shares ? Color::Text : Color::Muted), 11,
                        Face::Mono, Align::Center};
        std::string name = zaTileName(bytes, tile);
        scene.text(bar.center(),
                   textWidth("ZA15.Q", style) < bar.width ? name : std::to_string(tile), style);
        scene.hit(bar, hit);
      }
    }
  }

  ZaFigure figure;
};

PictureRegistration<ZaFigure, ZaPicture> registration;
Registered<PlaygroundExample> example({"SME: an f32 tile in ZA", "vector<[4]x[4]xf32>"});

} // namespace
} // namespace tilescope::viz
