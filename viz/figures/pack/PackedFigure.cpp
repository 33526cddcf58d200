#include "viz/figures/pack/PackedFigure.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope::viz {

using Spot = PackedFigure::Spot;
using Pattern = PackedFigure::Pattern;

static std::string patternText(const Pattern &pattern) {
  auto word = [](std::optional<int64_t> index) { return index ? std::to_string(*index) : ":"; };
  return "[" + llvm::join(llvm::map_range(pattern, word), ", ") + "]";
}

Pattern PackedFigure::linked(const Spot &spot, size_t operand) const {
  const std::vector<uint32_t> &known = operands[spot.operand].chain.dimensions;
  Pattern pattern;
  for (uint32_t dimension : operands[operand].chain.dimensions)
    if (auto found = llvm::find(known, dimension); found != known.end())
      pattern.emplace_back(spot.element[found - known.begin()]);
    else
      pattern.emplace_back();
  return pattern;
}

Indices PackedFigure::firstLinked(const std::optional<Spot> &spot, size_t operand) const {
  Indices element(operands[operand].chain.dimensions.size(), 0);
  if (spot)
    for (auto [place, index] : llvm::zip(element, linked(*spot, operand)))
      place = index.value_or(0);
  return element;
}

bool PackedFigure::isPacked() const {
  return llvm::any_of(operands, [](const auto &each) { return each.levels.size() > 1; });
}

std::optional<Spot> PackedFigure::focusOf(const View &view) const {
  if (view.focus())
    return spotOf(*view.focus(), view);
  if (isPacked())
    return std::nullopt;
  Spot example{operands.size() - 1, operands.back().foldings.front().shape};
  for (int64_t &index : example.element)
    index /= 3;
  return example;
}

Indices PackedFigure::anchorOf(size_t operand, PackPart::Kind kind, const View &view) const {
  auto elsewhere = [&](const std::optional<Hit> &hit) {
    return hit && PackPart::of(hit->part).kind != kind ? hit : std::nullopt;
  };
  return firstLinked(
      focusOf({.hovered = elsewhere(view.hovered), .pinned = elsewhere(view.pinned)}), operand);
}

std::array<int64_t, 4> PackedFigure::lensOf(size_t operand, size_t level, const View &view) const {
  const PackedOperand &shown = operands[operand];
  bool shortLabels = cellText(shown.foldings.front().shape).size() <= 5;
  Indices size{std::min<int64_t>(4, shown.foldings[level].rows()),
               std::min<int64_t>(shortLabels ? 6 : 4, shown.foldings[level].columns())};
  Indices cell = shown.cellOf(level, anchorOf(operand, PackPart::Lens, view));
  return {std::min(cell[0] / size[0] * size[0], shown.foldings[level].rows() - size[0]),
          std::min(cell[1] / size[1] * size[1], shown.foldings[level].columns() - size[1]), size[0],
          size[1]};
}

std::pair<int64_t, int64_t> PackedFigure::stripOf(size_t operand, size_t level,
                                                  const View &view) const {
  const PackedOperand &shown = operands[operand];
  int64_t all = shown.sizeAt(level), count = std::min(shown.stripLength, all);
  int64_t first =
      shown.offsetOf(level, shown.firstFollowed(anchorOf(operand, PackPart::Strip, view)));
  return {std::clamp<int64_t>(first - count / 32, 0, all - count), count};
}

int64_t PackedFigure::shownLoad(size_t operand, const View &view) const {
  return operands[operand].loaded->firstOwnerOf(anchorOf(operand, PackPart::Holder, view))->front();
}

std::optional<Spot> PackedFigure::spotOf(const Hit &hit, const View &view) const {
  auto [index, level, kind] = PackPart::of(hit.part);
  const PackedOperand &operand = operands[index];
  int64_t row = hit.index[0], column = hit.index[1];
  std::optional<Indices> element;
  if (level >= operand.levels.size())
    return std::nullopt;
  if (kind == PackPart::Whole) {
    element = operand.elementAt(level, row, column);
  } else if (kind == PackPart::Lens) {
    std::array<int64_t, 4> lens = lensOf(index, level, view);
    element = operand.elementAt(level, lens[0] + row, lens[1] + column);
  } else if (kind == PackPart::Strip) {
    element = operand.elementAtOffset(level, stripOf(index, level, view).first + column);
  } else if (operand.loaded) {
    element = operand.heldAt(shownLoad(index, view), row, column);
  }
  return element ? std::optional(Spot{index, *element}) : std::nullopt;
}

std::string PackedFigure::feedText(const Spot &spot) const {
  auto term = [&](size_t i) { return operands[i].name() + patternText(linked(spot, i)); };
  return formatText(adjusted.figure.sumOfProducts ? "{0} += {1} · {2}"
                                                  : "{0} is fed by {1} and {2}",
                    term(2), term(0), term(1));
}

} // namespace tilescope::viz
