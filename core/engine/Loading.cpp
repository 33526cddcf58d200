#include "core/engine/Loading.h"

#include "core/base/Error.h"
#include "core/model/Weights.h"

#include "llvm/Support/SourceMgr.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Threading.h"
#include "mlir/Parser/Parser.h"

namespace tilescope {

llvm::Expected<LoadedModule> loadModule(mlir::MLIRContext &context, const Source &source,
                                        const DiagnosticCollector::Sink &sink) {
  auto buffers = std::make_shared<llvm::SourceMgr>();
  buffers->AddNewSourceBuffer(withWeights(source.bytes, source.name), {});

  LoadedModule loaded;
  mlir::FallbackAsmResourceMap otherToolsResources;
  mlir::ParserConfig config(&context, /*verifyAfterParse=*/true, &otherToolsResources);
  config.attachResourceParser("mlir_reproducer", [&](mlir::AsmParsedResourceEntry &entry) {
    if (entry.getKey() != "pipeline")
      return mlir::success();
    mlir::FailureOr<std::string> pipeline = entry.parseAsString();
    loaded.reproducerPipeline = pipeline.value_or("");
    return mlir::LogicalResult(pipeline);
  });

  DiagnosticCollector collector(&context, &source, sink);
  loaded.module = mlir::parseSourceFile<mlir::ModuleOp>(buffers, config);
  if (!loaded.module)
    return makeError("cannot load {0}\n{1}", source.name, collector.errors());
  return loaded;
}

static mlir::Operation *cloneWithUseOrder(mlir::Operation *root) {
  mlir::IRMapping mapping;
  mlir::Operation *copy = root->clone(mapping);
  // Setting an operand moves it to the front of its value's list of uses.
  llvm::SmallVector<mlir::OpOperand *> uses;
  auto copyUseOrder = [&](mlir::Value value) {
    if (value.use_empty() || value.hasOneUse())
      return;
    uses.clear();
    llvm::append_range(uses, llvm::make_pointer_range(value.getUses()));
    mlir::Value copied = mapping.lookup(value);
    for (mlir::OpOperand *use : llvm::reverse(uses))
      mapping.lookup(use->getOwner())->setOperand(use->getOperandNumber(), copied);
  };
  root->walk([&](mlir::Block *block) {
    llvm::for_each(block->getArguments(), copyUseOrder);
    for (mlir::Operation &op : *block)
      llvm::for_each(op.getResults(), copyUseOrder);
    auto branches = llvm::to_vector(llvm::make_pointer_range(block->getUses()));
    for (mlir::BlockOperand *use : llvm::reverse(branches))
      mapping.lookup(use->getOwner())->setSuccessor(mapping.lookup(block), use->getOperandNumber());
  });
  return copy;
}

mlir::OwningOpRef<mlir::ModuleOp> copyExactly(mlir::ModuleOp module) {
  // Functions share no values, and the small mapping of one stays in the cache.
  if (llvm::any_of(module.getOps(), [](mlir::Operation &op) { return op.getNumResults() > 0; }))
    return mlir::cast<mlir::ModuleOp>(cloneWithUseOrder(module));
  mlir::OwningOpRef<mlir::ModuleOp> copy = module.cloneWithoutRegions();
  mlir::Block &body = copy->getBodyRegion().emplaceBlock();
  auto ops = llvm::to_vector(llvm::make_pointer_range(module.getOps()));
  mlir::parallelForEach(module.getContext(), ops,
                        [](mlir::Operation *&op) { op = cloneWithUseOrder(op); });
  for (mlir::Operation *op : ops)
    body.push_back(op);
  return copy;
}

} // namespace tilescope
