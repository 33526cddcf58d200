#include "core/engine/textual/Reading.h"

#include "core/engine/PrintedModule.h"
#include "core/engine/inside/Moment.h"
#include "core/engine/inside/recorded/Recorded.h"
#include "core/engine/trace/Tracing.h"
#include "core/model/TargetDescriptor.h"

namespace tilescope {

std::string nameOfText(const Program &program, uint32_t step) {
  bool isTheFile = program.passes.empty() && !program.source.bytes.empty();
  return isTheFile ? program.source.name : formatText("step {0}", step);
}

static Reading readText(Replay *replay, std::string text, std::string name,
                        std::string loadFailure = {}) {
  Reading reading{replay, std::make_unique<TextStep>(std::move(text), std::move(name))};
  if (const TextTarget *target = textTargetOf(reading.text->text.text()))
    reading.layouts = target->read(*reading.text);
  reading.loadFailure = std::move(loadFailure);
  return reading;
}

llvm::Expected<Reading> readStep(Replay &replay, const StepRef &step, bool whenLocated) {
  const Program &program = replay.program();
  if (program.has(Capability::Passes)) {
    if (!textTargetOf(program.source.bytes))
      return Reading{&replay};
    llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> module = moduleAt(replay, step);
    if (!module)
      return module.takeError();
    return readText(&replay, printIr(**module), formatText("step {0}", step.index));
  }
  if (!step.children.empty() && isRecorded(replay)) {
    llvm::Expected<std::string> printed = printStep(replay, {step});
    if (!printed)
      return printed.takeError();
    std::string failure = llvm::toString(loadModule(replay.context(), {"", *printed}).takeError());
    if (!failure.empty() || textTargetOf(*printed))
      return readText(&replay, *printed, nameOfText(program, step.index), std::move(failure));
  }
  std::string text = step.children.empty() ? replay.client().textOfStep(step.index) : "";
  if (text.empty())
    return Reading{&replay};
  if (isLlvmIr(text))
    return makeError("step {0} is LLVM IR, in which Tilescope draws nothing", step.index);
  replay.client().announce("reading the text of " + replay.stepTitle(step.index));
  std::string failure;
  if (!textTargetOf(text) &&
      !(whenLocated && llvm::StringRef(text).contains(" loc(") && !mayHaveConflicts(text))) {
    failure = llvm::toString(replay.viewAt(step.index).takeError());
    if (failure.empty())
      return Reading{&replay};
  }
  return readText(&replay, std::move(text), nameOfText(program, step.index), std::move(failure));
}

llvm::Expected<Reading> readStep(Engine &engine, const StepRef &step, bool whenLocated) {
  llvm::Expected<Replay &> replay = engine.replay();
  if (replay)
    return readStep(*replay, step, whenLocated);
  const Source &source = engine.program.source;
  if (step != StepRef() || isBytecode(source.bytes) || !readStructure(source.bytes).flaw.empty())
    return replay.takeError();
  return readText(nullptr, source.bytes, source.name, llvm::toString(replay.takeError()));
}

} // namespace tilescope
