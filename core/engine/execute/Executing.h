// The features that compile and run a step. Each request says what its answer means.
#pragma once

#include "core/engine/Replay.h"
#include "core/protocol/requests/ExecuteRequest.h"

namespace tilescope {

llvm::Expected<EntryRequest::Answer> describeEntry(Replay &replay, const EntryRequest &request);
llvm::Expected<ExecuteRequest::Answer> executeStep(Replay &replay, const ExecuteRequest &request);
llvm::Expected<InspectRequest::Answer> inspectValue(Replay &replay, const InspectRequest &request);
llvm::Expected<EmitRequest::Answer> emitCode(Replay &replay, const EmitRequest &request);

} // namespace tilescope
