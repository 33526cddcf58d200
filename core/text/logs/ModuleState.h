#pragma once

#include "core/model/Trace.h"
#include "core/text/logs/PassOrder.h"

namespace tilescope {

/// The module as a sequence of dumps has left it.
class ModuleState {
public:
  explicit ModuleState(std::shared_ptr<const DumpLog> log) : log(std::move(log)) {}

  /// Takes in one pass's dumps, and gives `step` the IR that results.
  void apply(const PassDumps &pass, Step &step);
  /// Likewise for the module that the tool wrote at its end.
  void applyResult(std::shared_ptr<const Dump> result, Step &step);

  /// A pass on the whole module may add or remove symbols, which the `Before` dumps of the `nested`
  /// passes after it do not show. If `frame`, the module after those, has other symbols, this gives
  /// `step` that module with its ops as they were before them, and returns true.
  bool applyNewSymbols(llvm::ArrayRef<PassDumps> nested, std::shared_ptr<const Dump> frame,
                       Step &step);

private:
  /// The units that one pass replaced, and the edits before it.
  struct Edits {
    Replacements pieces;
    std::shared_ptr<const Edits> earlier;
  };

  static std::string textOf(const DumpLog &log, const Dump *base, const Edits *edits);
  bool differsFrom(const Dump &dump) const;
  void rebase(std::shared_ptr<const Dump> dump);
  bool replaceModule(const Dump &dump);
  bool replaceUnits(const PassDumps &pass);
  llvm::StringMap<Piece> &knownUnits();
  void takeSnapshot();

  std::shared_ptr<const DumpLog> log;
  std::shared_ptr<const Dump> base;
  std::shared_ptr<const Edits> edits;
  std::optional<llvm::StringMap<Piece>> units;
  std::shared_ptr<const Snapshot> snapshot;
  bool stitched = false;
  uint64_t ops = 1;
};

} // namespace tilescope
