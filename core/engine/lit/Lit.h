// Lit tests: their verdict, and writing new ones.
#pragma once

#include "core/engine/Engine.h"
#include "core/protocol/requests/LitRequest.h"

namespace tilescope {

llvm::Expected<LitVerdict> judgeLitTest(Engine &engine, const LitRequest &request);

llvm::Expected<WriteLitTestRequest::Answer> writeLitTest(Engine &engine,
                                                         const WriteLitTestRequest &request);

} // namespace tilescope
