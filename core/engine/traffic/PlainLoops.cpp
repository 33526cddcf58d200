#include "core/engine/traffic/PlainLoops.h"

#include "core/base/Error.h"
#include "core/engine/execute/Lowering.h"
#include "core/engine/traffic/Probe.h"
#include "passes/common/Search.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Linalg/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/Transforms/Transforms.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;

namespace tilescope::traffic {
namespace {

/// On the loops of a structured op: their variable's name, and what they do.
constexpr StringLiteral variableAttribute = "tilescope.variable", opAttribute = "tilescope.op";

std::string dimensionName(linalg::LinalgOp op, unsigned dimension) {
  FailureOr<linalg::ContractionDimensions> roles = linalg::inferContractionDims(op);
  if (succeeded(roles))
    for (auto [name, dimensions] :
         {std::pair("m", roles->m), std::pair("n", roles->n), std::pair("k", roles->k)})
      if (auto *found = llvm::find(dimensions, dimension); found != dimensions.end())
        return dimensions.size() == 1 ? name : name + std::to_string(found - dimensions.begin());
  return formatText("d{0}", dimension);
}

/// An op that cannot be spelled out stays, and is later named as one that was not counted.
void expand(linalg::LinalgOp op, StringRef title) {
  if (!op.hasPureBufferSemantics())
    return;
  IRRewriter rewriter(op);
  Operation *before = op->getPrevNode();
  FailureOr<linalg::LinalgLoops> loops = linalg::linalgOpToLoops(rewriter, op);
  if (failed(loops))
    return;
  for (auto [dimension, loop] : llvm::enumerate(*loops)) {
    loop->setAttr(variableAttribute, rewriter.getStringAttr(dimensionName(op, dimension)));
    loop->setAttr(opAttribute, rewriter.getStringAttr(title));
  }
  // Each operand has been loaded, also an output that is only written.
  SmallVector<Operation *> unused;
  for (Operation *made = op->getPrevNode(); made != before; made = made->getPrevNode())
    made->walk([&](memref::LoadOp load) {
      if (load->use_empty())
        unused.push_back(load);
    });
  for (Operation *load : unused)
    load->erase();
  op->erase();
}

bool isStrided(Value value) {
  auto type = dyn_cast<MemRefType>(value.getType());
  return type && type.isStrided();
}

/// Bufferization copies a slice onto itself where it works in place, and leaves it to later passes
/// to drop that copy.
void expandCopy(memref::CopyOp copy, bool byBufferization) {
  if (!isStrided(copy.getSource()) || !isStrided(copy.getTarget()))
    return;
  Probe builder(copy);
  if (byBufferization) {
    Value differ = arith::CmpIOp::create(builder, arith::CmpIPredicate::ne,
                                         builder.addressOf(copy.getSource()),
                                         builder.addressOf(copy.getTarget()));
    builder.setInsertionPointToStart(scf::IfOp::create(builder, differ).thenBlock());
  }
  expand(linalg::makeMemRefCopyOp(builder, copy.getLoc(), copy.getSource(), copy.getTarget()),
         "copy");
  copy.erase();
}

/// The stock pass would also fold other ops, and so drop the bounds checks of scalable transfers.
llvm::Error lowerAffineOps(ModuleOp module) {
  ConversionTarget target(*module.getContext());
  target.markUnknownOpDynamicallyLegal([](Operation *op) {
    return !isa_and_nonnull<affine::AffineDialect>(op->getDialect()) ||
           isa<affine::AffineDelinearizeIndexOp, affine::AffineLinearizeIndexOp>(op);
  });
  RewritePatternSet patterns(module.getContext());
  populateAffineToStdConversionPatterns(patterns);
  populateAffineToVectorConversionPatterns(patterns);
  if (failed(applyPartialConversion(module, target, std::move(patterns))))
    return makeError("its affine ops cannot be lowered");
  return llvm::Error::success();
}

/// One that stays is played as a single loop.
void serializeParallelLoops(ModuleOp module) {
  IRRewriter rewriter(module.getContext());
  for (auto forall : collect<scf::ForallOp>(module))
    if (forall.getOutputs().empty())
      (void)scf::forallToForLoop(rewriter, forall);
  for (auto parallel : collect<scf::ParallelOp>(module))
    (void)scf::parallelForToNestedFors(rewriter, parallel);
}

} // namespace

llvm::Expected<bool> lowerToPlainLoops(ModuleOp module, const Origins &origins) {
  bool hasTensors = holdsType(module, llvm::IsaPred<TensorType>);
  if (llvm::Error error = bufferize(module))
    return error;
  module.getContext()->loadDialect<affine::AffineDialect, linalg::LinalgDialect>();
  for (auto op : collect<linalg::LinalgOp>(module))
    expand(op, origins.of(op).op);
  for (auto copy : collect<memref::CopyOp>(module))
    expandCopy(copy, origins.of(copy).op != memref::CopyOp::getOperationName());
  if (llvm::Error error = lowerAffineOps(module))
    return error;
  serializeParallelLoops(module);
  return hasTensors;
}

TracedLoop nameLoop(Operation *loop, const Origins &origins) {
  const Origins::Origin &origin = origins.of(loop);
  if (auto variable = loop->getAttrOfType<StringAttr>(variableAttribute))
    return {variable.str(), loop->getAttrOfType<StringAttr>(opAttribute).str(), origin.printedLine};
  size_t dimension = 0;
  for (Operation *outer = loop->getParentOp(); &origins.of(outer) == &origin && origin.printedLine;
       outer = outer->getParentOp())
    ++dimension;
  if (dimension >= origin.variables.size())
    return {"turn", origin.op, origin.printedLine, {}, /*onDevice=*/false, /*hasVariable=*/false};
  return {origin.variables[dimension], origin.op, origin.printedLine};
}

} // namespace tilescope::traffic
