// The code of a step with XeGPU kernels is theirs, as the `xegpu` preset would finish them.
#include "core/engine/Pipelines.h"
#include "core/engine/execute/CodeGenerator.h"
#include "core/engine/execute/Lowering.h"
#include "core/engine/targets/xegpu/Parts.h"
#include "passes/version/XeGpu.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Target/TargetMachine.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/XeVMDialect.h"

using namespace mlir;

namespace tilescope {
namespace {

bool isForIntel(gpu::GPUModuleOp device) {
  return !device.getTargetsAttr() ||
         llvm::any_of(device.getTargetsAttr(), llvm::IsaPred<xevm::XeVMTargetAttr>);
}

bool holdsKernels(ModuleOp module) {
  return llvm::any_of(module.getOps<gpu::GPUModuleOp>(), isForIntel);
}

llvm::Error printAssembly(llvm::Module &kernels, llvm::raw_ostream &out) {
  loadCodeGenerators();
  if (std::string extensions = version::spirVExtensions(); !extensions.empty())
    llvm::cl::getRegisteredOptions().lookup("spirv-ext")->addOccurrence(0, "spirv-ext", extensions);
  std::string problem;
  const llvm::Triple &triple = kernels.getTargetTriple();
  const llvm::Target *target = llvm::TargetRegistry::lookupTarget(triple, problem);
  if (!target)
    return makeError("{0}", problem);
  std::unique_ptr<llvm::TargetMachine> machine(
      target->createTargetMachine(triple, "", "", {}, std::nullopt));
  llvm::buffer_ostream text(out);
  llvm::legacy::PassManager passes;
  if (machine->addPassesToEmitFile(passes, text, nullptr, llvm::CodeGenFileType::AssemblyFile))
    return makeError("LLVM cannot write assembly for {0}", triple.str());
  passes.run(kernels);
  return llvm::Error::success();
}

llvm::Error printKernels(StringRef bitcode, CodeForm form, llvm::raw_ostream &out) {
  llvm::LLVMContext context;
  auto parsed = llvm::parseBitcodeFile({bitcode, "kernels"}, context);
  if (!parsed)
    return parsed.takeError();
  if (form == CodeForm::Assembly)
    return printAssembly(**parsed, out);
  out << **parsed;
  return llvm::Error::success();
}

llvm::Expected<EmitRequest::Answer> emitKernels(ModuleOp module, CodeForm form) {
  for (Operation &op : llvm::make_early_inc_range(*module.getBody()))
    if (auto device = dyn_cast<gpu::GPUModuleOp>(op); !device || !isForIntel(device))
      op.erase();
  llvm::Expected<std::vector<PassSpec>> preset = expandPipeline("xegpu", Target());
  if (!preset)
    return preset.takeError();
  preset->back().options = "format=llvm";
  if (llvm::Error error =
          runPasses(module, llvm::map_to_vector(*preset, std::mem_fn(&PassSpec::text))))
    return error;

  EmitRequest::Answer answer{"", "SPIR-V for Intel GPUs"};
  llvm::raw_string_ostream out(answer.text);
  for (gpu::BinaryOp binary : module.getOps<gpu::BinaryOp>()) {
    const StringRef code = cast<gpu::ObjectAttr>(binary.getObjects()[0]).getObject();
    if (llvm::Error error = printKernels(code, form, out))
      return error;
  }
  return answer;
}

} // namespace

CodeEmitter spirVEmitter() { return {holdsKernels, emitKernels}; }

} // namespace tilescope
