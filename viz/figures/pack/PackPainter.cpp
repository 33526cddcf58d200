#include "viz/figures/pack/PackPainter.h"

#include "viz/ProductGrids.h"
#include "viz/figures/pack/MemoryStrip.h"
#include "viz/figures/pack/PackGrids.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

namespace tilescope::viz {
namespace {

constexpr double arrowLength = 26, gap = 12, registerHeight = 58, largestCell = 44,
                 tallestLens = 104;

/// How the chains are laid out. Each tensor has a panel: its grid, perhaps a lens, and a strip.
struct Plan {
  /// Whether a chain runs to the right, with each lens below its grid, or else down.
  bool across = true;
  Size panel;
  bool strips = false, rulers = false;
  /// Empty where cells hold their labels, or there is no room.
  Size lens;
  /// The part of a panel that its grid may fill.
  Size grid;
  /// Of all the grids.
  double cell = 0, aspect = 1;
  double worth = 0;
};

class PackPainter {
public:
  PackPainter(Scene &scene, const View &view, const PackedFigure &figure)
      : scene(scene), view(view), figure(figure), operands(figure.operands),
        grids(scene, view, figure) {
    for (const PackedOperand &operand : operands)
      deepest = std::max(deepest, operand.levels.size());
  }

  void paint() {
    Holder holder = figure.adjusted.figure.holder;
    bool registers = holder == Holder::Ymm || holder == Holder::Zmm;
    double footer = footerHeight(figure, scene.room);
    Size room{scene.room.width,
              scene.room.height - footer - (registers ? registerHeight + gap : 0)};
    room.height = std::max(room.height, 200.0);
    if (operands.size() > 1 && deepest == 1)
      paintProduct(room);
    else
      paintChains(std::ranges::max({planFor(room, true), planFor(room, false)}, {}, &Plan::worth));

    double top = bottom + gap, pitch = (room.width + gap) / operands.size();
    for (size_t index = 0; registers && index < operands.size(); ++index)
      reach(grids.paintHolder(index, {index * pitch, top, pitch - gap, registerHeight}));
    // It grows under the pointer.
    scene.reserve({0, bottom, 1, footer});
    paintFooter(scene, bottom, figure, grids.spot, grids.spans, anyStrip);
  }

private:
  void reach(double y) { bottom = std::max(bottom, y); }
  double moved(size_t level) const { return level ? double(view["move"]) / movesToPack : 1; }
  size_t panelCount() const { return deepest + (figure.adjusted.figure.holder == Holder::AmxTile); }

  void paintStrip(size_t index, size_t level, Point corner, double width) {
    MemoryStrip{
        figure,      index, level, figure.firstLinked(grids.spot, index), grids.spans[index],
        moved(level)}
        .paint(scene, view, corner, width);
    reach(corner.y + memoryStripHeight);
    anyStrip = true;
  }

  /// Below the product, the row of A and the column of B as they lie in memory.
  void paintProduct(Size room) {
    std::array<Grid, 3> product{grids.levelGrid(0, 0), grids.levelGrid(1, 0),
                                grids.levelGrid(2, 0)};
    arrangeProduct(product, {0, 0, room.width, room.height - memoryStripHeight - gap}, 2);
    for (const Grid &grid : product)
      reach(grids.paintLevel(grid).bounds.bottom());
    double top = bottom + gap, pitch = (room.width + 2 * gap) / 2;
    for (size_t index : {0, 1})
      paintStrip(index, 0, {index * pitch, top}, pitch - 2 * gap);
  }

  /// The largest cell that lets every grid fit `plan.grid`.
  Size fittingCell(const Plan &plan) {
    Size cell{INFINITY, largestCell};
    for (auto [index, operand] : llvm::enumerate(operands))
      for (size_t level = 0; level < operand.levels.size(); ++level) {
        Grid grid = grids.levelGrid(index, level);
        grid.rulers = plan.rulers;
        Size margins = marginsOf(grid);
        cell = {
            std::min(cell.width, std::max(plan.grid.width - margins.width, 8.0) / grid.columns),
            std::min(cell.height, std::max(plan.grid.height - margins.height, 8.0) / grid.rows)};
      }
    return cell;
  }

  Plan planFor(Size room, bool across) {
    bool lone = operands.size() == 1;
    double columns = across ? panelCount() : operands.size(),
           rows = across ? operands.size() : panelCount();
    Size gaps = across ? Size{arrowLength, gap} : Size{2 * gap, arrowLength - 6};
    Plan plan{across,
              {(room.width + gaps.width) / columns - gaps.width,
               (room.height + gaps.height) / rows - gaps.height}};
    double leastHeight = !lone ? 56 : across ? 220 : 124;
    double overflow = std::max(leastHeight / plan.panel.height, 1.0);
    plan.panel.height = std::max(plan.panel.height, leastHeight);
    plan.strips = lone || plan.panel.height >= (deepest > 2 ? 160 : 130);
    plan.grid = {plan.panel.width, plan.panel.height - (plan.strips ? memoryStripHeight + gap : 0)};
    plan.rulers = plan.grid.height >= 110 && plan.grid.width >= 180;

    Indices last = operands.front().foldings.front().shape;
    for (int64_t &index : last)
      --index;
    double text = textWidth(cellText(last), {.size = 8, .face = Face::Mono});
    double label = std::max(text + 3.5, text * 1.17);
    Size cell = fittingCell(plan);
    bool labelled = cell.height >= 12 && cell.width >= label;
    if (lone && !labelled) {
      double height = std::clamp(plan.grid.height * (across ? 0.3 : 0.6), 60.0, tallestLens);
      plan.lens = {std::min(plan.grid.width * (across ? 1 : 0.46), 4.5 * height), height};
      (across ? plan.grid.height : plan.grid.width) -=
          across ? height + gap : plan.lens.width + 2 * gap;
      plan.rulers = plan.grid.height >= 110 && plan.grid.width >= 180;
      cell = fittingCell(plan);
    }
    plan.cell = std::min(cell.height, cell.width);
    // Cells widen to hold their labels, and somewhat to use the room.
    plan.aspect =
        std::min(cell.width / plan.cell, labelled ? std::max(1.6 * label / plan.cell, 1.3) : 3);
    double narrowness = std::min(plan.panel.width / (lone ? 190 : 130), 1.0);
    // Labels are worth more than any size of cell, and then the larger the better.
    double clarity = labelled ? 3 * std::min(cell.height, 12 * cell.width / label)
                              : plan.cell * std::sqrt(plan.aspect);
    if (plan.lens.height > 0)
      clarity *= plan.lens.height / tallestLens;
    plan.worth =
        clarity * (plan.strips ? 1.5 : 1) * std::pow(narrowness, 3) / std::pow(overflow, 12);
    return plan;
  }

  PaintedGrid paintGridOf(const Plan &plan, size_t index, size_t level, const Rect &room) {
    Grid grid = grids.levelGrid(index, level);
    grid.room = room;
    grid.rulers = plan.rulers;
    if (!plan.rulers)
      grid.columnAxis.clear();
    if (level > 0 && operands[index].asMemory && plan.grid.width >= 290)
      grid.subtitle += ", in address order";
    grid.aspect = plan.aspect;
    // A grid that would be a mere line may thicken.
    if (std::min(grid.rows, grid.columns) * plan.cell >= 10)
      grid.largestCell = plan.cell;
    return moved(level) < 1 ? grids.paintMoving(grid, moved(level)) : grids.paintLevel(grid);
  }

  /// The height that the tallest of some grids takes, and so that a row of panels gives them.
  double gridHeight(const Plan &plan, std::optional<size_t> operand,
                    std::optional<size_t> level) const {
    double tallest = 48;
    for (auto [index, each] : llvm::enumerate(operands))
      for (auto [own, folding] : llvm::enumerate(each.foldings))
        // On the move, a grid has the rows of the level before too.
        if (operand.value_or(index) == index && (level.value_or(own) == own || level == own + 1))
          tallest = std::max(tallest, folding.rows() * plan.cell);
    Size margins = marginsOf({.title = "any", .rulers = plan.rulers});
    return std::min(margins.height + std::max(tallest, plan.across ? 0 : plan.lens.height),
                    plan.grid.height);
  }

  void paintPanel(const Plan &plan, size_t index, size_t level, Point corner, double height) {
    const PackedOperand &operand = operands[index];
    if (level >= operand.levels.size()) {
      if (level == deepest)
        reach(grids.paintHolder(index, {corner.x, corner.y, plan.panel.width, plan.panel.height}));
      return;
    }
    PaintedGrid painted =
        paintGridOf(plan, index, level, {corner.x, corner.y, plan.grid.width, height});
    double y = corner.y + height;
    if (plan.lens.width > 0) {
      Rect room{corner.x + plan.grid.width + 2 * gap, y - plan.lens.height, plan.lens.width,
                plan.lens.height};
      if (plan.across) {
        room = {std::min(painted.frame.x, corner.x + plan.panel.width - room.width), y + gap,
                room.width, room.height};
        y = room.bottom();
      }
      if (moved(level) == 1)
        grids.paintLens(painted, index, level, room);
    }
    if (plan.strips) {
      paintStrip(index, level, {corner.x, y + gap - 2}, plan.panel.width);
      y += gap + memoryStripHeight;
    }
    reach(y);
    if (level + 1 < operand.levels.size() || (level + 1 == deepest && panelCount() > deepest))
      paintArrow(plan, painted.frame, corner, y);
  }

  void paintArrow(const Plan &plan, const Rect &frame, Point corner, double below) {
    if (plan.across) {
      double end = corner.x + plan.panel.width + arrowLength - 4, y = frame.center().y;
      scene.arrow({std::max(frame.right() + 5, end - 60), y}, {end, y}, Color::Text, 2);
    } else {
      double x = frame.center().x;
      scene.arrow({x, below + 1}, {x, below + arrowLength - 8}, Color::Text, 2);
    }
  }

  void paintChains(const Plan &plan) {
    size_t rows = plan.across ? operands.size() : panelCount(),
           columns = plan.across ? panelCount() : operands.size();
    double pitch = plan.panel.width + (plan.across ? arrowLength : 2 * gap);
    for (size_t row = 0; row < rows; ++row) {
      double top = row == 0 ? 0 : bottom + (plan.across ? gap : arrowLength - 6);
      double height = plan.across ? gridHeight(plan, row, {}) : gridHeight(plan, {}, row);
      for (size_t column = 0; column < columns; ++column)
        paintPanel(plan, plan.across ? row : column, plan.across ? column : row,
                   {column * pitch, top}, height);
    }
  }

  Scene &scene;
  const View &view;
  const PackedFigure &figure;
  const std::vector<PackedOperand> &operands;
  PackGrids grids;
  size_t deepest = 0;
  /// Below all that has been painted.
  double bottom = 0;
  bool anyStrip = false;
};

} // namespace

void paintPacking(Scene &scene, const View &view, const PackedFigure &figure) {
  PackPainter(scene, view, figure).paint();
}

} // namespace tilescope::viz
