// The layouts to draw a run's numbers in.
#pragma once

#include "core/engine/PrintedModule.h"
#include "core/engine/Replay.h"
#include "core/model/Execution.h"
#include "core/model/Figure.h"

namespace tilescope {

/// The figures of a value and of the op that defines it.
std::vector<Figure> figuresOfValue(const Program &program, const PrintedModule &printed,
                                   mlir::Value value);

/// For each output of a run: the figures of the values that it is written from, at `step` and at
/// the steps before, the latest first. Lowering a layout erases it, so the step that gets one wrong
/// seldom still shows it.
std::vector<std::vector<Figure>> figuresOfOutputs(Replay &replay, uint32_t step,
                                                  const Signature &signature);

} // namespace tilescope
