// What a step's accesses do to a hierarchy of caches.
#pragma once

#include "core/model/CacheLevel.h"
#include "core/model/StepRef.h"
#include "core/model/TileCounts.h"

#include <optional>

namespace tilescope {

/// What reaches one level. An access is one op's use of one line.
struct LevelTraffic {
  int64_t accesses = 0, misses = 0;
  /// The bytes that the misses brought in, and those of them that were used before they left.
  int64_t fetchedBytes = 0, usedBytes = 0;

  double lineUse() const { return fetchedBytes ? double(usedBytes) / double(fetchedBytes) : 0; }
  TILESCOPE_FIELDS(accesses, misses, fetchedBytes, usedBytes)
};

/// A buffer's part in `C += A * B`. A packed copy has that of its original.
enum class MatrixRole : uint8_t { A, B, C, None };

inline const char *roleName(MatrixRole role) {
  return std::array{"A", "B", "C", ""}[static_cast<size_t>(role)];
}

/// An argument, a global, or all that one op allocates.
struct BufferTraffic {
  /// The same in each run of the step.
  uint32_t id = 0;
  std::string name;
  /// Of the largest allocation. `shape` is dense, and counts elements.
  int64_t bytes = 0, elementBytes = 1;
  std::vector<int64_t> shape;
  /// Its op, in the user's file and in the step's printed IR, or 0.
  uint32_t line = 0, printedLine = 0;
  MatrixRole role = MatrixRole::None;
  /// The one buffer that it is filled from, or empty.
  std::string madeFrom;
  std::vector<LevelTraffic> levels;
  TILESCOPE_FIELDS(name, bytes, shape, line, printedLine, madeFrom, levels,
                   NO_JSON(id, elementBytes, role))
};

/// A loop of the step, a dimension of a structured op, or a GPU's workgroups or subgroups. One run
/// of its body is a turn.
struct TracedLoop {
  std::string variable, op;
  uint32_t printedLine = 0;
  /// The index of the loop around it, which comes earlier.
  std::optional<uint32_t> parent;
  /// Whether a GPU runs its turns side by side.
  bool onDevice = false;
  /// A loop such as `scf.while` has none, and only counts its turns.
  bool hasVariable = true;
  /// Over the whole run, and with the accesses of the loops within.
  int64_t turns = 0, accesses = 0;
  /// The values that its variable takes.
  int64_t least = 0, greatest = 0;
  /// The ids of the buffers that it accesses.
  std::vector<uint32_t> buffers;
  TILESCOPE_FIELDS(variable, op, printedLine, parent, turns, accesses,
                   NO_JSON(onDevice, hasVariable, least, greatest, buffers))
};

struct StepTraffic {
  /// The step that ran: an earlier one where the one asked for holds a GPU binary.
  StepRef step;
  std::vector<CacheLevel> caches;
  std::vector<LevelTraffic> levels;
  /// The arguments, then the other buffers that were accessed.
  std::vector<BufferTraffic> buffers;
  std::vector<TracedLoop> loops;
  TileCounts tiles;
  /// Whether the step has tensors, which had to be given buffers.
  bool bufferized = false;
  /// The ops that ran and may access memory unseen, such as calls of a library.
  std::vector<std::string> uncounted;

  const BufferTraffic *findBuffer(uint32_t id) const {
    auto found = std::ranges::find(buffers, id, &BufferTraffic::id);
    return found == buffers.end() ? nullptr : &*found;
  }
  TILESCOPE_FIELDS(step, caches, levels, buffers, loops, tiles, bufferized, uncounted)
};

} // namespace tilescope
