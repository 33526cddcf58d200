#include "core/numerics/TileCountsText.h"

#include "core/base/Error.h"

#include <algorithm>
#include <cmath>

namespace tilescope {

std::string countText(int64_t count) { return formatText("{0:N}", count); }

std::string bytesText(int64_t bytes) {
  auto amount = double(bytes);
  for (const char *unit : {"B", "KiB", "MiB", "GiB"}) {
    if (amount < 1024)
      return formatText(amount == std::floor(amount) ? "{0:f0} {1}" : "{0:f1} {1}", amount, unit);
    amount /= 1024;
  }
  return formatText("{0:f1} TiB", amount);
}

std::string shareText(double share) {
  if (share > 0 && share < 0.005)
    return "<1%";
  return formatText("{0}%", std::min(std::lround(100 * share), share < 1 ? 99L : 100L));
}

std::vector<CountLine> describe(const TileCountsRequest::Answer &answer) {
  std::vector<CountLine> lines;
  auto add = [&](const char *title, const TileWork &work, const std::string &amount) {
    if (work.count)
      lines.push_back(
          {title, countText(work.count),
           formatText("{0}; {1} of each tile is used", amount, shareText(work.share()))});
  };
  const auto &[multiplies, loads, stores] = answer.counts;
  add("Tile multiplies", multiplies, countText(multiplies.used) + " multiply-adds");
  add("Tile loads", loads, bytesText(loads.used));
  add("Tile stores", stores, bytesText(stores.used));
  if (int64_t padding = multiplies.used - answer.neededMultiplyAdds.value_or(multiplies.used))
    lines.push_back({"Padding", countText(padding),
                     formatText("multiply-adds that the input does not ask for: {0} of all",
                                shareText(double(padding) / double(multiplies.used)))});
  return lines;
}

} // namespace tilescope
