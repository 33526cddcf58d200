#include "passes/common/TilePass.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tilescope {
namespace {

constexpr llvm::StringLiteral returnsUserBuffer = "tile.returns_user_buffer";
constexpr llvm::StringLiteral ownershipPipeline =
    "ownership-based-buffer-deallocation,canonicalize,buffer-deallocation-simplification,"
    "bufferization-lower-deallocations,cse,canonicalize";

bool isBuffer(Type type) { return isa<BaseMemRefType>(type); }

/// Whether `op` may still be running after the op around it has returned.
bool isAsynchronous(Operation *op) {
  return op &&
         (op->getName().getDialectNamespace() == "async" || isAsynchronous(op->getParentOp()));
}

/// Follows a buffer through views, loops and calls.
class Lifetimes {
public:
  /// Adds every op that may touch `buffer` to `users`. False if it may outlive its block, or if
  /// the program frees it or takes its address.
  bool collectUsers(Value buffer, llvm::SetVector<Operation *> &users) {
    llvm::SetVector<Value> aliases;
    aliases.insert(buffer);
    for (size_t next = 0; next < aliases.size(); ++next)
      for (OpOperand &use : aliases[next].getUses()) {
        if (!follow(use, buffer.getParentBlock(), aliases))
          return false;
        users.insert(use.getOwner());
      }
    return true;
  }

  /// Whether `buffer` is an allocation, made here or in a callee, that nobody else holds.
  bool isFresh(OpResult buffer) {
    if (isa<memref::AllocOp>(buffer.getOwner()))
      return true;
    auto call = dyn_cast<func::CallOp>(buffer.getOwner());
    func::FuncOp callee = call ? calleeOf(call) : nullptr;
    if (!callee || !callee.getBody().hasOneBlock() || !active.insert(callee).second)
      return false;
    Operation *exit = callee.front().getTerminator();
    Value viewed = exit->getOperand(buffer.getResultNumber());
    while (auto view = viewed.getDefiningOp<ViewLikeOpInterface>())
      viewed = view.getViewSource();
    auto returned = dyn_cast<OpResult>(viewed);
    llvm::SetVector<Operation *> users;
    handedOver.insert(&exit->getOpOperand(buffer.getResultNumber()));
    bool fresh = returned && isFresh(returned) && collectUsers(returned, users);
    handedOver.erase(&exit->getOpOperand(buffer.getResultNumber()));
    active.erase(callee);
    return fresh;
  }

  /// Whether the op may free `use`'s buffer or keep it after it returns.
  bool captures(OpOperand &use) {
    Operation *op = use.getOwner();
    if (auto call = dyn_cast<func::CallOp>(op))
      return callCaptures(call, use.getOperandNumber());
    if (auto store = dyn_cast<memref::StoreOp>(op))
      return &use == &store.getValueMutable();
    return isa<memref::DeallocOp, memref::ReallocOp, memref::ExtractAlignedPointerAsIndexOp,
               UnrealizedConversionCastOp, func::CallIndirectOp>(op) ||
           !op->isRegistered() || isAsynchronous(op);
  }

private:
  func::FuncOp calleeOf(func::CallOp call) {
    return symbols.lookupNearestSymbolFrom<func::FuncOp>(call, call.getCalleeAttr());
  }

  bool callCaptures(func::CallOp call, unsigned argument) {
    func::FuncOp callee = calleeOf(call);
    if (!callee || callee.isExternal())
      return !call.getCallee().starts_with("print") && !call.getCallee().starts_with("verify");
    auto [known, isNew] = capturing.try_emplace(callee.getArgument(argument), true);
    if (!isNew)
      return known->second;
    llvm::SetVector<Operation *> users;
    return capturing[callee.getArgument(argument)] =
               !collectUsers(callee.getArgument(argument), users);
  }

  bool follow(OpOperand &use, Block *home, llvm::SetVector<Value> &aliases) {
    Operation *op = use.getOwner();
    if (handedOver.contains(&use))
      return true;
    if (captures(use) || !home->findAncestorOpInBlock(*op))
      return false;
    if (op->hasTrait<OpTrait::IsTerminator>()) {
      // A returned argument is followed at the call, whose results count as its aliases.
      if (op->getBlock() == home)
        return isa<func::ReturnOp>(op) && isa<BlockArgument>(aliases.front());
      op = op->getParentOp();
    }
    auto add = [&](ValueRange values) {
      for (Value value : values)
        if (auto result = dyn_cast<OpResult>(value);
            isBuffer(value.getType()) && !(result && isFresh(result)))
          aliases.insert(value);
    };
    add(op->getResults());
    for (Region &region : op->getRegions())
      for (Block &block : region)
        add(block.getArguments());
    return true;
  }

  SymbolTableCollection symbols;
  DenseMap<Value, bool> capturing;
  DenseSet<Operation *> active;
  DenseSet<OpOperand *> handedOver;
};

/// Whether MLIR's ownership analysis would reject `op`, or would free what the program manages.
bool defeatsOwnership(Operation *op, Lifetimes &lifetimes) {
  if (op->hasAttr(returnsUserBuffer) || !op->isRegistered() || op->getNumSuccessors())
    return true;
  if (isa<ModuleOp, FunctionOpInterface>(op) || isa<ModuleOp>(op->getParentOp()))
    return false;
  if (!isa<MemoryEffectOpInterface, CallOpInterface>(op) &&
      !op->hasTrait<OpTrait::HasRecursiveMemoryEffects>())
    return true;
  auto hasBuffers = [](Region &region) {
    return llvm::any_of(region.getArgumentTypes(), isBuffer);
  };
  if (op->getNumRegions() && !isa<RegionBranchOpInterface>(op) &&
      (op->getNumResults() || llvm::any_of(op->getRegions(), hasBuffers)))
    return true;
  return llvm::any_of(op->getOpOperands(), [&](OpOperand &use) {
    return isBuffer(use.get().getType()) && lifetimes.captures(use);
  });
}

/// Moves the small temporaries of parallel loops to the stack. For a short iteration, the heap
/// costs more than the work, and threads wait for each other there.
class ThreadStacks {
public:
  /// `buffer` stays within its block.
  bool take(RewriterBase &rewriter, Value buffer) {
    constexpr int64_t mostBytesPerLoop = 16 << 10;
    auto heap = buffer.getDefiningOp<memref::AllocOp>();
    auto loop = heap ? dyn_cast<scf::ForallOp>(heap->getParentOp()) : nullptr;
    if (!loop || !loop.getTerminator().getBody()->empty())
      return false;
    MemRefType type = heap.getType();
    if (!type.hasStaticShape() || !type.getLayout().isIdentity() || type.getMemorySpace() ||
        !type.getElementType().isIntOrFloat())
      return false;
    int64_t bytes = type.getNumElements() * llvm::divideCeil(type.getElementTypeBitWidth(), 8);
    if (bytesOf.lookup(loop) + bytes > mostBytesPerLoop)
      return false;
    bytesOf[loop] += bytes;
    rewriter.setInsertionPoint(heap);
    rewriter.replaceOpWithNewOp<memref::AllocaOp>(heap, type, heap.getAlignmentAttr());
    return true;
  }

  /// Without a scope, the stack would grow with each iteration.
  void addScopes(RewriterBase &rewriter) const {
    for (scf::ForallOp loop : llvm::make_first_range(bytesOf)) {
      Block *body = loop.getBody();
      rewriter.setInsertionPointToStart(body);
      auto scope = memref::AllocaScopeOp::create(rewriter, loop.getLoc(), TypeRange());
      Block *inside = rewriter.createBlock(&scope.getBodyRegion());
      inside->getOperations().splice(inside->end(), body->getOperations(),
                                     std::next(scope->getIterator()), std::prev(body->end()));
      rewriter.setInsertionPointToEnd(inside);
      memref::AllocaScopeReturnOp::create(rewriter, loop.getLoc(), ValueRange());
    }
  }

private:
  llvm::MapVector<scf::ForallOp, int64_t> bytesOf;
};

struct FreeBuffers : TilePass<FreeBuffers> {
  static constexpr llvm::StringLiteral argument = "tile-free-buffers";
  static constexpr llvm::StringLiteral description =
      "Frees each temporary buffer after its last use. Unlike the stock deallocation pipeline, it "
      "accepts programs that also manage memory themselves.";

  void getDependentDialects(DialectRegistry &registry) const override {
    insertDialectsOf(ownershipPipeline, registry);
    insertTileDialects(registry);
  }

  llvm::Error apply() {
    Operation *root = getOperation();
    Lifetimes lifetimes;
    bool manual = false, escapes = false;
    SmallVector<std::pair<Value, Operation *>> lastUses;
    root->walk([&](Operation *op) {
      manual = manual || (op != root && defeatsOwnership(op, lifetimes));
      for (OpResult result : op->getResults()) {
        if (!isBuffer(result.getType()) || !lifetimes.isFresh(result))
          continue;
        if (Operation *last = lastUser(result, lifetimes))
          lastUses.emplace_back(result, last);
        else
          escapes |= !isa<func::FuncOp>(op->getParentOp()) ||
                     llvm::none_of(result.getUsers(), llvm::IsaPred<func::ReturnOp>);
      }
    });
    root->walk([](func::FuncOp function) { function->removeAttr(returnsUserBuffer); });
    // Only buffers that leave their block, as from a loop, need ownership to be tracked at run
    // time.
    if (escapes && !manual)
      return runStockPasses(root, ownershipPipeline);
    IRRewriter rewriter(&getContext());
    ThreadStacks stacks;
    for (auto [buffer, last] : lastUses) {
      if (stacks.take(rewriter, buffer))
        continue;
      rewriter.setInsertionPointAfter(last);
      memref::DeallocOp::create(rewriter, buffer.getLoc(), buffer);
    }
    stacks.addScopes(rewriter);
    return llvm::Error::success();
  }

  /// The op in `buffer`'s block after which it can be freed, or null.
  static Operation *lastUser(OpResult buffer, Lifetimes &lifetimes) {
    llvm::SetVector<Operation *> users;
    if (!lifetimes.collectUsers(buffer, users))
      return nullptr;
    Operation *last = buffer.getOwner();
    for (Operation *user : users) {
      user = buffer.getParentBlock()->findAncestorOpInBlock(*user);
      if (last->isBeforeInBlock(user))
        last = user;
    }
    return last;
  }
};

PassRegistration<FreeBuffers> registration;

} // namespace
} // namespace tilescope
