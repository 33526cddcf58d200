#include "core/text/Alignment.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

#include <algorithm>

namespace tilescope {
namespace {

using Field = uint64_t AlignmentKey::*;
using Pair = std::pair<uint32_t, uint32_t>;

/// Half-open ranges of the two sequences.
struct Gap {
  uint32_t before, beforeEnd, after, afterEnd;
  bool oneSided() const { return before == beforeEnd || after == afterEnd; }
};

struct Occurrences {
  uint32_t inBefore = 0, inAfter = 0, lastAfter = 0;
};

/// The longest subsequence of `pairs` whose second members ascend.
std::vector<Pair> longestChain(llvm::ArrayRef<Pair> pairs) {
  std::vector<uint32_t> tails, previous(pairs.size());
  for (uint32_t index = 0; index < pairs.size(); ++index) {
    auto lower = [&](uint32_t tail) { return pairs[tail].second < pairs[index].second; };
    size_t length = tails.empty() || lower(tails.back())
                        ? tails.size()
                        : llvm::partition_point(tails, lower) - tails.begin();
    previous[index] = length ? tails[length - 1] : unpaired;
    tails.resize(std::max(tails.size(), length + 1));
    tails[length] = index;
  }
  std::vector<Pair> chain;
  for (uint32_t at = tails.empty() ? unpaired : tails.back(); at != unpaired; at = previous[at])
    chain.push_back(pairs[at]);
  std::ranges::reverse(chain);
  return chain;
}

/// Myers' search from the start of two sequences, for at most `editLimit` edits. It reports the
/// pairs on the path that gets furthest, and returns where that path ends.
Pair searchEdits(llvm::ArrayRef<uint64_t> a, llvm::ArrayRef<uint64_t> b,
                 llvm::function_ref<void(uint32_t, uint32_t)> pair) {
  constexpr int editLimit = 256;
  const int width = a.size(), height = b.size();
  // Row d holds, for each diagonal k = x - y in -d, -d + 2 .. d, the furthest x, or -1.
  llvm::SmallVector<int, 256> furthest;
  auto reach = [&](int d, int k) {
    return std::abs(k) > d ? -1 : furthest[d * (d + 1) / 2 + (k + d) / 2];
  };
  // Where a path of d edits enters diagonal k, and the diagonal that it comes from.
  auto enter = [&](int d, int k) -> std::pair<int, int> {
    if (d == 0)
      return {0, 0};
    int down = reach(d - 1, k + 1), right = reach(d - 1, k - 1);
    down = down - k <= height ? down : -1;
    right = right >= 0 && right < width ? right + 1 : -1;
    return down >= right ? std::pair(down, k + 1) : std::pair(right, k - 1);
  };
  int bestEdits = 0, bestDiagonal = 0, bestProgress = -1;
  for (int d = 0; d <= editLimit && bestProgress < width + height; ++d)
    for (int k = -d; k <= d; k += 2) {
      int x = enter(d, k).first;
      while (x >= 0 && x < width && x - k < height && a[x] == b[x - k])
        ++x;
      furthest.push_back(x);
      if (x >= 0 && 2 * x - k > bestProgress)
        std::tie(bestEdits, bestDiagonal, bestProgress) = std::tuple(d, k, 2 * x - k);
    }
  for (int d = bestEdits, k = bestDiagonal; d >= 0; --d) {
    auto [start, from] = enter(d, k);
    for (int x = start; x < reach(d, k); ++x)
      pair(x, x - k);
    k = from;
  }
  int x = reach(bestEdits, bestDiagonal);
  return {x, x - bestDiagonal};
}

class Aligner {
public:
  Aligner(llvm::ArrayRef<AlignmentKey> before, llvm::ArrayRef<AlignmentKey> after)
      : partners(before.size(), unpaired), before(before), after(after) {}

  void align(Gap gap, int depth) {
    constexpr int depthLimit = 6;
    trim(gap);
    if (gap.oneSided())
      return;
    std::vector<Pair> anchors;
    if (depth < depthLimit)
      anchors = uniquePairs(gap, &AlignmentKey::context);
    if (anchors.empty() && depth < depthLimit)
      anchors = uniquePairs(gap, &AlignmentKey::shape);
    if (anchors.empty())
      return alignByEdits(gap);
    for (auto [from, to] : anchors) {
      align({gap.before, from, gap.after, to}, depth + 1);
      partners[from] = to;
      gap.before = from + 1;
      gap.after = to + 1;
    }
    align(gap, depth + 1);
  }

  std::vector<uint32_t> partners;

private:
  void trim(Gap &gap) {
    while (!gap.oneSided() && before[gap.before].context == after[gap.after].context)
      partners[gap.before++] = gap.after++;
    while (!gap.oneSided() && before[gap.beforeEnd - 1].context == after[gap.afterEnd - 1].context)
      partners[--gap.beforeEnd] = --gap.afterEnd;
  }

  using Census = llvm::SmallDenseMap<uint64_t, Occurrences, 16>;
  /// DenseMap keeps the two largest keys for itself.
  static uint64_t slot(const AlignmentKey &key, Field field) { return key.*field >> 1; }

  Census count(const Gap &gap, Field field) const {
    Census census;
    for (uint32_t at = gap.before; at < gap.beforeEnd; ++at)
      ++census[slot(before[at], field)].inBefore;
    for (uint32_t at = gap.after; at < gap.afterEnd; ++at)
      if (auto found = census.find(slot(after[at], field)); found != census.end()) {
        ++found->second.inAfter;
        found->second.lastAfter = at;
      }
    return census;
  }

  /// A small gap has none: a shortest edit is quick there, and is not misled by a line that moved.
  std::vector<Pair> uniquePairs(const Gap &gap, Field field) const {
    constexpr uint32_t smallGap = 128;
    if (gap.beforeEnd - gap.before + gap.afterEnd - gap.after <= smallGap)
      return {};
    Census census = count(gap, field);
    std::vector<Pair> pairs;
    for (uint32_t at = gap.before; at < gap.beforeEnd; ++at)
      if (Occurrences seen = census.lookup(slot(before[at], field));
          seen.inBefore == 1 && seen.inAfter == 1)
        pairs.emplace_back(at, seen.lastAfter);
    return longestChain(pairs);
  }

  void alignByEdits(const Gap &gap) {
    // Items that the other side lacks would only use up the edit limit.
    Census census = count(gap, &AlignmentKey::shape);
    struct Side {
      llvm::SmallVector<uint64_t, 16> shapes;
      llvm::SmallVector<uint32_t, 16> places;
    };
    auto shared = [&](llvm::ArrayRef<AlignmentKey> keys, uint32_t first, uint32_t end) {
      Side side;
      for (uint32_t at = first; at < end; ++at)
        if (census.lookup(slot(keys[at], &AlignmentKey::shape)).inAfter) {
          side.shapes.push_back(keys[at].shape);
          side.places.push_back(at);
        }
      return side;
    };
    Side a = shared(before, gap.before, gap.beforeEnd), b = shared(after, gap.after, gap.afterEnd);
    for (uint32_t x = 0, y = 0; x < a.shapes.size() && y < b.shapes.size();) {
      auto [across, down] = searchEdits(
          llvm::ArrayRef(a.shapes).drop_front(x), llvm::ArrayRef(b.shapes).drop_front(y),
          [&](uint32_t i, uint32_t j) { partners[a.places[x + i]] = b.places[y + j]; });
      x += across;
      y += down;
    }
  }

  llvm::ArrayRef<AlignmentKey> before, after;
};

} // namespace

std::vector<uint32_t> align(llvm::ArrayRef<AlignmentKey> before,
                            llvm::ArrayRef<AlignmentKey> after) {
  Aligner aligner(before, after);
  aligner.align({0, static_cast<uint32_t>(before.size()), 0, static_cast<uint32_t>(after.size())},
                0);
  return std::move(aligner.partners);
}

} // namespace tilescope
