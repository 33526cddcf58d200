#include "core/text/Diff.h"

#include "core/text/LineShapes.h"

#include "llvm/ADT/STLExtras.h"

#include <future>

namespace tilescope {
namespace {

/// Among lines of one shape, as in unrolled code, alignment may pair a definition with the
/// neighbour of its true partner. The lines that use it know better, so this goes from the last
/// line up.
class PartnerCorrection {
public:
  PartnerCorrection(const LineShapes &before, const LineShapes &after,
                    std::vector<uint32_t> &partners)
      : before(before), after(after), partners(partners), wanted(partners.size(), unpaired),
        taken(after.keys.size()) {}

  void run() {
    for (uint32_t to : partners)
      if (to != unpaired)
        taken[to] = true;
    for (uint32_t from = partners.size(); from-- > 0;)
      if (partners[from] != unpaired)
        noteOperands(wanted[from] == partners[from] ? from : slide(from));
  }

private:
  void noteOperands(uint32_t from) {
    for (auto [a, b] : llvm::zip(before.namesOn(from), after.namesOn(partners[from]))) {
      uint32_t old = before.named[a].line, now = after.named[b].line;
      if (old >= from || now == unpaired)
        continue;
      bool mayMove = wanted[old] == unpaired || now == partners[old];
      if (mayMove && before.keys[old].shape == after.keys[now].shape)
        wanted[old] = now;
    }
  }

  /// Moves either end of a pair over unpaired lines to where a user wants it. Returns its new
  /// start.
  uint32_t slide(uint32_t from) {
    constexpr uint32_t reach = 16;
    uint32_t to = partners[from];
    for (int direction : {1, -1}) {
      for (uint32_t at = from + direction, left = reach;
           left-- && at < partners.size() && partners[at] == unpaired; at += direction)
        if (wanted[at] == to) {
          std::swap(partners[at], partners[from]);
          return at;
        }
      for (uint32_t at = to + direction, left = reach; left-- && at < taken.size() && !taken[at];
           at += direction)
        if (wanted[from] == at) {
          taken[std::exchange(partners[from], at)] = false;
          taken[at] = true;
          return from;
        }
    }
    return from;
  }

  const LineShapes &before, &after;
  std::vector<uint32_t> &partners;
  /// For each line of `before`, the line of `after` that its users take it for.
  std::vector<uint32_t> wanted;
  std::vector<bool> taken;
};

/// Decides which named thing of one text is which of the other.
class NamePairing {
public:
  NamePairing(const LineShapes &before, const LineShapes &after, llvm::ArrayRef<uint32_t> partners)
      : before(before), after(after), forward(before.named.size(), unpaired),
        taken(after.named.size()) {
    for (auto [from, to] : llvm::enumerate(partners))
      if (to != unpaired)
        for (auto [a, b] : llvm::zip(before.namesOn(from), after.namesOn(to)))
          if (before.named[a].line == from && after.named[b].line == to)
            pair(a, b);
  }

  /// The names that mean something else, on two lines of one shape.
  uint64_t differences(uint32_t from, uint32_t to) {
    uint64_t bits = 0;
    size_t position = 0;
    for (auto [a, b] : llvm::zip(before.namesOn(from), after.namesOn(to))) {
      if (forward[a] == unpaired && !taken[b] && couldBeOne(a, b))
        pair(a, b);
      if (forward[a] != b)
        bits |= uint64_t{1} << std::min(position, Rewired::lastBit);
      ++position;
    }
    return bits;
  }

private:
  void pair(uint32_t a, uint32_t b) {
    forward[a] = b;
    taken[b] = true;
  }

  /// A value whose definition changed or moved is still that value to its users. An alias is not:
  /// it stands for its text.
  bool couldBeOne(uint32_t a, uint32_t b) const {
    const LineShapes::Named &old = before.named[a], &now = after.named[b];
    if (old.stem != now.stem)
      return false;
    return !old.isAlias || old.line == unpaired || now.line == unpaired ||
           before.keys[old.line].shape == after.keys[now.line].shape;
  }

  const LineShapes &before, &after;
  std::vector<uint32_t> forward;
  std::vector<bool> taken;
};

} // namespace

LineDiff diffLines(const Snapshot &before, const Snapshot &after) {
  constexpr size_t worthAThread = 1 << 18;
  std::future<LineShapes> reading =
      std::async(after.text().size() > worthAThread ? std::launch::async : std::launch::deferred,
                 [&] { return readShapes(before); });
  LineShapes now = readShapes(after), old = reading.get();
  std::vector<uint32_t> partners = align(old.keys, now.keys);
  PartnerCorrection(old, now, partners).run();
  NamePairing names(old, now, partners);

  LineDiff diff;
  uint32_t nextBefore = 0, nextAfter = 0;
  auto keep = [&](uint32_t from, uint32_t to) {
    if (from > nextBefore || to > nextAfter)
      diff.hunks.push_back({nextBefore + 1, from - nextBefore, nextAfter + 1, to - nextAfter});
    diff.removed += from - nextBefore;
    diff.added += to - nextAfter;
    nextBefore = from + 1;
    nextAfter = to + 1;
  };
  for (uint32_t from = 0; from < partners.size(); ++from) {
    uint32_t to = partners[from];
    if (to == unpaired)
      continue;
    if (uint64_t different = names.differences(from, to))
      diff.rewired.push_back({from + 1, to + 1, different});
    else
      keep(from, to);
  }
  keep(old.keys.size(), now.keys.size());
  return diff;
}

std::vector<llvm::ArrayRef<Hunk>> groupHunks(const LineDiff &diff, uint32_t context) {
  std::vector<llvm::ArrayRef<Hunk>> groups;
  for (const Hunk &hunk : diff.hunks)
    if (!groups.empty() &&
        hunk.afterStart - groups.back().back().afterEnd() <= uint64_t{2} * context)
      groups.back() = {groups.back().data(), groups.back().size() + 1};
    else
      groups.emplace_back(hunk);
  return groups;
}

} // namespace tilescope
