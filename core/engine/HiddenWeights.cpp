#include "core/engine/HiddenWeights.h"

#include "core/model/Weights.h"

#include "llvm/ADT/StringExtras.h"
#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;

namespace tilescope {
namespace {

/// A marker is these bytes and then a `BlobId`. The printer shows it in hex digits: as a resource's
/// data, or as the name of a resource that has none.
constexpr llvm::StringLiteral markerStart = "\x7fTilescope's weights";
constexpr llvm::StringLiteral resourceOpening = "dense_resource<w";

std::string markerOf(BlobId id) {
  return markerStart.str().append(reinterpret_cast<const char *>(&id), sizeof id);
}

/// The attribute that holds the data of an op whose printer and verifier also take a resource.
std::optional<NamedAttribute> dataOf(Operation *op) {
  if (op->getNumOperands() > 0)
    return std::nullopt;
  StringRef key = llvm::StringSwitch<StringRef>(op->getName().getStringRef())
                      .Cases({"arith.constant", "llvm.mlir.constant", "llvm.mlir.global"}, "value")
                      .Case("ml_program.global", "value")
                      .Case("memref.global", "initial_value")
                      .Case("tosa.const", "values")
                      .Default("");
  Attribute data = key.empty() ? nullptr : op->getAttr(key);
  return isa_and_present<ElementsAttr>(data) ? std::optional(NamedAttribute(key, data))
                                             : std::nullopt;
}

AsmResourceBlob *blobOf(Attribute data) {
  auto resource = dyn_cast<DenseResourceElementsAttr>(data);
  return resource ? resource.getRawHandle().getBlob() : nullptr;
}

/// Empty unless `data` has enough to be set aside.
StringRef weightsOf(Attribute data) {
  ArrayRef<char> bytes;
  if (auto dense = dyn_cast<DenseIntOrFPElementsAttr>(data))
    bytes = dense.getRawData();
  else if (const AsmResourceBlob *blob = blobOf(data))
    bytes = blob->getData();
  return bytes.size() < leastWeightBytes ? StringRef() : StringRef(bytes.data(), bytes.size());
}

Attribute resourceNamed(const std::string &name, ShapedType type) {
  auto &owner = DenseResourceElementsHandle::getManagerInterface(type.getContext());
  auto *known = owner.getBlobManager().lookup(name);
  auto *builtin = type.getContext()->getLoadedDialect<BuiltinDialect>();
  return DenseResourceElementsAttr::get(type, known ? DenseResourceElementsHandle(known, builtin)
                                                    : owner.insert(name));
}

} // namespace

bool holdsWeights(Operation *root) {
  auto visit = [](Operation *op) {
    std::optional<NamedAttribute> data = dataOf(op);
    return data && !weightsOf(data->getValue()).empty() ? WalkResult::interrupt()
                                                        : WalkResult::advance();
  };
  return root->walk(visit).wasInterrupted();
}

HiddenWeights::HiddenWeights(Operation *root) {
  root->walk([&](Operation *op) {
    std::optional<NamedAttribute> data = dataOf(op);
    StringRef bytes = data ? weightsOf(data->getValue()) : "";
    std::optional<BlobId> id = bytes.empty() ? std::nullopt : BlobStore::shared().add(bytes);
    if (!id)
      return;
    std::string marker = markerOf(*id);
    if (AsmResourceBlob *blob = blobOf(data->getValue())) {
      AsmResourceBlob small = HeapAsmResourceBlob::allocateAndCopyWithAlign(
          {marker.data(), marker.size()}, blob->getDataAlignment());
      resources.emplace_back(blob, std::exchange(*blob, std::move(small)));
      return;
    }
    attributes.emplace_back(op, *data);
    op->setAttr(data->getName(),
                resourceNamed("w" + llvm::toHex(marker),
                              cast<ElementsAttr>(data->getValue()).getShapedType()));
  });
}

HiddenWeights::~HiddenWeights() {
  for (auto [op, data] : attributes)
    op->setAttr(data.getName(), data.getValue());
  for (auto &[place, blob] : resources)
    *place = std::move(blob);
}

std::string HiddenWeights::withStandIns(std::string printed) const {
  if (!attributes.empty() || !resources.empty()) {
    const std::string start = llvm::toHex(markerStart);
    std::string named;
    StringRef rest = printed;
    for (size_t at = 0; (at = rest.find(start)) != StringRef::npos;) {
      StringRef before = rest.take_front(at),
                digits = rest.substr(at + start.size(), 2 * sizeof(BlobId));
      rest = rest.substr(at + start.size() + digits.size());
      StandIn standIn;
      llvm::fromHex(digits).copy(reinterpret_cast<char *>(&standIn.id), sizeof(BlobId));
      bool isAttribute = before.consume_back(resourceOpening);
      named += before;
      named += isAttribute ? "dense<\"0x" + standIn.text() + "\"" : standIn.text();
    }
    printed = named + rest.str();
  }
  std::optional<std::string> shorter = tilescope::withStandIns(printed);
  return shorter ? std::move(*shorter) : std::move(printed);
}

} // namespace tilescope
