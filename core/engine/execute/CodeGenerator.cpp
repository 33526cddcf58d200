#include "core/engine/execute/CodeGenerator.h"

#include "core/base/Error.h"
#include "core/engine/targets/TargetHooks.h"
#include "passes/version/Api.h"

#include "llvm-c/Transforms/PassBuilder.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

namespace tilescope {
namespace {

bool isHostArchitecture(const std::string &triple) {
  return llvm::Triple(triple).getArch() == llvm::Triple(Machine::host().triple).getArch();
}

const llvm::Target *findTarget(const std::string &triple) {
  if (isHostArchitecture(triple))
    loadHostCodeGenerator();
  else
    loadCodeGenerators();
  std::string ignored;
  return llvm::TargetRegistry::lookupTarget(llvm::Triple(triple), ignored);
}

/// Null where no target looks after that architecture.
const CodeHooks *codeHooksFor(const llvm::Triple &triple) {
  for (const TargetHooks &target : allTargetHooks())
    if (target.code && target.code->architecture == triple.getArch())
      return &*target.code;
  return nullptr;
}

struct ErrorHandler {
  std::string cpu;
  std::function<void(std::string)> giveUp;

  static void call(void *self, const char *text, bool) {
    auto &handler = *static_cast<ErrorHandler *>(self);
    llvm::StringRef message = llvm::StringRef(text).split('\n').first;
    if (!message.consume_front("Cannot select: "))
      return handler.giveUp(
          formatText("LLVM cannot compile it for {0}: {1}", handler.cpu, message));
    llvm::StringRef what = message.consume_front("intrinsic %")
                               ? message
                               : message.split("= ").second.split(' ').first;
    handler.giveUp(formatText("{0} has no instruction for {1}", handler.cpu, what));
  }

  /// LLVM's own handler would end the process at an error, such as running out of tile registers.
  static void diagnose(const llvm::DiagnosticInfo *diagnostic, void *self) {
    if (diagnostic->getSeverity() != llvm::DS_Error)
      return;
    std::string text;
    llvm::raw_string_ostream stream(text);
    llvm::DiagnosticPrinterRawOStream printer(stream);
    diagnostic->print(printer);
    call(self, text.c_str(), false);
  }
};
ErrorHandler errorHandler;

/// Optimizing takes time that grows with the square of a function's loops, so those of a whole
/// model get a function each. An AMX tile cannot be passed to one.
bool isLong(const llvm::Function &function) {
  constexpr size_t manyBlocks = 400;
  return function.size() > manyBlocks && !function.hasOptNone();
}

bool isWorthSplitting(const llvm::Module &module) {
  return llvm::any_of(module, isLong) && !usesTiles(module);
}

} // namespace

void loadHostCodeGenerator() {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  llvm::InitializeNativeTargetAsmParser();
}

void loadCodeGenerators() {
  [[maybe_unused]] static bool loaded = [] {
    llvm::InitializeAllTargetInfos();
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllAsmPrinters();
    llvm::InitializeAllAsmParsers();
    return true;
  }();
}

llvm::Expected<Machine> compilableMachine(llvm::StringRef cpu) {
  std::optional<Machine> machine = llvm::expectedToOptional(Machine::named(cpu));
  if (machine && (cpu == "native" || !llvm::Triple(machine->triple).isRISCV()))
    return *machine;
  return makeError("LLVM knows no x86-64 or AArch64 CPU called '{0}'", cpu);
}

bool hostCanRun(const Machine &machine) {
  if (!isHostArchitecture(machine.triple))
    return false;
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget(
      findTarget(machine.triple)
          ->createMCSubtargetInfo(llvm::Triple(machine.triple), machine.name,
                                  machine.featureFlags));
  const Machine &host = Machine::host();
  auto hostLacks = [&](const std::string &feature) {
    return host.features.contains(feature) && !host.has(feature);
  };
  return llvm::none_of(version::enabledFeatures(*subtarget), hostLacks);
}

bool isTile(const llvm::Type *type) {
  return llvm::any_of(allTargetHooks(), [&](const TargetHooks &target) {
    return target.code && target.code->isTile(type);
  });
}

bool usesTiles(const llvm::Module &module) {
  return llvm::any_of(module,
                      [](const auto &function) { return isTile(function.getReturnType()); });
}

llvm::Expected<CodeGenerator> CodeGenerator::create(llvm::Module &module, const Machine &machine,
                                                    unsigned effort,
                                                    std::function<void(std::string)> giveUp) {
  const llvm::Target *target = findTarget(machine.triple);
  if (!target)
    return makeError("this LLVM cannot compile for {0}", machine.triple);
  errorHandler = {machine.name, std::move(giveUp)};
  llvm::remove_fatal_error_handler();
  llvm::install_fatal_error_handler(ErrorHandler::call, &errorHandler);

  CodeGenerator generator;
  generator.effort = effort;
  generator.machine.reset(target->createTargetMachine(
      llvm::Triple(machine.triple), machine.name, machine.featureFlags, {}, llvm::Reloc::PIC_,
      std::nullopt, *llvm::CodeGenOpt::getLevel(effort)));

  const llvm::Triple &triple = generator.machine->getTargetTriple();
  module.getContext().setDiagnosticHandlerCallBack(ErrorHandler::diagnose, &errorHandler);
  module.setTargetTriple(triple);
  module.setDataLayout(generator.machine->createDataLayout());
  std::string own = ("llvm." + llvm::Triple::getArchTypePrefix(triple.getArch()) + ".").str();
  for (llvm::Function &function : module) {
    if (function.isTargetIntrinsic() && !function.use_empty() &&
        !function.getName().starts_with(own))
      return makeError("{0} is not an instruction of {1}", function.getName(),
                       triple.getArchName());
    for (const char *attribute : {"target-cpu", "target-features", "tune-cpu"})
      function.removeFnAttr(attribute);
  }
  return generator;
}

llvm::Error CodeGenerator::runPasses(llvm::Module &module, const std::string &pipeline) const {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMPassBuilderOptionsSetLoopVectorization(options, effort > 1);
  // Each of these two takes longer than it saves in a single call.
  LLVMPassBuilderOptionsSetSLPVectorization(options, effort > 2);
  LLVMPassBuilderOptionsSetLoopUnrolling(options, effort > 2);
  LLVMErrorRef error =
      LLVMRunPasses(llvm::wrap(&module), pipeline.c_str(),
                    reinterpret_cast<LLVMTargetMachineRef>(machine.get()), options);
  LLVMDisposePassBuilderOptions(options);
  return llvm::unwrap(error);
}

llvm::Error CodeGenerator::spareLongFunctions(llvm::Module &module) const {
  constexpr size_t manyFunctions = 50;
  if (effort == 0 || (!isWorthSplitting(module) && module.size() < manyFunctions))
    return llvm::Error::success();
  if (llvm::Error error = runPasses(module, "function(mem2reg,early-cse),mergefunc"))
    return error;
  for (llvm::Function &function : module)
    if (isLong(function) && !usesTiles(module)) {
      function.removeFnAttr(llvm::Attribute::AlwaysInline);
      function.addFnAttr(llvm::Attribute::NoInline);
      function.addFnAttr(llvm::Attribute::OptimizeNone);
    }
  return llvm::Error::success();
}

llvm::Error CodeGenerator::optimize(llvm::Module &module) const {
  const CodeHooks *hooks = codeHooksFor(machine->getTargetTriple());
  if (effort > 0 && hooks && hooks->mayExtractLoops && isWorthSplitting(module)) {
    llvm::DenseSet<llvm::Function *> whole(llvm::from_range, llvm::make_pointer_range(module));
    // Memref descriptors go first, so that each loop sees its sizes as constants.
    if (llvm::Error error = runPasses(
            module, "function(sroa,instcombine<no-verify-fixpoint>,simplifycfg,loop-simplify),"
                    "loop-extract"))
      return error;
    for (llvm::Function &function : module)
      if (!function.isDeclaration() && !whole.contains(&function)) {
        function.removeFnAttr(llvm::Attribute::AlwaysInline);
        function.addFnAttr(llvm::Attribute::NoInline);
      }
  }
  return runPasses(module, formatText("default<O{0}>", effort));
}

void CodeGenerator::hurry() const { machine->setOptLevel(llvm::CodeGenOptLevel::None); }

llvm::Expected<std::string> CodeGenerator::emit(llvm::Module &module,
                                                llvm::CodeGenFileType type) const {
  if (const CodeHooks *hooks = codeHooksFor(machine->getTargetTriple()))
    hooks->beforeEmitting(module);
  llvm::SmallString<0> code;
  llvm::raw_svector_ostream stream(code);
  {
    llvm::legacy::PassManager passes;
    if (machine->addPassesToEmitFile(passes, stream, nullptr, type))
      return makeError("LLVM cannot write code for {0}", machine->getTargetTriple().str());
    passes.run(module);
  }
  return code.str().str();
}

} // namespace tilescope
