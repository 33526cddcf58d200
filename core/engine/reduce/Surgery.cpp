#include "core/engine/reduce/Surgery.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;

namespace tilescope {
namespace {

using OpSet = llvm::SetVector<Operation *>;

bool isWithin(Operation *op, const OpSet &ops) {
  for (; op; op = op->getParentOp())
    if (ops.contains(op))
      return true;
  return false;
}

Operation *ownerOf(Value value) {
  return value.getDefiningOp() ? value.getDefiningOp() : value.getParentBlock()->getParentOp();
}

/// What `ops` and the ops inside them use from elsewhere.
llvm::SetVector<Value> valuesFromOutside(const OpSet &ops) {
  llvm::SetVector<Value> values;
  for (Operation *op : ops)
    op->walk<WalkOrder::PreOrder>([&](Operation *inner) {
      for (Value operand : inner->getOperands())
        if (!isWithin(ownerOf(operand), ops))
          values.insert(operand);
    });
  return values;
}

/// Indices start at 0, which is within any buffer. Other numbers are 1, which can divide.
TypedAttr plainConstant(Type type) {
  auto shaped = dyn_cast<ShapedType>(type);
  bool isDense = isa<RankedTensorType, VectorType>(type) && shaped.hasStaticShape();
  Type element = isDense ? shaped.getElementType() : type;
  if (!element.isSignlessIntOrIndexOrFloat())
    return {};
  Builder builder(type.getContext());
  return element.isIndex() ? builder.getZeroAttr(type) : builder.getOneAttr(type);
}

/// Adds the ops that can mean nothing without `ops`: those that name their symbols, and in a script
/// those that use their handles.
void addDependents(ModuleOp module, OpSet &ops) {
  llvm::DenseSet<StringAttr> names;
  for (Operation *op : ops)
    op->walk([&](Operation *inner) {
      if (StringAttr name = symbolNameOf(inner))
        names.insert(name);
    });
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    auto isGone = [&](StringAttr name) { return names.contains(name); };
    auto isCut = [&](Value operand) { return ops.contains(operand.getDefiningOp()); };
    bool losesHandle = isInScript(op) && llvm::any_of(op->getOperands(), isCut);
    if (losesHandle || (!names.empty() && llvm::any_of(symbolsUsedBy(op), isGone)))
      ops.insert(op);
    return ops.contains(op) ? WalkResult::skip() : WalkResult::advance();
  });
  ops.remove_if([&](Operation *op) { return isWithin(op->getParentOp(), ops); });
}

/// Returns false where a use of `result` outside `ops` has nothing to take its place.
bool replaceOutside(Value result, const OpSet &ops, Filler filler) {
  std::optional<Function> function = Function::around(result.getDefiningOp());
  if (Operation *exit = function && filler == Filler::Argument ? function->openReturn() : nullptr)
    for (unsigned index = exit->getNumOperands(); index-- > 0;)
      if (exit->getOperand(index) == result)
        exit->eraseOperand(index);
  auto stays = [&](OpOperand &use) { return !isWithin(use.getOwner(), ops); };
  if (llvm::none_of(result.getUses(), stays))
    return true;
  Value standIn = standInFor(result, filler);
  if (standIn)
    result.replaceUsesWithIf(standIn, stays);
  return bool(standIn);
}

/// For a value that has just lost its last use.
void disposeOf(Value orphan, Filler filler) {
  Operation *owner = ownerOf(orphan);
  if (isa<OpResult>(orphan) && owner->getNumOperands() == 0 && owner->getNumResults() == 1 &&
      isOpTriviallyDead(owner))
    return owner->erase();
  if (filler == Filler::Constant)
    return;
  if (auto argument = dyn_cast<BlockArgument>(orphan)) {
    std::optional<Function> function = Function::of(owner);
    if (function && llvm::is_contained(function->arguments(), argument))
      function->eraseArgument(argument);
    return;
  }
  std::optional<Function> function = Function::of(owner->getParentOp());
  if (Operation *exit = function ? function->openReturn() : nullptr)
    exit->insertOperands(exit->getNumOperands(), orphan);
}

/// Whether the op of `value` says what it is, where an argument would only say its type.
bool comesAlong(Value value) {
  constexpr int64_t mostElements = 64;
  Operation *op = value.getDefiningOp();
  if (!op || op->getNumRegions() > 0 || !isMemoryEffectFree(op))
    return false;
  Type type = value.getType();
  if (!isa<TensorType, BaseMemRefType, VectorType>(type) && !type.isIntOrIndexOrFloat())
    return true;
  auto shaped = dyn_cast<ShapedType>(type);
  bool isSmall = !shaped || (shaped.hasStaticShape() && shaped.getNumElements() <= mostElements);
  bool isEmpty = isa<tensor::EmptyOp>(op) && op->getNumOperands() == 0;
  return isEmpty || (op->hasTrait<OpTrait::ConstantLike>() && (isSmall || isa<VectorType>(type)));
}

/// Makes `value` known at the builder's place, as a copy of its op or as an argument.
void bringIn(Value value, const Function &function, OpBuilder &builder, IRMapping &known) {
  if (known.contains(value))
    return;
  if (llvm::is_contained(function.entry().getArguments(), value))
    return known.map(value, value);
  if (!comesAlong(value))
    return known.map(value, function.addArgument(value));
  for (Value operand : value.getDefiningOp()->getOperands())
    bringIn(operand, function, builder, known);
  builder.clone(*value.getDefiningOp(), known);
}

void eraseSymbolsNotNeededBy(ModuleOp module, Operation *function) {
  llvm::DenseMap<StringAttr, SmallVector<Operation *>> byName;
  OpSet needed, spare;
  needed.insert(function);
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    StringAttr name = symbolNameOf(op);
    if (isInScript(op))
      needed.insert(op);
    else if (name && !op->hasTrait<OpTrait::SymbolTable>())
      byName[name].push_back(op);
    else
      return WalkResult::advance();
    return WalkResult::skip();
  });
  for (size_t index = 0; index < needed.size(); ++index)
    needed[index]->walk([&](Operation *op) {
      for (StringAttr name : symbolsUsedBy(op))
        needed.insert_range(byName.lookup(name));
    });
  for (auto &[name, ops] : byName)
    for (Operation *op : ops)
      if (!needed.contains(op))
        spare.insert(op);
  for (Operation *op : spare)
    op->erase();
  module.walk([&](Operation *op) {
    bool isTable = op != module && op->hasTrait<OpTrait::SymbolTable>();
    if (isTable && op->getRegion(0).getOps().empty())
      op->erase();
  });
}

} // namespace

Value standInFor(Value like, Filler filler) {
  Operation *owner = ownerOf(like);
  std::optional<Function> function = Function::around(owner);
  if (!function)
    return {};
  if (filler == Filler::Argument)
    return function->addArgument(like);
  TypedAttr constant = plainConstant(like.getType());
  if (!constant || !owner->getContext()->getOrLoadDialect("arith"))
    return {};
  OpBuilder builder = OpBuilder::atBlockBegin(&function->entry());
  return arith::ConstantOp::create(builder, like.getLoc(), constant);
}

void cutOut(ModuleOp module, ArrayRef<Operation *> chosen, Filler filler) {
  OpSet ops(chosen.begin(), chosen.end());
  addDependents(module, ops);
  for (Operation *op : ops)
    for (Value result : op->getResults())
      if (!replaceOutside(result, ops, filler))
        return;
  llvm::SetVector<Value> used = valuesFromOutside(ops);
  for (Operation *op : ops)
    op->dropAllReferences();
  for (Operation *op : ops)
    op->erase();
  for (Value value : used)
    if (value.use_empty())
      disposeOf(value, filler);
  retypeFunctions(module);
}

void retypeFunctions(ModuleOp module) {
  llvm::DenseMap<StringAttr, Function> byName;
  for (const Function &function : Function::allIn(module)) {
    function.retype();
    byName.try_emplace(symbolNameOf(function.op()), function);
  }
  auto stillFits = [](Operation *call, const Function &callee) {
    auto known = dyn_cast<CallOpInterface>(call);
    TypeRange wanted = ValueRange(callee.arguments()).getTypes();
    if (!known) {
      // A launch has its sizes first, and an op without operands only takes the address.
      ValueRange last = call->getOperands().take_back(wanted.size());
      return call->getNumOperands() == 0 || TypeRange(last) == wanted;
    }
    SmallVector<Operation *> exits = callee.returns();
    return TypeRange(known.getArgOperands()) == wanted &&
           (exits.empty() || TypeRange(exits[0]->getOperands()) == TypeRange(call->getResults()));
  };
  SmallVector<Operation *> misfits;
  module.walk([&](Operation *op) {
    if (op->getNumRegions() > 0)
      return;
    for (StringAttr name : symbolsUsedBy(op))
      if (auto callee = byName.find(name); callee != byName.end() && !stillFits(op, callee->second))
        return misfits.push_back(op);
  });
  if (!misfits.empty())
    cutOut(module, misfits, Filler::Argument);
}

void isolate(ModuleOp module, ArrayRef<Operation *> chosen) {
  OpSet ops(chosen.begin(), chosen.end());
  std::optional<Function> function = Function::around(chosen.front());
  if (!function || function->returns().empty())
    return;
  Block &entry = function->entry();
  Operation *firstOld = &entry.front();
  OpBuilder builder(firstOld);
  IRMapping known;
  for (Value value : valuesFromOutside(ops))
    bringIn(value, *function, builder, known);
  SmallVector<Value> results;
  for (Operation *op : ops) {
    builder.clone(*op, known);
    for (Value result : op->getResults())
      if (result.use_empty() ||
          llvm::any_of(result.getUsers(), [&](Operation *user) { return !isWithin(user, ops); }))
        results.push_back(known.lookup(result));
  }
  Operation *exit = builder.clone(*function->returns().front());
  bool takesAll = exit->getName().getStringRef() != "llvm.return";
  bool isKernel = function->op()->hasAttr("gpu.kernel");
  exit->setOperands(ArrayRef(results).take_back(isKernel ? 0 : takesAll ? results.size() : 1));

  Block *old = entry.splitBlock(firstOld);
  Region discarded;
  Region &body = function->op()->getRegion(0);
  discarded.getBlocks().splice(discarded.end(), body.getBlocks(), old->getIterator(), body.end());
  discarded.dropAllReferences();
  discarded.getBlocks().clear();
  for (BlockArgument argument : llvm::to_vector(llvm::reverse(function->arguments())))
    if (argument.use_empty())
      function->eraseArgument(argument);
  function->retype();
  function->op()->removeAttr(SymbolTable::getVisibilityAttrName());
  eraseSymbolsNotNeededBy(module, function->op());
}

void unwrap(ModuleOp module, Operation *op, unsigned region, Filler filler) {
  Block &body = op->getRegion(region).front();
  IRMapping firstValues;
  if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
    firstValues.map(loop.getRegionIterArgs(), loop.getInits());
  for (BlockArgument argument : body.getArguments()) {
    if (argument.use_empty())
      continue;
    Value first = firstValues.lookupOrNull(argument);
    if (!first)
      first = standInFor(argument, filler);
    if (!first)
      return;
    argument.replaceAllUsesWith(first);
  }
  Operation *last = body.mightHaveTerminator() ? &body.back() : nullptr;
  op->getBlock()->getOperations().splice(op->getIterator(), body.getOperations(), body.begin(),
                                         last ? last->getIterator() : body.end());
  if (last && TypeRange(last->getOperands()) == TypeRange(op->getResults()))
    op->replaceAllUsesWith(last->getOperands());
  if (op->hasTrait<OpTrait::SymbolTable>())
    return op->erase();
  cutOut(module, op, filler);
}

} // namespace tilescope
