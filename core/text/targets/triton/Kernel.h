#pragma once

#include "core/model/figures/ThreadFigures.h"
#include "core/text/targets/TextTarget.h"
#include "core/text/targets/triton/Tiles.h"

#include <map>

namespace tilescope::triton {

/// The layouts of one step of TritonGPU IR.
class Kernel : public TextLayouts {
public:
  using Id = Structure::Id;
  explicit Kernel(const TextStep &step) : step(step), ir(step.ir) {}

  FiguresOrError ofOp(Id op) override;
  FiguresOrError ofValue(Id value) override;
  std::optional<std::vector<Conflict>> conflicts() override;
  std::optional<Conversions> conversions() override;
  std::optional<Graph> graph(const GraphWindow &window) override;

  /// Null for a value that is no tile.
  const Tile *tileOfValue(Id value);
  /// What there is to say of a conversion or of an access to shared memory.
  std::optional<Conflict> noteOn(Id op);
  bool converts(Id op) const { return ir.ops[op].name.ends_with(".convert_layout"); }

  const TextStep &step;
  const Structure &ir;

private:
  /// The two tiles between which an op moves data. Either may have a problem.
  struct Move {
    const Tile *from, *to;
    /// As in `SharedLayoutFigure::Access`.
    Indices origin;
    bool adrift = false;
    int64_t leastBytes = 16, mostBytes = 16;

    auto operator<=>(const Move &) const = default;
    const Tile &memory() const { return from->shared ? *from : *to; }
    const Tile &registers() const { return from->shared ? *to : *from; }
    std::string problem() const;
  };
  std::optional<Move> moveOf(Id op);
  /// Where a slice of shared memory begins in the whole. Absent where the IR does not say.
  std::optional<Indices> originOf(Id value, size_t rank);
  std::optional<Conflict> costOfOp(Id op);
  const Tile *tileOfType(llvm::StringRef type);
  SharedLayoutFigure::Access accessOf(Id op, const Move &move) const;
  FiguresOrError ofProduct(Id op);

  /// By the type as it is written.
  llvm::StringMap<std::optional<Tile>> tiles;
  /// By shared layout, the different accesses to it. Filled at its first use.
  std::optional<std::map<std::string, std::vector<SharedLayoutFigure::Access>>> accesses;
  std::map<std::pair<Move, bool>, std::optional<Conflict>> notes;
};

} // namespace tilescope::triton
