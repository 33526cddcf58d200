#include "core/text/targets/ShapedType.h"

#include "core/text/structure/Pieces.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {

std::optional<ShapedType> ShapedType::read(llvm::StringRef type) {
  auto [kind, inside] = type.trim().split('<');
  if (!inside.consume_back(">"))
    return std::nullopt;
  ShapedType result{kind, {}, {}, splitAtCommas(inside)};
  if (result.parameters.empty())
    return std::nullopt;
  llvm::StringRef &element = result.element = result.parameters.front();
  result.parameters.erase(result.parameters.begin());
  while (!element.empty() && llvm::isDigit(element.front())) {
    if (element.consumeInteger(10, result.shape.emplace_back()))
      return std::nullopt;
    element = element.ltrim();
    if (!element.consume_front("x"))
      return std::nullopt;
  }
  element = element.ltrim();
  if (element.empty() || llvm::StringRef("?*[").contains(element.front()))
    return std::nullopt;
  return result;
}

int64_t ShapedType::elementBits() const {
  llvm::StringRef width = element.drop_while(llvm::isAlpha);
  uint16_t bits = 0;
  return width.consumeInteger(10, bits) ? 64 : llvm::PowerOf2Ceil(std::max<int>(bits, 8));
}

} // namespace tilescope
