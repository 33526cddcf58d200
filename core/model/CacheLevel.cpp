#include "core/model/CacheLevel.h"

#include "core/base/Error.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/MemoryBuffer.h"

namespace tilescope {
namespace {

constexpr int64_t shortestLine = 4, longestLine = 4096, mostLines = 1 << 24;

llvm::Expected<CacheLevel> parseLevel(llvm::StringRef text) {
  llvm::SmallVector<llvm::StringRef> parts;
  text.split(parts, ',');
  int shift = parts[0].consume_back_insensitive("k")   ? 10
              : parts[0].consume_back_insensitive("m") ? 20
                                                       : 0;
  std::array<uint32_t, 3> numbers{};
  bool read = parts.size() == numbers.size();
  for (auto [part, number] : llvm::zip(parts, numbers))
    read &= llvm::to_integer(part.trim(), number, 10) && number > 0;
  if (!read)
    return makeError("a cache is BYTES,WAYS,LINE in positive numbers, as in 32K,8,64; not '{0}'",
                     text);
  CacheLevel level{int64_t(numbers[0]) << shift, numbers[1], numbers[2]};
  if (!llvm::isPowerOf2_64(level.lineBytes) || level.lineBytes < shortestLine ||
      level.lineBytes > longestLine)
    return makeError("a cache line is a power of two from {0} to {1} bytes, not {2}", shortestLine,
                     longestLine, level.lineBytes);
  if (level.bytes % (level.ways * level.lineBytes))
    return makeError("a cache of {0} bytes is no whole number of sets of {1} lines of {2} bytes",
                     level.bytes, level.ways, level.lineBytes);
  if (level.bytes / level.lineBytes > mostLines)
    return makeError("a cache has at most {0} lines, and '{1}' has more", mostLines, text);
  return level;
}

std::vector<std::string> describeHostCaches() {
  std::vector<std::string> levels;
  for (int index = 0;; ++index) {
    auto fact = [&](const char *name) {
      auto file = llvm::MemoryBuffer::getFileAsStream(
          formatText("/sys/devices/system/cpu/cpu0/cache/index{0}/{1}", index, name));
      return file ? (*file)->getBuffer().trim().str() : "";
    };
    if (fact("size").empty())
      return levels;
    if (fact("type") != "Instruction")
      levels.push_back(formatText("{0},{1},{2}", fact("size"), fact("ways_of_associativity"),
                                  fact("coherency_line_size")));
  }
}

llvm::Expected<std::vector<CacheLevel>> parseLevels(llvm::ArrayRef<std::string> texts) {
  if (texts.empty() || texts.size() > mostCacheLevels)
    return makeError("there are 1 to {0} levels of cache, not {1}", mostCacheLevels, texts.size());
  std::vector<CacheLevel> levels;
  for (const std::string &text : texts) {
    llvm::Expected<CacheLevel> level = parseLevel(text);
    if (!level)
      return level.takeError();
    if (!levels.empty() && level->lineBytes < levels.back().lineBytes)
      return makeError("the lines of '{0}' are shorter than those of the level before it", text);
    levels.push_back(*level);
  }
  return levels;
}

} // namespace

llvm::Expected<std::vector<CacheLevel>> readCaches(llvm::ArrayRef<std::string> texts) {
  if (!texts.empty())
    return parseLevels(texts);
  llvm::Expected<std::vector<CacheLevel>> own = parseLevels(describeHostCaches());
  if (llvm::errorToBool(own.takeError()))
    return makeError("Linux does not describe this machine's caches; give them, as in 32K,8,64");
  return own;
}

} // namespace tilescope
