#pragma once

#include "core/engine/Replay.h"
#include "core/protocol/requests/TraceRequest.h"

namespace tilescope {

/// Settles the pipeline: the one given, else the file's reproducer, its RUN line, its transform
/// script, or the preset that suits its ops. What follows one that cannot be used is a substitute.
llvm::Expected<Planned> choosePipeline(Replay &replay, const TraceRequest &request,
                                       const Target &target);

} // namespace tilescope
