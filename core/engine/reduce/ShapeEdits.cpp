// The edits that shrink extents and ranks.
#include "core/engine/reduce/Edits.h"
#include "core/engine/reduce/Extents.h"
#include "core/engine/reduce/Function.h"

#include "llvm/ADT/StringExtras.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/AttrTypeSubElements.h"

#include <set>

using namespace mlir;

namespace tilescope {
namespace {

/// By the former extent.
using NewExtents = std::map<int64_t, int64_t>;

/// Which numbers of a program follow an extent that they equal.
enum class Numbers : uint8_t {
  /// Constants and loop bounds.
  Bounds,
  None,
  /// Also the offsets in affine maps, and whatever equals the last index, as in `63 - %i`.
  Indices
};

/// Factors and divisors are tile sizes more often than extents, so they stay.
AffineExpr withOffsets(AffineExpr index, llvm::function_ref<int64_t(int64_t)> changed) {
  if (auto offset = dyn_cast<AffineConstantExpr>(index)) {
    int64_t value = offset.getValue();
    return getAffineConstantExpr(value < 0 && value > INT64_MIN ? -changed(-value) : changed(value),
                                 index.getContext());
  }
  auto binary = dyn_cast<AffineBinaryOpExpr>(index);
  if (!binary)
    return index;
  bool adds = binary.getKind() == AffineExprKind::Add;
  return getAffineBinaryOpExpr(binary.getKind(), withOffsets(binary.getLHS(), changed),
                               adds ? withOffsets(binary.getRHS(), changed) : binary.getRHS());
}

void followInNumbers(ModuleOp module, NewExtents changes, Numbers which) {
  if (which == Numbers::Indices)
    for (auto [former, extent] : NewExtents(changes))
      if (former > 2)
        changes.try_emplace(former - 1, extent - 1);
  auto changed = [&](int64_t number) {
    return changes.contains(number) ? changes.at(number) : number;
  };
  module.walk([&](Operation *op) {
    if (auto loop = dyn_cast<affine::AffineForOp>(op);
        loop && loop.hasConstantUpperBound() && which == Numbers::Bounds)
      loop.setConstantUpperBound(changed(loop.getConstantUpperBound()));
    for (NamedAttribute attribute :
         isInScript(op) ? DictionaryAttr::get(op->getContext()) : op->getAttrDictionary()) {
      Attribute value = attribute.getValue();
      auto whole = dyn_cast<IntegerAttr>(value);
      auto many = dyn_cast<DenseIntElementsAttr>(value);
      auto bounds = dyn_cast<DenseI64ArrayAttr>(value);
      auto map = dyn_cast<AffineMapAttr>(value);
      if (map && which == Numbers::Indices)
        value = AffineMapAttr::get(AffineMap::get(
            map.getValue().getNumDims(), map.getValue().getNumSymbols(),
            llvm::map_to_vector(map.getValue().getResults(),
                                [&](AffineExpr index) { return withOffsets(index, changed); }),
            op->getContext()));
      else if (whole && whole.getType().isIndex() && op->hasTrait<OpTrait::ConstantLike>())
        value = IntegerAttr::get(whole.getType(), changed(whole.getInt()));
      else if (many && many.getElementType().isIndex())
        value = many.mapValues(many.getElementType(), [&](const APInt &each) {
          return APInt(each.getBitWidth(), changed(each.getSExtValue()), /*isSigned=*/true);
        });
      else if (bounds && attribute.getName().strref().contains("UpperBound"))
        value = DenseI64ArrayAttr::get(op->getContext(),
                                       llvm::map_to_vector(bounds.asArrayRef(), changed));
      op->setAttr(attribute.getName(), value);
    }
  });
}

void resizeByExtent(ModuleOp module, const NewExtents &changes, Numbers numbers) {
  Extents extents(module);
  std::map<unsigned, int64_t> wanted;
  for (auto [group, extent] : llvm::enumerate(extents.groups()))
    if (changes.contains(extent))
      wanted[group] = changes.at(extent);
  if (numbers != Numbers::None)
    followInNumbers(module, changes, numbers);
  extents.resize(wanted);
}

} // namespace

std::vector<int64_t> smallerSizes(int64_t size, ArrayRef<int64_t> tiles) {
  constexpr int64_t mostToCountDown = 9;
  std::set<int64_t> sizes{1, 2, 3, 4, 8, 16, 32, size / 2};
  if (size > 1 && size <= mostToCountDown)
    sizes.insert(size - 1);
  for (int64_t tile : tiles)
    sizes.insert({size % tile, tile, tile + 1, tile + size % tile});
  std::erase_if(sizes, [&](int64_t each) { return each < 1 || each >= size; });
  return {sizes.begin(), sizes.end()};
}

std::vector<int64_t> tilesOf(const Specimen &specimen) {
  constexpr size_t mostTiles = 4;
  llvm::SetVector<int64_t> tiles;
  for (const PassSpec &pass : specimen.passes)
    for (StringRef rest = pass.options; !(rest = rest.drop_until(llvm::isDigit)).empty();)
      if (int64_t number = 0; !rest.consumeInteger(10, number))
        tiles.insert(number);
      else
        rest = rest.drop_while(llvm::isDigit);
  specimen.module.get().walk([&](Operation *op) {
    for (NamedAttribute attribute : op->getAttrDictionary())
      if (auto sizes = dyn_cast<DenseI64ArrayAttr>(attribute.getValue());
          sizes && (isInScript(op) || attribute.getName().strref().contains("tiles")))
        tiles.insert_range(sizes.asArrayRef());
    for (Type type : op->getResultTypes())
      if (auto vector = dyn_cast<VectorType>(type))
        tiles.insert_range(vector.getShape());
  });
  tiles.remove_if([](int64_t tile) { return tile < 2 || tile > INT32_MAX; });
  return tiles.getArrayRef().take_front(mostTiles).vec();
}

Edits extentEdits(Specimen &specimen) {
  ModuleOp module = *specimen.module;
  std::vector<int64_t> tiles = tilesOf(specimen), groups = Extents(module).groups().vec();
  std::set<int64_t, std::greater<>> distinct(groups.begin(), groups.end());
  std::erase_if(distinct, [](int64_t extent) { return extent < 2; });

  Edits edits;
  auto byExtent = [&](const NewExtents &changes) {
    for (Numbers numbers : {Numbers::Bounds, Numbers::None, Numbers::Indices})
      edits.emplace_back([=] { resizeByExtent(module, changes, numbers); });
  };
  auto forAll = [&](llvm::function_ref<int64_t(int64_t)> smaller) {
    NewExtents changes;
    for (int64_t extent : distinct)
      changes[extent] = std::min(extent, smaller(extent));
    byExtent(changes);
  };
  for (int64_t most : {1, 2})
    forAll([&](int64_t) { return most; });
  for (int64_t tile : tiles)
    forAll([&](int64_t extent) { return tile + extent % tile; });
  for (int64_t extent : distinct)
    for (int64_t size : smallerSizes(extent, tiles))
      byExtent({{extent, size}});
  for (auto [group, extent] : llvm::enumerate(groups))
    for (int64_t size : smallerSizes(extent, tiles))
      edits.emplace_back([module, wanted = std::map<unsigned, int64_t>{{group, size}}] {
        Extents(module).resize(wanted);
      });
  return edits;
}

Edits rankEdits(Specimen &specimen) {
  ModuleOp module = *specimen.module;
  Extents extents(module);
  Edits edits;
  for (unsigned group = 0; group < extents.groups().size(); ++group)
    if (extents.groups()[group] == 1)
      edits.emplace_back([=] { Extents(module).drop(group); });
  return edits;
}

} // namespace tilescope
