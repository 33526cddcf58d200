// The counts of a matrix unit in words, which the terminal and the window share.
#pragma once

#include "core/protocol/requests/TileCountsRequest.h"

namespace tilescope {

/// "16,777,216".
std::string countText(int64_t count);
/// "48 KiB", "1.5 MiB".
std::string bytesText(int64_t bytes);
/// "37%". Only all is 100% and only nothing is 0%.
std::string shareText(double share);

struct CountLine {
  /// "Tile loads", "2,304", "2.3 MiB; 100% of each tile is used".
  std::string title, count, detail;
};
/// A line for each kind of instruction that ran, and one for padding.
std::vector<CountLine> describe(const TileCountsRequest::Answer &answer);

} // namespace tilescope
