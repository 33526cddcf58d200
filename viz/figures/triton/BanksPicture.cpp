// A tile beside the shared memory that holds it, 32 banks to a line. A colour is a group of columns
// of the tile. Rings show what one turn of an access wants, and bars how often it wants each bank.
#include "core/base/Error.h"
#include "core/model/figures/Banks.h"
#include "core/model/figures/ThreadFigures.h"
#include "viz/figures/Owners.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <set>

namespace tilescope::viz {
namespace {

enum Part { Tile, Memory, Bar };

class BanksPicture : public Picture {
public:
  explicit BanksPicture(SharedLayoutFigure data) : figure(std::move(data)) {
    Indices second = elementAt(figure.plain, 1).value_or(Indices{1});
    fast = llvm::find_if(second, [](int64_t step) { return step != 0; }) - second.begin();
    fast = std::min(fast, figure.plain.shape().size() - 1);
    group = std::max<int64_t>(128 / figure.elementBits, 1);
    // A swizzle may move less than 16 bytes together.
    if (figure.stored.stages.size() == 1)
      for (int64_t offset = 1; std::optional<Indices> element = elementAt(figure.stored, offset);
           offset *= 2)
        if (int64_t moved =
                (*element)[fast] ^ elementAt(figure.plain, offset).value_or(*element)[fast])
          group = std::min(group, moved & -moved);
  }

  std::vector<Control> controls() const override {
    constexpr int64_t mostTurns = 256;
    std::vector<Control> result;
    if (figure.stored != figure.plain)
      result.push_back({figure.remedy,
                        llvm::toUpper(figure.remedy.front()) + figure.remedy.substr(1),
                        Control::Toggle, 1});
    std::vector<std::string> titles;
    int64_t turns = 1;
    for (auto [index, access] : llvm::enumerate(figure.accesses)) {
      titles.push_back(access.title);
      turns = std::max(turns, conflictsOf(index, true).worst().turns());
    }
    if (titles.size() > 1)
      result.push_back(Control::choice("access", "Access", titles));
    if (turns > 1)
      result.push_back({"turn", "Turn", Control::Slider, 0, 0, std::min(turns, mostTurns) - 1});
    return result;
  }

  std::optional<Layout> layout(const View &view) override { return shown(view); }

  std::optional<Hit> hitOf(llvm::ArrayRef<int64_t> element, const View &) override {
    return Hit{Tile, Folding::plain(shape()).cellOf(element)};
  }

  void draw(Scene &scene, const View &view) override {
    constexpr double barsHeight = 86;
    double width = scene.room.width;
    Turn turn = turnOf(view);
    Page page = pageOf(view, turn);
    double y = drawHeading(scene, view, turn) + 12;
    double height = std::max(scene.room.height - y - barsHeight, 220.0), split = 0.4 * width;

    PaintedGrid tile = paintGrid(scene, view, tileGrid(view, turn, {0, y, split - 20, height}));
    PaintedGrid memory =
        paintGrid(scene, view, memoryGrid(view, turn, page, {split, y, width - split, height}));
    auto ring = [&](const Indices &first, int64_t length, Color color) {
      Indices cell = Folding::plain(shape()).cellOf(first);
      bool across = fast + 1 == shape().size();
      tile.mark(cell[0], cell[1], across ? 1 : length, across ? length : 1, color);
      int64_t word = wordOf(offsetOf(first, view));
      memory.mark(word / bankCount - page.first, word % bankCount, 1,
                  std::max<int64_t>(wordOf(length), 1), color);
    };
    // What the turn wants is lit anyway, so its rings give way to that of a pinned group.
    if (!view.pinned)
      for (const BankUse::Touch &touch : turn.touches)
        ring(touch.element, turn.length, Color::Text);
    if (std::optional<Indices> element =
            view.focus() ? elementOf(*view.focus(), view) : std::nullopt) {
      int64_t length = groupsAreAligned(view) ? std::min(group, shape()[fast]) : 1;
      (*element)[fast] -= (*element)[fast] % length;
      ring(*element, length, view.pinned ? Color::Text : Color::Accent);
    }
    if (!turn.touches.empty())
      drawBars(scene, memory, turn, barsHeight - 34);
  }

  Hint explain(const Hit &hit, const View &view) override {
    if (hit.part == Bar)
      return {formatText("This turn wants {0} of the words in bank {1}",
                         turnOf(view).words[hit.index[0]], hit.index[0])};
    std::optional<Indices> element = elementOf(hit, view);
    if (!element)
      return {"Padding"};
    int64_t offset = offsetOf(*element, view);
    return {.text = formatText("{0} is at offset {1}: byte {2}, in bank {3}", indicesText(*element),
                               offset, offset * figure.elementBits / 8, wordOf(offset) % bankCount),
            .element = *element};
  }

  /// An element stays pinned when other lines of memory come into view.
  void click(const Hit &hit, View &view) override {
    if (std::optional<Indices> element = elementOf(hit, view))
      Picture::click({Tile, Folding::plain(shape()).cellOf(*element)}, view);
  }

private:
  /// The lines of memory that are shown.
  struct Page {
    int64_t first = 0, lines = 0;
  };

  struct Turn {
    std::vector<BankUse::Touch> touches;
    std::array<int64_t, bankCount> words{};
    int64_t warp = 0, length = 1;
    /// The offsets of the vectors.
    std::set<int64_t> wanted;
  };

  const Indices &shape() const { return figure.plain.shape(); }
  bool remedied(const View &view) const {
    return figure.stored == figure.plain || view[figure.remedy];
  }
  const Layout &shown(const View &view) const {
    return remedied(view) ? figure.stored : figure.plain;
  }
  int64_t wordOf(int64_t offset) const { return offset * figure.elementBits / bankBits; }

  /// In the first block.
  static std::optional<Indices> elementAt(const Layout &layout, int64_t offset) {
    Indices position(layout.axes().size(), 0);
    position.back() = offset;
    return layout.elementAt(position);
  }
  int64_t offsetOf(const Indices &element, const View &view) const {
    return shown(view).firstOwnerOf(element).value_or(Indices{0}).back();
  }
  int64_t offsetAt(int64_t line, int64_t bank) const {
    return (line * bankCount + bank) * bankBits / figure.elementBits;
  }
  std::optional<Indices> elementOf(const Hit &hit, const View &view) const {
    if (hit.part == Bar)
      return std::nullopt;
    if (hit.part == Tile)
      return elementUnder(hit, shape());
    int64_t line = pageOf(view, turnOf(view)).first + hit.index[0];
    return elementAt(shown(view), offsetAt(line, hit.index[1]));
  }

  int64_t lineCount(const View &view) const {
    return std::max<int64_t>(wordOf(shown(view).extents().back()) - 1, 0) / bankCount + 1;
  }

  /// A large tile has too many lines to read. As many are shown as the turn reaches over, around
  /// the tile's element in focus or else around the turn.
  Page pageOf(const View &view, const Turn &turn) const {
    constexpr int64_t fewestLines = 32;
    int64_t lines = fewestLines, line = 0;
    if (!turn.wanted.empty()) {
      line = wordOf(*turn.wanted.begin()) / bankCount;
      while (line / lines != wordOf(*turn.wanted.rbegin()) / bankCount / lines)
        lines *= 2;
    }
    for (const std::optional<Hit> &hit : {view.pinned, view.hovered})
      if (hit && hit->part == Tile)
        line = wordOf(offsetOf(elementUnder(*hit, shape()), view)) / bankCount;
    int64_t first = line / lines * lines;
    return {first, std::min(lines, lineCount(view) - first)};
  }

  size_t accessOf(const View &view) const {
    return std::min<size_t>(view["access"], figure.accesses.size() - 1);
  }

  Turn turnOf(const View &view) const {
    if (figure.accesses.empty())
      return {};
    const BankUse &use = conflictsOf(accessOf(view), remedied(view)).worst();
    int64_t number = view["turn"] % use.turns();
    Turn turn{use.touchesOf(number), use.wordsOf(number), use.warpOf(number), use.vectorLength()};
    for (const BankUse::Touch &touch : turn.touches)
      turn.wanted.insert(touch.offset);
    return turn;
  }

  const BankConflicts &conflictsOf(size_t access, bool withRemedy) const {
    return conflicts
        .try_emplace({access, withRemedy}, figure.accesses[access],
                     withRemedy ? figure.stored : figure.plain, figure.elementBits)
        .first->second;
  }

  /// Returns where it ends.
  double drawHeading(Scene &scene, const View &view, const Turn &turn) {
    double width = scene.room.width;
    double y = scene.paragraph({0, 0}, width, figure.attribute, {Color::Text, 12, Face::Mono});
    if (turn.touches.empty())
      return y;
    size_t access = accessOf(view);
    const BankConflicts &found = conflictsOf(access, remedied(view));
    int64_t count = found.most();
    std::string verdict = found.countText();
    verdict.front() = llvm::toUpper(verdict.front());
    if (count)
      verdict += formatText(": {0} passes in place of one", count + 1);
    scene.text({0, y + 16}, verdict, {count ? Color::Danger : Color::Good, 14, Face::Bold});
    std::string words = formatText(
        "Access: {0}. In this turn, lanes {1} to {2} of warp {3} move {4} bytes each, in elements "
        "of {5} bits.",
        figure.accesses[access].title, turn.touches.front().lane, turn.touches.back().lane,
        turn.warp, found.worst().vectorBytes(), figure.elementBits);
    if (std::string lengths = found.lengthsText(); !lengths.empty())
      words += " " + lengths + ".";
    if (const Indices &origin = figure.accesses[access].origin; !origin.empty())
      words += formatText(" Its slice begins at {0}.", indicesText(origin));
    if (figure.accesses[access].adrift)
      words += " The IR does not say where its slice begins, so it is drawn in the corner.";
    if (figure.stored != figure.plain)
      words += formatText(" {0} the {1}: {2}.", remedied(view) ? "Without" : "With", figure.remedy,
                          conflictsOf(access, !remedied(view)).countText());
    if (shown(view).stages.size() == 1 && found.worst().collisions() != count)
      words += formatText(" Triton's own, coarser counter gives {0}.", found.worst().collisions());
    return scene.paragraph({0, y + 30}, width, words, {Color::Muted, 12});
  }

  Color colorOf(const Indices &element, int64_t offset, const Turn &turn) const {
    auto next = turn.wanted.upper_bound(offset);
    bool wanted = next != turn.wanted.begin() && offset - *std::prev(next) < turn.length;
    return Color::block(element[fast] / group).faded(wanted || turn.touches.empty() ? 1 : 0.16);
  }

  /// Where a row is eight groups, and so as long as a line, a group's number says all.
  bool numbersGroups() const {
    return shape().size() == 2 && fast == 1 && group * figure.elementBits == 128 &&
           shape()[fast] == 8 * group;
  }

  Grid tileGrid(const View &view, const Turn &turn, const Rect &room) const {
    Folding folding = Folding::plain(shape());
    Grid grid{.part = Tile,
              .room = room,
              .rows = folding.rows(),
              .columns = folding.columns(),
              .title = "The tile",
              .subtitle = shapeText(shape())};
    grid.rowAxis = "row";
    grid.columnAxis = "column";
    fillRoom(grid);
    grid.fill = [=, this, &view, &turn](int64_t row, int64_t column, int64_t) {
      Indices element = folding.indexAt(row, column);
      return colorOf(element, offsetOf(element, view), turn);
    };
    Indices block(shape().size(), 1);
    block[fast] = group;
    grid.blocks = {folding.blocksOf(block)};
    if (numbersGroups()) {
      grid.subtitle += ", 8 groups to a row";
      grid.blocks.front().label = [this](int64_t, int64_t column) {
        return std::to_string(column / group);
      };
    }
    return grid;
  }

  Grid memoryGrid(const View &view, const Turn &turn, const Page &page, const Rect &room) const {
    const Layout &layout = shown(view);
    Grid grid{.part = Memory,
              .room = room,
              .rows = page.lines,
              .columns = bankCount,
              .title = "Shared memory",
              .subtitle = page.lines == lineCount(view)
                              ? "128 bytes to a line"
                              : formatText("{0} of its {1} lines", page.lines, lineCount(view))};
    grid.rowAxis = "line";
    grid.columnAxis = "bank";
    grid.rowLabel = [&](int64_t row) { return std::to_string(page.first + row); };
    fillRoom(grid);
    grid.fill = [&, this](int64_t row, int64_t bank, int64_t) {
      int64_t offset = offsetAt(page.first + row, bank);
      std::optional<Indices> element = elementAt(layout, offset);
      return element ? colorOf(*element, offset, turn) : Color(Color::Padding);
    };
    int64_t words = groupsAreAligned(view) ? std::max<int64_t>(wordOf(group), 1) : 1;
    grid.blocks = {
        {1, words, [&, this](int64_t row, int64_t bank) -> std::string {
           std::optional<Indices> first = elementAt(layout, offsetAt(page.first + row, bank));
           if (!first)
             return "pad";
           return numbersGroups()
                      ? std::to_string((*first)[fast] / group)
                      : formatText("{0:$[,]}", llvm::make_range(first->begin(), first->end()));
         }}};
    return grid;
  }

  /// Padding may shift a group to any bank.
  bool groupsAreAligned(const View &view) const {
    if (shown(view).stages.size() == 1)
      return true;
    for (int64_t offset = group; std::optional<Indices> element = elementAt(figure.plain, offset);
         offset *= 2)
      if (offsetOf(*element, view) % group)
        return false;
    return true;
  }

  /// Cells need not be square here, and the banks should be as wide as they can.
  static void fillRoom(Grid &grid) {
    Size margins = marginsOf(grid);
    double height = std::min((grid.room.height - margins.height) / grid.rows, 32.0);
    grid.largestCell = height;
    grid.aspect = std::min((grid.room.width - margins.width) / grid.columns, 36.0) / height;
  }

  static void drawBars(Scene &scene, const PaintedGrid &memory, const Turn &turn, double height) {
    int64_t most = std::ranges::max(turn.words);
    double top = memory.bounds.bottom() + 10, unit = std::min(height / most, 9.0);
    for (auto [bank, words] : llvm::enumerate(turn.words)) {
      Rect column = memory.rectOf(0, bank);
      if (column.x < memory.frame.x - 0.5 || column.right() > memory.frame.right() + 0.5)
        continue;
      scene.fill({column.x + 1, top, column.width - 2, 1}, Color::Border);
      for (int64_t word = 0; word < words; ++word)
        scene.fill({column.x + 1, top + word * unit, column.width - 2, unit - (unit > 3)},
                   words > 1 ? Color::Danger : Color::Good);
      scene.hit({column.x, top, column.width, height}, {Bar, {int64_t(bank)}});
    }
    scene.text({memory.frame.x, top + unit * most + 12},
               formatText("Words that this turn wants of each bank: at most {0}", most),
               {Color::Muted, 11.5});
  }

  SharedLayoutFigure figure;
  /// The dimension along which memory runs, and how many of its elements have one colour.
  size_t fast = 0;
  int64_t group = 1;
  /// By access, and by whether the remedy is on.
  mutable std::map<std::pair<size_t, bool>, BankConflicts> conflicts;
};

PictureRegistration<SharedLayoutFigure, BanksPicture> registration;

Registered<PlaygroundExample> swizzled(
    {"Triton: swizzled shared memory",
     "#ttg.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>", "16x64"});
Registered<PlaygroundExample> padded({"Triton: padded shared memory",
                                      "#ttg.padded_shared<[64:+8] {order = [1, 0]}>", "16x64"});

} // namespace
} // namespace tilescope::viz
