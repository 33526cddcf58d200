#pragma once

#include "core/engine/Engine.h"
#include "core/model/StepRef.h"
#include "core/text/targets/TextTarget.h"

namespace tilescope {

/// How a step is read: as MLIR's own IR, or from its text.
struct Reading {
  /// Null where the input does not load.
  Replay *replay = nullptr;
  /// Null where MLIR's own IR will do.
  std::unique_ptr<TextStep> text;
  /// Null where the text has no target's layouts.
  std::unique_ptr<TextLayouts> layouts;
  /// Why MLIR does not load the text, or empty.
  std::string loadFailure;
};

/// `whenLocated` reads a dump with locations as text even if it loads: MLIR's IR counts its lines
/// without their aliases.
llvm::Expected<Reading> readStep(Replay &replay, const StepRef &step, bool whenLocated = false);
/// The same, also for an input that does not load, which is read as it was written.
llvm::Expected<Reading> readStep(Engine &engine, const StepRef &step, bool whenLocated = false);

/// What locations in the text of a step that was made elsewhere call that text.
std::string nameOfText(const Program &program, uint32_t step);

} // namespace tilescope
