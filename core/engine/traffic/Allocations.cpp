#include "core/engine/traffic/Allocations.h"

#include "core/engine/traffic/Accesses.h"
#include "core/engine/traffic/Probe.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace tilescope::traffic {
namespace {

class AllocationProbe : Probe {
public:
  AllocationProbe(Operation *op, const Origins::Origin &origin, Plan &plan)
      : Probe(op), op(op), origin(origin), plan(plan) {}

  bool emit() {
    auto called = dyn_cast<LLVM::CallOp>(op);
    StringRef callee = called ? called.getCallee().value_or("") : "";
    if (callee == "free" && op->getNumOperands() == 1)
      return call(hook::release, word(op->getOperand(0))), true;
    for (Value operand : op->getOperands())
      if (isStrided(operand) && hasEffect<MemoryEffects::Free>(op, operand))
        call(hook::release, addressOf(operand));
    if (op->getNumResults() == 0)
      return false;

    Value result = op->getResult(0);
    setInsertionPointAfter(op);
    if ((callee == "malloc" || callee == "aligned_alloc") && op->getNumOperands() > 0)
      return emitBytes(allocator(Storage::Heap), word(op->getOperands().back())), true;
    if (auto stack = dyn_cast<LLVM::AllocaOp>(op); stack && hasSize(stack.getElemType()))
      emitBytes(allocator(Storage::Stack),
                times(word(stack.getArraySize()), sizeOf(stack.getElemType())));
    else if (auto address = dyn_cast<LLVM::AddressOfOp>(op))
      emitGlobal(address);
    else if (auto global = dyn_cast<memref::GetGlobalOp>(op); global && isStrided(result))
      emitMemRef(globalNamed(global.getName()));
    else if (isStrided(result) && hasEffect<MemoryEffects::Allocate>(op, result))
      emitMemRef(allocator(isa<memref::AllocaOp>(op) ? Storage::Stack : Storage::Heap));
    return false;
  }

private:
  static bool isStrided(Value value) {
    auto type = dyn_cast<MemRefType>(value.getType());
    return type && type.isStrided() && hasSize(type.getElementType());
  }

  size_t allocator(Storage storage) {
    plan.allocators.push_back({storage, origin.result, origin.line, origin.printedLine});
    return plan.allocators.size() - 1;
  }

  size_t globalNamed(StringRef symbol) {
    std::string name = "@" + symbol.str();
    auto found = std::ranges::find(plan.allocators, name, &Allocator::name);
    if (found != plan.allocators.end())
      return found - plan.allocators.begin();
    size_t index = allocator(Storage::Global);
    plan.allocators.back().name = name;
    return index;
  }

  void emitGlobal(LLVM::AddressOfOp address) {
    auto global =
        SymbolTable::lookupNearestSymbolFrom<LLVM::GlobalOp>(op, address.getGlobalNameAttr());
    if (global && hasSize(global.getType()))
      emitBytes(globalNamed(global.getName()), sizeOf(global.getType()));
  }

  void emitAllocation(size_t allocator, Value start, Value bytes, Value elementBytes,
                      ArrayRef<Value> sizes) {
    SmallVector<Value> words{number(int64_t(allocator)), start, bytes, elementBytes,
                             number(int64_t(sizes.size()))};
    size_t fixed = words.size();
    llvm::append_range(words, sizes);
    call(hook::allocate, words, fixed);
  }

  void emitBytes(size_t allocator, Value bytes) {
    emitAllocation(allocator, word(op->getResult(0)), bytes, number(1), bytes);
  }

  void emitMemRef(size_t allocator) {
    Strided layout = layoutOf(op->getResult(0));
    Value bytes = layout.elementBytes;
    for (auto [size, stride] : llvm::zip(layout.sizes, layout.strideBytes))
      bytes = plus(bytes, times(plus(size, number(-1)), stride));
    emitAllocation(allocator, layout.start, bytes, layout.elementBytes, layout.sizes);
  }

  Operation *op;
  const Origins::Origin &origin;
  Plan &plan;
};

} // namespace

bool probeAllocation(Operation *op, const Origins::Origin &origin, Plan &plan) {
  bool isShared = llvm::any_of(op->getOperands(), isWorkgroupMemory) ||
                  llvm::any_of(op->getResults(), isWorkgroupMemory);
  return !(isShared && runsOnDevice(op)) && AllocationProbe(op, origin, plan).emit();
}

} // namespace tilescope::traffic
