#pragma once

#include "core/engine/Replay.h"
#include "core/engine/execute/CodeGenerator.h"
#include "core/engine/execute/CodeObserver.h"
#include "core/protocol/requests/ExecuteRequest.h"

namespace tilescope {

struct Emitted {
  EmitRequest::Answer code;
  /// The step is not for a CPU, and the text is its target's own.
  bool forDevice = false;
  TILESCOPE_FIELDS(code, forDevice)
};

using CodeWriter =
    llvm::function_ref<llvm::Expected<std::string>(llvm::Module &, const CodeGenerator &)>;

/// Takes a step to LLVM IR in a forked copy, where `write` makes the answer's text of it.
llvm::Expected<Emitted> emitWith(Replay &replay, const EmitRequest &request, CodeWriter write,
                                 CodeObserver *observer = nullptr);

} // namespace tilescope
