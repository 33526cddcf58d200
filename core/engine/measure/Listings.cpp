#include "core/base/Wire.h"
#include "core/engine/execute/Emitting.h"
#include "core/engine/measure/Profiling.h"
#include "core/engine/measure/SampledCode.h"
#include "core/engine/measure/Tracking.h"

#include "llvm/IR/AssemblyAnnotationWriter.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormattedStream.h"

namespace tilescope {
namespace {

/// Notes the line of the text on which each instruction is printed.
class LineNoter : public llvm::AssemblyAnnotationWriter {
public:
  LineNoter(const llvm::Module &module, const StepOps &ops) {
    for (const llvm::Function &function : module)
      for (const llvm::Instruction &instruction : llvm::instructions(function))
        if (const llvm::DebugLoc &place = instruction.getDebugLoc())
          origins[&instruction] = ops[place.getLine()].place.printedLine;
  }

  void emitInstructionAnnot(const llvm::Instruction *instruction,
                            llvm::formatted_raw_ostream &text) override {
    printedLines.resize(text.getLine());
    printedLines.push_back(origins.lookup(instruction));
  }

  std::vector<uint32_t> printedLines;

private:
  llvm::DenseMap<const llvm::Instruction *, uint32_t> origins;
};

Listing listLlvmIr(llvm::Module &module, const StepOps &ops) {
  LineNoter noter(module, ops);
  llvm::StripDebugInfo(module);
  Listing listing{.extents = extentsOf(ops)};
  llvm::raw_string_ostream stream(listing.text);
  module.print(stream, &noter);
  listing.printedLines = std::move(noter.printedLines);
  return listing;
}

llvm::Expected<Listing> listMachineCode(llvm::Module &module, const CodeGenerator &generator,
                                        const OpTracker &tracker) {
  if (llvm::Error error = generator.optimize(module))
    return error;
  llvm::Expected<std::string> object = generator.emit(module, llvm::CodeGenFileType::ObjectFile);
  if (!object)
    return object.takeError();
  llvm::Expected<Disassembly> code = Disassembly::read(*object, tracker.machine);
  if (!code)
    return code.takeError();
  return SampledCode(std::move(*code), tracker.ops, tracker.machine, {}).listing();
}

} // namespace

llvm::Expected<Listing> listCode(Replay &replay, const ListingRequest &request) {
  OpTracker tracker;
  auto write = [&](llvm::Module &module,
                   const CodeGenerator &generator) -> llvm::Expected<std::string> {
    llvm::Expected<Listing> listing = request.form == CodeForm::LlvmIr
                                          ? listLlvmIr(module, tracker.ops)
                                          : listMachineCode(module, generator, tracker);
    if (!listing)
      return listing.takeError();
    return encode(*listing);
  };
  llvm::Expected<Emitted> emitted = emitWith(
      replay, {request.step, request.form, /*withoutLargeConstants=*/true}, write, &tracker);
  if (!emitted)
    return emitted.takeError();
  const EmitRequest::Answer &code = emitted->code;
  Listing listing = emitted->forDevice ? Listing{code.text} : decode<Listing>(code.text);
  listing.machine = code.machine;
  listing.constantsLeftOut = code.constantsLeftOut;
  return listing;
}

} // namespace tilescope
