#pragma once

#include "core/model/TileCounts.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace tilescope {

/// `rows` runs of `rowBytes`, each `pitchBytes` after the one before.
struct MemoryRows {
  const void *start;
  int64_t rowBytes, rows = 1, pitchBytes = 0;
};

/// Hears what a run on the host does out of sight of the step's own ops: where its arguments lie,
/// and what the emulators do in place of a device. Tile work may come from several threads.
class RunWatcher {
public:
  virtual ~RunWatcher() = default;

  struct Argument {
    llvm::StringRef name;
    llvm::ArrayRef<uint8_t> memory;
    int64_t elementBytes;
    /// In elements.
    llvm::ArrayRef<int64_t> shape, strides;
  };
  /// Before the call, for each argument that is in memory, in order.
  virtual void placed(const Argument &argument) {}
  /// After the call.
  virtual void finished() {}

  /// An emulated instruction reads or writes memory that a cache would hold. It may be no bytes.
  virtual void touched(const MemoryRows &memory, bool isStore) {}
  virtual void movedTiles(const TileWork &work, bool isStore) {}
  virtual void multipliedTiles(const TileWork &work) {}
  /// A simulated GPU turns to another of its threads.
  virtual void switchedTo(int64_t workgroup, int64_t subgroup, int64_t lane) {}
  virtual void leftDevice() {}
};

/// Null unless the run is watched. Each run has a process of its own.
inline RunWatcher *runWatcher = nullptr;

} // namespace tilescope
