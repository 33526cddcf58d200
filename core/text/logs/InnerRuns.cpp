#include "core/text/logs/InnerRuns.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

#include <map>

namespace tilescope {
namespace {

constexpr llvm::StringLiteral inliner = "inline", fixedPoint = "composite-fixed-point-pass";
/// The most passes that an inner pipeline is taken to have, where nothing marks its ends.
constexpr size_t roundLimit = 64;

/// For each dump, the index of the other dump of the same run of its pass.
using Partners = std::vector<std::optional<size_t>>;

std::string placeOf(const PlacedDump &placed) { return placed.whole ? "" : placed.unit.key(); }

/// The op that the pass ran on. With module scope, the dump holds more.
Piece pieceOf(const Unit &unit, const Dump &dump) {
  llvm::StringRef text = dump.op;
  if (!dump.header.scopeOp.empty() && unit.key() != unitOf(dump.op).key())
    text = nestedUnits(dump.op).lookup(unit.key());
  return {text, &dump};
}

Partners findPartners(llvm::ArrayRef<PlacedDump> dumps) {
  Partners partners(dumps.size());
  if (isOfOneKind(dumps))
    return partners;
  std::map<std::pair<std::string, llvm::StringRef>, std::vector<size_t>> begun;
  for (auto [index, placed] : llvm::enumerate(dumps)) {
    std::vector<size_t> &open = begun[{placeOf(placed), placed.dump->header.pass}];
    if (placed.dump->header.before) {
      open.push_back(index);
    } else if (!open.empty()) {
      partners[index] = open.back();
      partners[open.back()] = index;
      open.pop_back();
    }
  }
  return partners;
}

/// Where a log of both kinds of dump ends within an inner pass, lets the outer one last to the end.
void closeUnfinishedRun(llvm::ArrayRef<PlacedDump> dumps, Partners &partners) {
  const Dump &last = *dumps.back().dump;
  if (!last.header.before || !readDumpBody(last.chatter).op.empty() ||
      llvm::none_of(partners, [](const auto &partner) { return partner.has_value(); }))
    return;
  for (size_t index = dumps.size() - 1; index-- > 0;) {
    if (partners[index])
      continue;
    const DumpHeader &header = dumps[index].dump->header;
    if (!header.before || (header.pass != inliner && header.pass != fixedPoint))
      return;
    partners[index] = dumps.size();
  }
}

void findEnclosed(llvm::ArrayRef<PlacedDump> dumps, const Partners &partners, InnerDumps &inner) {
  // The latest outer pass on each op or around it. Other threads print other ops meanwhile.
  llvm::StringMap<size_t> outerAt;
  auto runningAt = [&](llvm::StringRef place, size_t index) -> const Dump * {
    auto outer = outerAt.find(place);
    bool running = outer != outerAt.end() && index < partners[outer->second];
    return running ? dumps[outer->second].dump : nullptr;
  };
  for (auto [index, placed] : llvm::enumerate(dumps)) {
    const Dump *outer = runningAt("", index);
    if (!outer && !outerAt.empty())
      outer = runningAt(placeOf(placed), index);
    if (outer) {
      inner[placed.dump] = {outer};
    } else if (partners[index] > index + 1) {
      outerAt[placeOf(placed)] = index;
      if (!placed.whole && placed.unit.op.ends_with("module"))
        for (const auto &within : nestedUnits(pieceOf(placed.unit, *placed.dump).text))
          outerAt[within.first()] = index;
    }
  }
}

/// A dump of a function near one of the inliner's.
struct Callable {
  const Dump *dump;
  std::string key;
  Piece piece;

  llvm::StringRef pass() const { return dump->header.pass; }
};

/// The inliner runs its pipeline on a function again after it has inlined calls into it, so that
/// pipeline is what repeats while the calls change.
llvm::StringSet<> inlinersPipeline(llvm::ArrayRef<Callable> nearby) {
  std::map<llvm::StringRef, std::vector<const Callable *>> byFunction;
  for (const Callable &each : nearby)
    byFunction[each.key].push_back(&each);
  for (const auto &[key, dumps] : byFunction) {
    auto passes = llvm::map_to_vector(dumps, std::mem_fn(&Callable::pass));
    for (size_t length = 1; length <= std::min(passes.size() / 2, roundLimit); ++length) {
      llvm::ArrayRef<llvm::StringRef> round = llvm::ArrayRef(passes).take_front(length);
      if (round == llvm::ArrayRef(passes).slice(length, length) &&
          symbolsIn(dumps.front()->piece.text) != symbolsIn(dumps[length]->piece.text))
        return {llvm::from_range, round};
    }
  }
  return {"canonicalize"};
}

/// How many of the dumps that lead away from the inliner's own are from its pipeline.
size_t countInlinersDumps(const Dump &outer, llvm::ArrayRef<Callable> nearby) {
  llvm::StringSet<> pipeline = inlinersPipeline(nearby);
  llvm::StringMap<llvm::StringRef> functions = nestedUnits(outer.op);
  llvm::StringSet<> met;
  std::map<std::pair<llvm::StringRef, llvm::StringRef>, const Callable *> lastRound;
  size_t count = 0;
  for (auto [index, each] : llvm::enumerate(nearby)) {
    if (!pipeline.contains(each.pass()))
      break;
    if (bool declaration = !each.piece.text.rtrim().contains('\n'); declaration)
      continue;
    // Nothing happens to a function between the inliner's dump and the nearest of its pipeline's.
    if (met.insert(each.key).second && functions.contains(each.key) &&
        !each.piece.sameAs({functions[each.key], &outer}))
      return 0;
    const Callable *previous = std::exchange(lastRound[{each.key, each.pass()}], &each);
    if (!previous || symbolsIn(previous->piece.text) != symbolsIn(each.piece.text))
      count = index + 1;
  }
  return count;
}

void findInlinersDumps(llvm::ArrayRef<PlacedDump> dumps, const Partners &partners, size_t at,
                       InnerDumps &inner) {
  const Dump &outer = *dumps[at].dump;
  ptrdiff_t away = outer.header.before ? 1 : -1;
  std::vector<Callable> nearby;
  for (size_t index = at + away; index < dumps.size(); index += away) {
    const auto &[unit, dump, whole] = dumps[index];
    bool placed = whole || partners[index] || inner.contains(dump);
    if (placed || dump->header.pass == inliner || dump->header.before != outer.header.before)
      break;
    nearby.push_back({dump, unit.key(), pieceOf(unit, *dump)});
  }
  if (!nearby.empty())
    for (const Callable &each :
         llvm::ArrayRef(nearby).take_front(countInlinersDumps(outer, nearby)))
      inner[each.dump] = {&outer, /*inferred=*/true};
}

bool sameIr(const PassDumps &left, const PassDumps &right) {
  llvm::StringMap<Piece> pieces;
  for (const auto &[unit, dump] : left.dumps)
    pieces[unit.key()] = pieceOf(unit, *dump);
  return llvm::all_of(right.dumps, [&](const auto &entry) {
    Piece known = pieces.lookup(entry.first.key());
    return known.dump && known.sameAs(pieceOf(entry.first, *entry.second));
  });
}

/// A fixed-point pass, and the passes that lead away from it on the side where its own are.
struct Loop {
  const Dump *outer;
  std::vector<PassDumps *> nearby;

  bool hasRound(size_t start, llvm::ArrayRef<PassDumps *> round) const {
    return start + round.size() <= nearby.size() &&
           llvm::equal(round, llvm::ArrayRef(nearby).slice(start, round.size()),
                       [](const PassDumps *a, const PassDumps *b) {
                         return a->header().pass == b->header().pass && a->nested == b->nested;
                       });
  }

  /// Every round but the last changes the IR.
  size_t countRounds(llvm::ArrayRef<PassDumps *> round) const {
    size_t count = 0;
    for (size_t start = 0; hasRound(start, round); start += round.size(), ++count) {
      bool spansLastRound = count == 1 && !outer->header.before;
      if (count > 0 && sameIr(*nearby[start - round.size()], *nearby[start]) != spansLastRound)
        break;
    }
    return count;
  }
};

std::vector<Loop> loopsOf(std::vector<PassDumps> &strand) {
  std::vector<Loop> loops;
  for (auto [at, pass] : llvm::enumerate(strand)) {
    if (pass.header().pass != fixedPoint || pass.dumps.size() > 1)
      continue;
    Loop &loop = loops.emplace_back(Loop{pass.dumps.front().second});
    ptrdiff_t away = pass.header().before ? 1 : -1;
    for (size_t index = at + away;
         index < strand.size() && strand[index].header().pass != fixedPoint; index += away)
      loop.nearby.push_back(&strand[index]);
  }
  return loops;
}

/// The passes that one of `loops` repeats the furthest; empty where each ran a single round.
llvm::ArrayRef<PassDumps *> roundOf(llvm::ArrayRef<Loop> loops) {
  llvm::ArrayRef<PassDumps *> best;
  size_t furthest = 0;
  for (const Loop &loop : loops) {
    for (size_t length = 1; length <= std::min(loop.nearby.size() / 2, roundLimit); ++length) {
      llvm::ArrayRef<PassDumps *> round = llvm::ArrayRef(loop.nearby).take_front(length);
      if (size_t count = loop.countRounds(round); count > 1 && count * length > furthest)
        std::tie(best, furthest) = std::pair(round, count * length);
    }
  }
  return best;
}

} // namespace

bool isOfOneKind(llvm::ArrayRef<PlacedDump> dumps) {
  return llvm::all_equal(
      llvm::map_range(dumps, [](const PlacedDump &each) { return each.dump->header.before; }));
}

InnerDumps findInnerDumps(llvm::ArrayRef<PlacedDump> dumps) {
  InnerDumps inner;
  if (dumps.empty())
    return inner;
  Partners partners = findPartners(dumps);
  closeUnfinishedRun(dumps, partners);
  findEnclosed(dumps, partners, inner);
  for (auto [index, placed] : llvm::enumerate(dumps))
    if (placed.dump->header.pass == inliner && !partners[index] && !inner.contains(placed.dump))
      findInlinersDumps(dumps, partners, index, inner);
  return inner;
}

void takeFixedPointRounds(llvm::MutableArrayRef<std::vector<PassDumps>> strands,
                          InnerDumps &inner) {
  std::map<size_t, std::vector<Loop>> byPosition;
  for (std::vector<PassDumps> &strand : strands)
    for (auto [position, loop] : llvm::enumerate(loopsOf(strand)))
      byPosition[position].push_back(std::move(loop));
  if (byPosition.empty())
    return;

  for (const auto &[position, loops] : byPosition) {
    llvm::ArrayRef<PassDumps *> round = roundOf(loops);
    if (round.empty())
      continue;
    for (const Loop &loop : loops)
      for (const PassDumps *pass :
           llvm::ArrayRef(loop.nearby).take_front(loop.countRounds(round) * round.size()))
        for (const auto &[unit, dump] : pass->dumps)
          inner[dump] = {loop.outer, /*inferred=*/true};
  }
  for (std::vector<PassDumps> &strand : strands)
    llvm::erase_if(
        strand, [&](const PassDumps &pass) { return inner.contains(pass.dumps.front().second); });
}

} // namespace tilescope
