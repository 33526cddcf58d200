#pragma once

#include "core/engine/Engine.h"
#include "core/protocol/requests/InsideRequest.h"
#include "core/text/structure/Pairing.h"
#include "core/text/structure/TextStep.h"

namespace tilescope {

/// A step's text, ready to be paired with another's.
struct KeyedStep {
  KeyedStep(std::string text, std::string name)
      : step(std::move(text), std::move(name)), ops(step.ir) {}

  OpMention mention(Structure::Id op) const;

  TextStep step;
  KeyedOps ops;
};
using KeyedStepPointer = std::shared_ptr<const KeyedStep>;

/// The step as the user sees it: null where it has no MLIR, and `known` where it has the same.
KeyedStepPointer keyedStepAt(Replay &replay, uint32_t index,
                             const KeyedStepPointer &known = nullptr);

llvm::Error checkHasStep(const Program &program, uint32_t step);

} // namespace tilescope
