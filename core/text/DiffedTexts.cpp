// Questions about single lines of a diff.
#include "core/text/Diff.h"
#include "core/text/Lexer.h"
#include "core/text/LineShapes.h"
#include "core/text/TextStructure.h"

#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/STLExtras.h"

namespace tilescope {
namespace {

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
    if (isNumberedName(token.text) &&
        (rewired->names >> std::min(position++, Rewired::lastBit) & 1))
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

} // namespace tilescope
