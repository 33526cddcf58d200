// Traffic in words, which the terminal and the window share.
#pragma once

#include "core/model/Traffic.h"

namespace tilescope {

/// "L1".
std::string levelName(size_t level);
/// "48 KiB, 12 ways, 64 B lines".
std::string describe(const CacheLevel &cache);
/// "16.9 M", "148 k", "9,216".
std::string briefCount(int64_t count);
/// "112× fewer", "1.5× more". Empty for about as many.
std::string comparedCount(int64_t count, int64_t before);
/// "B %pack".
std::string titleOf(const BufferTraffic &buffer);
/// What the counts assume and leave out.
std::vector<std::string> caveatsOf(const StepTraffic &traffic, const StepRef &asked);

/// Whether two steps differ by so much at `level` that both are worth showing.
bool differMarkedly(const StepTraffic &one, const StepTraffic &other, size_t level);

} // namespace tilescope
