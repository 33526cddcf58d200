#include "core/engine/trace/Fingerprint.h"

#include "core/base/BlobStore.h"

#include "mlir/IR/DialectResourceBlobManager.h"

namespace tilescope {

/// A pass can change a resource's bytes without touching any op.
static size_t hashResources(mlir::MLIRContext &context) {
  size_t hash = 0;
  for (mlir::Dialect *dialect : context.getLoadedDialects())
    if (auto *owner = dialect->getRegisteredInterface<mlir::ResourceBlobManagerDialectInterface>())
      owner->getBlobManager().getBlobMap([&](const auto &entries) {
        for (const auto &entry : entries)
          if (const mlir::AsmResourceBlob *blob = entry.second.getBlob())
            hash += llvm::hash_combine(
                entry.first(), BlobId::of({blob->getData().data(), blob->getData().size()}).hash);
      });
  return hash;
}

// MLIR's OperationFingerPrint leaves out resources, and its SHA-1 is slow.
Fingerprint::Fingerprint(mlir::ModuleOp module) : hash(hashResources(*module.getContext())) {
  llvm::SmallVector<const void *, 32> parts;
  auto addValues = [&](mlir::ValueRange values) {
    for (mlir::Value value : values)
      parts.append({value.getAsOpaquePointer(), value.getType().getAsOpaquePointer()});
  };
  module->walk([&](mlir::Operation *op) {
    parts = {op->getBlock(), op->getName().getAsOpaquePointer(),
             op->getRawDictionaryAttrs().getAsOpaquePointer()};
    addValues(op->getResults());
    for (mlir::Value operand : op->getOperands())
      parts.push_back(operand.getAsOpaquePointer());
    llvm::append_range(parts, op->getSuccessors());
    for (mlir::Region &region : op->getRegions()) {
      parts.push_back(&region);
      for (mlir::Block &block : region) {
        parts.push_back(&block);
        addValues(block.getArguments());
      }
    }
    hash = llvm::hash_combine(hash, llvm::hash_combine_range(parts), op->hashProperties());
    ++ops;
  });
}

} // namespace tilescope
