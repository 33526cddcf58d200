#include "viz/traffic/NestPicture.h"

#include "core/base/Error.h"
#include "core/numerics/Nests.h"
#include "core/numerics/TileCountsText.h"
#include "core/numerics/TrafficText.h"
#include "viz/Grid.h"
#include "viz/traffic/TrafficPicture.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <cmath>

namespace tilescope::viz {
namespace {

constexpr double gap = 14, titleHeight = 22, nestWidth = 186, loopPitch = 24, barPitch = 21;
constexpr double cachedOpacity = 0.34, smallestDottedCell = 12;
const TextStyle muted{Color::Muted, 11.5};
/// B's hue is close to red, so a miss is as bright as the theme allows instead.
const Color missColor = Color::Text, fetchColor = missColor.faded(0.4);

bool holds(llvm::ArrayRef<CellRect> rects, int64_t row, int64_t column) {
  return llvm::any_of(rects, [&](const CellRect &rect) {
    return row >= rect.row && row < rect.row + rect.rows && column >= rect.column &&
           column < rect.column + rect.columns;
  });
}

std::string counted(int64_t count, const char *one, const char *many) {
  return briefCount(count) + " " + (count == 1 ? one : many);
}

class NestPicture : public Picture {
public:
  explicit NestPicture(std::shared_ptr<const NestMoment> given)
      : moment(std::move(given)), shot(moment->shot), frame(moment->frame) {}

  void draw(Scene &scene, const View &view) override {
    Scene trial(scene.room);
    Rect stage{0, 0, scene.room.width, scene.room.height - drawFooter(trial, 0) - gap};
    Places places = showsProduct(shot) ? placeProduct(stage) : placeInRows(stage);
    drawLoops(scene, view, places.nest);
    double bottom = places.nest.y + nestHeight();
    for (auto [index, room] : llvm::enumerate(places.sheets))
      bottom = std::max(bottom, drawSheet(scene, view, index, room));
    drawFooter(scene, bottom + gap);
  }

  Hint explain(const Hit &hit, const View &) override {
    if (hit.part >= NestMoment::FirstSheet)
      return explainCell(hit.part - NestMoment::FirstSheet, hit.index[0], hit.index[1]);
    const TracedLoop &loop = loopAt(hit.index[0]);
    if (hit.part != NestMoment::Loop)
      return {formatText("One turn of {0} {1}", loop.variable,
                         hit.part == NestMoment::Back ? "back" : "on")};
    return {formatText("{0} on printed line {1}: {2} in all", loop.op, loop.printedLine,
                       counted(loop.turns, "turn", "turns")),
            loop.printedLine};
  }

  void click(const Hit &, View &) override {}

private:
  struct Places {
    Point nest;
    std::vector<Rect> sheets;
  };

  const TracedLoop &loopAt(size_t depth) const { return moment->loops[shot.nest[depth]]; }
  double nestHeight() const { return loopPitch * double(shot.nest.size()); }

  /// B lies above and A on the left of C. They have its scale, unless that would make B wider or A
  /// higher than C.
  Places placeProduct(const Rect &stage) const {
    const std::vector<SheetFrame> &sheets = frame.sheets;
    std::array scales{std::min(double(sheets[2].rows) / double(sheets[0].rows), 1.0),
                      std::min(double(sheets[2].columns) / double(sheets[1].columns), 1.0), 1.0};
    std::array<Size, 3> sizes;
    double left = 0, top = 0;
    auto extentAt = [&](double cell) {
      for (auto [size, sheet, scale] : llvm::zip(sizes, sheets, scales))
        size = {std::max(cell * scale * double(sheet.columns), 130.0),
                titleHeight + std::max(cell * scale * double(sheet.rows), 28.0)};
      left = std::max(nestWidth, sizes[0].width) + gap;
      top = std::max(nestHeight(), sizes[1].height) + gap / 2;
      return Size{left + std::max(sizes[1].width, sizes[2].width),
                  top + std::max(sizes[0].height, sizes[2].height)};
    };
    double fitting = 0, tooLarge = 36;
    for (int round = 0; round < 24; ++round) {
      double cell = (fitting + tooLarge) / 2;
      Size extent = extentAt(cell);
      (extent.width <= stage.width && extent.height <= stage.height ? fitting : tooLarge) = cell;
    }
    double x = std::max(stage.width - extentAt(fitting).width, 0.0) / 2;
    auto &[a, b, c] = sizes;
    return {{x, 0},
            {{x + left - gap - a.width, top, a.width, a.height},
             {x + left, top - gap / 2 - b.height, b.width, b.height},
             {x + left, top, c.width, c.height}}};
  }

  Places placeInRows(const Rect &stage) const {
    if (frame.sheets.empty())
      return {};
    double top = nestHeight() + gap;
    Rect rest{0, top, stage.width, std::max(stage.height - top, 140.0)};
    const SheetFrame &first = frame.sheets.front();
    double aspect = std::clamp(double(first.columns) / double(first.rows), 0.5, 4.0);
    return {{}, splitRoom(rest, frame.sheets.size(), aspect, gap)};
  }

  /// "i = 12" for the played loop and those around it, and "k ×32" for those within.
  std::string stateOf(size_t depth) const {
    const TracedLoop &loop = loopAt(depth);
    if (depth > shot.depth) {
      int64_t outer = loopAt(depth - 1).turns;
      return formatText(loop.turns % outer ? "×{0:f1}" : "×{0:f0}",
                        double(loop.turns) / double(outer));
    }
    const NestFrame::LoopState &state = frame.loops[depth];
    return formatText("= {0}", loop.hasVariable ? state.value : state.turnsBegun - 1);
  }

  void drawLoops(Scene &scene, const View &view, Point corner) const {
    constexpr double buttonWidth = 20;
    double indent = std::min(7.0, 28.0 / double(shot.nest.size()));
    for (size_t depth = 0; depth < shot.nest.size(); ++depth) {
      const TracedLoop &loop = loopAt(depth);
      Rect row{corner.x, corner.y + loopPitch * double(depth), nestWidth, loopPitch - 1};
      Hit hit{NestMoment::Loop, {int64_t(depth)}};
      if (depth == shot.depth || view.hovered == hit)
        scene.fill(row, depth == shot.depth ? Color(Color::Accent).faded(0.2) : Color::Panel, 4);
      scene.hit(row, hit);
      double x = row.x + 5 + indent * double(depth);
      double end = row.right() - (moment->steppable ? 2 * buttonWidth : 5);
      TextStyle style{depth > shot.depth ? Color::Muted : Color::Text, 12, Face::Mono};
      std::string state = " " + stateOf(depth), name = "for " + loop.variable;
      if (textWidth(name + state, style) > end - x)
        name = elided(loop.variable, end - x - textWidth(state, style), style);
      scene.text({x, row.y + 10}, name + state, style);
      if (depth <= shot.depth && loop.greatest > loop.least) {
        Rect track{x, row.bottom() - 4, end - x - 4, 2};
        scene.fill(track, Color::Border);
        track.width *=
            double(frame.loops[depth].value - loop.least) / double(loop.greatest - loop.least);
        scene.fill(track, Color::Accent);
      }
      if (!moment->steppable)
        continue;
      drawButton(scene, view, {end, row.y, buttonWidth, row.height}, {NestMoment::Back, hit.index});
      drawButton(scene, view, {end + buttonWidth, row.y, buttonWidth, row.height},
                 {NestMoment::Forward, hit.index});
    }
  }

  static void drawButton(Scene &scene, const View &view, const Rect &rect, const Hit &hit) {
    bool hovered = view.hovered == hit;
    if (hovered)
      scene.fill(rect, Color::Border, 4);
    Point middle = rect.center();
    double tip = hit.part == NestMoment::Back ? -2 : 2;
    scene.add(Path{{middle + Point{-tip, -4}, middle + Point{tip, 0}, middle + Point{-tip, 4}},
                   hovered ? Color::Text : Color::Muted,
                   1.5});
    scene.hit(rect, hit);
  }

  /// Returns the y below it.
  double drawSheet(Scene &scene, const View &view, size_t index, const Rect &room) const {
    const SheetFrame &sheet = frame.sheets[index];
    PaintedGrid grid = paintGrid(scene, view,
                                 {.part = int(NestMoment::FirstSheet + index),
                                  .room = room,
                                  .rows = sheet.rows,
                                  .columns = sheet.columns,
                                  .title = titleOf(shot.sheets[index]),
                                  .subtitle = counted(sheet.misses, "miss", "misses"),
                                  .fill = [](int64_t, int64_t, int64_t) { return Color::Panel; },
                                  .rulers = false});
    auto rectOf = [&](const CellRect &cells) {
      return grid.rectOf(cells.row, cells.column, cells.rows, cells.columns);
    };
    auto paint = [&](llvm::ArrayRef<CellRect> rects, Color color, double leastPixels) {
      for (const CellRect &cells : rects) {
        Rect rect = rectOf(cells);
        rect.width = std::max(rect.width, leastPixels / scene.zoom);
        rect.height = std::max(rect.height, leastPixels / scene.zoom);
        scene.fill(rect.clippedTo(grid.frame), color);
      }
    };
    Color hue = colorOf(shot.sheets[index]);
    paint(sheet.cached, hue.faded(cachedOpacity), 1);
    if (std::min(grid.map.cell.width, grid.map.cell.height) * scene.zoom >= smallestDottedCell) {
      paint(sheet.touched, hue, 1);
      drawCells(grid, sheet);
    } else {
      paint(sheet.fetched, fetchColor, 1);
      paint(sheet.touched, hue, 2.5);
      paint(sheet.missed, missColor, sheet.missed == sheet.touched ? 2.5 : 1);
    }
    for (const CellRect &tile : sheet.tiles)
      if (Rect rect = rectOf(tile).clippedTo(grid.frame);
          std::min(rect.width, rect.height) * scene.zoom >= 4)
        scene.outline(rect, Color::Accent, 1.5 / scene.zoom);
    return grid.bounds.bottom();
  }

  /// Where cells are large, each is outlined, and a miss or a fetch is a dot that leaves its hue.
  static void drawCells(const PaintedGrid &grid, const SheetFrame &sheet) {
    const CellMap &map = grid.map;
    Point first = grid.frame.corner() - map.origin;
    auto rows = llvm::seq<int64_t>(first.y / map.cell.height,
                                   std::ceil((first.y + grid.frame.height) / map.cell.height));
    auto columns = llvm::seq<int64_t>(first.x / map.cell.width,
                                      std::ceil((first.x + grid.frame.width) / map.cell.width));
    double side = std::min(map.cell.width, map.cell.height) * 0.42;
    for (int64_t row : rows)
      for (int64_t column : columns) {
        Rect cell = grid.rectOf(row, column);
        grid.scene.outline(cell.clippedTo(grid.frame), Color::Background);
        bool missed = holds(sheet.missed, row, column);
        if (!missed && (!holds(sheet.fetched, row, column) || holds(sheet.touched, row, column)))
          continue;
        Rect dot{cell.center().x - side / 2, cell.center().y - side / 2, side, side};
        grid.scene.fill(dot.clippedTo(grid.frame), missed ? missColor : fetchColor, 2);
      }
  }

  std::string turnText() const {
    std::string text = formatText("This turn of {0}: {1}, {2}", loopAt(shot.depth).variable,
                                  counted(frame.accesses, "access", "accesses"),
                                  counted(frame.misses, "miss", "misses"));
    if (int64_t multiplies = frame.tiles.multiplies.count)
      text += ", " + counted(multiplies, "tile multiply", "tile multiplies");
    return text;
  }

  double drawFooter(Scene &scene, double y) const {
    double width = scene.room.width;
    std::string cache = levelName(shot.level);
    Color hue = shot.sheets.empty() ? Color::series(0) : colorOf(shot.sheets.front());
    y = paintLegend(scene, {0, y - 6}, width,
                    {{hue, "Used now"},
                     {hue.faded(cachedOpacity), "In " + cache},
                     {missColor, "Miss"},
                     {fetchColor, "Fetched, not used now"}});
    y = scene.paragraph({0, y + 2}, width, turnText(), {Color::Text, 13, Face::Bold}) + 2;
    int64_t most = std::max<int64_t>({moment->total.misses, frame.missesSoFar,
                                      moment->baseline ? moment->baseline->misses : 0, 1});
    drawTotal(scene, y, moment->total, most, frame.missesSoFar);
    if (moment->baseline)
      drawTotal(scene, y += barPitch, *moment->baseline, most, std::nullopt);
    return y + barPitch;
  }

  static void drawTotal(Scene &scene, double y, const NestMoment::Total &total, int64_t most,
                        std::optional<int64_t> soFar) {
    double width = scene.room.width, labelWidth = std::min(width * 0.28, 200.0);
    double middle = y + barPitch / 2, full = width - labelWidth - 150;
    scene.text({0, middle}, elided(total.title, labelWidth - 8, muted), muted);
    auto barOf = [&](int64_t misses) {
      return Rect{labelWidth, middle - 5, std::max(full * double(misses) / double(most), 2.0), 10};
    };
    scene.fill(barOf(total.misses), Color::Border, 2);
    if (soFar)
      scene.fill(barOf(*soFar), missColor, 2);
    std::string text = counted(total.misses, "miss", "misses");
    scene.text({barOf(total.misses).right() + 8, middle},
               soFar ? briefCount(*soFar) + " of " + text : text, {Color::Text, 11.5});
  }

  Hint explainCell(size_t index, int64_t row, int64_t column) const {
    // The moment may have moved on to other buffers while the pointer rested.
    if (index >= frame.sheets.size())
      return {};
    const SheetFrame &sheet = frame.sheets[index];
    const BufferTraffic &buffer = shot.sheets[index];
    std::string cache = levelName(shot.level);
    std::string state = holds(sheet.missed, row, column)    ? "This turn missed here"
                        : holds(sheet.touched, row, column) ? "This turn uses it"
                                                            : "This turn does not use it";
    return {formatText("{0}, {1:$[x]}: row {2}, column {3}\n{4}. Its line is {5}in {6}.",
                       titleOf(buffer), llvm::iterator_range(buffer.shape), row, column, state,
                       holds(sheet.cached, row, column) ? "" : "not ", cache),
            buffer.printedLine};
  }

  std::shared_ptr<const NestMoment> moment;
  const NestShot &shot;
  const NestFrame &frame;
};

} // namespace

std::unique_ptr<Picture> nestPicture(std::shared_ptr<const NestMoment> moment) {
  return std::make_unique<NestPicture>(std::move(moment));
}

} // namespace tilescope::viz
