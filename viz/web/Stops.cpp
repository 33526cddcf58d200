#include "viz/web/Stops.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <cmath>
#include <set>

namespace tilescope::viz {

std::vector<int64_t> stopsOf(const Control &control, int64_t current) {
  int64_t mostSteps = control.kind == Control::Play ? 128 : 32;
  int64_t range = control.most - control.least;
  std::set<int64_t> stops{current};
  if (control.kind == Control::Number && range > mostSteps) {
    for (int64_t value : {current / 4, current / 2, current * 2, current * 4})
      stops.insert(std::clamp(value, control.least, control.most));
  } else if (control.kind == Control::Choice || range <= mostSteps) {
    for (int64_t step = 0; step <= std::min(range, mostSteps); ++step)
      stops.insert(control.least + step);
  } else {
    for (int64_t step = 0; step <= mostSteps; ++step)
      stops.insert(control.least + std::llround(double(range) * double(step) / double(mostSteps)));
  }
  return {stops.begin(), stops.end()};
}

std::string stopLabel(const Control &control, int64_t value) {
  return control.kind == Control::Choice ? control.choices[value] : std::to_string(value);
}

static Stride inSight(double from, double to, double origin, double cell, int64_t count) {
  constexpr double sliver = 1e-6;
  auto first = int64_t(std::clamp<double>((from - origin) / cell + sliver, 0, count - 1));
  return {first,
          int64_t(std::clamp<double>(std::ceil((to - origin) / cell - sliver), first + 1, count))};
}

static Lattice everyCell(const HitArea &area) {
  if (!area.cells || area.rect.empty())
    return {};
  const CellMap &map = *area.cells;
  return {inSight(area.rect.y, area.rect.bottom(), map.origin.y, map.cell.height, map.rows),
          inSight(area.rect.x, area.rect.right(), map.origin.x, map.cell.width, map.columns)};
}

double countSpots(llvm::ArrayRef<HitArea> areas) {
  double count = 0;
  for (const HitArea &area : areas)
    count += everyCell(area).size();
  return count;
}

/// The patches stay about square on the screen.
static void thin(Lattice &lattice, Size cell, double most) {
  while (lattice.size() > std::max(most, 1.0)) {
    bool flat = lattice.rows.step * cell.height <= lattice.columns.step * cell.width;
    bool down = lattice.columns.patches() == 1 || (flat && lattice.rows.patches() > 1);
    Stride &stride = down ? lattice.rows : lattice.columns;
    // An even step would meet pairs and blocks at the same place each time.
    stride.step = (stride.step + 1 + stride.step / 8) | 1;
  }
}

std::vector<Lattice> latticesOf(llvm::ArrayRef<HitArea> areas, double most) {
  std::vector<Lattice> lattices;
  llvm::append_range(lattices, llvm::map_range(areas, everyCell));
  auto surfaceOf = [&](size_t area) {
    return areas[area].cells ? std::max(areas[area].rect.width * areas[area].rect.height, 1.0) : 0;
  };
  auto coarsestFirst = llvm::to_vector(llvm::seq(areas.size()));
  std::ranges::stable_sort(coarsestFirst, {}, [&](size_t area) {
    return areas[area].cells ? lattices[area].size() / surfaceOf(area) : 0;
  });
  double surfaceLeft = llvm::sum_of(llvm::map_range(coarsestFirst, surfaceOf));
  for (size_t area : coarsestFirst) {
    if (areas[area].cells)
      thin(lattices[area], areas[area].cells->cell, most * surfaceOf(area) / surfaceLeft);
    most -= lattices[area].size();
    surfaceLeft -= surfaceOf(area);
  }
  return lattices;
}

} // namespace tilescope::viz
