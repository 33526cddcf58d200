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

int64_t PackedFigure::shownLoad(size_t operand, const View &view) const {
  bool onHolder = view.hovered && view.hovered->part % levelsPerOperand == holderLevel;
  const std::optional<Hit> &hit = onHolder ? view.pinned : view.focus();
  std::optional<Spot> spot = hit ? spotOf(*hit, view) : std::nullopt;
  return operands[operand].loaded->firstOwnerOf(firstLinked(spot, operand))->front();
}

std::optional<Spot> PackedFigure::spotOf(const Hit &hit, const View &view) const {
  size_t index = hit.part / levelsPerOperand, level = hit.part % levelsPerOperand;
  const PackedOperand &operand = operands[index];
  std::optional<Indices> element;
  if (level == holderLevel && operand.loaded)
    element = operand.heldAt(shownLoad(index, view), hit.index[0], hit.index[1]);
  else if (level < operand.levels.size())
    element = operand.elementAt(level, hit.index[0], hit.index[1]);
  return element ? std::optional(Spot{index, *element}) : std::nullopt;
}

std::string PackedFigure::feedText(const Spot &spot) const {
  auto term = [&](size_t i) { return operands[i].name() + patternText(linked(spot, i)); };
  return formatText(adjusted.figure.sumOfProducts ? "{0} += {1} · {2}"
                                                  : "{0} is fed by {1} and {2}",
                    term(2), term(0), term(1));
}

} // namespace tilescope::viz
