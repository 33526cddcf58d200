// Shared memory has 32 banks, each a word of 4 bytes wide, and word n is in bank n % 32. It serves
// as many lanes in one turn as want 128 bytes together, and at most 32. Where they want different
// words of one bank, those come one after another.
#pragma once

#include "core/model/figures/ThreadFigures.h"

#include <array>

namespace tilescope {

constexpr int64_t bankCount = 32, bankBits = 32;

/// How a copy between registers and shared memory meets the banks. Each lane moves the longest
/// vector, up to `mostBytes`, that is in order both in its registers and in memory.
class BankUse {
public:
  /// The layouts are those of a `SharedLayoutFigure`, and must outlive this.
  /// `origin` is where the registers' first element lies in the tile, on a multiple of their shape.
  BankUse(const Layout &registers, const Layout &stored, int64_t elementBits,
          int64_t mostBytes = 16, Indices origin = {});

  /// The first element of a lane's vector.
  struct Touch {
    int64_t lane = 0, offset = 0;
    Indices element;
  };

  int64_t vectorLength() const { return int64_t(1) << vectorBits; }
  int64_t vectorBytes() const { return vectorLength() * elementBits / 8; }
  int64_t lanesPerTurn() const;
  /// Those of all warps of one block.
  int64_t turns() const;
  int64_t warpOf(int64_t turn) const;
  std::vector<Touch> touchesOf(int64_t turn) const;
  /// How many different words of each bank a turn wants.
  std::array<int64_t, bankCount> wordsOf(int64_t turn) const;

  /// The passes that the worst turn takes beyond its first.
  int64_t conflicts() const;
  /// The same by a coarser rule, in which vectors collide only if they start at the same bit of a
  /// bank, and a turn grows with the warp. It differs for less than 4 bytes, and for 64 lanes.
  int64_t collisions() const;

private:
  /// For registers that begin at `corner`.
  Touch touchAt(int64_t warp, int64_t lane, int64_t reg, const Indices &corner = {}) const;
  int64_t wordsPerLane() const;

  const Layout &registers, &stored;
  Indices origin;
  int64_t elementBits, warps, lanes;
  int vectorBits = 0;
  /// The bits of the register's number that tell one vector from another.
  Indices outerBits;
};

/// The conflicts of an access at each length that its vectors may have.
class BankConflicts {
public:
  /// `access` and `stored` must outlive this.
  BankConflicts(const SharedLayoutFigure::Access &access, const Layout &stored,
                int64_t elementBits);

  /// The longest of the vectors that have the most conflicts.
  const BankUse &worst() const { return uses[worstUse]; }
  int64_t most() const { return counts[worstUse]; }
  /// Whether the count is the same at every length.
  bool certain() const;
  /// `3 bank conflicts`, or `up to 3 bank conflicts`.
  std::string countText() const;
  /// A sentence with the count at each length. Empty where there is only one.
  std::string lengthsText() const;

private:
  /// The longest first.
  std::vector<BankUse> uses;
  Indices counts;
  size_t worstUse = 0;
};

} // namespace tilescope
