#include "core/engine/textual/KeyedStep.h"

#include "core/engine/textual/Reading.h"
#include "core/engine/textual/ShownText.h"
#include "core/model/LineText.h"

namespace tilescope {

OpMention KeyedStep::mention(Structure::Id op) const {
  SourcePosition position = step.positionOf(op);
  return {step.ir.ops[op].name.str(), position.line, unlessInput(position.file)};
}

KeyedStepPointer keyedStepAt(Replay &replay, uint32_t index, const KeyedStepPointer &known) {
  replay.client().announce("following ops through " + replay.stepTitle(index));
  std::string text = shownTextOf(replay, index);
  if (text.empty() || isLlvmIr(text))
    return nullptr;
  if (known && known->step.text.text() == text)
    return known;
  return std::make_shared<KeyedStep>(std::move(text), nameOfText(replay.program(), index));
}

llvm::Error checkHasStep(const Program &program, uint32_t step) {
  if (step > program.passes.size())
    return makeError("there is no step {0}: the steps are 0 to {1}", step, program.passes.size());
  return llvm::Error::success();
}

} // namespace tilescope
