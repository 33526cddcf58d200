#include "viz/figures/pack/MemoryStrip.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

namespace tilescope::viz {
namespace {

constexpr double cellsHeight = 18, linesHeight = 6, thinnestMark = 1.5;

/// Fills `band` from each of `starts` for `length`, with one box for those that touch.
void fillRuns(Scene &scene, const Rect &band, std::vector<double> starts, double length,
              Color color) {
  llvm::sort(starts);
  for (size_t first = 0, last = 0; first < starts.size(); first = ++last) {
    while (last + 1 < starts.size() && starts[last + 1] - starts[last] < length + 0.01)
      ++last;
    double width = std::max(starts[last] + length - starts[first], thinnestMark);
    scene.fill(Rect{starts[first], band.y, width, band.height}.clippedTo(band), color);
  }
}

/// `start` is where the tensor begins, which may be far to the left.
void paintCacheLines(Scene &scene, const Rect &band, double start, double pitch,
                     const Indices &touched) {
  double gap = pitch >= 4 ? 1 : 0;
  if (gap == 0)
    scene.fill(band, Color::Padding);
  for (auto line = int64_t((band.x - start) / pitch);
       gap > 0 && start + line * pitch < band.right(); ++line)
    scene.fill(Rect{start + line * pitch, band.y, pitch - gap, band.height}.clippedTo(band),
               Color::Padding);
  std::vector<double> starts;
  for (int64_t line : touched)
    starts.push_back(start + line * pitch);
  fillRuns(scene, band, starts, pitch - gap, Color(Color::Text).faded(0.8));
}

std::string counted(int64_t count, const char *noun) {
  return formatText("{0} {1}{2}", count, noun, count == 1 ? "" : "s");
}

void paintCounts(Scene &scene, Point at, double width, const Footprint &footprint,
                 const std::string &name) {
  TextStyle bold{Color::Text, 13, Face::Bold}, muted{Color::Muted, 11.5};
  double taken = scene.text(at, counted(footprint.runs, "run"), bold) + 6;
  size_t count = footprint.lines.size();
  std::vector<std::string> longestFirst{"for " + name};
  if (count > 0)
    longestFirst = {formatText("in {0}, for {1}", counted(count, "cache line"), name),
                    "in " + counted(count, "cache line"), "in " + counted(count, "line")};
  for (const std::string &text : longestFirst)
    if (textWidth(text, muted) <= width - taken) {
      scene.text(at + Point{taken, 0}, text, muted);
      return;
    }
}

} // namespace

void MemoryStrip::paint(Scene &scene, const View &view, Point corner, double width) const {
  const PackedOperand &shown = figure.operands[operand];
  size_t settled = moved == 0 ? level - 1 : level;
  bool underWay = moved > 0 && moved < 1;
  int64_t first = figure.stripOf(operand, settled, view).first,
          count = figure.stripOf(operand, settled, view).second;
  double cell = width / shown.stripLength;

  Grid grid{.part = PackPart{operand, level, PackPart::Strip}.number(),
            .room = {corner.x, corner.y, cell * count, cellsHeight},
            .columns = count,
            .rulers = false,
            .aspect = cell / cellsHeight,
            .interactive = moved == 1};
  grid.fill = [&](int64_t, int64_t column, int64_t) -> Color {
    if (underWay)
      return Color::Panel;
    std::optional<Indices> held = shown.elementAtOffset(settled, first + column);
    return held ? shown.colorOf(*held, span).faded(0.25) : Color(Color::Padding).faded(0.5);
  };
  PaintedGrid painted = paintGrid(scene, view, grid);

  const std::vector<Footprint> &footprints = shown.footprintsOf(element);
  int64_t firstBefore = underWay ? figure.stripOf(operand, level - 1, view).first : 0;
  std::vector<double> starts;
  for (auto [index, offset] : llvm::enumerate(footprints[settled].offsets)) {
    int64_t before = underWay ? footprints[level - 1].offsets[index] : 0;
    if (offset < 0 || before < 0)
      continue;
    double column =
        std::lerp(double(before - firstBefore), double(offset - first), underWay ? moved : 1);
    starts.push_back(painted.map.origin.x + column * painted.map.cell.width);
  }
  fillRuns(scene, painted.frame, starts, painted.map.cell.width, shown.colorOf(element, span));

  scene.reserve({corner.x, corner.y, width, memoryStripHeight});
  if (underWay)
    return;
  if (uint32_t bits = shown.chain.elementBits)
    paintCacheLines(scene,
                    {painted.frame.x, painted.frame.bottom() + 2, painted.frame.width, linesHeight},
                    painted.map.origin.x - first * painted.map.cell.width,
                    painted.map.cell.width * 8 * cacheLineBytes / bits, footprints[settled].lines);
  paintCounts(scene, corner + Point{0, memoryStripHeight - 9}, width, footprints[settled],
              shown.followedName(settled, element));
}

} // namespace tilescope::viz
