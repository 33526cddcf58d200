#include "viz/figures/WorkedProduct.h"

#include "viz/ProductGrids.h"

#include "llvm/ADT/STLExtras.h"

namespace tilescope::viz {
namespace {

using Operand = WorkedProduct::Operand;
using enum WorkedProduct::Operand;

/// The map of all of C. A pinned result is a hit on it, also where it is not drawn.
constexpr int mapPart = WorkedProduct::firstPart + 3;
constexpr int64_t mostTerms = 8;

struct Span {
  int64_t first, count;
};

/// The aligned run of up to `most` indices that holds `index`.
Span spanAround(int64_t index, int64_t most, int64_t all) {
  int64_t count = std::min(most, all);
  return {std::min(index / count * count, all - count), count};
}

/// What a view shows of a product.
struct Shown {
  Shown(const WorkedProduct &product, const View &view)
      : product(product), k(std::clamp<int64_t>(view["k"], 0, product.depth - 1)) {
    result = view.pinned && view.pinned->part == mapPart ? view.pinned->index : product.example;
    result = {std::clamp<int64_t>(result[0], 0, product.rows - 1),
              std::clamp<int64_t>(result[1], 0, product.columns - 1)};
    bool whole = view["size"];
    rows = spanAround(result[0], whole ? product.rows : product.mostRows, product.rows);
    columns = spanAround(result[1], whole ? product.columns : product.mostColumns, product.columns);
    depth = spanAround(k, whole ? product.depth : mostTerms, product.depth);
  }

  Span down(Operand operand) const { return operand == B ? depth : rows; }
  Span across(Operand operand) const { return operand == A ? depth : columns; }

  static Operand operandOf(const Hit &hit) {
    return hit.part == mapPart ? C : Operand(hit.part - WorkedProduct::firstPart);
  }
  Indices elementOf(const Hit &hit) const {
    if (hit.part == mapPart)
      return {std::min(hit.index[0], product.rows - 1),
              std::min(hit.index[1], product.columns - 1)};
    return {down(operandOf(hit)).first + hit.index[0], across(operandOf(hit)).first + hit.index[1]};
  }
  /// An element of A chooses the result's row, and one of B its column.
  Indices resultOf(const Hit &hit) const {
    Indices element = elementOf(hit);
    return {operandOf(hit) == B ? result[0] : element[0],
            operandOf(hit) == A ? result[1] : element[1]};
  }

  const WorkedProduct &product;
  int64_t k;
  Indices result;
  Span rows, columns, depth;
};

bool isActive(const WorkedProduct &product, Operand operand, int64_t row, int64_t column) {
  return !product.active || product.active(operand, row, column);
}

bool hasTerm(const WorkedProduct &product, int64_t row, int64_t column, int64_t k) {
  return isActive(product, A, row, k) && isActive(product, B, k, column);
}

bool isUpdated(const WorkedProduct &product, int64_t row, int64_t column) {
  for (int64_t k = 0; k < product.group; ++k)
    if (hasTerm(product, row, column, k))
      return true;
  return false;
}

/// What feeds the result is brightest, then what the current step takes, then what is done with.
Color fillOf(const Shown &shown, Operand operand, int64_t row, int64_t column) {
  const WorkedProduct &product = shown.product;
  Color hue = Color::operand(operand);
  if (operand == C)
    return isUpdated(product, row, column)
               ? hue.faded(shown.result == Indices{row, column} ? 1 : 0.35)
               : Color(Color::Panel);
  if (!isActive(product, operand, row, column))
    return Color::Padding;
  int64_t k = operand == A ? column : row;
  bool feeds = operand == A ? row == shown.result[0] : column == shown.result[1];
  if (k > shown.k)
    return hue.faded(0.12);
  if (feeds)
    return hue;
  return hue.faded(k / product.group == shown.k / product.group ? 0.45 : 0.25);
}

Grid gridOf(const Shown &shown, Operand operand) {
  const WorkedProduct &product = shown.product;
  Span down = shown.down(operand), across = shown.across(operand);
  Grid grid{.part = WorkedProduct::firstPart + operand,
            .rows = down.count,
            .columns = across.count,
            .title = std::string(1, "ABC"[operand]),
            .subtitle = product.subtitles[operand],
            .largestCell = 48};
  grid.fill = [=, &shown](int64_t row, int64_t column, int64_t) {
    return fillOf(shown, operand, down.first + row, across.first + column);
  };
  grid.label = [=, &shown, &product](int64_t row, int64_t column) -> std::string {
    row += down.first;
    column += across.first;
    if (operand == C)
      return std::to_string(product.sumOf(row, column, shown.k + 1));
    return isActive(product, operand, row, column)
               ? std::to_string(WorkedProduct::valueOf(operand, row, column))
               : "·";
  };
  grid.rowLabel = [=](int64_t row) { return std::to_string(down.first + row); };
  grid.columnLabel = [=](int64_t column) { return std::to_string(across.first + column); };
  if (operand != C)
    grid.blocks = {{operand == B ? product.group : 1, operand == A ? product.group : 1}};
  return grid;
}

void paintMap(Scene &scene, const View &view, const Shown &shown, const Rect &room) {
  const WorkedProduct &product = shown.product;
  Grid grid{.part = mapPart,
            .room = room,
            .rows = product.rows,
            .columns = product.columns,
            .title = "All of C",
            .subtitle = shapeText({product.rows, product.columns}),
            .rulers = false,
            .largestCell = 8};
  grid.fill = [&](int64_t row, int64_t column, int64_t) { return fillOf(shown, C, row, column); };
  paintGrid(scene, view, grid)
      .mark(shown.rows.first, shown.columns.first, shown.rows.count, shown.columns.count,
            Color::Accent);
}

/// Writes a sum from left to right, and breaks it between the steps.
class SumWriter {
public:
  SumWriter(Scene &scene, double top)
      : scene(scene), unit(std::clamp(scene.room.width / 760, 1.0, 1.3)), at{0, top + 13 * unit} {}

  /// Up to the product of `last`. Returns the y below it.
  double write(const WorkedProduct &product, const Indices &result, int64_t last) {
    int64_t row = result[0], column = result[1], first = last / mostTerms * mostTerms;
    word("C" + indicesText(result) + " =");
    startsSum = first == 0 && !product.subtracts;
    if (!startsSum) {
      double left = at.x;
      chip(product.sumOf(row, column, first), C);
      brace(left, "so far");
    }
    for (int64_t k = first; k <= last; k += product.group)
      step(product, result, k, std::min(k + product.group, last + 1));
    makeRoom(62);
    if (!startsSum)
      word("=");
    chip(product.sumOf(row, column, last + 1), C);
    return at.y + 30 * unit;
  }

private:
  void step(const WorkedProduct &product, const Indices &result, int64_t begin, int64_t end) {
    makeRoom(66.0 * product.group);
    std::optional<double> left;
    for (int64_t k = begin; k < end; ++k) {
      if (!hasTerm(product, result[0], result[1], k))
        continue;
      if (!std::exchange(startsSum, false))
        word(product.subtracts ? "−" : "+");
      left = left.value_or(at.x);
      chip(WorkedProduct::valueOf(A, result[0], k), A);
      word("·", 0);
      chip(WorkedProduct::valueOf(B, k, result[1]), B);
    }
    if (left)
      brace(*left, formatText("{0} {1}", product.groupName, begin / product.group));
  }

  void makeRoom(double width) {
    if (at.x + width * unit > scene.room.width)
      at = {24, at.y + 44 * unit};
  }
  void word(const std::string &text, double space = 2) {
    at.x += space * unit;
    at.x += scene.text(at, text, {Color::Text, 15 * unit}) + (space + 2) * unit;
  }
  void chip(int64_t value, Operand operand) {
    Color fill = Color::operand(operand);
    TextStyle style{fill.ink(), 15 * unit, Face::Mono, Align::Center};
    Rect box{at.x, at.y - 11 * unit, textWidth(std::to_string(value), style) + 9 * unit, 22 * unit};
    scene.fill(box, fill, 4);
    scene.text(box.center(), std::to_string(value), style);
    at.x = box.right() + 2 * unit;
  }
  /// Names what was written since `left`.
  void brace(double left, const std::string &name) {
    double y = at.y + 15 * unit, right = at.x - 2 * unit;
    TextStyle style{Color::Muted, 10.5 * unit, Face::Sans, Align::Center};
    scene.line({left, y}, {right, y}, Color::Muted);
    scene.text({(left + right) / 2, y + 8 * unit}, elided(name, right - left + 12 * unit, style),
               style);
  }

  Scene &scene;
  double unit;
  Point at;
  bool startsSum = true;
};

} // namespace

int64_t WorkedProduct::valueOf(Operand operand, int64_t row, int64_t column) {
  uint32_t mixed = (row * 131 + column * 17 + operand * 1009 + 7) * 2654435761U;
  mixed = (mixed ^ mixed >> 15) * 2246822519U;
  return 1 + (mixed >> 30);
}

int64_t WorkedProduct::sumOf(int64_t row, int64_t column, int64_t count) const {
  int64_t sum = 0;
  for (int64_t k = 0; k < count; ++k)
    if (hasTerm(*this, row, column, k))
      sum += valueOf(A, row, k) * valueOf(B, k, column);
  return subtracts ? -sum : sum;
}

std::vector<Control> WorkedProduct::controls(bool sizable) const {
  int64_t twoSteps = std::min(std::max<int64_t>(2 * group, 3), depth) - 1;
  std::vector<Control> all{{"k", "Sum up to k", Control::Slider, twoSteps, 0, depth - 1}};
  if (sizable)
    all.push_back(Control::choice("size", "Size", {"part", "whole"}));
  return all;
}

void WorkedProduct::draw(Scene &scene, const View &view, double top) const {
  double width = scene.room.width;
  top = scene.paragraph({0, top}, width, headline, {Color::Text, 14, Face::Bold});
  top = scene.paragraph({0, top}, width, caption, {Color::Muted, 12}) + 8;

  Shown shown(*this, view);
  bool pointed = view.hovered && view.hovered->part >= firstPart;
  if (pointed)
    shown.result = shown.resultOf(*view.hovered);
  // The grids keep their size while the sum grows.
  Scene unseen(scene.room, {-1e9, -1e9, 0, 0});
  WorkedProduct unmasked{.depth = depth, .group = group, .subtracts = subtracts};
  double sumHeight = SumWriter(unseen, 0).write(unmasked, {rows, columns}, depth - 1) + 10;

  std::array<Grid, 3> grids{gridOf(shown, A), gridOf(shown, B), gridOf(shown, C)};
  nameProductAxes(grids);
  grids[B].columnAxis = grids[C].columnAxis = columnAxis;
  Rect room{0, top, width, std::max(scene.room.height - top - sumHeight, 216.0)};
  Rect corner = arrangeProduct(grids, room, 2.6);
  if (shown.rows.count < rows || shown.columns.count < columns)
    paintMap(scene, view, shown, {corner.x, corner.y, corner.width, corner.height - 4});

  int64_t step = shown.k / group * group - shown.depth.first;
  for (Operand operand : {A, B, C}) {
    PaintedGrid painted = paintGrid(scene, view, grids[operand]);
    if (operand == A)
      painted.mark(0, step, shown.rows.count, group, Color::Accent);
    else if (operand == B)
      painted.mark(step, 0, group, shown.columns.count, Color::Accent);
    else
      painted.mark(shown.result[0] - shown.rows.first, shown.result[1] - shown.columns.first);
    if (pointed && view.hovered->part == grids[operand].part)
      painted.mark(view.hovered->index[0], view.hovered->index[1]);
    top = std::max(top, painted.bounds.bottom());
  }
  SumWriter(scene, top + 10).write(*this, shown.result, shown.k);
}

Hint WorkedProduct::explain(const Hit &hit, const View &view) const {
  Shown shown(*this, view);
  Operand operand = Shown::operandOf(hit);
  Indices element = shown.elementOf(hit);
  int64_t row = element[0], column = element[1];
  Hint hint{"ABC"[operand] + indicesText(element)};
  if (operand == C) {
    hint.text += formatText(" = {0} after k = {1}", sumOf(row, column, shown.k + 1), shown.k);
    hint.element = element;
  } else if (isActive(*this, operand, row, column)) {
    hint.text += formatText(" = {0}", valueOf(operand, row, column));
  }
  if (placeOf)
    hint.text += "\n" + placeOf(operand, row, column);
  return hint;
}

void WorkedProduct::click(const Hit &hit, View &view) const {
  view.pinned = Hit{mapPart, Shown(*this, view).resultOf(hit)};
}

std::optional<Hit> WorkedProduct::hitOf(llvm::ArrayRef<int64_t> result) const {
  return result.size() == 2 ? std::optional(Hit{mapPart, result}) : std::nullopt;
}

} // namespace tilescope::viz
