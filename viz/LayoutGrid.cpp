#include "viz/LayoutGrid.h"

#include "llvm/ADT/STLExtras.h"

namespace tilescope::viz {

Folding Folding::plain(Indices shape) {
  std::vector<bool> across(shape.size());
  if (!across.empty())
    across.back() = true;
  return {std::move(shape), std::move(across)};
}

int64_t Folding::extent(bool columns) const {
  int64_t product = 1;
  for (size_t i = 0; i < shape.size(); ++i)
    product *= across[i] == columns ? shape[i] : 1;
  return product;
}

Indices Folding::indexAt(int64_t row, int64_t column) const {
  Indices index(shape.size());
  for (size_t i = shape.size(); i-- > 0;) {
    int64_t &rest = across[i] ? column : row;
    index[i] = rest % shape[i];
    rest /= shape[i];
  }
  return index;
}

Indices Folding::cellOf(llvm::ArrayRef<int64_t> index) const {
  Indices cell{0, 0};
  for (size_t i = 0; i < shape.size(); ++i)
    cell[across[i]] = cell[across[i]] * shape[i] + index[i];
  return cell;
}

Grid::Blocks Folding::blocksOf(llvm::ArrayRef<int64_t> block) const {
  int64_t sides[] = {1, 1}, periods[] = {0, 0};
  for (size_t i = shape.size(); i-- > 0;) {
    int64_t &side = sides[across[i]], &period = periods[across[i]];
    if (period)
      continue;
    period = block[i] < shape[i] ? side * shape[i] : 0;
    side *= std::min(block[i], shape[i]);
  }
  return {sides[0], sides[1], nullptr, periods[0], periods[1]};
}

Color ownerColor(const Axis &axis, int64_t index) {
  // With a multiple of eight owners in a row, plain numbering would colour whole columns alike.
  int64_t fastest = 1;
  for (const Digit &digit : axis.digits)
    fastest = digit.size > 1 ? digit.size : fastest;
  bool stripes = fastest % Color::seriesCount == 0;
  int64_t shade = index + (stripes ? 3 * (index / fastest) : 0);
  if (axis.name == "subgroup" || axis.name == "warp")
    return Color::subgroup(shade);
  if (axis.name == "tile")
    return Color::tile(index + (fastest % 2 ? 0 : index / fastest));
  return axis.name == "lane" ? Color::lane(shade) : Color::series(shade);
}

std::string ownersText(llvm::ArrayRef<int64_t> ids) {
  if (ids.size() > 2) {
    int64_t step = ids[1] - ids[0];
    bool even = std::ranges::adjacent_find(
                    ids, [&](int64_t a, int64_t b) { return b - a != step; }) == ids.end();
    if (even && step == 1)
      return formatText("{0}-{1}", ids.front(), ids.back());
    if (even && ids.size() > 3)
      return formatText("{0},{1},…,{2}", ids[0], ids[1], ids.back());
  }
  return formatText("{0:$[,]}", llvm::make_range(ids.begin(), ids.end()));
}

Grid ownerGrid(const Layout &layout, const std::string &axis, std::optional<int64_t> isolated) {
  Folding folding = Folding::plain(layout.shape());
  std::optional<size_t> place = layout.axisNamed(axis);
  auto idsAt = [&layout, folding, axis](int64_t row, int64_t column) {
    Indices ids;
    for (const Indices &owner : layout.ownersOf(folding.indexAt(row, column), axis))
      ids.push_back(owner.front());
    return ids;
  };

  Grid grid{.rows = folding.rows(), .columns = folding.columns()};
  grid.fill = [=, &layout](int64_t row, int64_t column, int64_t) -> Color {
    std::optional<Indices> first = layout.firstOwnerOf(folding.indexAt(row, column));
    if (!first || !place)
      return Color::Panel;
    if (isolated && llvm::is_contained(idsAt(row, column), *isolated))
      return ownerColor(layout.axes()[*place], *isolated);
    return ownerColor(layout.axes()[*place], (*first)[*place]).faded(isolated ? 0.16 : 1);
  };
  grid.rowAxis = "row";
  grid.columnAxis = "column";
  if (place) {
    grid.shared = llvm::any_of(layout.axes()[*place].digits,
                               [](const Digit &digit) { return digit.distinct() < digit.size; });
    grid.blocks = {folding.blocksOf(layout.blockOf(axis))};
    grid.blocks.front().label = [=](int64_t row, int64_t column) {
      return ownersText(idsAt(row, column));
    };
  }
  return grid;
}

void paintThumbnail(Scene &scene, const Rect &room, const Layout &layout, const std::string &axis) {
  Grid grid = ownerGrid(layout, axis);
  grid.room = room;
  grid.rulers = grid.interactive = false;
  constexpr int64_t mostCells = 32;
  if (grid.rows > mostCells || grid.columns > mostCells || grid.rows * grid.columns > 256) {
    paintGrid(scene, {}, grid);
    return;
  }
  // A few cells are drawn one by one, so that the shape of each owner's share can be counted.
  Size cell{std::min(room.width / grid.columns, 12.0), std::min(room.height / grid.rows, 12.0)};
  Rect frame{room.center().x - cell.width * grid.columns / 2,
             room.center().y - cell.height * grid.rows / 2, cell.width * grid.columns,
             cell.height * grid.rows};
  Size gap{cell.width > 8 ? 1.5 : 0, cell.height > 8 ? 1.5 : 0};
  for (int64_t row = 0; row < grid.rows; ++row)
    for (int64_t column = 0; column < grid.columns; ++column)
      scene.fill({frame.x + column * cell.width, frame.y + row * cell.height,
                  cell.width - gap.width, cell.height - gap.height},
                 grid.fill(row, column, 1));
  if (grid.shared)
    scene.stripe(frame, Color(Color::Background).faded(0.28));
}

} // namespace tilescope::viz
