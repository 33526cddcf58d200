#include "core/text/TextPatch.h"

#include "core/base/Error.h"
#include "core/text/Alignment.h"

#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/StringExtras.h"

namespace tilescope {

constexpr llvm::StringLiteral byteOrderMark = "\xEF\xBB\xBF";

/// With its ending.
static llvm::StringRef wholeLine(const Snapshot &text, uint32_t number) {
  if (number > text.lineCount())
    return {};
  llvm::StringRef rest = text.text().substr(text.line(number).begin() - text.text().begin());
  return rest.take_front(std::min(rest.find('\n'), rest.size()) + 1);
}

using LineOf = llvm::function_ref<llvm::StringRef(const Snapshot &, uint32_t)>;

static LineDiff diffBy(LineOf lineOf, const Snapshot &before, const Snapshot &after) {
  // Empty lines at the top may stand for other lines of a file, and must keep their places.
  uint32_t same = 0;
  while (same < std::min(before.lineCount(), after.lineCount()) &&
         lineOf(before, same + 1) == lineOf(after, same + 1))
    ++same;
  auto keysOf = [&](const Snapshot &text) {
    std::vector<AlignmentKey> keys;
    for (uint32_t number = same + 1; number <= text.lineCount(); ++number) {
      uint64_t hash = llvm::hash_value(lineOf(text, number));
      keys.push_back({hash, hash});
    }
    return keys;
  };
  LineDiff diff;
  uint32_t nextBefore = same + 1, nextAfter = same + 1;
  auto keep = [&](uint32_t from, uint32_t to) {
    if (from > nextBefore || to > nextAfter)
      diff.hunks.push_back({nextBefore, from - nextBefore, nextAfter, to - nextAfter});
    diff.removed += from - nextBefore;
    diff.added += to - nextAfter;
    std::tie(nextBefore, nextAfter) = std::pair(from + 1, to + 1);
  };
  for (auto [index, partner] : llvm::enumerate(align(keysOf(before), keysOf(after))))
    if (partner != unpaired)
      keep(same + 1 + index, same + 1 + partner);
  keep(before.lineCount() + 1, after.lineCount() + 1);
  return diff;
}

LineDiff exactDiff(const Snapshot &before, const Snapshot &after) {
  return diffBy(std::mem_fn(&Snapshot::line), before, after);
}

std::string withChanges(const Snapshot &file, const Snapshot &before, const Snapshot &after) {
  llvm::StringRef ending = wholeLine(file, 1).ends_with("\r\n") ? "\r\n" : "\n";
  size_t mark = file.text().starts_with(byteOrderMark) ? byteOrderMark.size() : 0;
  std::string result = file.text().take_front(mark).str();
  uint32_t next = 1;
  auto copyUpTo = [&](uint32_t end) {
    for (; next < end; ++next)
      result += wholeLine(file, next).drop_front(next == 1 ? mark : 0);
  };
  for (const Hunk &hunk : exactDiff(before, after).hunks) {
    copyUpTo(hunk.beforeStart);
    if (result.size() > mark && result.back() != '\n')
      result += ending;
    for (uint32_t number = hunk.afterStart; number < hunk.afterEnd(); ++number)
      result.append(after.line(number)).append(ending);
    next = hunk.beforeEnd();
  }
  copyUpTo(file.lineCount() + 1);
  return result;
}

std::string unifiedDiff(llvm::StringRef path, const Snapshot &before, const Snapshot &after) {
  constexpr uint32_t context = 3;
  // The tab tells `patch` where a name with spaces ends.
  std::string result = formatText("--- {0}\t\n+++ {0}\t\n", path);
  auto write = [&](char sign, const Snapshot &text, uint32_t start, uint32_t end) {
    for (uint32_t number = start; number < end; ++number) {
      result.append(1, sign).append(wholeLine(text, number));
      if (result.back() != '\n')
        result += "\n\\ No newline at end of file\n";
    }
  };
  LineDiff diff = diffBy(wholeLine, before, after);
  for (llvm::ArrayRef<Hunk> group : groupHunks(diff, context)) {
    const Hunk &first = group.front(), &last = group.back();
    uint32_t above = std::min(context, first.beforeStart - 1);
    uint32_t below = std::min(context, before.lineCount() + 1 - last.beforeEnd());
    uint32_t next = first.beforeStart - above;
    result +=
        formatText("@@ -{0},{1} +{2},{3} @@\n", next, last.beforeEnd() + below - next,
                   first.afterStart - above, last.afterEnd() + below - (first.afterStart - above));
    for (const Hunk &hunk : group) {
      write(' ', before, next, hunk.beforeStart);
      write('-', before, hunk.beforeStart, hunk.beforeEnd());
      write('+', after, hunk.afterStart, hunk.afterEnd());
      next = hunk.beforeEnd();
    }
    write(' ', before, next, next + below);
  }
  return result;
}

} // namespace tilescope
