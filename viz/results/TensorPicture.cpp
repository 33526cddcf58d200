#include "viz/results/TensorPicture.h"

#include "viz/LayoutGrid.h"
#include "viz/Recorded.h"
#include "viz/results/Slice.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

namespace tilescope::viz {
namespace {

enum Part { Expected, Actual, Errors, Arranged, Table, First, Worst };

constexpr double linePitch = 20, tableCellHeight = 21;

/// Room for the longest of a sample of the numbers, and for a digit more.
double tableCellWidth(const Tensor &tensor) {
  constexpr int64_t sampleSize = 251;
  size_t digits = 3;
  for (int64_t offset = 0; offset < tensor.size(); offset += tensor.size() / sampleSize + 1)
    digits = std::max(digits, tensor.textAt(offset).size());
  return textWidth(std::string(digits + 1, '0'), {.size = 12, .face = Face::Mono}) + 12;
}

/// A map's cells need not be square, so they stretch to use `room`.
void fillRoom(Grid &grid, const Rect &room) {
  grid.room = room;
  grid.largestCell = 96;
  Size margins = marginsOf(grid);
  double width = (room.width - margins.width) / grid.columns;
  double height = std::min((room.height - margins.height) / grid.rows, grid.largestCell);
  // Specks may become streaks, but a cell that can be seen stays a cell.
  double mostStretch = std::min(width, height) < 4 ? 16 : 3;
  grid.aspect = std::clamp(width / std::max(height, 1e-12), 1 / mostStretch, mostStretch);
}

class TensorPicture : public Picture {
public:
  TensorPicture(NamedTensor value, std::optional<Tensor> input, Comparison verdicts,
                std::vector<NamedLayout> candidates, bool edge)
      : name(std::move(value.name)), actual(std::move(value.tensor)), expected(std::move(input)),
        comparison(std::move(verdicts)), layouts(rankLayouts(candidates, actual, comparison)),
        edge(edge) {
    scale.include(expected ? *expected : actual);
    if (expected && comparison.largestError > 0)
      scale.include(actual);
    // The value may also be the far side of a layout, as the result of a pack is.
    for (NamedLayout &each : candidates)
      if (layouts.empty() && !source && each.layout.extents() == actual.shape)
        source = std::move(each.layout);
  }

  std::vector<Control> controls() const override {
    std::vector<Control> list;
    for (size_t axis = 0; axis + 2 < actual.shape.size(); ++axis)
      if (actual.shape[axis] > 1)
        list.push_back({Slice::controlName(axis), formatText("Index {0}", axis), Control::Slider,
                        comparison.first ? comparison.first->indices[axis] : 0, 0,
                        actual.shape[axis] - 1});
    std::vector<std::string> titles;
    titles.reserve(layouts.size() + 1);
    for (const PlacedLayout &each : layouts)
      titles.push_back(each.title);
    titles.emplace_back("none");
    if (!layouts.empty())
      list.push_back(Control::choice("layout", "Layout", titles));
    return list;
  }

  std::optional<Hit> hitOf(llvm::ArrayRef<int64_t> element, const View &view) override {
    auto inside = [](int64_t index, int64_t extent) { return index >= 0 && index < extent; };
    if (!std::ranges::equal(element, actual.shape, inside) ||
        !Slice(actual, view).contains(actual.offsetOf(element)))
      return std::nullopt;
    return Hit{Actual, Slice(actual, view).cellOf(actual.offsetOf(element))};
  }

  /// Whatever is clicked, the element itself is pinned, and its slice comes into view.
  void click(const Hit &hit, View &view) override {
    std::optional<int64_t> offset = offsetOf(hit, view);
    if (!offset)
      return;
    Indices element = actual.indicesOf(*offset);
    for (size_t axis = 0; axis + 2 < element.size(); ++axis)
      view.settings[Slice::controlName(axis)] = element[axis];
    Slice slice(actual, view);
    view.pinned = Hit{Actual, slice.cellOf(*offset)};
    if (hit.part != First && hit.part != Worst)
      return;
    constexpr double cellsInSight = 12;
    double zoom = std::max(slice.rows, slice.columns) / cellsInSight;
    if (zoom > 4)
      for (Part part : {Expected, Actual, Errors})
        view.windows[part] = {zoom, view.pinned->index[0] - 3.0, view.pinned->index[1] - 3.0};
  }

  Hint explain(const Hit &hit, const View &view) override {
    std::optional<int64_t> offset = offsetOf(hit, view);
    if (!offset)
      return {"Padding"};
    Hint hint{.text = llvm::join(linesAbout(*offset, view), "\n"),
              .element = actual.indicesOf(*offset)};
    if (Slice slice(actual, view); slice.contains(*offset) && hit.part != Table)
      for (Part part : {Expected, Actual, Errors})
        hint.counterparts.push_back({part, slice.cellOf(*offset)});
    return hint;
  }

  void draw(Scene &scene, const View &view) override {
    if (actual.size() == 0) {
      scene.text({0, 10}, formatText("{0} is {1}, and has no elements", name, actual.typeText()),
                 {Color::Muted});
      return;
    }
    Slice slice(actual, view);
    std::optional<int64_t> focus = view.focus() ? offsetOf(*view.focus(), view) : std::nullopt;
    double y = comparison.wrong ? paintFindings(scene, view) : 0;
    // In little room the maps come first.
    tableRows = scene.room.height < 560 ? 3 : 5;
    // A few cells in a wide, low room are their own table.
    bool tabled = scene.room.height >= 480 || scene.room.width < 600 ||
                  std::max(slice.rows, slice.columns) > 8;
    double tableHeight = tabled ? 40 + std::min(tableRows, slice.rows) * tableCellHeight : 0;
    double footer = tableHeight + 32;
    y = paintMaps(scene, view,
                  {0, y, scene.room.width, std::max(scene.room.height - y - footer, 170.0)}, focus);
    if (tabled)
      y = paintTable(scene, view, {0, y + 8, scene.room.width, tableHeight}, focus);
    y += 14;
    std::string caption = focus ? llvm::join(linesAbout(*focus, view), "   ")
                          : tabled && !isRecorded(view)
                              ? "Click an element to see the numbers around it. The wheel zooms."
                              : "";
    scene.text({0, y}, elided(caption, scene.room.width, {.size = 12}),
               {focus ? Color::Text : Color::Muted, 12});
  }

private:
  const PlacedLayout *layoutIn(const View &view) const {
    size_t chosen = view["layout"];
    return chosen < layouts.size() ? &layouts[chosen] : nullptr;
  }

  /// The shape of the other side of the layout, where there is one to draw.
  std::optional<Folding> otherSide(const View &view) const {
    if (source)
      return Folding::plain(source->shape());
    const PlacedLayout *chosen = layoutIn(view);
    if (expected || !chosen || chosen->layout.shape() != actual.shape)
      return std::nullopt;
    // The owners run down the rows, and what each holds along the columns, in about a square.
    Folding folding{chosen->layout.extents(),
                    std::vector<bool>(chosen->layout.axes().size(), true)};
    for (size_t axis = 0;
         axis + 1 < folding.shape.size() &&
         folding.rows() * folding.shape[axis] * folding.shape[axis] <= 4 * folding.columns();
         ++axis)
      folding.across[axis] = false;
    if (folding.shape.size() > 1)
      folding.across[0] = false;
    return folding;
  }

  std::optional<int64_t> offsetOnOtherSide(const Folding &folding, int64_t row, int64_t column,
                                           const View &view) const {
    Indices index = folding.indexAt(row, column);
    std::optional<Indices> element =
        source ? source->firstOwnerOf(index) : layoutIn(view)->layout.elementAt(index);
    return element ? std::optional(actual.offsetOf(*element)) : std::nullopt;
  }

  /// The first row and column of the table, which lies around the pinned or the first wrong
  /// element.
  Indices tableCorner(const View &view) const {
    Slice slice(actual, view);
    Indices center{0, 0};
    if (view.pinned && view.pinned->part == Actual)
      center = view.pinned->index;
    else if (comparison.first && slice.contains(actual.offsetOf(comparison.first->indices)))
      center = slice.cellOf(actual.offsetOf(comparison.first->indices));
    auto first = [](int64_t middle, int64_t shown, int64_t all) {
      return std::clamp<int64_t>(middle - shown / 2, 0, std::max<int64_t>(all - shown, 0));
    };
    return {first(center[0], tableRows, slice.rows), first(center[1], tableColumns, slice.columns)};
  }

  std::optional<int64_t> offsetOf(const Hit &hit, const View &view) const {
    if (hit.part == First || hit.part == Worst)
      return actual.offsetOf((hit.part == First ? comparison.first : comparison.worst)->indices);
    if (hit.part == Arranged) {
      std::optional<Folding> folding = otherSide(view);
      return folding ? offsetOnOtherSide(*folding, hit.index[0], hit.index[1], view) : std::nullopt;
    }
    Indices corner = hit.part == Table ? tableCorner(view) : Indices{0, 0};
    int64_t offset =
        Slice(actual, view).offsetOf(corner[0] + hit.index[0], corner[1] + hit.index[1]);
    return offset < actual.size() ? std::optional(offset) : std::nullopt;
  }

  ElementVerdict verdictAt(int64_t offset) const {
    return expected ? comparison.elements[offset] : ElementVerdict::Equal;
  }

  Color errorColor() const { return edge ? Color::Warning : Color::Danger; }

  Color colorOf(ElementVerdict verdict) const {
    const std::array<Color, 5> colors{Color(Color::Good).faded(0.22),
                                      Color(Color::Good).faded(0.55), Color::Accent, Color::Padding,
                                      errorColor()};
    return colors[static_cast<size_t>(verdict)];
  }

  const char *nameOf(ElementVerdict verdict) const {
    const std::array<const char *, 5> names{"equal", "within tolerance", "more accurate",
                                            "undefined", edge ? "off" : "wrong"};
    return names[static_cast<size_t>(verdict)];
  }

  std::vector<LegendEntry> legend() const {
    std::vector<LegendEntry> entries;
    auto add = [&](ElementVerdict verdict, bool present) {
      if (present)
        entries.push_back({colorOf(verdict), nameOf(verdict)});
    };
    add(ElementVerdict::Equal, true);
    add(ElementVerdict::Close, !comparison.tolerance.exact());
    add(ElementVerdict::MoreAccurate, comparison.moreAccurate);
    add(ElementVerdict::Undefined, comparison.undefined);
    add(ElementVerdict::Wrong, true);
    return entries;
  }

  std::string errorText(int64_t offset) const {
    return formatText("{0}", llvm::format("%+.3g", actual.at(offset) - expected->at(offset)));
  }

  std::vector<std::string> linesAbout(int64_t offset, const View &view) const {
    Indices element = actual.indicesOf(offset);
    std::vector<std::string> lines{
        formatText("{0} {1} = {2}", name, indicesText(element), actual.textAt(offset))};
    if (ElementVerdict verdict = verdictAt(offset); verdict != ElementVerdict::Equal)
      lines.push_back(formatText("expected {0}: {1} by {2}", expected->textAt(offset),
                                 nameOf(verdict), errorText(offset)));
    if (source)
      lines.push_back(source->elementAt(element)
                          ? "from " + indicesText(*source->elementAt(element))
                          : "padding");
    const PlacedLayout *chosen = layoutIn(view);
    if (auto owner = chosen ? chosen->layout.firstOwnerOf(withinLayout(chosen->layout, element))
                            : std::nullopt) {
      std::vector<std::string> places;
      for (auto [axis, index] : llvm::zip(chosen->layout.axes(), *owner))
        if (axis.size() > 1)
          places.push_back(formatText("{0} {1}", axis.name, index));
      lines.push_back(llvm::join(places, ", "));
    }
    return lines;
  }

  double paintFindings(Scene &scene, const View &view) const {
    Point at{0, linePitch / 2};
    at.x += scene.text(at,
                       formatText("{0} of {1} {2}", comparison.wrong, comparison.total,
                                  nameOf(ElementVerdict::Wrong)),
                       {errorColor(), 13, Face::Bold}) +
            14;
    for (auto [part, word, mismatch] : {std::tuple(First, "First", &comparison.first),
                                        std::tuple(Worst, "Worst", &comparison.worst)}) {
      double width = scene.text(at, formatText("{0} {1}", word, indicesText((*mismatch)->indices)),
                                {isRecorded(view) ? Color::Text : Color::Accent});
      if (!isRecorded(view))
        scene.line(at + Point{0, 8}, at + Point{width, 8}, Color(Color::Accent).faded(0.5));
      scene.hit({at.x, 0, width, linePitch}, {part});
      at.x += width + 14;
    }
    const PlacedLayout *chosen = layoutIn(view);
    if (!chosen || chosen->places.text.empty())
      return linePitch + 8;
    return scene.paragraph({0, linePitch + 2}, scene.room.width, chosen->places.text + ".") + 8;
  }

  /// Lines around the blocks of the layout's coarsest axes, labelled with their owners.
  std::vector<Grid::Blocks> blocksOf(const Slice &slice, const View &view, bool labelled) const {
    const PlacedLayout *chosen = layoutIn(view);
    if (!chosen)
      return {};
    const Layout &layout = chosen->layout;
    std::vector<std::string> names;
    std::vector<Grid::Blocks> levels;
    for (const Axis &axis : layout.axes()) {
      if (axis.size() == 1)
        continue;
      names.push_back(axis.name);
      Indices block = layout.blockOf(names);
      Grid::Blocks level{block.size() > 1 ? block.end()[-2] : 1, block.back()};
      if (level.rows * level.columns == 1 ||
          (!levels.empty() && std::min(level.rows, level.columns) == 1))
        break;
      if (labelled)
        level.label = [=, this, &layout](int64_t row, int64_t column) {
          std::vector<Indices> owners = layout.ownersOf(
              withinLayout(layout, actual.indicesOf(slice.offsetOf(row, column))), names);
          return owners.empty() ? ""
                                : formatText("{0:$[,]}{1}", llvm::iterator_range(owners.front()),
                                             owners.size() > 1 ? "…" : "");
        };
      levels.insert(levels.begin(), std::move(level));
    }
    return levels;
  }

  Grid mapOf(Part part, const Slice &slice, const View &view) {
    Grid grid{.part = part,
              .rows = slice.rows,
              .columns = slice.columns,
              .blocks = blocksOf(slice, view, part == Errors),
              .rowAxis = "row",
              .columnAxis = part == Actual && !expected ? "column" : ""};
    if (part != Errors) {
      const Tensor &tensor = part == Expected ? *expected : actual;
      std::string actualTitle = expected ? "Actual" : name;
      grid.title = part == Expected ? "Expected" : actualTitle;
      grid.subtitle = part == Expected ? "the input's" : actual.typeText();
      grid.fill = [=, this, &tensor](int64_t row, int64_t column, int64_t) {
        return scale.colorOf(tensor.at(slice.offsetOf(row, column)));
      };
      grid.label = [=, &tensor](int64_t row, int64_t column) {
        return tensor.textAt(slice.offsetOf(row, column));
      };
      return grid;
    }
    if (comparison.wrong && (!counts || counts->slice.start != slice.start))
      counts.emplace(slice, comparison.elements);
    grid.title = "Error";
    grid.subtitle = comparison.largestError == 0
                        ? "none"
                        : formatText("up to {0}", llvm::format("%.3g", comparison.largestError));
    grid.fill = [=, this](int64_t row, int64_t column, int64_t span) {
      int64_t offset = slice.offsetOf(row, column);
      if (!counts || !counts->anyIn(row, column, span))
        return colorOf(verdictAt(offset));
      double share = std::abs(actual.at(offset) - expected->at(offset)) / comparison.largestError;
      return errorColor().faded(span == 1 && share > 0 && share < 1 ? 0.55 + 0.45 * share : 1);
    };
    grid.label = [=, this](int64_t row, int64_t column) {
      return verdictAt(slice.offsetOf(row, column)) == ElementVerdict::Equal
                 ? ""
                 : errorText(slice.offsetOf(row, column));
    };
    return grid;
  }

  double paintOtherSide(Scene &scene, const View &view, const Rect &room, const Folding &folding,
                        std::optional<int64_t> focus) {
    std::vector<std::string> down;
    if (!source)
      for (auto [index, axis] : llvm::enumerate(layoutIn(view)->layout.axes()))
        if (!folding.across[index] && axis.size() > 1)
          down.push_back(axis.name);
    Grid grid{Arranged,
              room,
              folding.rows(),
              folding.columns(),
              source ? "Unpacked" : "As laid out",
              source ? shapeText(source->shape()) : "a row for each " + llvm::join(down, " and ")};
    grid.fill = [&](int64_t row, int64_t column, int64_t) {
      std::optional<int64_t> offset = offsetOnOtherSide(folding, row, column, view);
      return offset ? scale.colorOf(actual.at(*offset)) : Color::Padding;
    };
    grid.label = [&](int64_t row, int64_t column) {
      std::optional<int64_t> offset = offsetOnOtherSide(folding, row, column, view);
      return offset ? actual.textAt(*offset) : "";
    };
    fillRoom(grid, room);
    PaintedGrid painted = paintGrid(scene, view, grid);
    if (focus) {
      Indices element = actual.indicesOf(*focus);
      if (std::optional<Indices> index =
              source ? source->elementAt(element) : layoutIn(view)->layout.firstOwnerOf(element))
        painted.mark(folding.cellOf(*index)[0], folding.cellOf(*index)[1]);
    }
    return painted.bounds.bottom();
  }

  double paintKeys(Scene &scene, Point corner) const {
    scale.paint(scene, corner + Point{0, linePitch / 2});
    corner.y += linePitch;
    return expected ? paintLegend(scene, corner, scene.room.width - corner.x, legend()) : corner.y;
  }

  double paintMaps(Scene &scene, const View &view, const Rect &room, std::optional<int64_t> focus) {
    Slice slice(actual, view);
    std::vector<Part> parts =
        expected ? std::vector{Expected, Actual, Errors} : std::vector{Actual};
    std::optional<Folding> folding = otherSide(view);
    auto split = [&](const Rect &within) {
      return splitRoom(within, parts.size() + folding.has_value(),
                       static_cast<double>(slice.columns) / slice.rows, 16);
    };
    // Three maps in two rows leave a corner for the keys.
    std::vector<Rect> rooms = split(room);
    bool cornerFree = rooms.size() == 3 && rooms[1].y == rooms[0].y && rooms[2].y > rooms[0].y;
    if (!cornerFree)
      rooms = split({room.x, room.y, room.width, room.height - (expected ? 2 : 1) * linePitch - 8});
    double bottom = folding ? paintOtherSide(scene, view, rooms.back(), *folding, focus) : 0;
    for (auto [part, place] : llvm::zip(parts, rooms)) {
      Grid grid = mapOf(part, slice, view);
      fillRoom(grid, place);
      PaintedGrid painted = paintGrid(scene, view, grid);
      if (focus && slice.contains(*focus))
        painted.mark(slice.cellOf(*focus)[0], slice.cellOf(*focus)[1]);
      bottom = std::max(bottom, painted.bounds.bottom());
    }
    return std::max(bottom, paintKeys(scene, cornerFree ? Point{rooms[1].x, rooms[2].y + 36}
                                                        : Point{0, bottom + 8}));
  }

  double paintTable(Scene &scene, const View &view, const Rect &room,
                    std::optional<int64_t> focus) {
    Slice slice(actual, view);
    double cellWidth = tableCellWidth(actual);
    tableColumns = std::max<int64_t>((room.width - 40) / cellWidth, 1);
    Indices corner = tableCorner(view);
    auto offsetAt = [&](int64_t row, int64_t column) {
      return slice.offsetOf(corner[0] + row, corner[1] + column);
    };
    Grid grid{Table, room, std::min(tableRows, slice.rows), std::min(tableColumns, slice.columns),
              "Values"};
    grid.fill = [&](int64_t row, int64_t column, int64_t) {
      return verdictAt(offsetAt(row, column)) == ElementVerdict::Wrong ? errorColor().faded(0.35)
                                                                       : Color::Panel;
    };
    grid.label = [&](int64_t row, int64_t column) { return actual.textAt(offsetAt(row, column)); };
    grid.rowLabel = [&](int64_t row) { return std::to_string(corner[0] + row); };
    grid.columnLabel = [&](int64_t column) { return std::to_string(corner[1] + column); };
    grid.aspect = cellWidth / tableCellHeight;
    grid.largestCell = tableCellHeight;
    PaintedGrid painted = paintGrid(scene, view, grid);
    if (focus && slice.contains(*focus)) {
      int64_t row = slice.cellOf(*focus)[0] - corner[0],
              column = slice.cellOf(*focus)[1] - corner[1];
      if (row >= 0 && row < grid.rows && column >= 0 && column < grid.columns)
        painted.mark(row, column);
    }
    return painted.bounds.bottom();
  }

  std::string name;
  Tensor actual;
  std::optional<Tensor> expected;
  Comparison comparison;
  std::vector<PlacedLayout> layouts;
  bool edge;
  /// A layout whose positions are this tensor's elements.
  std::optional<Layout> source;
  ValueScale scale;
  std::optional<WrongCounts> counts;
  int64_t tableRows = 5, tableColumns = 1;
};

} // namespace

std::vector<PlacedLayout> rankLayouts(llvm::ArrayRef<NamedLayout> layouts, const Tensor &tensor,
                                      const Comparison &comparison) {
  std::vector<PlacedLayout> ranked;
  for (const NamedLayout &each : layouts)
    if (layoutFits(each.layout, tensor.shape))
      ranked.push_back({each, placeErrors(each.layout, tensor, comparison)});
  std::ranges::stable_sort(ranked, {}, [](const PlacedLayout &each) { return each.places.share; });
  return ranked;
}

std::unique_ptr<Picture> tensorPicture(NamedTensor value, std::vector<NamedLayout> layouts,
                                       std::optional<Tensor> expected, Comparison comparison,
                                       bool edge) {
  return std::make_unique<TensorPicture>(std::move(value), std::move(expected),
                                         std::move(comparison), std::move(layouts), edge);
}

} // namespace tilescope::viz
