#include "core/text/targets/triton/Tiles.h"

#include "core/base/Error.h"
#include "core/text/Scanner.h"
#include "core/text/targets/ShapedType.h"

#include "llvm/ADT/STLExtras.h"

namespace tilescope::triton {

llvm::StringRef unsliced(llvm::StringRef attribute) {
  for (AttributeFields fields(attribute); fields.kind() == "slice" && fields.has("parent");)
    fields = AttributeFields(attribute = fields.text("parent"));
  return attribute;
}

static std::string shortNameOf(llvm::StringRef attribute) {
  AttributeFields fields(attribute);
  if (fields.kind() == "slice" && fields.has("parent"))
    return "a slice of " + shortNameOf(unsliced(attribute));
  if (fields.kind() == "dot_op" && fields.has("parent"))
    return formatText("{0} of {1}", fields.text("opIdx") == "0" ? "A" : "B",
                      nameAt(fields.text("parent")));
  return nameAt(attribute).str();
}

std::string Tile::shortName() const { return shortNameOf(written); }

int64_t Tile::bytes() const {
  uint64_t count = elementBits / 8;
  for (int64_t extent : shape)
    count = std::min<uint64_t>(llvm::SaturatingMultiply<uint64_t>(count, extent), 1ULL << 40);
  return count;
}

Tile tileOf(llvm::StringRef attribute, const Indices &shape) {
  Tile tile{attribute.str(), attribute.str(), shape};
  tile.problem =
      llvm::toString(isShared(attribute) ? readShared(attribute, shape).moveInto(tile.shared)
                                         : readDistributed(attribute, shape).moveInto(tile.layout));
  if (tile.shared) {
    tile.layout = tile.shared->stored;
    tile.elementBits = tile.shared->elementBits ? tile.shared->elementBits : tile.elementBits;
  }
  return tile;
}

std::optional<Tile> readTile(llvm::StringRef type, llvm::StringRef written) {
  std::optional<ShapedType> shaped = ShapedType::read(type);
  if (!shaped || shaped->parameters.empty() || !shaped->parameters.front().starts_with("#"))
    return std::nullopt;
  llvm::StringRef attribute = shaped->parameters.front();
  Indices shape = shaped->shape;
  if (isShared(attribute)) {
    if (std::optional<Indices> whole = parseIndices(shaped->parameters.back()))
      shape = *whole;
    size_t rank = std::min(rankOfShared(attribute), shaped->shape.size());
    shape = llvm::ArrayRef(shape).take_back(rank);
  }
  Tile tile = tileOf(attribute, shape);
  tile.elementBits = shaped->elementBits();
  tile.sliced = llvm::ArrayRef(shaped->shape).take_back(shape.size()) != llvm::ArrayRef(shape);
  if (std::optional<ShapedType> own = ShapedType::read(written); own && !own->parameters.empty())
    tile.written = own->parameters.front();
  return tile;
}

} // namespace tilescope::triton
