#pragma once

#include "core/engine/Engine.h"
#include "core/protocol/requests/ReduceRequest.h"

namespace tilescope {

llvm::Error reduceFinding(Engine &engine, const ReduceRequest &request,
                          Progress<ReduceRequest> progress);

llvm::Expected<ExtractRequest::Answer> extractOps(Replay &replay, const ExtractRequest &request);

} // namespace tilescope
