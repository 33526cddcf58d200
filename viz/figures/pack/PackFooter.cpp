#include "viz/figures/pack/PackedFigure.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope::viz {
namespace {

using Spot = PackedFigure::Spot;

constexpr double gap = 20, wordHeight = 62;

size_t operandsInVnni(const PackedFigure &figure) {
  return llvm::count_if(figure.operands, [](const auto &each) { return vnniFactor(each.chain); });
}

std::vector<LegendEntry> legendOf(llvm::ArrayRef<PackedOperand> operands,
                                  llvm::ArrayRef<int64_t> spans) {
  std::vector<LegendEntry> entries;
  bool grouped = false, striped = false, packed = false;
  std::optional<std::string> padding;
  for (auto [operand, span] : llvm::zip(operands, spans)) {
    packed |= operand.levels.size() > 1;
    grouped |= operand.groupsBlocks(span);
    striped |= span == 1 && operand.levels.size() > 1;
    if (operand.hasPadding() && padding.value_or("").empty())
      padding = operand.chain.padding;
  }
  Color block = operands.size() == 1 ? Color::block(0) : Color::operand(0);
  if (packed)
    entries.push_back({block, grouped ? "a group of blocks" : "a block"});
  if (striped)
    entries.push_back(
        {block.faded(0.6), operands.size() > 1 && vnniFactor(operands.front().chain) ? "odd k"
                           : operands.front().stripesColumns() ? "odd columns of the source"
                                                               : "odd rows of the source"});
  if (padding)
    entries.push_back({Color::Padding, padding->empty() ? "padding" : "padding: " + *padding});
  return entries;
}

/// The values that share a 32-bit word, for each operand in VNNI layout.
double paintWords(Scene &scene, const Rect &room, const PackedFigure &figure,
                  const std::optional<Spot> &spot) {
  const std::vector<PackedOperand> &operands = figure.operands;
  size_t count = operandsInVnni(figure);
  double width = std::min((room.width + gap) / count - gap, 420.0), x = room.x;
  for (auto [index, operand] : llvm::enumerate(operands)) {
    Indices own = figure.firstLinked(spot, index);
    std::vector<std::optional<Indices>> word = operand.wordOf(own);
    if (word.empty())
      continue;
    TextStyle title{Color::Text, 12, Face::Bold};
    scene.text({x, room.y + 7},
               elided("One 32-bit word of " + operand.levels.back().name, width, title), title);
    for (auto [field, element] : llvm::enumerate(word)) {
      Rect box{x + field * width / word.size(), room.y + 18, width / word.size() - 2, 22};
      Color fill =
          element ? operand.colorOf(*element, 1).faded(field % 2 ? 0.55 : 1) : Color::Padding;
      scene.add(Box{box, fill,
                    spot && spot->operand == index && element == own ? Color::Text : Color::None, 2,
                    3});
      TextStyle label{fill.ink(), 11, Face::Mono, Align::Center};
      scene.text(box.center(), elided(element ? cellText(*element) : "·", box.width, label), label);
      uint32_t bits = operand.chain.elementBits;
      scene.text({box.center().x, box.bottom() + 9},
                 formatText("{2}{0}–{1}", field * bits, (field + 1) * bits - 1,
                            box.width > 56 ? "bits " : ""),
                 {Color::Muted, 10, Face::Sans, Align::Center});
    }
    x += width + gap;
  }
  return room.bottom();
}

void paintCaption(Scene &scene, double y, const PackedFigure &figure,
                  const std::optional<Spot> &spot, bool strips) {
  const std::vector<PackedOperand> &operands = figure.operands;
  double width = scene.room.width;
  if (figure.adjusted.whatIf)
    y = scene.paragraph({0, y}, width, "What if: these settings differ from the IR.",
                        {Color::Warning});
  if (strips && (!spot || !figure.isPacked()))
    y = scene.paragraph({0, y}, width,
                        "A strip is memory in address order, over its cache lines of 64 bytes.",
                        {Color::Muted, 12});
  if (!spot)
    return;
  TextStyle code{Color::Text, 11, Face::Mono};
  if (operands.size() > 1)
    y = scene.paragraph({0, y}, width, figure.feedText(*spot), code);
  bool roomy = operands.size() == 1 || scene.room.height >= 600;
  if (operands[spot->operand].levels.size() > 1 && roomy)
    scene.paragraph({0, y}, width, llvm::join(operands[spot->operand].trail(spot->element), " → "),
                    code);
}

} // namespace

double footerHeight(const PackedFigure &figure, Size room) {
  double height = 0;
  for (auto [index, operand] : llvm::enumerate(figure.operands)) {
    Spot last{index, operand.foldings.front().shape};
    for (int64_t &place : last.element)
      --place;
    Scene unseen(room, {-1e9, -1e9, 0, 0});
    paintFooter(unseen, 0, figure, last, {1, 1, 1}, true);
    height = std::max(height, unseen.extent().height);
  }
  return height + 2;
}

void paintFooter(Scene &scene, double y, const PackedFigure &figure,
                 const std::optional<Spot> &spot, llvm::ArrayRef<int64_t> spans, bool strips) {
  y = paintLegend(scene, {0, y + 6}, scene.room.width, legendOf(figure.operands, spans));
  // A lone tensor's lens shows the same words, so in little room its grids come first.
  if (operandsInVnni(figure) && (figure.operands.size() > 1 || scene.room.height >= 580))
    y = paintWords(scene, {0, y + 6, scene.room.width, wordHeight}, figure, spot);
  paintCaption(scene, y, figure, spot, strips);
}

} // namespace tilescope::viz
