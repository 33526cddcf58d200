// Runs a step in this process.
#include "core/base/Error.h"
#include "core/base/HostFeatures.h"
#include "core/engine/execute/Backend.h"
#include "core/engine/execute/CallFrame.h"
#include "core/engine/execute/Heap.h"
#include "core/engine/execute/Jit.h"
#include "core/engine/execute/Lowering.h"
#include "core/engine/execute/Machine.h"
#include "passes/emulate/x86/TilePermission.h"

#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/thread.h"

#include <chrono>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace tilescope {
namespace {

using Clock = std::chrono::steady_clock;

double secondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// The target CPU where this host can stand in for it. Intrinsics may need more than that CPU has.
llvm::Expected<Machine> chooseMachine(const Target &target, const Lowered &lowered) {
  llvm::Expected<Machine> named = machineNamed(target.cpu);
  bool plain = lowered.emulated.empty() &&
               llvm::none_of(*lowered.module, [](const llvm::Function &function) {
                 return function.isTargetIntrinsic();
               });
  return !named || (plain && hostCanRun(*named)) ? std::move(named) : hostMachine();
}

/// It asks for every run, since tiles may also be used by inline assembly or by a library.
llvm::Error askForTiles(const llvm::Module &module) {
  bool granted = hostFeatures().lookup("amx-tile") && x86::mayUseTiles();
  bool needed = llvm::any_of(module, [](const llvm::Function &function) {
    return function.getReturnType()->isX86_AMXTy() && !function.use_empty();
  });
  if (granted || !needed)
    return llvm::Error::success();
  return makeError("it uses AMX tiles, which {0}; --backend auto emulates them",
                   hostFeatures().lookup("amx-tile") ? "Linux does not let this process use"
                                                     : "this CPU lacks");
}

/// Whether `type` is a vector of very many rows or an AMX tile. LLVM handles neither well without
/// optimizing.
bool needsOptimizing(const llvm::Type *type) {
  uint64_t rows = 1;
  for (; type->isArrayTy(); type = type->getArrayElementType())
    rows *= type->getArrayNumElements();
  return rows > 64 || type->isX86_AMXTy();
}

/// Optimizing takes longer than running a short program without.
unsigned chooseEffort(const Invocation &invocation, const llvm::Module &module) {
  // A whole model takes far longer to optimize in full than to run.
  constexpr unsigned hugeModule = 50000;
  if (!invocation.mode.bench && module.getInstructionCount() > hugeModule)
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
  return !usesAmxTiles(module) && llvm::any_of(module, [](const llvm::Function &function) {
    return llvm::any_of(function, [](const auto &block) { return block.size() > longBlock; });
  });
}

llvm::Expected<std::string> compile(const Invocation &invocation, llvm::Module &module,
                                    const Machine &machine, const CodeGenerator &generator,
                                    Execution &execution) {
  auto generate = [&]() -> llvm::Expected<std::string> {
    execution.cached = false;
    if (llvm::Error error = generator.optimize(module))
      return error;
    if (!invocation.mode.bench && isWorthHurrying(module))
      generator.hurry();
    return generator.emit(module, llvm::CodeGenFileType::ObjectFile);
  };
  if (!invocation.mode.cache)
    return generate();
  std::string key = formatText("{0} {1} {2} {3} ", machine.cpu, machine.features,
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

/// Memory with a wide stretch on either side that faults when touched.
uint8_t *mapImage(size_t size) {
  constexpr size_t moat = 64 << 20;
  void *whole = mmap(nullptr, size + 2 * moat, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (whole == MAP_FAILED ||
      mprotect(static_cast<uint8_t *>(whole) + moat, size, PROT_READ | PROT_WRITE) != 0)
    stopExecution("there is not enough memory for the arguments");
  return static_cast<uint8_t *>(whole) + moat;
}

/// Calls until the best time has had a fair chance to show.
void repeatCalls(llvm::function_ref<void()> timedCall, const Execution &execution) {
  constexpr double budgetSeconds = 0.3, longCallSeconds = 2;
  std::fflush(stdout);
  dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
  heap::startFast();
  Clock::time_point start = Clock::now();
  while (execution.seconds < longCallSeconds &&
         (execution.calls < 4 || secondsSince(start) < budgetSeconds)) {
    timedCall();
    heap::releaseFast();
  }
}

void call(const Invocation &invocation, const CallFrame &frame, llvm::ArrayRef<void *> functions,
          Execution &execution) {
  uint8_t *image = mapImage(frame.imageSize());
  auto address = reinterpret_cast<uint64_t>(image);
  frame.write(image, address);
  uint64_t limit = invocation.settings.memoryLimitMiB << 20;
  heap::startChecked(invocation.mode.poison ? 0xff : 0,
                     limit ? limit : sysconf(_SC_PHYS_PAGES) / 2 * sysconf(_SC_PAGESIZE),
                     {image, frame.imageSize()});
  auto timedCall = [&] {
    Clock::time_point start = Clock::now();
    reinterpret_cast<void (*)(void *)>(functions[1])(image);
    double seconds = secondsSince(start);
    execution.seconds = execution.calls++ ? std::min(execution.seconds, seconds) : seconds;
  };

  reinterpret_cast<void (*)()>(functions[0])();
  timedCall();
  auto ownMemory = [](uint64_t at, size_t) { return reinterpret_cast<const uint8_t *>(at); };
  if (llvm::Error error = frame.read(address, ownMemory, execution))
    stopExecution(llvm::toString(std::move(error)));
  heap::checkGuards();
  if (invocation.mode.bench && execution.native())
    repeatCalls(timedCall, execution);
  reinterpret_cast<void (*)()>(functions[2])();
}

} // namespace

llvm::Expected<Execution> executeOnHost(const Invocation &invocation, bool emulate) {
  Clock::time_point start = Clock::now();
  if (invocation.settings.backend == "emulated")
    setenv("TILESCOPE_EMULATE", "all", 1);
  // The process ends with the run, so nothing here is worth the time to destroy.
  auto &context = *new llvm::LLVMContext;
  llvm::Expected<Lowered> lowered =
      lowerToLlvm(invocation.module, context, invocation.target, emulate);
  if (!lowered)
    return lowered.takeError();
  if (llvm::Error error = askForTiles(*lowered->module))
    return error;
  llvm::Expected<Machine> machine = chooseMachine(invocation.target, *lowered);
  if (!machine)
    return machine.takeError();
  llvm::Module &module = *lowered->module.release();
  auto generator =
      CodeGenerator::create(*machine, chooseEffort(invocation, module), invocation.giveUp);
  if (!generator)
    return generator.takeError();
  if (llvm::Error error = generator->adopt(module))
    return error;
  llvm::Expected<CallFrame> frame = CallFrame::create(module, invocation.experiment);
  if (!frame)
    return frame.takeError();

  bool native = lowered->emulated.empty();
  Execution execution{.backend = native ? "native" : "emulated",
                      .machine = native ? machine->cpu : llvm::join(lowered->emulated, ", ")};
  llvm::Expected<std::string> object = compile(invocation, module, *machine, *generator, execution);
  if (!object)
    return object.takeError();
  if (invocation.target.threads > 1)
    setenv("OMP_NUM_THREADS", std::to_string(invocation.target.threads).c_str(), 1);
  auto functions =
      loadObject(*object, runtimeSymbols(invocation), invocation.settings.sharedLibraries,
                 {startSymbol, callSymbol, stopSymbol});
  if (!functions)
    return functions.takeError();
  execution.compileSeconds = secondsSince(start);

  invocation.starting(execution);
  constexpr unsigned stackBytes = 256 << 20;
  llvm::thread(std::optional(stackBytes), [&] {
    call(invocation, *frame, *functions, execution);
  }).join();
  return execution;
}

} // namespace tilescope
