// Caches that evict the line which was used longest ago. A store is treated as a load, and each
// level sees only the misses of the one before.
//
// Addresses are the model's own and dense, so each line of memory has a record in each level. An
// access then costs the same however many ways there are.
#pragma once

#include "core/model/Traffic.h"

#include "llvm/ADT/SmallVector.h"

#include <array>

namespace tilescope {

class CacheModel {
public:
  /// The counts of one buffer.
  struct Tally {
    int64_t accesses = 0;
    std::array<int64_t, mostCacheLevels> misses{}, usedGrains{};
  };
  /// An access in each turn of a loop.
  struct Stream {
    uint64_t address;
    int64_t strideBytes, bytes;
    Tally *tally;
    /// Filled in: the lines that it accessed.
    int64_t accesses = 0;
  };

  explicit CacheModel(llvm::ArrayRef<CacheLevel> caches);

  /// The address of fresh memory that starts on a line, or nothing where the model is full.
  std::optional<uint64_t> reserve(int64_t bytes);

  /// Accesses bytes within one line of the first level. Returns how many levels missed.
  size_t access(uint64_t address, int64_t bytes, Tally &tally);
  /// Adds bytes to the access just made, which was to the same line.
  void extend(uint64_t address, int64_t bytes);
  /// The same as `access` for each line of each stream in turn, `turns` times over, but quicker.
  void sweep(llvm::MutableArrayRef<Stream> streams, int64_t turns);

  int64_t lineBytes(size_t level = 0) const { return int64_t(1) << levels[level].lineShift; }
  bool holds(size_t level, uint64_t address) const;

  /// Counts the use of the lines of reserved memory since they were last fetched. Call it last.
  void settle(uint64_t address, int64_t bytes, Tally &tally);
  std::vector<LevelTraffic> trafficOf(const Tally &tally) const;

private:
  /// A line of memory, or the head of a set. Each set is a ring from its newest line to its oldest.
  struct Node {
    /// 0 for a line that the level does not hold.
    uint32_t newer = 0, older = 0;
    /// A bit for each grain that was used since the line was fetched. A head counts its lines here.
    uint64_t used = 0;
  };
  struct Level {
    /// One that is unused, the heads, then the lines.
    std::vector<Node> nodes;
    uint32_t sets, ways;
    /// A grain is a byte, or a 64th of a longer line.
    unsigned lineShift, grainShift;

    uint32_t nodeOf(uint64_t address) const { return 1 + sets + (address >> lineShift); }
    uint64_t grainsOf(uint64_t address, int64_t bytes) const;
    /// Makes the line the newest of its set. Returns whether it was there.
    bool refresh(uint64_t address);
  };

  /// A stream that stays within a line in each turn.
  struct Cursor {
    uint64_t address, stride, grains;
    Tally *tally;
    bool operator==(const Cursor &) const = default;
  };
  /// An access of a cursor, and its hits on the same line right after.
  struct Visit {
    uint64_t address, used;
    uint8_t depth;
  };
  /// The last sweep, while nothing else has been accessed since. Lines that are used twice in the
  /// same order leave a set as they did once. So where two sweeps in a row take the same lines and
  /// miss in the same places, so does each further one, and no set changes.
  struct LastSweep {
    llvm::SmallVector<Cursor, 8> cursors;
    /// How many levels each access missed.
    std::vector<uint8_t> depths;
    /// For each cursor, once the misses have repeated and if no two cursors share a line.
    std::vector<std::vector<Visit>> visits;
  };

  bool repeatsLastSweep(llvm::ArrayRef<Cursor> cursors, int64_t turns) const;
  bool shareNoLine(llvm::ArrayRef<Cursor> cursors, int64_t turns) const;
  void sweepAfresh(llvm::MutableArrayRef<Cursor> cursors, int64_t turns);
  void listVisits(int64_t turns);
  void sweepAsBefore(llvm::MutableArrayRef<Cursor> cursors, int64_t turns);
  size_t fetch(uint64_t address, Tally &tally);
  void handOnUse(size_t level, uint64_t address, Tally &tally);

  std::vector<Level> levels;
  uint64_t reserved = 0;
  LastSweep last;
};

} // namespace tilescope
