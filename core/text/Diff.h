// The difference between two printed steps. Indentation and the numbering of values, blocks and
// aliases are no difference, but an operand that now means another value is. Lines count from 1.
#pragma once

#include "core/model/Snapshot.h"

#include "llvm/ADT/ArrayRef.h"

namespace tilescope {

/// Lines that were replaced. With a count of 0, the start is the line that follows.
struct Hunk {
  uint32_t beforeStart = 0, beforeCount = 0, afterStart = 0, afterCount = 0;
  uint32_t beforeEnd() const { return beforeStart + beforeCount; }
  uint32_t afterEnd() const { return afterStart + afterCount; }
  bool operator==(const Hunk &) const = default;
};

/// Two lines of a hunk that differ only in what their names mean.
struct Rewired {
  uint32_t before = 0, after = 0;
  /// Bit n is set where the nth name differs; the last bit stands for all further ones.
  uint64_t names = 0;
  static constexpr size_t lastBit = 63;
};

enum class DiffSide : uint8_t { Before, After };

struct LineDiff {
  /// Both ascend.
  std::vector<Hunk> hunks;
  std::vector<Rewired> rewired;
  uint64_t removed = 0, added = 0;

  /// The hunk that holds a line, or null.
  const Hunk *hunkAt(DiffSide side, uint32_t line) const;
};

/// Takes time in proportion to the texts, however much has changed.
LineDiff diffLines(const Snapshot &before, const Snapshot &after);

/// A diff with its texts, for questions about single lines. Each costs little, so ask for the lines
/// that are shown.
struct DiffedTexts {
  const Snapshot &before, &after;
  const LineDiff &diff;

  /// The parts of a changed line that differ from the most similar line on the other side. Empty
  /// where none is similar.
  std::vector<llvm::StringRef> changedTokens(DiffSide side, uint32_t line) const;
  /// The line of the other side that is the same, or most like it, or stands in its place.
  uint32_t counterpart(DiffSide side, uint32_t line) const;
};

/// Hunks that lie within twice `context` lines of each other, as a unified diff groups them.
std::vector<llvm::ArrayRef<Hunk>> groupHunks(const LineDiff &diff, uint32_t context);

} // namespace tilescope
