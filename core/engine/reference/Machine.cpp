// Prepares and runs blocks. Values.cpp has the rest of the machine.
#include "core/engine/reference/Meanings.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace tilescope::reference {

Machine::Machine(const Options &options, ArrayRef<External> externals)
    : options(options), externals(externals), calls(externals) {}

void Machine::restart(int64_t startFuel) {
  uint64_t seed = garbageSeed;
  static_cast<Memory &>(*this) = Memory();
  fuel = startFuel;
  garbageSeed = seed;
  keepsWriters = options.writers;
  watcher = options.watcher;
  globals.clear();
  callers.clear();
  shipments.clear();
  next = nullptr;
  nesting = 0;
  calls = CallLog(externals);
  printed.clear();
  writers.clear();
  numbersOfWriters.clear();
  facts = {.coarsestRounding = facts.coarsestRounding};
}

Datum &Machine::at(Value value) {
  Datum *&datum = dataOfValues[value];
  if (!datum)
    datum = &scratch();
  return *datum;
}

Slots Machine::slots(ValueRange values) {
  return Slots(llvm::map_range(values, [&](Value value) { return &at(value); }));
}

/// The op of the value's own block within which it is last used. Null where another block of the
/// region uses it, or nothing does.
Operation *Machine::lastUser(Value value) {
  auto [entry, isNew] = lastUsers.try_emplace(value);
  Operation *&last = entry->second;
  if (!isNew)
    return last;
  for (Operation *user : value.getUsers()) {
    Operation *ancestor = value.getParentBlock()->findAncestorOpInBlock(*user);
    if (!ancestor)
      return last = nullptr;
    if (!last || last->isBeforeInBlock(ancestor))
      last = ancestor;
  }
  return last;
}

Operand Machine::operand(OpOperand &use) {
  Value value = use.get();
  Operation *op = use.getOwner(), *source = value.getDefiningOp();
  // A constant gets its cells once, when it is prepared.
  bool isConstant = source && source->getNumOperands() == 0 && !isa<TensorType>(value.getType());
  if (isConstant || value.getType().isIntOrIndexOrFloat() || lastUser(value) != op)
    return {&at(value), false};
  auto isWithin = [&](OpOperand &other) { return op->isAncestor(other.getOwner()); };
  return {&at(value), llvm::hasNItems(value.getUses().begin(), value.getUses().end(), 1, isWithin)};
}

Operands Machine::operands(OperandRange uses) {
  Operands result;
  for (size_t index = 0; index < uses.size(); ++index)
    result.push_back(operand(uses.getBase()[index]));
  return result;
}

static void hand(Operand from, Datum &to) {
  if (from.datum == &to)
    return;
  from.handCellsTo(to.cells);
  if (from.datum->storage || to.storage)
    to.storage = from.last ? std::move(from.datum->storage) : from.datum->storage;
}

void Machine::pass(ArrayRef<Operand> from, ArrayRef<Datum *> to) {
  for (Operand each : from)
    charge(3 + each.cost());
  if (from.size() == 1)
    return hand(from.front(), *to.front());
  if (inTransit.size() < from.size())
    inTransit.resize(from.size());
  for (size_t index = 0; index < from.size(); ++index)
    hand(from[index], inTransit[index]);
  for (size_t index = 0; index < from.size(); ++index)
    hand({&inTransit[index], true}, *to[index]);
}

/// Keeps the interpreter's own stack within its size.
void Machine::enterRegion() {
  constexpr int deepest = 2000;
  if (++nesting > deepest)
    throw Stop{Stop::OutOfFuel, "recurses too deeply"};
}

Code::Instruction Machine::prepare(Operation *op) {
  current = op;
  const Meaning *meaning = Meanings::find(op);
  if (!meaning)
    unsupported("has no meaning in the reference");
  for (Type type : op->getResultTypes())
    charge(2 * sizeof(Cell) * cellCount(type));
  return {op, (*meaning)(*this, op)};
}

Code &Machine::code(Block &block) {
  if (Code *known = blocks.lookup(&block))
    return *known;
  Code &code = *(blocks[&block] = &codes.emplace_back());
  Operation *parent = block.getParentOp();
  enterRegion();
  code.arguments = slots(block.getArguments());
  code.freesStack = block.isEntryBlock() && parent->hasTrait<OpTrait::AutomaticAllocationScope>();
  // What LLVM's dialect allocates lasts until the function returns, even from within a loop.
  if (code.freesStack && !isa<FunctionOpInterface>(parent))
    code.freesStack =
        !parent->walk([](LLVM::AllocaOp) { return WalkResult::interrupt(); }).wasInterrupted();

  DenseMap<Operation *, SmallVector<Datum *, 0>> dying;
  auto noteLife = [&](ValueRange values) {
    for (Value value : values)
      if (isa<TensorType>(value.getType()))
        dying[lastUser(value)].push_back(&at(value));
  };
  noteLife(block.getArguments());
  for (Operation &op : block) {
    noteLife(op.getResults());
    bool leaves = op.hasTrait<OpTrait::IsTerminator>() && op.getNumSuccessors() == 0;
    if (leaves)
      code.yielded = operands(op.getOperands());
    if (leaves && !Meanings::find(&op))
      continue;
    Code::Instruction instruction = prepare(&op);
    if (!op.hasTrait<OpTrait::IsTerminator>())
      instruction.dying = dying.lookup(&op);
    if (!instruction.action && (options.watcher || !instruction.dying.empty()))
      instruction.action = [] {};
    if (instruction.action)
      code.instructions.push_back(std::move(instruction));
  }
  --nesting;
  current = parent;
  return code;
}

void Machine::prepareFunctions() {
  for (size_t index = 0; index < required.size(); ++index)
    code(cast<FunctionOpInterface>(required[index]).getFunctionBody());
}

Code &Machine::code(Region &region) {
  for (Block &block : region)
    code(block);
  return region.empty() ? codes.emplace_back() : code(region.front());
}

void Machine::showResults(Operation *op) {
  for (Value result : op->getResults()) {
    Type type = result.getType();
    if (isa<RankedTensorType>(type))
      watcher->produced(op, read(view(result)), numberType(type));
    else if (type.isIntOrFloat() || isa<VectorType>(type))
      watcher->produced(op, at(result).cells, numberType(type));
  }
}

void Machine::runBlock(Code &code) {
  constexpr int64_t perOp = 5;
  code.ran = true;
  charge(perOp * (1 + code.instructions.size()));
  for (Code::Instruction &instruction : code.instructions) {
    current = instruction.op;
    instruction.action();
    if (watcher)
      showResults(instruction.op);
    for (Datum *datum : instruction.dying)
      datum->storage.reset();
  }
}

Code &Machine::run(Code &entry) {
  Operation *parent = current;
  size_t depth = stackDepth();
  enterRegion();
  Code *code = &entry;
  for (runBlock(*code); next; runBlock(*code))
    code = std::exchange(next, nullptr);
  if (entry.freesStack)
    unwindStack(depth);
  --nesting;
  current = parent;
  return *code;
}

void Machine::jump(Code &target, ArrayRef<Operand> arguments) {
  pass(arguments, target.arguments);
  next = &target;
}

void Machine::call(FunctionOpInterface function, ArrayRef<Operand> arguments,
                   ArrayRef<Datum *> results) {
  // A function that is already running needs its values back afterwards.
  std::vector<std::pair<Datum *, Datum>> saved;
  if (llvm::is_contained(callers, function.getOperation()))
    function->walk([&](Block *block) {
      for (Datum *datum : slots(block->getArguments()))
        saved.emplace_back(datum, *datum);
      for (Operation &op : *block)
        for (Datum *datum : slots(op.getResults()))
          saved.emplace_back(datum, *datum);
    });
  charge(80 + callers.size() / 4);
  for (const auto &[datum, value] : saved)
    charge(50 + 8 * value.cells.size());

  Code &entry = code(function.getFunctionBody().front());
  pass(arguments, entry.arguments);
  callers.push_back(function);
  Code &exit = run(entry);
  callers.pop_back();
  SmallVector<Datum, 2> returned(exit.yielded.size());
  pass(exit.yielded, Slots(llvm::make_pointer_range(returned)));
  for (auto &[datum, value] : saved)
    *datum = std::move(value);
  for (auto [result, value] : llvm::zip(results, returned))
    *result = std::move(value);
}

uint32_t Machine::numberOfWriter(Operation *op) {
  if (!op)
    return 0;
  auto [entry, isNew] = numbersOfWriters.try_emplace(op, writers.size() + 1);
  if (isNew)
    writers.push_back(op);
  return entry->second;
}

Operation *Machine::symbol(Operation *user, StringRef name) {
  return symbols.lookupNearestSymbolFrom(user, StringAttr::get(user->getContext(), name));
}

uint64_t Machine::addressOf(Operation *global) {
  if (uint64_t known = globals.lookup(global))
    return known;
  Type type;
  Attribute value;
  bool constant = false;
  if (auto memref = dyn_cast<memref::GlobalOp>(global); memref && !memref.isExternal()) {
    type = memref.getType();
    value = memref.isUninitialized() ? Attribute() : memref.getInitialValueAttr();
    constant = memref.getConstant();
    if (!memref.getType().getLayout().isIdentity())
      unsupported("uses a global that is not dense");
  } else if (auto lowered = dyn_cast<LLVM::GlobalOp>(global)) {
    type = lowered.getGlobalType();
    value = lowered.getValueOrNull();
    constant = lowered.getConstant();
    Block *initializer = lowered.getInitializerBlock();
    if (!value && !(initializer && isa<LLVM::UndefOp>(initializer->front()) &&
                    initializer->getOperations().size() == 2))
      unsupported("uses a global whose value is not a constant");
  } else {
    unsupported("uses a global that is defined elsewhere");
  }
  auto memref = dyn_cast<MemRefType>(type);
  std::shared_ptr<Buffer> buffer = make(
      NumberType::of(type),
      memref ? elementCount({elementCount(memref.getShape()), cellCount(memref.getElementType())})
             : cellCount(type));
  if (value)
    for (auto [cell, given] : llvm::zip(buffer->cells, cellsOf(value, type)))
      cell = given;
  buffer->name = ("@" + SymbolTable::getSymbolName(global).getValue()).str();
  buffer->readOnly = constant;
  return globals[global] = place(std::move(buffer), Buffer::Global);
}

} // namespace tilescope::reference
