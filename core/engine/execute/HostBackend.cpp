// Runs a step in this process.
#include "core/base/Error.h"
#include "core/base/Stopwatch.h"
#include "core/engine/execute/Backend.h"
#include "core/engine/execute/CallFrame.h"
#include "core/engine/execute/CodeGenerator.h"
#include "core/engine/execute/CodeObserver.h"
#include "core/engine/execute/Entry.h"
#include "core/engine/execute/Heap.h"
#include "core/engine/execute/Jit.h"
#include "core/engine/execute/LargeConstants.h"
#include "core/engine/execute/Lowering.h"
#include "core/engine/targets/TargetHooks.h"

#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

#include <sys/mman.h>
#include <unistd.h>

namespace tilescope {
namespace {

/// The target CPU where this host can stand in for it. Intrinsics may need more than that CPU has.
llvm::Expected<Machine> chooseMachine(const Target &target, const Lowered &lowered) {
  llvm::Expected<Machine> named = compilableMachine(target.cpu);
  if (!named)
    return named.takeError();
  bool hasIntrinsics =
      llvm::any_of(*lowered.module, std::mem_fn(&llvm::Function::isTargetIntrinsic));
  bool plain = lowered.emulated.empty() && !hasIntrinsics;
  return plain && hostCanRun(*named) ? *named : Machine::host();
}

/// Whether `type` is a vector of very many rows or an AMX tile. LLVM handles neither well without
/// optimizing.
bool needsOptimizing(const llvm::Type *type) {
  uint64_t rows = 1;
  for (; type->isArrayTy(); type = type->getArrayElementType())
    rows *= type->getArrayNumElements();
  return rows > 64 || isTile(type);
}

/// Optimizing takes longer than running a short program without.
unsigned chooseEffort(const Invocation &invocation, const llvm::Module &module) {
  // A whole model takes far longer to optimize in full than to run.
  constexpr unsigned hugeModule = 50000;
  if (!invocation.mode.bench && !invocation.mode.quick && module.getInstructionCount() > hugeModule)
    return 1;
  if (!invocation.mode.quick)
    return invocation.mode.bench ? 3 : 2;
  double work = invocation.experiment.workload.operations;
  if (work == 0 || work > 2e7)
    return 2;
  for (const llvm::Function &function : module)
    for (const llvm::Instruction &instruction : llvm::instructions(function))
      if (needsOptimizing(instruction.getType()))
        return 1;
  return 0;
}

/// Scheduling and allocating registers take time that grows with the square of a block's length.
/// Without them, LLVM cannot place AMX tiles.
bool isWorthHurrying(const llvm::Module &module) {
  constexpr size_t longBlock = 5000;
  return !usesTiles(module) && llvm::any_of(module, [](const llvm::Function &function) {
    return llvm::any_of(function, [](const auto &block) { return block.size() > longBlock; });
  });
}

llvm::Expected<std::string> makeObject(const Invocation &invocation, llvm::Module &module,
                                       const Machine &machine, const CodeGenerator &generator,
                                       Execution &execution) {
  auto generate = [&]() -> llvm::Expected<std::string> {
    execution.cached = false;
    if (invocation.mode.quick)
      if (llvm::Error error = generator.spareLongFunctions(module))
        return error;
    if (llvm::Error error = generator.optimize(module))
      return error;
    if (!invocation.mode.bench && isWorthHurrying(module))
      generator.hurry();
    return generator.emit(module, llvm::CodeGenFileType::ObjectFile);
  };
  if (!invocation.mode.cache)
    return generate();
  std::string key = formatText("{0} {1} {2} {3} ", machine.name, machine.featureFlags,
                               chooseEffort(invocation, module), invocation.mode.bench);
  llvm::raw_string_ostream stream(key);
  llvm::WriteBitcodeToFile(module, stream);
  execution.cached = true;
  return cachedObject(key, generate);
}

std::vector<RuntimeSymbol> runtimeSymbols(const Invocation &invocation) {
  std::vector<RuntimeSymbol> symbols = heap::symbols();
  for (const Emulator &emulator : Registered<Emulator>::all())
    if (emulator.runtime)
      llvm::append_range(symbols, emulator.runtime());
  llvm::append_range(symbols, invocation.symbols);
  return symbols;
}

class HostCode : public Executable {
public:
  explicit HostCode(const Invocation &invocation)
      : freshByte(invocation.mode.poison ? 0xff : 0),
        heapLimitBytes(invocation.settings.memoryLimitMiB << 20) {
    if (heapLimitBytes == 0)
      heapLimitBytes = sysconf(_SC_PHYS_PAGES) / 2 * sysconf(_SC_PAGESIZE);
  }

  llvm::Error load(llvm::StringRef object, const Invocation &invocation) {
    auto functions =
        loadObject(object, runtimeSymbols(invocation), invocation.settings.sharedLibraries,
                   {startSymbol, callSymbol, stopSymbol});
    if (!functions)
      return functions.takeError();
    constructors = reinterpret_cast<void (*)()>((*functions)[0]);
    entry = reinterpret_cast<void (*)(void *)>((*functions)[1]);
    destructors = reinterpret_cast<void (*)()>((*functions)[2]);
    if (invocation.mode.observer)
      invocation.mode.observer->loaded(object, (*functions)[1]);
    return llvm::Error::success();
  }

  /// It has a wide stretch on either side that faults when touched.
  Image allocateImage(size_t bytes) override {
    constexpr size_t moat = 64 << 20;
    void *whole = mmap(nullptr, bytes + 2 * moat, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (whole == MAP_FAILED ||
        mprotect(static_cast<uint8_t *>(whole) + moat, bytes, PROT_READ | PROT_WRITE) != 0)
      stopExecution("there is not enough memory for the arguments");
    return {static_cast<uint8_t *>(whole) + moat, bytes};
  }
  const uint8_t *bytesAt(uint64_t address, size_t) const override {
    return reinterpret_cast<const uint8_t *>(address);
  }

  void start(Image image) override {
    heap::startChecked(freshByte, heapLimitBytes, image);
    constructors();
  }
  double call(Image image) override {
    Stopwatch calling;
    entry(image.data());
    return calling.seconds();
  }
  void checkHeap() override { heap::checkGuards(); }
  bool startTiming() override {
    heap::startFast();
    return true;
  }
  double callAgain(Image image) override {
    double seconds = call(image);
    heap::releaseFast();
    return seconds;
  }
  void stop() override { destructors(); }

private:
  uint8_t freshByte;
  uint64_t heapLimitBytes;
  void (*constructors)() = nullptr, (*entry)(void *) = nullptr, (*destructors)() = nullptr;
};

} // namespace

Compiled compileForHost(const Invocation &given, Emulation emulation) {
  Invocation invocation = given;
  CodeObserver *observer = invocation.mode.observer;
  auto beforeTranslating = [&] {
    // Timed code keeps more of its constants, which the optimizer may use.
    size_t largeBytes = invocation.mode.bench ? 256 << 10 : 16 << 10;
    llvm::append_range(invocation.symbols, takeLargeConstants(invocation.module, largeBytes));
    if (observer)
      observer->willTranslate(invocation.module);
  };
  // The process ends with the run, so nothing here is worth the time to destroy.
  auto &context = *new llvm::LLVMContext;
  llvm::Expected<Lowered> lowered =
      lowerToLlvm(invocation.module, context, invocation.target, emulation, beforeTranslating);
  if (!lowered)
    return lowered.takeError();
  // Emulated code is never timed.
  invocation.mode.bench &= lowered->emulated.empty();
  for (const TargetHooks &target : allTargetHooks())
    if (target.code)
      if (llvm::Error error = target.code->prepareHost(*lowered->module))
        return error;
  llvm::Expected<Machine> machine = chooseMachine(invocation.target, *lowered);
  if (!machine)
    return machine.takeError();
  llvm::Module &module = *lowered->module.release();
  auto generator =
      CodeGenerator::create(module, *machine, chooseEffort(invocation, module), invocation.giveUp);
  if (!generator)
    return generator.takeError();
  auto code = std::make_unique<HostCode>(invocation);
  if (llvm::Error error =
          addTrampoline(module, invocation.experiment.signature, invocation.mode.repeatable)
              .moveInto(code->trampoline))
    return error;

  if (lowered->emulated.empty())
    code->facts = {.backend = BackendId::native(), .machine = machine->name};
  else
    code->facts = {.backend = BackendId::emulated(),
                   .machine = llvm::join(lowered->emulated, ", ")};
  if (observer)
    observer->willOptimize(module, *machine);
  llvm::Expected<std::string> object =
      makeObject(invocation, module, *machine, *generator, code->facts);
  if (!object)
    return object.takeError();
  if (invocation.target.threads > 1)
    setenv("OMP_NUM_THREADS", std::to_string(invocation.target.threads).c_str(), 1);
  if (llvm::Error error = code->load(*object, invocation))
    return error;
  return code;
}

} // namespace tilescope
