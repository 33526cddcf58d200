#include "core/analysis/Diff.h"

#include "core/analysis/Lexer.h"
#include "core/analysis/LineShapes.h"
#include "core/analysis/TextStructure.h"

#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/STLExtras.h"

#include <future>

namespace tilescope {
namespace {

constexpr size_t lastNameBit = 63;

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
        bits |= uint64_t{1} << std::min(position, lastNameBit);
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

struct Range {
  uint32_t start, count;
};

Range rangeOf(const Hunk &hunk, DiffSide side) {
  return side == DiffSide::Before ? Range{hunk.beforeStart, hunk.beforeCount}
                                  : Range{hunk.afterStart, hunk.afterCount};
}

DiffSide opposite(DiffSide side) {
  return side == DiffSide::Before ? DiffSide::After : DiffSide::Before;
}

/// The last hunk that starts at or before a line, or null.
const Hunk *hunkUpTo(const LineDiff &diff, DiffSide side, uint32_t line) {
  auto next = llvm::partition_point(
      diff.hunks, [&](const Hunk &hunk) { return rangeOf(hunk, side).start <= line; });
  return next == diff.hunks.begin() ? nullptr : &*std::prev(next);
}

const Rewired *rewiredAt(const LineDiff &diff, DiffSide side, uint32_t line) {
  auto field = side == DiffSide::Before ? &Rewired::before : &Rewired::after;
  auto found = std::ranges::lower_bound(diff.rewired, line, {}, field);
  return found != diff.rewired.end() && (*found).*field == line ? &*found : nullptr;
}

struct TokenizedLine {
  explicit TokenizedLine(llvm::StringRef line) : tokens(lexLine(line.take_front(4096))) {
    for (const Token &token : tokens) {
      llvm::StringRef name = baseName(token.text), result = token.text.drop_front(name.size());
      uint64_t hash = llvm::hash_combine(isNumberedName(name) ? stemOf(name) : name, result);
      keys.push_back({hash, hash});
    }
  }
  llvm::SmallVector<Token, 32> tokens;
  llvm::SmallVector<AlignmentKey, 32> keys;
};

struct Likeness {
  uint32_t line = 0;
  std::vector<llvm::StringRef> changed;
};

/// The nearby line of the hunk's other side that is most like this one, if any is.
Likeness mostSimilar(const DiffedTexts &texts, const Hunk &hunk, DiffSide side, uint32_t line) {
  constexpr int64_t reach = 12;
  const Snapshot &ownText = side == DiffSide::Before ? texts.before : texts.after;
  const Snapshot &otherText = side == DiffSide::Before ? texts.after : texts.before;
  Range own = rangeOf(hunk, side), other = rangeOf(hunk, opposite(side));
  int64_t middle = uint64_t{line - own.start} * other.count / own.count;
  TokenizedLine mine(ownText.line(line));
  llvm::StringRef op = opNameOn(ownText.line(line));

  Likeness best;
  double bestScore = 0;
  for (int64_t offset = std::max<int64_t>(0, middle - reach);
       offset < std::min<int64_t>(other.count, middle + reach + 1); ++offset) {
    llvm::StringRef candidate = otherText.line(other.start + offset);
    bool sameOp = opNameOn(candidate) == op;
    if (!sameOp && (offset != middle || own.count != other.count))
      continue;
    TokenizedLine theirs(candidate);
    std::vector<llvm::StringRef> changed;
    for (auto [token, partner] : llvm::zip(mine.tokens, align(mine.keys, theirs.keys)))
      if (partner == unpaired)
        changed.push_back(token.text);
    double shared = 2.0 * (mine.tokens.size() - changed.size()) /
                    std::max<size_t>(1, mine.tokens.size() + theirs.tokens.size());
    double score = shared - 0.001 * std::abs(offset - middle);
    if (shared >= 0.6 && score > bestScore) {
      bestScore = score;
      best = {static_cast<uint32_t>(other.start + offset), std::move(changed)};
    }
  }
  return best;
}

} // namespace

LineDiff diffLines(const Snapshot &before, const Snapshot &after) {
  constexpr size_t worthAThread = 1 << 18;
  std::future<LineShapes> reading =
      std::async(after.text().size() > worthAThread ? std::launch::async : std::launch::deferred,
                 [&] { return readShapes(before); });
  LineShapes now = readShapes(after), old = reading.get();
  std::vector<uint32_t> partners = align(old.keys, now.keys);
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

const Hunk *LineDiff::hunkAt(DiffSide side, uint32_t line) const {
  const Hunk *hunk = hunkUpTo(*this, side, line);
  return hunk && line - rangeOf(*hunk, side).start < rangeOf(*hunk, side).count ? hunk : nullptr;
}

std::vector<llvm::StringRef> DiffedTexts::changedTokens(DiffSide side, uint32_t line) const {
  const Rewired *rewired = rewiredAt(diff, side, line);
  if (!rewired) {
    const Hunk *hunk = diff.hunkAt(side, line);
    return hunk ? mostSimilar(*this, *hunk, side, line).changed : std::vector<llvm::StringRef>();
  }
  std::vector<llvm::StringRef> changed;
  size_t position = 0;
  for (const Token &token : lexLine((side == DiffSide::Before ? before : after).line(line)))
    if (isNumberedName(token.text) && (rewired->names >> std::min(position++, lastNameBit) & 1))
      changed.push_back(token.text);
  return changed;
}

uint32_t DiffedTexts::counterpart(DiffSide side, uint32_t line) const {
  if (const Rewired *rewired = rewiredAt(diff, side, line))
    return side == DiffSide::Before ? rewired->after : rewired->before;
  const Hunk *hunk = hunkUpTo(diff, side, line);
  if (!hunk)
    return line;
  Range own = rangeOf(*hunk, side), other = rangeOf(*hunk, opposite(side));
  if (line >= own.start + own.count)
    return line - (own.start + own.count) + other.start + other.count;
  if (uint32_t similar = mostSimilar(*this, *hunk, side, line).line)
    return similar;
  return std::min<uint64_t>(other.start + uint64_t{line - own.start} * other.count / own.count,
                            (side == DiffSide::Before ? after : before).lineCount());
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
