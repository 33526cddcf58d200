#pragma once

#include "core/engine/Replay.h"
#include "core/protocol/requests/TileCountsRequest.h"

namespace tilescope {

llvm::Expected<TileCountsRequest::Answer> countTiles(Replay &replay,
                                                     const TileCountsRequest &request);

} // namespace tilescope
