#include "passes/amx/Staging.h"
#include "passes/amx/TileMemory.h"
#include "passes/common/Search.h"
#include "passes/common/TilePass.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tilescope {
namespace {

/// How many ops back a load or a store looks for its like. It keeps long blocks linear.
constexpr int lookBack = 512;
/// More accumulators than this would be spilled, which costs more than loading and storing them.
constexpr int mostCarried = 6;

/// The nearest earlier load or store of the same tile in the block, or null.
Operation *previousAccess(Operation *op) {
  TileAccess access = *TileAccess::of(op);
  op = op->getPrevNode();
  for (int seen = 0; op && seen < lookBack; op = op->getPrevNode(), ++seen)
    if (std::optional<TileAccess> other = TileAccess::of(op); other && other->sameAs(access))
      return op;
  return nullptr;
}

auto opsBetween(Operation *first, Operation *last) {
  return llvm::make_pointer_range(llvm::make_range(++first->getIterator(), last->getIterator()));
}

llvm::Error reuseTile(amx::TileLoadOp load, PatternRewriter &rewriter) {
  Operation *earlier = previousAccess(load);
  for (Operation *op : opsBetween(earlier, load))
    if (TileAccess::of(load)->mayBeWrittenBy(op))
      return makeError("a {0} may have changed the tile since it was last in a register",
                       op->getName());
  auto store = dyn_cast<amx::TileStoreOp>(earlier);
  Value tile = store ? Value(store.getVal()) : earlier->getResult(0);
  for (Operation *user : load->getUsers())
    if (llvm::is_contained(user->getOperands(), tile))
      return makeError("{0} takes the tile twice, and needs it in two registers", user->getName());
  replaceAndPrune(rewriter, load, tile);
  return llvm::Error::success();
}

llvm::Error dropOverwrittenStore(amx::TileStoreOp store, PatternRewriter &rewriter) {
  Operation *earlier = previousAccess(store);
  for (Operation *op : opsBetween(earlier, store))
    if (TileAccess::of(store)->mayBeTouchedBy(op))
      return makeError("a {0} may use what the earlier store wrote", op->getName());
  replaceAndPrune(rewriter, earlier, {});
  return llvm::Error::success();
}

/// Adds the ops in `loop` that compute `value` to `ops`. False where it may vary with the
/// iteration.
bool collectInvariant(scf::ForOp loop, Value value, SetVector<Operation *> &ops) {
  Operation *source = value.getDefiningOp();
  if (loop.isDefinedOutsideOfLoop(value) || ops.contains(source))
    return true;
  if (!source || !isPure(source) || source->getNumRegions() != 0 ||
      !llvm::all_of(source->getOperands(),
                    [&](Value operand) { return collectInvariant(loop, operand, ops); }))
    return false;
  ops.insert(source);
  return true;
}

/// A loop that may never run must not touch memory either, so it is put under a condition.
void guardIfPerhapsEmpty(RewriterBase &rewriter, scf::ForOp loop) {
  std::optional<APInt> trips = loop.getStaticTripCount();
  auto guard = dyn_cast<scf::IfOp>(loop->getParentOp());
  auto test = guard ? guard.getCondition().getDefiningOp<arith::CmpIOp>() : nullptr;
  auto less = loop.getUnsignedCmp() ? arith::CmpIPredicate::ult : arith::CmpIPredicate::slt;
  if ((trips && !trips->isZero()) ||
      (test && loop->getBlock() == guard.thenBlock() && test.getPredicate() == less &&
       test.getLhs() == loop.getLowerBound() && test.getRhs() == loop.getUpperBound()))
    return;
  Location loc = loop.getLoc();
  rewriter.setInsertionPoint(loop);
  Value runs =
      arith::CmpIOp::create(rewriter, loc, less, loop.getLowerBound(), loop.getUpperBound());
  guard = scf::IfOp::create(rewriter, loc, loop.getResultTypes(), runs, true,
                            loop.getNumResults() != 0);
  rewriter.replaceAllOpUsesWith(loop, guard);
  rewriter.moveOpBefore(loop, guard.thenBlock(), guard.thenBlock()->end());
  rewriter.setInsertionPointAfter(loop);
  scf::YieldOp::create(rewriter, loc, loop.getResults());
  if (loop.getNumResults() != 0) {
    rewriter.setInsertionPointToEnd(guard.elseBlock());
    scf::YieldOp::create(rewriter, loc, loop.getInitArgs());
  }
}

llvm::Error hoistAccumulator(amx::TileStoreOp store, PatternRewriter &rewriter) {
  auto loop = cast<scf::ForOp>(store->getParentOp());
  auto load = cast<amx::TileLoadOp>(previousAccess(store));
  if (llvm::count_if(loop.getResultTypes(), llvm::IsaPred<amx::TileType>) >= mostCarried)
    return makeError("the loop carries {0} tiles already, and A and B need the other two registers",
                     mostCarried);
  TileAccess access = *TileAccess::of(store);
  SetVector<Operation *> addressing;
  for (const TileAccess &end : {*TileAccess::of(load), access})
    for (Value operand : end.address())
      if (!collectInvariant(loop, operand, addressing))
        return makeError("each iteration of this loop has another tile");
  for (Operation &op : loop.getBody()->without_terminator())
    if (&op != load && &op != store && access.mayBeTouchedBy(&op))
      return makeError("a {0} in the loop may use the same memory; mark an argument "
                       "{{llvm.noalias} if it overlaps no other",
                       op.getName());

  guardIfPerhapsEmpty(rewriter, loop);
  addressing.insert(load);
  for (Operation *op : addressing)
    rewriter.moveOpBefore(op, loop);
  LoopLikeOpInterface carrying = *loop.replaceWithAdditionalYields(
      rewriter, load.getRes(), /*replaceInitOperandUsesInLoop=*/true,
      [&](OpBuilder &, Location, ArrayRef<BlockArgument>) {
        return SmallVector<Value>{store.getVal()};
      });
  rewriter.moveOpAfter(store, carrying);
  rewriter.modifyOpInPlace(store,
                           [&] { store.getValMutable().set(carrying->getResults().back()); });
  return llvm::Error::success();
}

/// Whether the buffer, or a view of it, is handed on in a way that could outlast an iteration.
bool mayEscape(Value buffer) {
  return llvm::any_of(buffer.getUsers(), [&](Operation *user) {
    if (isa<ViewLikeOpInterface>(user))
      return mayEscape(user->getResult(0));
    return !TileAccess::of(user) && !isa<VectorTransferOpInterface>(user);
  });
}

/// The outermost `scf.for` around `op`, seen through conditions, or null.
Operation *outermostLoop(Operation *op) {
  Operation *loop = nullptr;
  for (op = op->getParentOp(); isa<scf::ForOp, scf::IfOp>(op); op = op->getParentOp())
    if (isa<scf::ForOp>(op))
      loop = op;
  return loop;
}

llvm::Error hoistBuffer(memref::AllocaOp buffer, PatternRewriter &rewriter) {
  if (buffer->getNumOperands() != 0)
    return makeError("its size is not a constant");
  if (mayEscape(buffer))
    return makeError("other ops than transfers use it, and may keep it past the iteration");
  rewriter.moveOpBefore(buffer, outermostLoop(buffer));
  return llvm::Error::success();
}

bool carriesTiles(Operation *op) {
  return isa<scf::ForOp>(op) && llvm::any_of(op->getResultTypes(), llvm::IsaPred<amx::TileType>);
}

/// A tile multiply takes 16 cycles, which hides the loop's overhead. Unrolling K and the loops
/// around it, as LLVM would, only makes the code longer and the kernel harder to find in it.
void addLoopRewrites(Rewrites &rewrites) {
  rewrites.add<scf::ForOp>("KeepTileLoopRolled", keepRolled, [](scf::ForOp loop) {
    return !carriesTiles(loop->getParentOp()) && !loop->hasAttr(loopAnnotationName) &&
           anyOp(loop, llvm::IsaPred<amx::TileZeroOp, amx::TileLoadOp, amx::TileStoreOp,
                                     amx::TileMulFOp, amx::TileMulIOp>);
  });
}

void addMemoryRewrites(Rewrites &rewrites) {
  rewrites
      .add<amx::TileLoadOp>("ReuseLoadedTile", reuseTile,
                            [](amx::TileLoadOp load) { return previousAccess(load) != nullptr; })
      .add<amx::TileStoreOp>("DropOverwrittenTileStore", dropOverwrittenStore,
                             [](amx::TileStoreOp store) {
                               return isa_and_present<amx::TileStoreOp>(previousAccess(store));
                             })
      .add<amx::TileStoreOp>("HoistAccumulatorTile", hoistAccumulator,
                             [](amx::TileStoreOp store) {
                               return isa<scf::ForOp>(store->getParentOp()) &&
                                      isa_and_present<amx::TileLoadOp>(previousAccess(store));
                             })
      .add<memref::AllocaOp>("HoistStackBuffer", hoistBuffer, [](memref::AllocaOp buffer) {
        return outermostLoop(buffer) != nullptr;
      });
}

llvm::Error keepTiles(Operation *root) {
  // Reusing a stored tile can leave a stack buffer unread, hence the third round.
  for (auto addRewrites :
       {addStagingRewrites, addMemoryRewrites, addStagingRewrites, addLoopRewrites})
    for (bool changed = true; changed;) {
      OperationFingerPrint before(root);
      Rewrites rewrites(root);
      addRewrites(rewrites);
      if (llvm::Error error = rewrites.apply())
        return error;
      changed = before != OperationFingerPrint(root);
    }
  return llvm::Error::success();
}

PlainPass<LLVM::LLVMDialect>
    keepTilesPass("tile-amx-keep-tiles",
                  "Keeps AMX accumulators in tile registers across the K loop, loads each operand "
                  "tile once, and leaves no alloca in a loop. After convert-vector-to-amx alone, "
                  "each multiply comes with three loads and a store.",
                  keepTiles);

} // namespace
} // namespace tilescope
