// Workgroups run one after another. Within one, each subgroup runs until it has to wait for
// another, and its lanes take turns between the ops at which they meet.
#pragma once

#include "passes/emulate/RunWatcher.h"
#include "passes/emulate/xegpu/runtime/Runtime.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <new>
#include <string>

namespace tilescope::simulator {

struct alignas(64) OperandSlot {
  char bytes[192];
};

using LaneMask = uint64_t;

constexpr LaneMask maskOf(int64_t lane) { return LaneMask(1) << lane; }

/// The lanes that have come to one op, each with the operands that it brought.
struct Meeting {
  LaneMask lanes;
  OperandSlot *operands;
  bool has(int64_t lane) const { return lane >= 0 && lane < maxLanes && (lanes >> lane & 1); }
  template <class Operands>
  Operands &of(int64_t lane) const {
    return *std::launder(reinterpret_cast<Operands *>(&operands[lane]));
  }
};

/// Whom an op waits for.
enum class Quorum : uint8_t {
  /// The lanes that are on their way to it, as for a store.
  Convergent,
  /// All lanes, unless the others cannot come, as for a shuffle.
  Available,
  /// All 16 lanes. The run stops if they do not come.
  Whole
};

using Action = void (*)(const Site &, Meeting);

OperandSlot &ownOperandSlot();
void meet(const Site &site, Quorum quorum, Action action);

/// Waits for other lanes, then calls `action` once for all of them. The operands are kept off the
/// stack so that this can be a tail call: a lane then resumes straight in its kernel, which halves
/// the time of a GEMM.
template <class Operands>
[[gnu::always_inline]] inline void meet(const Site &site, Quorum quorum, Operands operands,
                                        Action action) {
  static_assert(sizeof(Operands) <= sizeof(OperandSlot));
  new (&ownOperandSlot()) Operands(operands);
  meet(site, quorum, action);
}

/// Whether the running kernel's body stands for one lane.
bool runsPerLane();

/// Tells `runWatcher` of an access. Shared local memory passes through no cache.
void reportAccess(const MemoryRows &memory, bool isStore);

/// Reports the first hazard of a site.
void reportOnce(const Site &site, llvm::function_ref<std::string()> message);

/// Copies `count` adjacent elements, and reports it if another subgroup has written something
/// else to one of them with no barrier between. `nameOf` describes the element of an index.
void writeWatched(const Site &site, char *to, const char *from, int64_t count, int64_t elementBytes,
                  llvm::function_ref<std::string(int64_t)> nameOf);

} // namespace tilescope::simulator
