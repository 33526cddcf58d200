#include "core/text/events/Placing.h"

#include "core/text/logs/ModuleText.h"

#include "llvm/ADT/DenseSet.h"

namespace tilescope {
namespace {

using OpsOnLines = std::vector<Journal::OpOnLine>;

bool isNested(const Journal &journal, uint32_t step) {
  return step > 0 && !journal.trace.program.passes[step - 1].anchors.empty();
}

/// The index of each `After` dump of `step`, or with `before` of each `Before` dump, with the
/// `Unit::key` of its op.
std::vector<std::pair<uint32_t, std::string>> unitsOf(const Journal &journal, uint32_t step,
                                                      bool before) {
  std::vector<std::pair<uint32_t, std::string>> units;
  llvm::StringMap<unsigned> seen;
  for (auto [index, dump] : llvm::enumerate(journal.log->dumps))
    if (journal.parts.stepOfDump[index] == step && dump.header.before == before) {
      Unit unit = unitOf(dump.op);
      unit.namesakes = seen[unit.key()]++;
      units.emplace_back(index, unit.key());
    }
  return units;
}

/// The lines of the functions and the like in a step, counted from that of its outermost op.
class UnitLines {
public:
  struct Span {
    uint32_t first, end;
  };

  explicit UnitLines(const Step &step) : text(step.ir) {
    if (!text)
      return;
    llvm::StringRef root = readDumpBody(text->text()).op;
    units = nestedUnits(root);
    rootLine = lineOf(root.begin());
  }

  std::optional<Span> find(llvm::StringRef key) const {
    llvm::StringRef unit = units.lookup(key);
    if (unit.empty())
      return std::nullopt;
    return Span{lineOf(unit.begin()) - rootLine, lineOf(unit.end() - 1) + 1 - rootLine};
  }

private:
  uint32_t lineOf(const char *at) const { return at ? text->lineAt(at - text->text().begin()) : 0; }

  std::shared_ptr<const Snapshot> text;
  llvm::StringMap<llvm::StringRef> units;
  uint32_t rootLine = 0;
};

/// The ops of the units that the nested pass of `step` has dumped, and those of `earlier` that
/// stand outside them.
OpsOnLines afterNestedPass(const Journal &journal, uint32_t step, const OpsOnLines &earlier) {
  UnitLines before(journal.trace.steps[step ? step - 1 : 0]), after(journal.trace.steps[step]);
  OpsOnLines ops;
  // By the first line of each unit as it was: its end then, and its end now.
  std::map<uint32_t, std::pair<uint32_t, uint32_t>> moved;
  for (const auto &[dump, key] : unitsOf(journal, step, /*before=*/step == 0)) {
    std::optional<UnitLines::Span> was = before.find(key), is = after.find(key);
    if (was && is)
      moved[was->first] = {was->end, is->end};
    if (auto listed = journal.opsInDump.find(dump); is && listed != journal.opsInDump.end())
      for (auto [op, line] : listed->second)
        ops.push_back({op, is->first + line});
  }
  for (auto [op, line] : earlier) {
    auto above = moved.upper_bound(line);
    auto [oldEnd, newEnd] = above == moved.begin() ? std::pair(0U, 0U) : std::prev(above)->second;
    if (line >= oldEnd)
      ops.push_back({op, line - oldEnd + newEnd});
  }
  return ops;
}

/// From the lines that the stream gives with its dumps, which count from the outermost op.
OpsOnLines listedOps(const Journal &journal, uint32_t step) {
  uint32_t whole = step;
  while (isNested(journal, whole))
    --whole;
  OpsOnLines ops;
  auto dumps = unitsOf(journal, whole, /*before=*/whole == 0);
  if (whole == 0 && !dumps.empty() && !unitOf(journal.log->dumps.front().op).isModule())
    ops = afterNestedPass(journal, 0, {});
  else if (!dumps.empty() && journal.opsInDump.contains(dumps.front().first))
    ops = journal.opsInDump.at(dumps.front().first);
  while (whole < step)
    ops = afterNestedPass(journal, ++whole, ops);
  return ops;
}

PlacedOps placeByLines(const Journal &journal, uint32_t step, const TextStep &shown) {
  const Structure &ir = shown.ir;
  PlacedOps placement;
  const auto root = llvm::find_if(ir.ops, [](const Structure::Op &op) { return op.line > 0; });
  if (root == ir.ops.end())
    return placement;
  for (auto [op, line] : listedOps(journal, step)) {
    Structure::Id there = ir.opAt(root->line + line);
    bool agrees = there != Structure::none && ir.ops[there].line == root->line + line &&
                  ir.ops[there].name == journal.ops[op].name;
    placement.ops.push_back({op, agrees ? ir.ops[there].line : 0});
  }
  return placement;
}

/// A `--debug-only` log has an op's text and address, and its dumps have neither. An op is on a
/// line only where no other could be.
class TextMatcher {
public:
  TextMatcher(const Journal &journal, const TextStep &shown) : journal(journal), shown(shown) {}

  PlacedOps place(llvm::ArrayRef<uint32_t> live) && {
    for (uint32_t op : live)
      groups[{journal.ops[op].name, journal.ops[op].line}].told.push_back(op);
    for (auto [id, op] : llvm::enumerate(shown.ir.ops)) {
      uint32_t line = op.location.empty() ? 0 : shown.positionOf(id).line;
      auto group = groups.find({op.name, line});
      if (group == groups.end())
        group = groups.find({op.name, 0});
      if (op.line && group != groups.end())
        group->second.printed.push_back(id);
    }
    for (const Group &group : llvm::make_second_range(groups))
      placeGroup(group);
    return std::move(placement);
  }

private:
  /// The ops of one name and source line.
  struct Group {
    std::vector<uint32_t> told;
    std::vector<Structure::Id> printed;
  };

  bool couldBe(uint32_t told, Structure::Id printed) const {
    llvm::StringRef text = *journal.ops[told].text;
    return text.empty() || llvm::all_of(shown.ir.ops[printed].types, [&](llvm::StringRef type) {
             return text.contains(shown.spelledOut(type));
           });
  }

  void placeGroup(const Group &group) {
    constexpr size_t pairLimit = 1024;
    bool compares = group.told.size() * group.printed.size() <= pairLimit;
    std::map<Structure::Id, unsigned> claims;
    std::vector<std::vector<Structure::Id>> candidates(group.told.size());
    for (auto [told, own] : llvm::zip(group.told, candidates))
      for (Structure::Id printed : compares ? group.printed : std::vector<Structure::Id>())
        if (couldBe(told, printed)) {
          own.push_back(printed);
          ++claims[printed];
        }
    llvm::DenseSet<Structure::Id> settled;
    for (auto [told, own] : llvm::zip(group.told, candidates)) {
      bool isSure = own.size() == 1 && claims[own.front()] == 1;
      if (isSure)
        settled.insert(own.front());
      if (!compares || !own.empty())
        placement.ops.push_back({told, isSure ? shown.ir.ops[own.front()].line : 0});
    }
    for (Structure::Id printed : group.printed)
      if (!settled.contains(printed) && (!compares || claims.contains(printed)))
        placement.linesInDoubt.push_back(shown.ir.ops[printed].line);
  }

  const Journal &journal;
  const TextStep &shown;
  std::map<std::pair<llvm::StringRef, uint32_t>, Group> groups;
  PlacedOps placement;
};

} // namespace

PlacedOps placeOps(const Journal &journal, uint32_t step, const TextStep *shown) {
  if (!journal.opsInDump.empty())
    return shown ? placeByLines(journal, step, *shown) : PlacedOps();
  // An op may be there long before a driver takes it up.
  std::vector<uint32_t> live;
  for (auto [id, op] : llvm::enumerate(journal.ops))
    if (op.text && op.goneIn > step && op.firstStep <= step + 1)
      live.push_back(id);
  if (shown)
    return TextMatcher(journal, *shown).place(live);
  PlacedOps placement;
  for (uint32_t op : live)
    placement.ops.push_back({op, 0});
  return placement;
}

std::string irAround(const Journal &journal, const Journal::Try &tried, llvm::StringRef unit,
                     llvm::StringRef before, llvm::StringRef after) {
  if (!isNested(journal, tried.step))
    return unit.str();
  Dump frame = readDumpBody(before), result = readDumpBody(after), own = readDumpBody(unit);
  llvm::StringMap<llvm::StringRef> finished = nestedUnits(result.op);
  Replacements pieces;
  for (const auto &[dump, key] : unitsOf(journal, tried.step, /*before=*/true))
    if (dump + 1 == tried.dumpsBefore)
      pieces.emplace_back(key, Piece{unit, &own});
    else if (dump < tried.dumpsBefore && finished.contains(key))
      pieces.emplace_back(key, Piece{finished[key], &result});
  return stitch(frame.op.empty() ? nullptr : &frame, pieces);
}

} // namespace tilescope
