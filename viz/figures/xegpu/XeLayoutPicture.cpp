// An XeGPU layout from the whole value down to registers. Each panel enlarges the part of the one
// before it that holds the element in focus.
#include "core/model/figures/XeGpuFigures.h"
#include "viz/figures/Owners.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace tilescope::viz {
namespace {

enum Part { Subgroups, Tiles, Lanes, Values, Whole };

/// The layout of one block or tile: the axes from `first` on.
Layout within(const Layout &layout, const Indices &shape, size_t first) {
  return llvm::cantFail(Layout::create(shape, llvm::ArrayRef(layout.axes()).drop_front(first)));
}

/// `2x4`, and which way the ids run.
std::string arrangement(const Axis &axis, size_t rank) {
  Indices grid(rank, 1);
  std::optional<uint32_t> fastest;
  for (const Digit &digit : axis.digits)
    if (digit.distinct() > 1) {
      grid[digit.dimension] = digit.distinct();
      fastest = digit.dimension;
    }
  int64_t different = std::accumulate(grid.begin(), grid.end(), int64_t(1), std::multiplies());
  std::string text = formatText("{0} {1}s as {2}", axis.size(), axis.name, shapeText(grid));
  if (llvm::count(grid, 1) + 1 < std::ssize(grid))
    text += rank != 2       ? formatText(", numbered along dimension {0} first", *fastest)
            : *fastest == 1 ? ", numbered along the rows"
                            : ", numbered down the columns";
  if (different < axis.size())
    text +=
        formatText("; each element is shared by {0}, which stripes show", axis.size() / different);
  return text;
}

class XeLayoutPicture : public Picture {
public:
  explicit XeLayoutPicture(XeLayoutFigure data) : figure(std::move(data)) {
    auto add = [&](Part part, const char *axis, const Indices &shape) {
      if (std::optional<size_t> first = whole.axisNamed(axis))
        panels.push_back({part, axis, within(whole, shape, *first)});
    };
    add(Subgroups, "subgroup", whole.shape());
    add(Tiles, "tile", figure.value.block);
    add(Lanes, "lane", figure.value.tile);
    // A single tile is its block.
    if (panels.size() > 1 && countOn(whole, "tile") == 1)
      std::erase_if(panels, [](const Panel &panel) { return panel.part == Tiles; });
  }

  std::vector<Control> controls() const override {
    std::vector<Control> result;
    for (const char *axis : {"subgroup", "lane"})
      if (int64_t count = countOn(whole, axis))
        result.push_back(isolationControl(axis, count));
    return result;
  }

  std::optional<Layout> layout(const View &) override { return whole; }

  std::optional<Hit> hitOf(llvm::ArrayRef<int64_t> element, const View &) override {
    return Hit{Whole, element.vec()};
  }

  void draw(Scene &scene, const View &view) override {
    double width = scene.room.width;
    double y =
        scene.paragraph({0, 0}, width, figure.value.attribute, {Color::Text, 12, Face::Mono});
    y = scene.paragraph({0, y + 4}, width, summary(), {Color::Muted, 12}) + 14;

    bool lanes = panels.back().part == Lanes;
    Indices element = view.focus() ? elementOf(*view.focus(), view) : anchorElement(view);
    // The values get the whole width, since each cell names an element.
    double height = std::max(scene.room.height - y - 4, lanes ? 270.0 : 180.0);
    double valuesHeight =
        lanes ? std::min(40 + 18 * std::min<double>(countOn(whole, "value"), 16), height * 0.42)
              : 0;
    std::vector<Rect> rooms =
        splitRoom({0, y, width, height - valuesHeight - (lanes ? 14 : 0)}, panels.size(), 1.15, 20);
    Rect enlarged;
    for (auto [index, panel] : llvm::enumerate(panels)) {
      Grid grid = gridOf(panel, element, view);
      grid.room = rooms[index];
      grid.largestCell = 56;
      PaintedGrid painted = paintGrid(scene, view, grid);
      y = std::max(y, painted.bounds.bottom());
      paintZoomLines(scene, enlarged, painted.frame);
      const Indices &shape = panel.layout.shape();
      if (index + 1 < panels.size())
        enlarged =
            markPart(painted, shape, panels[index + 1].layout.shape(), local(element, shape));
      if (view.focus())
        markElement(painted, shape, local(element, shape));
    }
    if (lanes)
      drawValues(scene, view, {0, y + 14, width, valuesHeight}, element);
  }

  Hint explain(const Hit &hit, const View &view) override {
    Indices element = elementOf(hit, view);
    std::vector<std::string> parts;
    for (const Axis &axis : whole.axes())
      if (axis.size() > 1 || axis.name == "subgroup")
        parts.push_back(ownersInWords(whole, axis.name, element));
    Hint hint{.text = formatText("{0} is in {1}", indicesText(element), llvm::join(parts, ", ")),
              .element = element};
    for (const Panel &panel : panels)
      if (const Indices &shape = panel.layout.shape(); panel.part != hit.part)
        hint.counterparts.push_back(
            {panel.part, Folding::plain(shape).cellOf(local(element, shape))});
    return hint;
  }

  void click(const Hit &hit, View &view) override {
    Indices element = elementOf(hit, view);
    if (hit.part == Subgroups)
      isolateNext(view, "subgroup", idsOf(whole, "subgroup", element));
    else if (hit.part == Lanes)
      isolateNext(view, "lane", idsOf(whole, "lane", element));
    else if (hit.part == Values)
      isolateNext(view, "lane", {hit.index[1]});
    view.pinned = Hit{Whole, element};
  }

private:
  struct Panel {
    Part part;
    std::string axis;
    Layout layout;
  };

  std::string summary() const {
    std::vector<std::string> sentences;
    size_t rank = whole.shape().size();
    for (const Axis &axis : whole.axes())
      if (axis.name == "subgroup" || axis.name == "lane")
        sentences.push_back(arrangement(axis, rank) + ".");
      else if (axis.name == "round" && axis.size() > 1)
        sentences.push_back(
            formatText("Each takes {0} blocks in turn, r0 to r{1}.", axis.size(), axis.size() - 1));
    if (!figure.origin.empty())
      sentences.push_back(figure.origin);
    return llvm::join(sentences, " ");
  }

  /// Blocks and tiles are aligned, so an element's place in one is a remainder.
  static Indices local(Indices element, const Indices &shape) {
    for (auto [index, extent] : llvm::zip(element, shape))
      index %= extent;
    return element;
  }

  /// The element at `place` in the block or tile of `shape` that holds `element`.
  static Indices beside(Indices element, const Indices &shape, const Indices &place) {
    for (auto [index, extent, offset] : llvm::zip(element, shape, place))
      index += offset - index % extent;
    return element;
  }

  /// The element whose block and tile the inner panels show while the pointer is in them.
  Indices anchorElement(const View &view) const {
    std::optional<int64_t> subgroup = isolatedOn(view, "subgroup");
    if (view.pinned && view.pinned->part == Whole && whole.contains(view.pinned->index) &&
        (!subgroup || llvm::is_contained(idsOf(whole, "subgroup", view.pinned->index), *subgroup)))
      return view.pinned->index;
    Indices position(whole.axes().size(), 0);
    position.front() = subgroup.value_or(0);
    return whole.elementAt(position).value_or(Indices(whole.shape().size(), 0));
  }

  Indices elementOf(const Hit &hit, const View &view) const {
    Indices anchor = anchorElement(view);
    if (hit.part == Values)
      if (auto place = panels.back().layout.elementAt({hit.index[1], hit.index[0]}))
        return beside(anchor, figure.value.tile, *place);
    for (const Panel &panel : panels)
      if (panel.part == hit.part)
        return beside(anchor, panel.layout.shape(), elementUnder(hit, panel.layout.shape()));
    return anchor;
  }

  Grid gridOf(const Panel &panel, const Indices &element, const View &view) const {
    const Indices &shape = panel.layout.shape();
    // An isolated lane is followed through all the tiles of the block.
    bool byLane = panel.part == Tiles && isolatedOn(view, "lane");
    std::string axis = byLane ? "lane" : panel.axis;
    Grid grid = ownerGrid(panel.layout, axis, isolatedOn(view, axis));
    Folding folding = Folding::plain(shape);
    Indices corner = beside(element, shape, Indices(shape.size(), 0));
    grid.part = panel.part;
    grid.title = panel.part == Subgroups ? "Subgroups"
                 : panel.part == Tiles   ? "Instruction tiles"
                                         : "Lanes";
    grid.subtitle = shapeText(shape) + (shape == whole.shape() ? "" : " at " + indicesText(corner));
    if (panel.part == Tiles && countOn(whole, "subgroup"))
      grid.subtitle += ", " + ownersInWords(whole, "subgroup", element);
    grid.columnLabel = [first = corner.back()](int64_t column) {
      return std::to_string(first + column);
    };
    grid.rowLabel = [=](int64_t row) {
      Indices index = beside(corner, shape, folding.indexAt(row, 0));
      return formatText("{0:$[,]}", llvm::make_range(index.begin(), index.end() - 1));
    };
    if (panel.part == Subgroups && countOn(whole, "round") > 1) {
      grid.blocks = {folding.blocksOf(figure.value.block)};
      grid.blocks.front().label = [=, this](int64_t row, int64_t column) {
        Indices at = folding.indexAt(row, column);
        return formatText("{0} r{1}", ownersText(idsOf(whole, "subgroup", at)),
                          idsOf(whole, "round", at).front());
      };
    }
    if (byLane)
      grid.blocks.push_back(folding.blocksOf(figure.value.tile));
    return grid;
  }

  /// Rings the part that the next panel shows, and returns where that is.
  static Rect markPart(const PaintedGrid &painted, const Indices &shape, const Indices &part,
                       const Indices &element) {
    Folding folding = Folding::plain(shape);
    Grid::Blocks size = folding.blocksOf(part);
    Indices cell = folding.cellOf(element);
    int64_t row = cell[0] / size.rows * size.rows, column = cell[1] / size.columns * size.columns;
    painted.mark(row, column, size.rows, size.columns, Color::Accent);
    return painted.rectOf(row, column, size.rows, size.columns).clippedTo(painted.frame);
  }

  /// A column for each lane, with the elements that it holds in order.
  void drawValues(Scene &scene, const View &view, const Rect &room, const Indices &element) const {
    const Layout &tile = panels.back().layout;
    std::optional<int64_t> lane = isolatedOn(view, "lane");
    Grid grid{.part = Values,
              .room = room,
              .rows = countOn(tile, "value"),
              .columns = countOn(tile, "lane"),
              .title = "Each lane's values",
              .subtitle = "a column for each lane",
              .rowAxis = "value",
              .columnAxis = "lane"};
    Size margins = marginsOf(grid);
    double rowHeight = (room.height - margins.height) / grid.rows;
    grid.aspect = std::min((room.width - margins.width) / grid.columns, 64.0) / rowHeight;
    grid.fill = [&](int64_t, int64_t column, int64_t) {
      return ownerColor(tile.axes().front(), column).faded(lane && lane != column ? 0.16 : 1);
    };
    grid.label = [&](int64_t row, int64_t column) {
      Indices held = beside(element, tile.shape(), *tile.elementAt({column, row}));
      return formatText("{0:$[,]}", llvm::make_range(held.begin(), held.end()));
    };
    PaintedGrid painted = paintGrid(scene, view, grid);
    if (view.focus())
      for (const Indices &owner : tile.ownersOf(local(element, tile.shape()), 64))
        painted.mark(owner[1], owner[0]);
  }

  XeLayoutFigure figure;
  const Layout &whole = figure.value.layout;
  std::vector<Panel> panels;
};

PictureRegistration<XeLayoutFigure, XeLayoutPicture> registration;

Registered<PlaygroundExample>
    gemm({"XeGPU: a GEMM's C, down to lanes",
          "#xegpu.layout<sg_layout = [2, 2], sg_data = [32, 32], inst_data "
          "= [8, 16], lane_layout = [1, 16], lane_data = [1, 1]>",
          "64x64"});
Registered<PlaygroundExample> rounds({"XeGPU: round-robin, in column order",
                                      "#xegpu.layout<sg_layout = [2, 4], sg_data = [16, 16], order "
                                      "= [0, 1]>",
                                      "64x128"});
Registered<PlaygroundExample> packed({"XeGPU: B of dpas, packed in pairs",
                                      "#xegpu.layout<lane_layout = [1, 16], lane_data = [2, 1]>",
                                      "16x16"});
Registered<PlaygroundExample> slice({"XeGPU: a slice, as after a reduction",
                                     "#xegpu.slice<#xegpu.layout<sg_layout = [4, 2], sg_data = [8, "
                                     "16]>, dims = [1]>",
                                     "32"});

} // namespace
} // namespace tilescope::viz
