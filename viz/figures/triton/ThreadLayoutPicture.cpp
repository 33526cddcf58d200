// A tile from its blocks and warps down to one thread's registers. The lanes and the registers are
// those around the element in focus.
#include "core/base/Error.h"
#include "core/model/figures/ThreadFigures.h"
#include "viz/Thumbnail.h"
#include "viz/figures/Owners.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace tilescope::viz {
namespace {

enum Part { Blocks, Warps, Lanes, Registers, Whole };

const Axis &warpsOf(const Layout &layout) { return layout.axes().end()[-3]; }

class ThreadLayoutPicture : public Picture {
public:
  explicit ThreadLayoutPicture(ThreadLayoutFigure data)
      : figure(std::move(data)), warp(warpsOf(whole).name), window(laneWindow(whole)) {}

  std::vector<Control> controls() const override {
    std::vector<Control> result;
    for (const Axis &axis : llvm::drop_end(whole.axes()))
      result.push_back(isolationControl(axis.name, std::min<int64_t>(axis.size(), 1024)));
    return result;
  }

  std::optional<Layout> layout(const View &) override { return whole; }

  std::optional<Hit> hitOf(llvm::ArrayRef<int64_t> element, const View &) override {
    return Hit{Whole, element.vec()};
  }

  void draw(Scene &scene, const View &view) override {
    double width = scene.room.width;
    double y = scene.paragraph({0, 0}, width, figure.attribute, {Color::Text, 12, Face::Mono});
    y = scene.paragraph({0, y + 4}, width, summary(), {Color::Muted, 12}) + 14;

    Indices element = view.focus() ? elementOf(*view.focus(), view) : anchorOf(view);
    bool inRegisters = view.focus() && view.focus()->part == Registers;
    Indices thread = threadOf(inRegisters ? anchorOf(view) : element, view);
    double registersHeight = 44 + 19 * std::min<double>(registerRows(), 6);
    double height = std::max(scene.room.height - y - registersHeight - 20, 200.0);
    bool hasBlocks = whole.axisNamed("block").has_value();
    Folding folding = Folding::plain(whole.shape());
    std::vector<Rect> rooms = splitRoom({0, y, width, height}, hasBlocks ? 3 : 2,
                                        std::max(double(folding.columns()) / folding.rows(), 1.15));
    Rect ringed;
    for (auto [index, room] : llvm::enumerate(rooms)) {
      auto part = Part(index + !hasBlocks);
      Grid grid = part == Lanes ? laneGrid(element, thread, view) : wholeGrid(part, view);
      grid.part = part;
      grid.room = room;
      // A grid below another closes up on it.
      if (index > 0 && room.x == rooms.front().x)
        grid.room.y = std::min(room.y, y + 24);
      stretch(grid);
      PaintedGrid painted = paintGrid(scene, view, grid);
      y = std::max(y, painted.bounds.bottom());
      if (part == Warps)
        ringed = ringWindow(painted, element);
      if (part == Lanes && !ringed.empty())
        paintZoomLines(scene, ringed, painted.frame);
      if (view.focus())
        markElement(painted, part == Lanes ? window : whole.shape(),
                    part == Lanes ? withinWindow(element) : element);
    }
    drawRegisters(scene, view, {0, y + 20, width, registersHeight}, thread, element);
  }

  Hint explain(const Hit &hit, const View &view) override {
    Indices element = elementOf(hit, view);
    std::vector<std::string> parts;
    for (const Axis &axis : whole.axes())
      parts.push_back(ownersInWords(whole, axis.name, element));
    std::string owners = whole.firstOwnerOf(element) ? llvm::join(parts, ", ") : "no thread";
    return {.text = formatText("{0} is in {1}", indicesText(element), owners), .element = element};
  }

  void click(const Hit &hit, View &view) override {
    Indices element = elementOf(hit, view);
    if (hit.part < Registers)
      isolateNext(view, axisOf(Part(hit.part)), idsOf(whole, axisOf(Part(hit.part)), element));
    view.pinned = Hit{Whole, element};
  }

private:
  static constexpr int64_t registersPerRow = 8;

  /// The cells of a long and thin tile are stretched across it, so that its owners can be read.
  static void stretch(Grid &grid) {
    constexpr double tallestCell = 26, widestCell = 26;
    Size margins = marginsOf(grid);
    double width = (grid.room.width - margins.width) / grid.columns;
    double height = (grid.room.height - margins.height) / grid.rows;
    if (width <= 0 || height <= 0)
      return;
    if (width < height)
      grid.aspect = width / std::clamp(tallestCell, width, height);
    else
      grid.aspect = std::clamp(widestCell, height, width) / height;
  }

  std::string axisOf(Part part) const {
    return part == Blocks ? "block" : part == Warps ? warp : "lane";
  }
  int64_t registerCount() const { return whole.axes().back().size(); }
  int64_t registerRows() const { return (registerCount() - 1) / registersPerRow + 1; }

  std::string summary() const {
    std::vector<std::string> levels;
    int64_t copies = 1;
    for (const Axis &axis : whole.axes()) {
      levels.push_back(
          formatText("{0} {1}{2}", axis.size(), axis.name, axis.size() > 1 ? "s" : ""));
      copies *= axis.size();
    }
    for (int64_t extent : whole.shape())
      copies /= extent;
    return formatText("{0} on {1}.{2}", shapeText(whole.shape()), llvm::join(levels, " of "),
                      copies > 1 ? formatText(" Each element is held {0} times.", copies) : "");
  }

  Indices withinWindow(Indices element) const {
    for (auto [index, extent] : llvm::zip(element, window))
      index %= extent;
    return element;
  }

  /// The element at `place` in the window that holds `element`.
  Indices beside(Indices element, const Indices &place) const {
    for (auto [index, extent, offset] : llvm::zip(element, window, place))
      index += offset - index % extent;
    return element;
  }

  /// The first register of the isolated thread, or of the first one.
  Indices isolatedThread(const View &view) const {
    Indices position;
    for (const Axis &axis : whole.axes())
      position.push_back(isolatedOn(view, axis.name).value_or(0));
    return position;
  }

  /// An owner of `element`, as far as possible among those that are isolated.
  Indices threadOf(const Indices &element, const View &view) const {
    auto misses = [&](const Indices &owner) {
      int count = 0;
      for (auto [axis, id] : llvm::zip(whole.axes(), owner))
        count += isolatedOn(view, axis.name).value_or(id) != id;
      return count;
    };
    std::vector<Indices> owners = whole.ownersOf(element, 1024);
    return owners.empty() ? isolatedThread(view) : std::ranges::min(owners, {}, misses);
  }

  /// The element whose surroundings the inner panels show while the pointer is in them.
  Indices anchorOf(const View &view) const {
    if (view.pinned && view.pinned->part == Whole && whole.contains(view.pinned->index)) {
      Indices thread = threadOf(view.pinned->index, view);
      if (llvm::equal(whole.axes(), thread, [&](const Axis &axis, int64_t id) {
            return isolatedOn(view, axis.name).value_or(id) == id;
          }))
        return view.pinned->index;
    }
    return whole.elementAt(isolatedThread(view)).value_or(Indices(window.size(), 0));
  }

  Indices elementOf(const Hit &hit, const View &view) const {
    if (hit.part == Whole)
      return whole.contains(hit.index) ? hit.index : anchorOf(view);
    if (hit.part == Lanes)
      return beside(anchorOf(view), elementUnder(hit, window));
    if (hit.part != Registers)
      return elementUnder(hit, whole.shape());
    Indices position = threadOf(anchorOf(view), view);
    position.back() = hit.index[0] * registersPerRow + hit.index[1];
    return whole.elementAt(position).value_or(anchorOf(view));
  }

  Grid wholeGrid(Part part, const View &view) const {
    std::string axis = axisOf(part);
    Grid grid = ownerGrid(whole, axis, isolatedOn(view, axis));
    grid.title = llvm::toUpper(axis.front()) + axis.substr(1) + "s";
    grid.subtitle = shapeText(whole.shape());
    return grid;
  }

  Grid laneGrid(const Indices &element, const Indices &thread, const View &view) const {
    Folding folding = Folding::plain(window);
    Indices corner = beside(element, Indices(window.size(), 0));
    auto cellAt = [=, this](int64_t row, int64_t column) {
      return Folding::plain(whole.shape()).cellOf(beside(corner, folding.indexAt(row, column)));
    };
    Grid grid = shiftedGrid(ownerGrid(whole, "lane", isolatedOn(view, "lane")), cellAt);
    grid.rows = folding.rows();
    grid.columns = folding.columns();
    grid.title = "Lanes";
    grid.subtitle = formatText("{0} at {1}, {2} {3}", shapeText(window), indicesText(corner), warp,
                               thread.end()[-3]);
    Grid::Blocks blocks = folding.blocksOf(whole.blockOf({"lane"}));
    blocks.label = grid.blocks.front().label;
    grid.blocks = {blocks};
    grid.rowLabel = [=](int64_t row) { return std::to_string(cellAt(row, 0)[0]); };
    grid.columnLabel = [=](int64_t column) { return std::to_string(cellAt(0, column)[1]); };
    return grid;
  }

  /// Returns where the ring is in sight.
  Rect ringWindow(const PaintedGrid &painted, const Indices &element) const {
    Folding folding = Folding::plain(whole.shape());
    Grid::Blocks size = folding.blocksOf(window);
    Indices cell = folding.cellOf(element);
    int64_t row = cell[0] / size.rows * size.rows, column = cell[1] / size.columns * size.columns;
    painted.mark(row, column, size.rows, size.columns, Color::Accent);
    return painted.rectOf(row, column, size.rows, size.columns).clippedTo(painted.frame);
  }

  void drawRegisters(Scene &scene, const View &view, const Rect &room, const Indices &thread,
                     const Indices &element) const {
    auto heldIn = [&](int64_t row, int64_t column) {
      Indices position = thread;
      position.back() = row * registersPerRow + column;
      return whole.elementAt(position);
    };
    int64_t lane = thread.end()[-2];
    Grid grid{.part = Registers,
              .room = room,
              .rows = registerRows(),
              .columns = std::min(registerCount(), registersPerRow),
              .title = "Registers",
              .subtitle = formatText("of {0} {1}, lane {2}", warp, thread.end()[-3], lane)};
    grid.aspect = std::min((room.width - 60) / registersPerRow / 19, 4.5);
    grid.largestCell = 22;
    grid.rowLabel = [](int64_t row) { return std::to_string(row * registersPerRow); };
    grid.columnLabel = [](int64_t column) { return formatText("+{0}", column); };
    grid.fill = [&](int64_t row, int64_t column, int64_t) {
      return heldIn(row, column) ? ownerColor(whole.axes().end()[-2], lane) : Color();
    };
    grid.label = [&](int64_t row, int64_t column) {
      Indices held = heldIn(row, column).value_or(Indices());
      return formatText("{0:$[,]}", llvm::make_range(held.begin(), held.end()));
    };
    PaintedGrid painted = paintGrid(scene, view, grid);
    if (view.focus())
      for (const Indices &owner : whole.ownersOf(element, 1024))
        if (llvm::equal(llvm::drop_end(owner), llvm::drop_end(thread)))
          painted.mark(owner.back() / registersPerRow, owner.back() % registersPerRow);
  }

  ThreadLayoutFigure figure;
  const Layout &whole = figure.layout;
  std::string warp;
  Indices window;
};

PictureRegistration<ThreadLayoutFigure, ThreadLayoutPicture> registration;

std::optional<Thumbnail> readThumbnail(const Figure &figure) {
  std::optional<ThreadLayoutFigure> read;
  if (figure.kind == ThreadLayoutFigure::kind)
    read = llvm::expectedToOptional(tryDecode<ThreadLayoutFigure>(figure.data));
  if (!read)
    return std::nullopt;
  const Axis &warps = warpsOf(read->layout);
  return thumbnailOf(read->layout, warps.size() > 1 ? warps.name : "lane");
}

Registered<ThumbnailKind> thumbnails({{"#iree_vector_ext.nested_layout"}, readThumbnail});

Registered<PlaygroundExample> blocked({"Triton: blocked, for a load",
                                       "#ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [8, "
                                       "4], warpsPerCTA = [4, 1], order = [1, 0]}>",
                                       "64x32"});
Registered<PlaygroundExample> mma({"Triton: the result of NVIDIA's MMA",
                                   "#ttg.nvidia_mma<{versionMajor = 2, versionMinor = 0, "
                                   "warpsPerCTA = [2, 2], instrShape = [16, 8]}>",
                                   "64x32"});
Registered<PlaygroundExample> mfma({"Triton: the result of AMD's MFMA",
                                    "#ttg.amd_mfma<{version = 3, warpsPerCTA = [2, 2], instrShape "
                                    "= [16, 16, 16], isTransposed = false}>",
                                    "32x64"});
Registered<PlaygroundExample>
    nested({"IREE: a nested layout",
            "#iree_vector_ext.nested_layout<subgroup_tile = [2, 2], batch_tile = [1, 2], "
            "outer_tile = [1, 1], thread_tile = [4, 16], element_tile = [4, 1], subgroup_strides = "
            "[2, 1], thread_strides = [16, 1]>",
            "32x64"});

} // namespace
} // namespace tilescope::viz
