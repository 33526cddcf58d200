#include "core/engine/PrintedModule.h"
#include "core/engine/trace/Tracing.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {

/// Whether the text gives back the very IR that it was printed from.
static bool parsesBack(Engine &engine, const std::string &text,
                       const mlir::OpPrintingFlags &flags) {
  std::unique_ptr<mlir::MLIRContext> context = llvm::cantFail(engine.makeContext());
  std::optional<LoadedModule> loaded =
      llvm::expectedToOptional(loadModule(*context, {"reproducer", text}));
  return loaded && printIr(*loaded->module, flags) == text;
}

llvm::Expected<ReproducerRequest::Answer> makeReproducer(Engine &engine,
                                                         const ReproducerRequest &request) {
  if (request.step == 0 || request.step > engine.program.passes.size())
    return makeError("step {0} is not a pass, so there is nothing to reproduce", request.step);
  llvm::Expected<Replay &> replay = engine.replay();
  if (!replay)
    return replay.takeError();
  llvm::Expected<mlir::ModuleOp> before = replay->viewAt(request.step - 1);
  if (!before)
    return before.takeError();

  mlir::OpPrintingFlags flags;
  flags.enableDebugInfo();
  ReproducerRequest::Answer answer{printIr(*before, flags), request.step};
  if (engine.program.has(Capability::Passes) && !parsesBack(engine, answer.text, flags))
    answer = {printIr(llvm::cantFail(replay->viewAt(0)), flags), 1};

  // A file has one metadata block, which may already hold the IR's large constants.
  std::string pipeline;
  llvm::raw_string_ostream stream(pipeline);
  std::vector<PassSpec> passes;
  for (auto [index, pass] :
       llvm::enumerate(llvm::ArrayRef(engine.program.passes).take_front(request.step)))
    if (index + 1 >= answer.firstStep || pass.loadsScripts())
      passes.push_back(pass);
  llvm::printEscapedString(pipelineText(passes), stream);
  std::string resource =
      "  external_resources: {\n    mlir_reproducer: {\n      pipeline: \"" + pipeline +
      "\",\n      disable_threading: false,\n      verify_each: true\n    }\n  }\n#-}\n";
  llvm::StringRef text = llvm::StringRef(answer.text).rtrim();
  bool hasBlock = text.consume_back("\n#-}");
  answer.text = text.str() + (hasBlock ? ",\n" : "\n\n{-#\n") + resource;
  return answer;
}

} // namespace tilescope
