// The two layouts of a conflict side by side, and the elements that change owner between them.
#include "core/base/Error.h"
#include "core/model/Conflict.h"
#include "viz/figures/Owners.h"

#include "llvm/ADT/STLExtras.h"

namespace tilescope::viz {
namespace {

enum Part { First, Second, Change, Anchor };

class ConflictPicture : public Picture {
public:
  explicit ConflictPicture(ConflictFigure data) : conflict(std::move(data.conflict)) {}

  std::vector<Control> controls() const override {
    if (conflict.axis == "tile")
      return {};
    return {isolationControl(conflict.axis, std::max(countOn(side(First), conflict.axis),
                                                     countOn(side(Second), conflict.axis)))};
  }

  std::optional<Layout> layout(const View &) override { return side(First); }

  std::optional<Hit> hitOf(llvm::ArrayRef<int64_t> element, const View &) override {
    return Hit{First, Folding::plain(shape()).cellOf(element)};
  }

  void draw(Scene &scene, const View &view) override {
    constexpr double footer = 68, repairLine = 20, narrowestFooter = 190;
    double width = scene.room.width;
    scene.text({0, 9}, headline(), {conflict.note ? Color::Text : Color::Danger, 14, Face::Bold});
    double y = scene.paragraph({0, 24}, width, conflict.message + ".", {Color::Muted, 12}) + 14;
    double height = scene.room.height - y -
                    repairLine * (conflict.repairs.empty() ? 1 : conflict.repairs.size() + 2);
    Folding folding = Folding::plain(shape());
    std::vector<Rect> rooms =
        splitRoom({0, y, width, std::max(height, 240.0)}, conflict.moved > 0 ? 3 : 2,
                  std::clamp(double(folding.columns()) / folding.rows(), 0.8, 2.0));
    // Under narrow grids an attribute would be a column of scraps, so it gets the whole width.
    bool narrow = rooms.front().width < narrowestFooter;
    for (auto [part, room] : llvm::enumerate(rooms)) {
      Grid grid = part == Change ? changeGrid() : sideGrid(Part(part), view);
      grid.part = part;
      grid.room = {room.x, room.y, room.width, room.height - footer};
      if (narrow)
        widen(grid);
      PaintedGrid painted = paintGrid(scene, view, grid);
      if (view.focus() && view.focus()->part != Anchor)
        painted.mark(view.focus()->index[0], view.focus()->index[1]);
      Point below{room.x, painted.bounds.bottom() + 6};
      y = std::max(y, narrow && part != Change ? below.y
                                               : drawFooter(scene, Part(part), below, room.width));
    }
    if (narrow)
      for (Part part : {First, Second})
        y = drawSideLine(scene, part, y + 2);
    if (!conflict.repairs.empty())
      scene.text({0, y += repairLine}, "Repairs", {Color::Text, 13, Face::Bold});
    y += repairLine / 2;
    for (const ConflictRepair &repair : conflict.repairs)
      y = scene.paragraph({0, y + 2}, width, formatText("{0}: {1}.", repair.title, repair.cost),
                          {Color::Muted, 12});
  }

  Hint explain(const Hit &hit, const View &) override {
    if (hit.part == Anchor) {
      const ConflictSide &chosen = conflict.sides[hit.index[0]];
      return {chosen.attribute, chosen.anchorPrintedLine};
    }
    Indices element = elementUnder(hit, shape());
    Hint hint{indicesText(element) + (changes(element) ? " changes " : " keeps its ") +
              conflict.axis};
    for (const ConflictSide &each : conflict.sides)
      hint.text +=
          formatText("\n{0}: {1}", each.role, ownersInWords(each.layout, conflict.axis, element));
    for (int part : {First, Second, Change})
      if (part != hit.part)
        hint.counterparts.push_back({part, hit.index});
    return hint;
  }

  void click(const Hit &hit, View &view) override {
    if (hit.part < Change && conflict.axis != "tile")
      isolateNext(view, conflict.axis,
                  idsOf(side(Part(hit.part)), conflict.axis, elementUnder(hit, shape())));
    else
      Picture::click(hit, view);
  }

private:
  const Layout &side(Part part) const { return conflict.sides[part].layout; }
  const Indices &shape() const { return side(First).shape(); }

  bool changes(const Indices &element) const {
    return idsOf(side(First), conflict.axis, element) !=
           idsOf(side(Second), conflict.axis, element);
  }

  std::string headline() const {
    if (conflict.moved == 0)
      return "No element changes owner";
    return formatText("{0} of {1} elements change {2}", conflict.moved, conflict.elements,
                      conflict.level);
  }

  Grid sideGrid(Part part, const View &view) const {
    Grid grid = ownerGrid(side(part), conflict.axis, isolatedOn(view, conflict.axis));
    const ConflictSide &shown = conflict.sides[part];
    grid.title = shown.alias.empty() ? shown.role : shown.role + " " + shown.alias;
    // Where the owners agree, the order of their values is what there is to see.
    if (conflict.moved == 0 && conflict.axis == "lane") {
      const Digit &unit = side(part).axes().back().digits.back();
      Indices block = side(part).blockOf(conflict.axis);
      for (const Digit &digit : llvm::ArrayRef(&unit - (block.size() - 1), block.size()))
        block[digit.dimension] = digit.size;
      Grid::Blocks units = Folding::plain(shape()).blocksOf(block);
      units.label = grid.blocks.front().label;
      grid.blocks = {units};
    }
    return grid;
  }

  Grid changeGrid() const {
    Folding folding = Folding::plain(shape());
    Grid grid{.rows = folding.rows(), .columns = folding.columns(), .title = "Change of owner"};
    grid.rowAxis = "row";
    grid.columnAxis = "column";
    grid.fill = [=, this](int64_t row, int64_t column, int64_t) {
      return Color(changes(folding.indexAt(row, column)) ? Color::Danger : Color::Panel);
    };
    Indices block = side(First).blockOf(conflict.axis);
    for (auto [extent, other] : llvm::zip(block, side(Second).blockOf(conflict.axis)))
      extent = std::gcd(extent, other);
    grid.blocks = {folding.blocksOf(block)};
    grid.blocks.front().label = [=, this](int64_t row, int64_t column) {
      Indices element = folding.indexAt(row, column);
      auto ids = [&](Part part) { return ownersText(idsOf(side(part), conflict.axis, element)); };
      return changes(element) ? ids(First) + "→" + ids(Second) : "";
    };
    return grid;
  }

  /// Stretches the cells of a tall tile across its room.
  static void widen(Grid &grid) {
    Size margins = marginsOf(grid);
    double height = std::min((grid.room.height - margins.height) / grid.rows, grid.largestCell);
    grid.aspect = std::clamp((grid.room.width - margins.width) / grid.columns / height, 1.0, 3.0);
  }

  /// A side in the picture's whole width. One that has an alias leaves its attribute to the
  /// tooltip. Returns where it ends.
  double drawSideLine(Scene &scene, Part part, double top) const {
    const ConflictSide &shown = conflict.sides[part];
    bool isWhole = !shown.alias.empty() && shown.brief == shown.attribute;
    std::string text = formatText("{0} {1}{2}{3}", shown.role, isWhole ? shown.alias : shown.brief,
                                  shown.anchor.empty() ? "" : ", ", shown.anchor);
    double bottom = scene.paragraph({0, top}, scene.room.width, text, {Color::Accent, 12});
    scene.hit({0, top, scene.room.width, bottom - top}, {Anchor, {part}});
    return bottom;
  }

  /// Returns where it ends.
  double drawFooter(Scene &scene, Part part, Point corner, double width) const {
    if (part == Change) {
      paintLegend(scene, corner, width, {{Color::Danger, "moves"}, {Color::Panel, "stays"}});
      return corner.y + 20;
    }
    const ConflictSide &shown = conflict.sides[part];
    double top = scene.paragraph(corner, width, shown.brief, {Color::Text, 12});
    double bottom = scene.paragraph({corner.x, top}, width, shown.anchor, {Color::Accent, 12});
    scene.hit({corner.x, top, width, bottom - top}, {Anchor, {part}});
    return bottom;
  }

  Conflict conflict;
};

PictureRegistration<ConflictFigure, ConflictPicture> registration;

} // namespace
} // namespace tilescope::viz
