#include "core/text/logs/ModuleState.h"

#include "core/text/OpCount.h"
#include "core/text/logs/PastedText.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringSet.h"

namespace tilescope {

void ModuleState::apply(const PassDumps &pass, Step &step) {
  const Dump &dump = *pass.dumps.front().second;
  if (dump.op.empty())
    return;
  step.changed = pass.nested ? replaceUnits(pass) : replaceModule(dump);
  bool first = !snapshot;
  if (step.changed || first || (stitched && !pass.nested))
    takeSnapshot();
  // The frame around the functions has ops of its own.
  if (first && !base)
    ops = countOps(textOf(*log, nullptr, edits.get()));
  step.ir = snapshot;
  step.stitched = stitched;
  step.ops = ops;
}

void ModuleState::applyResult(std::shared_ptr<const Dump> result, Step &step) {
  step.changed = differsFrom(*result);
  rebase(std::move(result));
  takeSnapshot();
  step.ir = snapshot;
  step.ops = ops;
}

bool ModuleState::applyNewSymbols(llvm::ArrayRef<PassDumps> nested,
                                  std::shared_ptr<const Dump> frame, Step &step) {
  if (!base || !unitOf(frame->op).isModule())
    return false;
  llvm::StringMap<llvm::StringRef> symbols = nestedUnits(frame->op);
  auto isInFrame = [&](llvm::StringRef key) { return symbols.contains(key); };
  if (symbols.size() == knownUnits().size() && llvm::all_of(knownUnits().keys(), isInFrame))
    return false;
  PassDumps earliest{true};
  llvm::StringSet<> seen;
  for (const PassDumps &pass : nested)
    for (const auto &entry : pass.dumps)
      if (seen.insert(entry.first.key()).second)
        earliest.dumps.push_back(entry);
  if (!llvm::all_of(seen.keys(), isInFrame))
    return false;
  rebase(std::move(frame));
  snapshot = nullptr;
  apply(earliest, step);
  step.changed = true;
  return true;
}

void ModuleState::takeSnapshot() {
  auto load = [log = log, base = base, edits = edits] {
    std::string text = textOf(*log, base.get(), edits.get());
    if (log->unevenlyPadded)
      text = withoutTrailingBlanks(text);
    return text;
  };
  bool asInLog = base && !edits && !log->unevenlyPadded;
  snapshot = std::make_shared<Snapshot>(load, asInLog ? base->body : "");
  stitched = edits != nullptr;
}

bool ModuleState::differsFrom(const Dump &dump) const {
  if (!edits || dump.ops != ops)
    return !base || dump.ops != ops || !sameLines(dump.body, base->body);
  std::string text = textOf(*log, base.get(), edits.get());
  Dump stitchedDump = readDumpBody(text);
  return !Piece{dump.op, &dump}.sameAs({stitchedDump.op, &stitchedDump});
}

std::string ModuleState::textOf(const DumpLog &log, const Dump *base, const Edits *edits) {
  if (!edits)
    return base ? base->body.str() + "\n" : "";
  std::vector<const Edits *> chain;
  for (; edits; edits = edits->earlier.get())
    chain.push_back(edits);
  llvm::MapVector<std::string, Piece, std::map<std::string, unsigned>> latest;
  for (const Edits *each : llvm::reverse(chain))
    for (const auto &[key, piece] : each->pieces)
      latest[key] = piece;
  Replacements pieces(latest.begin(), latest.end());
  auto later =
      llvm::find_if(log.dumps, [](const Dump &dump) { return unitOf(dump.op).isModule(); });
  if (!base && later != log.dumps.end()) {
    base = &*later;
    dropUnrelated(*base, pieces);
  }
  return stitch(base, pieces) + "\n";
}

void ModuleState::rebase(std::shared_ptr<const Dump> dump) {
  base = std::move(dump);
  ops = base->ops;
  edits = nullptr;
  units.reset();
}

bool ModuleState::replaceModule(const Dump &dump) {
  bool changed = differsFrom(dump);
  rebase({log, &dump});
  return changed;
}

llvm::StringMap<Piece> &ModuleState::knownUnits() {
  if (!units) {
    units.emplace();
    if (base)
      for (const auto &entry : nestedUnits(base->op))
        (*units)[entry.first()] = {entry.second, base.get(), countOps(entry.second)};
  }
  return *units;
}

bool ModuleState::replaceUnits(const PassDumps &pass) {
  // With module scope, each dump holds the whole module around its unit.
  const Dump &first = *pass.dumps.front().second;
  bool scoped = !first.header.scopeOp.empty();
  if (scoped && !base)
    replaceModule(first);

  auto next = std::make_shared<Edits>(Edits{{}, edits});
  for (const auto &[unit, dump] : pass.dumps) {
    Piece piece{dump->op, dump, dump->ops};
    if (scoped) {
      piece.text = nestedUnits(dump->op).lookup(unit.key());
      piece.ops = countOps(piece.text);
    }
    Piece &known = knownUnits()[unit.key()];
    if (piece.text.empty() || (known.dump && known.sameAs(piece)))
      continue;
    ops += piece.ops - known.ops;
    next->pieces.emplace_back(unit.key(), known = piece);
  }
  if (next->pieces.empty())
    return !snapshot;
  edits = std::move(next);
  return true;
}

} // namespace tilescope
