// The edits that remove whole ops.
#include "core/engine/Diagnostics.h"
#include "core/engine/execute/Lowering.h"
#include "core/engine/reduce/Edits.h"
#include "core/engine/reduce/Surgery.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace tilescope {
namespace {

bool endsBlock(Operation *op) {
  return op->mightHaveTrait<OpTrait::IsTerminator>() && op == &op->getBlock()->back() &&
         !op->getParentOp()->hasTrait<OpTrait::NoTerminator>();
}

/// `ops`, which share a block, with the ops there that feed them or that they feed, in order.
SmallVector<Operation *> withNeighbours(ArrayRef<Operation *> ops, bool users) {
  Block *block = ops.front()->getBlock();
  llvm::SetVector<Operation *> found(ops.begin(), ops.end());
  for (Operation *op : ops) {
    op->walk([&](Operation *inner) {
      for (Value operand : inner->getOperands())
        if (operand.getDefiningOp() && operand.getParentBlock() == block)
          found.insert(operand.getDefiningOp());
    });
    for (Operation *user : op->getUsers())
      if (Operation *outer = block->findAncestorOpInBlock(*user);
          users && outer && !endsBlock(outer))
        found.insert(outer);
  }
  SmallVector<Operation *> sorted = found.takeVector();
  llvm::sort(sorted, [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
  return sorted;
}

void takeBranch(ModuleOp module, BranchOpInterface branch, unsigned successor) {
  IRRewriter rewriter(branch);
  ValueRange passed = branch.getSuccessorOperands(successor).getForwardedOperands();
  Block *target = branch->getSuccessor(successor);
  MutableArrayRef<Region> regions = branch->getParentOp()->getRegions();
  if (isa<LLVM::LLVMDialect>(branch->getDialect()))
    LLVM::BrOp::create(rewriter, branch.getLoc(), passed, target);
  else if (isa<cf::ControlFlowDialect>(branch->getDialect()))
    cf::BranchOp::create(rewriter, branch.getLoc(), target, passed);
  else
    return;
  branch.erase();
  std::ignore = eraseUnreachableBlocks(rewriter, regions);
}

void joinBlocks(BranchOpInterface branch) {
  IRRewriter rewriter(branch);
  SmallVector<Value> passed(branch.getSuccessorOperands(0).getForwardedOperands());
  Block *from = branch->getBlock(), *to = branch->getSuccessor(0);
  branch.erase();
  rewriter.mergeBlocks(to, from, passed);
}

} // namespace

Edits sliceEdits(Specimen &specimen, ArrayRef<uint32_t> lines) {
  constexpr size_t mostSuspects = 3;
  ModuleOp module = *specimen.module;
  SmallVector<Operation *> suspects;
  for (uint32_t line : lines)
    module.walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (!Function::around(op) || endsBlock(op) || sourcePosition(op->getLoc()).line != line)
        return WalkResult::advance();
      if (suspects.size() < mostSuspects && !llvm::is_contained(suspects, op))
        suspects.push_back(op);
      return WalkResult::skip();
    });

  Edits edits;
  auto keep = [&](const SmallVector<Operation *> &ops) {
    edits.emplace_back([=] { isolate(module, ops); });
  };
  for (Operation *suspect : suspects) {
    Operation *outermost = suspect;
    for (Operation *op = suspect; !Function::of(op); op = op->getParentOp())
      keep({outermost = op});
    SmallVector<Operation *> near = withNeighbours(outermost, /*users=*/true);
    keep(withNeighbours(outermost, /*users=*/false));
    keep(near);
    keep(withNeighbours(withNeighbours(near, /*users=*/true), /*users=*/true));
  }
  return edits;
}

std::vector<Operation *> opsAtDepth(ModuleOp module, unsigned depth) {
  std::vector<Operation *> ops{module};
  for (unsigned level = 0; level <= depth; ++level)
    for (Operation *parent : std::exchange(ops, {}))
      for (Region &region : parent->getRegions())
        for (Operation &op : region.getOps())
          if (!endsBlock(&op))
            ops.push_back(&op);
  return ops;
}

Edits cutEdits(Specimen &specimen, unsigned depth, size_t count) {
  ModuleOp module = *specimen.module;
  std::vector<Operation *> ops = opsAtDepth(module, depth);
  // From the end, since an op without users goes most easily.
  Edits edits;
  for (ArrayRef left(ops); !left.empty(); left = left.drop_back(std::min(count, left.size())))
    edits.emplace_back(
        [module, chunk = left.take_back(count).vec()] { cutOut(module, chunk, Filler::Argument); });
  return edits;
}

Edits bypassEdits(Specimen &specimen) {
  ModuleOp module = *specimen.module;
  Edits edits;
  llvm::DenseMap<std::pair<Block *, Attribute>, Value> constants;
  module.walk([&](Operation *op) {
    if (op->getNumResults() == 0 || op->use_empty())
      return;
    Value result = op->getResult(0);
    llvm::SetVector<Value> others(op->operand_begin(), op->operand_end());
    bool isConstant = op->hasTrait<OpTrait::ConstantLike>();
    if (Value twin = isConstant
                         ? constants.try_emplace({op->getBlock(), op->getAttrDictionary()}, result)
                               .first->second
                         : result;
        twin != result)
      others.insert(twin);
    for (Value operand : others)
      if (operand.getType() == result.getType())
        edits.emplace_back([=]() mutable {
          result.replaceAllUsesWith(operand);
          cutOut(module, op, Filler::Constant);
        });
    if (!isInScript(op) && !isConstant)
      edits.emplace_back([=] { cutOut(module, op, Filler::Constant); });
  });
  return edits;
}

Edits controlEdits(Specimen &specimen) {
  ModuleOp module = *specimen.module;
  Edits edits;
  module.getBody()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (auto branch = dyn_cast<BranchOpInterface>(op)) {
      unsigned ways = op->getNumSuccessors();
      for (unsigned successor = 0; ways > 1 && successor < ways; ++successor)
        edits.emplace_back([=] { takeBranch(module, branch, successor); });
      if (ways == 1 && op->getSuccessor(0)->getSinglePredecessor() == op->getBlock())
        edits.emplace_back([=] { joinBlocks(branch); });
    }
    if (isa<FunctionOpInterface>(op) || Function::of(op))
      return;
    for (unsigned region = 0; region < op->getNumRegions(); ++region)
      if (op->getRegion(region).hasOneBlock())
        for (Filler filler : {Filler::Argument, Filler::Constant})
          edits.emplace_back([=] { unwrap(module, op, region, filler); });
  });
  return edits;
}

Edits tidyEdits(Specimen &specimen) {
  ModuleOp module = *specimen.module;
  Edits edits;
  for (const std::vector<std::string> &passes : std::initializer_list<std::vector<std::string>>{
           {"cse"}, {"inline{default-pipeline=}", "symbol-dce"}, {"canonicalize"}})
    edits.emplace_back([=] { llvm::consumeError(runPasses(module, passes)); });
  return edits;
}

} // namespace tilescope
