// The code of a step with XeGPU kernels is theirs, as the `xegpu` preset would finish them.
#include "core/engine/Pipelines.h"
#include "core/engine/execute/Lowering.h"
#include "core/engine/targets/xegpu/Parts.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Module.h"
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

llvm::Error printBitcode(StringRef bitcode, llvm::raw_ostream &out) {
  llvm::LLVMContext context;
  auto parsed = llvm::parseBitcodeFile({bitcode, "kernels"}, context);
  if (parsed)
    out << **parsed;
  return parsed.takeError();
}

llvm::Expected<EmitRequest::Answer> emitKernels(ModuleOp module, CodeForm form) {
  for (Operation &op : llvm::make_early_inc_range(*module.getBody()))
    if (auto device = dyn_cast<gpu::GPUModuleOp>(op); !device || !isForIntel(device))
      op.erase();
  llvm::Expected<std::vector<PassSpec>> preset = expandPipeline("xegpu", Target());
  if (!preset)
    return preset.takeError();
  preset->back().options = form == CodeForm::Assembly ? "format=isa" : "format=llvm";
  if (llvm::Error error =
          runPasses(module, llvm::map_to_vector(*preset, std::mem_fn(&PassSpec::text))))
    return error;

  EmitRequest::Answer answer{"", "SPIR-V for Intel GPUs"};
  llvm::raw_string_ostream out(answer.text);
  for (gpu::BinaryOp binary : module.getOps<gpu::BinaryOp>()) {
    const StringRef code = cast<gpu::ObjectAttr>(binary.getObjects()[0]).getObject();
    if (form == CodeForm::Assembly)
      out << code.rtrim('\0');
    else if (llvm::Error error = printBitcode(code, out))
      return error;
  }
  return answer;
}

} // namespace

CodeEmitter spirVEmitter() { return {holdsKernels, emitKernels}; }

} // namespace tilescope
