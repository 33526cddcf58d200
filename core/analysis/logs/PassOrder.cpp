#include "core/analysis/logs/PassOrder.h"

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

  /// `frame` is a dump of the whole module, or null.
  void flushInto(std::vector<PassDumps> &passes, const Dump *frame) {
    std::list<PassDumps> merged;
    std::optional<llvm::StringMap<llvm::StringRef>> units;
    for (const auto &[key, dumps] : byUnit) {
      Unit next = dumps.front().first;
      next.namesakes = 1;
      if (frame && !units && repeatsAPass(dumps))
        units = nestedUnits(frame->op);
      while (units && units->contains(next.key()))
        ++next.namesakes;
      for (const UnitDumps &own : dealOut(dumps, next.namesakes))
        merge(own, merged);
    }
    llvm::move(merged, std::back_inserter(passes));
    byUnit.clear();
  }

private:
  /// With `after-change` a unit shows only some of the passes. Those not seen before go in as late
  /// as its own order allows.
  static void merge(const UnitDumps &dumps, std::list<PassDumps> &merged) {
    auto next = merged.begin();
    std::list<PassDumps> unseen;
    for (const auto &entry : dumps) {
      auto match = std::find_if(next, merged.end(), [&](const PassDumps &pass) {
        return pass.header().pass == entry.second->header.pass &&
               pass.dumps.front().first.op == entry.first.op;
      });
      if (match == merged.end()) {
        unseen.push_back({true, {entry}});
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
    return {dump.header.scopeOp, dump.header.scopeSymbol.trim('"')};
  return dump.header.isLlvmIr ? Unit() : tilescope::unitOf(dump.op);
}

} // namespace

std::vector<PassDumps> orderByPass(const DumpLog &log, bool before) {
  std::vector<PassDumps> passes;
  NestedGroup group;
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

  for (const Dump &dump : log.dumps) {
    Unit unit = unitOf(dump);
    bool whole = isRoot(unit, dump);
    if (whole)
      group.flushInto(passes, root ? root : &dump);
    if (whole && !dump.op.empty()) {
      root = &dump;
      withinRoot.reset();
    }
    if (dump.header.before != before)
      continue;
    if (whole)
      passes.push_back({false, {{unit, &dump}}});
    else
      group.add(unit, dump);
  }
  group.flushInto(passes, root);
  return passes;
}

} // namespace tilescope
