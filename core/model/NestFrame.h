// One turn of a loop, as it is played.
#pragma once

#include "core/model/Traffic.h"

namespace tilescope {

/// Elements of a buffer that is laid out as a sheet of rows and columns.
struct CellRect {
  int64_t row = 0, column = 0, rows = 0, columns = 0;
  bool operator==(const CellRect &) const = default;
  TILESCOPE_FIELDS(row, column, rows, columns)
};

/// What a turn does to one buffer.
struct SheetFrame {
  int64_t rows = 1, columns = 1;
  /// The lines that the cache holds after the turn, and those that the turn has brought in.
  std::vector<CellRect> cached, fetched;
  /// The elements that the turn accesses, and those at which an access missed.
  std::vector<CellRect> touched, missed;
  /// What each tile load or store of the turn covers.
  std::vector<CellRect> tiles;
  int64_t accesses = 0, misses = 0;
  TILESCOPE_FIELDS(rows, columns, cached, fetched, touched, missed, tiles, accesses, misses)
};

/// What the loops around do before the first turn and after the last belongs to those turns.
struct NestFrame {
  struct LoopState {
    /// How many turns have begun in the whole run, and the variable's value in the last.
    int64_t turnsBegun = 0, value = 0;
    TILESCOPE_FIELDS(turnsBegun, value)
  };

  /// From 0, over the whole run.
  int64_t turn = 0;
  /// For each loop of the nest, as this turn begins.
  std::vector<LoopState> loops;
  std::vector<SheetFrame> sheets;
  int64_t accesses = 0, misses = 0, missesSoFar = 0;
  TileCounts tiles;
  TILESCOPE_FIELDS(turn, loops, sheets, accesses, misses, missesSoFar, tiles)
};

/// What is played.
struct NestShot {
  /// Indices of `StepTraffic::loops`, each within the one before.
  std::vector<uint32_t> nest;
  /// Which of `nest` moves on by one turn in each frame.
  uint32_t depth = 0;
  /// The level of cache that is shown, from 0.
  uint32_t level = 0;
  std::vector<BufferTraffic> sheets;

  uint32_t loop() const { return nest[depth]; }
  TILESCOPE_FIELDS(nest, depth, level, sheets)
};

} // namespace tilescope
