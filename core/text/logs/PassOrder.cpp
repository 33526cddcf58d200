#include "core/text/logs/PassOrder.h"

#include "core/text/logs/InnerRuns.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringSet.h"

#include <list>
#include <map>

namespace tilescope {
namespace {

using UnitDumps = std::vector<std::pair<Unit, const Dump *>>;

bool repeatsAPass(const UnitDumps &dumps) {
  llvm::StringSet<> seen;
  return llvm::any_of(
      dumps, [&](const auto &entry) { return !seen.insert(entry.second->header.pass).second; });
}

/// Shares the dumps of one name between the `count` ops that have it. Each dump goes to the first
/// op that still lacks a dump of that pass.
std::vector<UnitDumps> dealOut(const UnitDumps &dumps, size_t count) {
  llvm::StringMap<size_t> total, dealt;
  for (const auto &entry : dumps)
    ++total[entry.second->header.pass];
  std::vector<UnitDumps> hands(count);
  for (auto [unit, dump] : dumps) {
    llvm::StringRef pass = dump->header.pass;
    unit.namesakes = dealt[pass]++ / llvm::divideCeil(total[pass], count);
    hands[unit.namesakes].emplace_back(unit, dump);
  }
  return hands;
}

/// The nested dumps between two dumps of the whole module.
class NestedGroup {
public:
  void add(const Unit &unit, const Dump &dump) { byUnit[unit.key()].emplace_back(unit, &dump); }

  /// `frame` is a dump of the whole module, or null. With `inner`, unmarked rounds move there.
  void flushInto(std::vector<PassDumps> &passes, const Dump *frame, InnerDumps *inner) {
    std::vector<std::vector<PassDumps>> strands;
    std::optional<llvm::StringMap<llvm::StringRef>> units;
    for (const auto &[key, dumps] : byUnit) {
      Unit next = dumps.front().first;
      next.namesakes = 1;
      if (frame && !units && repeatsAPass(dumps))
        units = nestedUnits(frame->op);
      while (units && units->contains(next.key()))
        ++next.namesakes;
      for (const UnitDumps &own : dealOut(dumps, next.namesakes)) {
        strands.emplace_back();
        for (const auto &entry : own)
          strands.back().push_back({true, {entry}});
      }
    }
    if (inner)
      takeFixedPointRounds(strands, *inner);
    std::list<PassDumps> merged;
    for (const std::vector<PassDumps> &strand : strands)
      merge(strand, merged);
    llvm::move(merged, std::back_inserter(passes));
    byUnit.clear();
  }

private:
  /// With `after-change` a unit shows only some of the passes. Those not seen before go in as late
  /// as its own order allows.
  static void merge(llvm::ArrayRef<PassDumps> strand, std::list<PassDumps> &merged) {
    auto next = merged.begin();
    std::list<PassDumps> unseen;
    for (const PassDumps &own : strand) {
      const auto &entry = own.dumps.front();
      auto match = std::find_if(next, merged.end(), [&](const PassDumps &pass) {
        return pass.header().pass == entry.second->header.pass &&
               pass.dumps.front().first.op == entry.first.op;
      });
      if (match == merged.end()) {
        unseen.push_back(own);
        continue;
      }
      merged.splice(match, unseen);
      match->dumps.push_back(entry);
      next = std::next(match);
    }
    merged.splice(merged.end(), unseen);
  }

  llvm::MapVector<std::string, UnitDumps, std::map<std::string, unsigned>> byUnit;
};

Unit unitOf(const Dump &dump) {
  if (!dump.header.scopeOp.empty())
    return {dump.header.scopeOp, dump.header.scopeSymbol};
  return dump.header.isLlvmIr ? Unit() : tilescope::unitOf(dump.op);
}

std::vector<PlacedDump> place(const DumpLog &log) {
  // The modules within the last whole one, which tell a nested module from a renamed root.
  const Dump *root = nullptr;
  std::optional<llvm::StringMap<llvm::StringRef>> withinRoot;
  auto isRoot = [&](const Unit &unit, const Dump &dump) {
    if (!dump.header.scopeOp.empty())
      return unit.key() == tilescope::unitOf(dump.op).key();
    if (!unit.isModule())
      return unit.op.empty();
    if (!root || unit.symbol == tilescope::unitOf(root->op).symbol)
      return true;
    if (!withinRoot)
      withinRoot = nestedUnits(root->op);
    return !withinRoot->contains(unit.key());
  };

  std::vector<PlacedDump> placed;
  for (const Dump &dump : log.dumps) {
    Unit unit = unitOf(dump);
    placed.push_back({unit, &dump, isRoot(unit, dump)});
    if (placed.back().whole && !dump.op.empty()) {
      root = &dump;
      withinRoot.reset();
    }
  }
  return placed;
}

std::vector<PassDumps> groupByPass(llvm::ArrayRef<PlacedDump> dumps, bool before,
                                   InnerDumps &inner) {
  // Where a log has both kinds of dump, they have marked the rounds of a pass already.
  InnerDumps *rounds = isOfOneKind(dumps) ? &inner : nullptr;
  std::vector<PassDumps> passes;
  NestedGroup group;
  const Dump *root = nullptr;
  for (const auto &[unit, dump, whole] : dumps) {
    if (inner.contains(dump))
      continue;
    if (whole)
      group.flushInto(passes, root ? root : dump, rounds);
    if (whole && !dump->op.empty())
      root = dump;
    if (dump->header.before != before)
      continue;
    if (whole)
      passes.push_back({false, {{unit, dump}}});
    else
      group.add(unit, *dump);
  }
  group.flushInto(passes, root, rounds);
  if (rounds)
    takeFixedPointRounds(passes, *rounds);
  return passes;
}

} // namespace

PassOrder orderByPass(const DumpLog &log) {
  std::vector<PlacedDump> dumps = place(log);
  PassOrder order{.inner = findInnerDumps(dumps)};
  order.befores = groupByPass(dumps, /*before=*/true, order.inner);
  order.afters = groupByPass(dumps, /*before=*/false, order.inner);
  return order;
}

} // namespace tilescope
