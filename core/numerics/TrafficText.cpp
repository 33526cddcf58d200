#include "core/numerics/TrafficText.h"

#include "core/base/Error.h"
#include "core/numerics/TileCountsText.h"

namespace tilescope {

constexpr double markedFactor = 1.05;

std::string levelName(size_t level) { return formatText("L{0}", level + 1); }

std::string describe(const CacheLevel &cache) {
  return formatText("{0}, {1} way{2}, {3} B lines", bytesText(cache.bytes), cache.ways,
                    cache.ways == 1 ? "" : "s", cache.lineBytes);
}

std::string briefCount(int64_t count) {
  if (count < 10000)
    return countText(count);
  auto amount = double(count) / 1000;
  const char *unit = "kMGT";
  for (; amount >= 999.5 && unit[1]; ++unit)
    amount /= 1000;
  return formatText(amount < 99.95 ? "{0:f1} {1}" : "{0:f0} {1}", amount, *unit);
}

static double factorBetween(int64_t a, int64_t b) {
  return a == b ? 1 : double(std::max(a, b)) / double(std::min(a, b));
}

std::string comparedCount(int64_t count, int64_t before) {
  double factor = factorBetween(count, before);
  if (factor < markedFactor || count == 0 || before == 0)
    return "";
  return formatText(factor < 9.95 ? "{0:f1}× {1}" : "{0:f0}× {1}", factor,
                    count < before ? "fewer" : "more");
}

std::string titleOf(const BufferTraffic &buffer) {
  std::string role(roleName(buffer.role));
  bool nameSaysAll = buffer.role == MatrixRole::None ||
                     llvm::StringRef(buffer.name).equals_insensitive("%" + role);
  return nameSaysAll ? buffer.name : role + " " + buffer.name;
}

std::vector<std::string> caveatsOf(const StepTraffic &traffic, const StepRef &asked) {
  constexpr size_t mostNamed = 3;
  std::vector<std::string> caveats;
  if (traffic.step != asked)
    caveats.push_back(formatText("step {0} holds a GPU binary, so this is step {1}", asked.text(),
                                 traffic.step.text()));
  if (traffic.bufferized)
    caveats.emplace_back("tensors got their buffers from one-shot-bufferize, in place where it "
                         "could, and its copies are counted");
  if (!traffic.uncounted.empty())
    caveats.push_back(
        formatText("not counted: {0:$[; ]}{1}",
                   llvm::iterator_range(llvm::ArrayRef(traffic.uncounted).take_front(mostNamed)),
                   traffic.uncounted.size() > mostNamed
                       ? formatText("; and {0} more", traffic.uncounted.size() - mostNamed)
                       : ""));
  return caveats;
}

bool differMarkedly(const StepTraffic &one, const StepTraffic &other, size_t level) {
  return factorBetween(one.levels[level].misses, other.levels[level].misses) >= markedFactor;
}

} // namespace tilescope
