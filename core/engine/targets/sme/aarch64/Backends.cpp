// Runs a step's AArch64 machine code: under QEMU, or directly on a host with SME.
#include "core/engine/execute/CallFrame.h"
#include "core/engine/execute/Lowering.h"
#include "core/engine/targets/sme/Parts.h"
#include "core/engine/targets/sme/aarch64/KnownAnswers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Program.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

#include <set>

namespace tilescope::aarch64 {
namespace {

std::set<std::string> featuresOfModule(mlir::ModuleOp module) {
  std::set<std::string> features;
  module.walk([&](mlir::FunctionOpInterface function) {
    for (const Need &need : featuresOf(function))
      features.insert(need.name);
  });
  return features;
}

/// A step compiled for AArch64.
struct ObjectCode {
  std::string object;
  Trampoline trampoline;
  size_t imageBytes = 0;
  std::vector<SmeInstruction> instructions;
  /// The lengths that it may run at, in bits.
  std::set<uint32_t> lengths;
  /// Whether each function that it declares returns a float.
  llvm::StringMap<bool> declared;
};

/// Points the runner's two functions at the guest's own. A program that calls only one of them has
/// one length throughout, as it has in the emulator.
void bindLengthSetters(llvm::Module &module, std::set<uint32_t> &lengths) {
  llvm::SmallVector<std::pair<llvm::Function *, const char *>> setters;
  for (auto [name, own] : {std::pair("setArmVLBits", "tilescope_set_plain_length"),
                           std::pair("setArmSVLBits", "tilescope_set_streaming_length")})
    if (llvm::Function *setter = module.getFunction(name);
        setter && setter->isDeclaration() && !setter->use_empty())
      setters.emplace_back(setter, own);
  for (auto [setter, own] : setters) {
    setter->setName(setters.size() == 1 ? "tilescope_set_both_lengths" : own);
    for (llvm::User *call : setter->users()) {
      auto *bits = llvm::dyn_cast<llvm::ConstantInt>(call->getOperand(0));
      for (uint32_t length = 128; length <= 2048; length *= 2)
        if (!bits || bits->equalsInt(length))
          lengths.insert(length);
    }
  }
}

llvm::Expected<ObjectCode> makeObject(const Invocation &invocation, bool forQemu) {
  llvm::LLVMContext context;
  llvm::Expected<Lowered> lowered =
      lowerToLlvm(invocation.module, context, invocation.target, Emulation::None);
  if (!lowered)
    return lowered.takeError();
  Machine machine = smeMachine();
  std::vector<std::string> flags;
  for (const std::string &feature : featuresOfModule(invocation.module))
    flags.push_back("+" + feature);
  machine.featureFlags = llvm::join(flags, ",");
  std::set<SmeInstruction> instructions;
  mlir::ModuleOp(invocation.module).walk([&](mlir::Operation *op) {
    if (std::optional<SmeInstruction> instruction = instructionOf(op))
      instructions.insert(*instruction);
  });

  llvm::Module &module = *lowered->module;
  auto generator = CodeGenerator::create(module, machine, 3, invocation.giveUp);
  if (!generator)
    return generator.takeError();
  llvm::Expected<Trampoline> trampoline =
      addTrampoline(module, invocation.experiment.signature, invocation.mode.repeatable);
  if (!trampoline)
    return trampoline.takeError();
  // A guest's memory is sized before it starts.
  llvm::Expected<CallFrame> frame =
      CallFrame::create(*trampoline, invocation.experiment.signature, invocation.experiment.data);
  if (!frame)
    return frame.takeError();
  ObjectCode compiled{.trampoline = *trampoline,
                      .imageBytes = frame->imageSize(),
                      .instructions = {instructions.begin(), instructions.end()},
                      .lengths = {invocation.target.svlBits}};
  bindLengthSetters(module, compiled.lengths);
  if (forQemu)
    clearColumnsBeforeLoads(module);
  // The optimizer takes the length to be the same in every function, and moves code between them.
  if (compiled.lengths.size() == 1)
    if (llvm::Error error = generator->optimize(module))
      return error;
  for (const llvm::Function &function : module)
    compiled.declared[function.getName()] = function.getReturnType()->isFloatingPointTy();
  if (llvm::Error error =
          generator->emit(module, llvm::CodeGenFileType::ObjectFile).moveInto(compiled.object))
    return error;
  return compiled;
}

llvm::Error setLength(Guest &guest, uint32_t bits) {
  llvm::Expected<uint64_t> chosen = guest.call("tilescope_set_both_lengths", bits);
  if (!chosen)
    return chosen.takeError();
  return *chosen == bits ? llvm::Error::success()
                         : makeError("has no SME vectors of {0} bits", bits);
}

/// A guest that has passed its tests. The error completes a sentence about the machine.
llvm::Expected<std::unique_ptr<Guest>> startGuest(const Invocation &invocation,
                                                  const ObjectCode &compiled,
                                                  std::vector<std::string> launcher) {
  // What LLVM calls of its own accord is either maths or 128-bit integer arithmetic.
  auto returnsFloat = [&](llvm::StringRef name) {
    if (compiled.declared.contains(name))
      return compiled.declared.lookup(name);
    bool returnsInteger = name.ends_with("ti3") || name.starts_with("__fix");
    return !returnsInteger;
  };
  Guest::Options options{std::move(launcher),
                         compiled.imageBytes,
                         uint8_t(invocation.mode.poison ? 0xff : 0),
                         invocation.symbols,
                         invocation.settings.sharedLibraries,
                         returnsFloat,
                         invocation.giveUp};
  llvm::Expected<std::string> tests =
      Guest::assemble(knownAnswerTests(compiled.instructions, !options.launcher.empty()), options);
  if (!tests)
    return tests.takeError();
  auto guest = Guest::start({compiled.object, *tests}, options);
  if (!guest)
    return makeError("cannot run it: {0}", llvm::toString(guest.takeError()));
  for (uint32_t bits : compiled.lengths) {
    if (llvm::Error error = setLength(**guest, bits))
      return error;
    if (llvm::Error error = checkKnownAnswers(**guest, compiled.instructions, bits / 8))
      return error;
  }
  if (llvm::Error error = setLength(**guest, invocation.target.svlBits))
    return error;
  return guest;
}

class GuestCode : public Executable {
public:
  GuestCode(std::unique_ptr<Guest> guest, const ObjectCode &compiled, Execution known)
      : guest(std::move(guest)) {
    trampoline = compiled.trampoline;
    facts = std::move(known);
  }

  Image allocateImage(size_t bytes) override {
    uint8_t *image = guest->allocate(bytes);
    if (!image)
      stopExecution("there is not enough memory for the arguments");
    return {image, bytes};
  }
  const uint8_t *bytesAt(uint64_t address, size_t size) const override {
    return guest->bytesAt(address, size);
  }

  void start(Image) override { callOrStop(startSymbol); }
  double call(Image image) override {
    callOrStop(callSymbol, reinterpret_cast<uint64_t>(image.data()));
    return guest->seconds();
  }
  /// The first call's blocks stay, so the others need as much room again.
  bool startTiming() override { return guest->isHeapMostlyFree(); }
  double callAgain(Image image) override {
    guest->withScratchHeap([&] { call(image); });
    return guest->seconds();
  }
  void stop() override { callOrStop(stopSymbol); }

private:
  void callOrStop(llvm::StringRef function, uint64_t argument = 0) {
    if (llvm::Error error = guest->call(function, argument).takeError())
      stopExecution(llvm::toString(std::move(error)));
  }

  std::unique_ptr<Guest> guest;
};

BackendId qemuId() { return {"qemu"}; }

Compiled compileForQemu(const Invocation &invocation) {
  std::vector<std::string> names = {"qemu-aarch64", "qemu-aarch64-static", "qemu-execve-aarch64"};
  if (const char *chosen = std::getenv("TILESCOPE_QEMU"))
    names = {chosen};
  std::vector<std::string> programs, problems;
  for (const std::string &name : names)
    if (auto path = llvm::sys::findProgramByName(name); path && llvm::sys::fs::can_execute(*path))
      programs.push_back(*path);
  if (programs.empty())
    return makeError("there is no {0}; install qemu-user, or name a QEMU in TILESCOPE_QEMU",
                     names[0]);
  llvm::Expected<ObjectCode> compiled = makeObject(invocation, /*forQemu=*/true);
  if (!compiled)
    return compiled.takeError();
  for (const std::string &program : programs) {
    auto guest = startGuest(invocation, *compiled, {program, "-cpu", "max"});
    if (guest)
      return std::make_unique<GuestCode>(std::move(*guest), *compiled,
                                         Execution{.backend = qemuId(), .machine = program});
    problems.push_back(program + " " + llvm::toString(guest.takeError()));
  }
  return makeError("{0}. TILESCOPE_QEMU names another QEMU", llvm::join(problems, "; "));
}

bool hostHas(const std::string &feature) { return Machine::host().has(feature); }

/// Earlier steps are left to the emulator, since finishing them would take the passes under test.
bool isMachineCodeForHost(mlir::ModuleOp module) {
  return hostHas("sme") && needsAArch64(module) &&
         !holdsOps(module, {"func.", "vector.", "memref.", "arith."}) &&
         llvm::all_of(featuresOfModule(module), hostHas);
}

Compiled compileNatively(const Invocation &invocation) {
  if (!hostHas("sme") || !needsAArch64(invocation.module))
    return compileForHost(invocation, Emulation::None);
  mlir::OwningOpRef<mlir::ModuleOp> untouched = mlir::ModuleOp(invocation.module).clone();
  llvm::Expected<ObjectCode> compiled = makeObject(invocation, /*forQemu=*/false);
  if (!compiled)
    return compiled.takeError();
  auto guest = startGuest(invocation, *compiled, {});
  if (guest)
    return std::make_unique<GuestCode>(
        std::move(*guest), *compiled,
        Execution{.backend = BackendId::native(), .machine = Machine::host().name});
  std::string problem = llvm::toString(guest.takeError());
  if (invocation.settings.backend == BackendId::native())
    return makeError("this host {0}", problem);
  Invocation emulated = invocation;
  emulated.module = *untouched;
  return compileForHost(emulated, Emulation::WhatHostLacks);
}

} // namespace

Backend qemuBackend() { return {.id = qemuId(), .compile = compileForQemu, .mayRunInput = false}; }

Backend nativeBackend() { return {BackendId::native(), compileNatively, isMachineCodeForHost}; }

} // namespace tilescope::aarch64
