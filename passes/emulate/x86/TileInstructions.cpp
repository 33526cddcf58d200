#include "core/base/Error.h"
#include "passes/emulate/Emulator.h"
#include "passes/emulate/RunWatcher.h"
#include "passes/emulate/x86/Arithmetic.h"
#include "passes/emulate/x86/Instructions.h"

namespace tilescope::x86 {
namespace {

/// A tile row as 32-bit lanes. The compiler turns arithmetic on it into the host's vector code.
using Row = float __attribute__((vector_size(64)));

/// Gives the result tile the shape that the first two operands state, and zeroes it.
Tile &clearResult(const Operands &frame) {
  Tile &tile = *frame.out[0].get<Tile *>();
  tile = {{}, frame.in[0].get<uint16_t>(), frame.in[1].get<uint16_t>()};
  if (tile.rowCount == 0 || tile.rowCount > 16 || tile.rowBytes == 0 || tile.rowBytes > 64)
    stopExecution(
        formatText("a tile has {0} rows of {1} bytes; AMX holds up to 16 rows of 64 bytes",
                   tile.rowCount, tile.rowBytes));
  return tile;
}

void zero(Operands &frame) { clearResult(frame); }

void reportMove(const Operands &frame, const Tile &tile, bool isStore) {
  if (!runWatcher)
    return;
  runWatcher->touched(
      {frame.in[2].get<char *>(), tile.rowBytes, tile.rowCount, frame.in[3].get<int64_t>()},
      isStore);
  runWatcher->movedTiles({1, int64_t(tile.rowCount) * tile.rowBytes, sizeof tile.rows}, isStore);
}

void load(Operands &frame) {
  Tile &tile = clearResult(frame);
  reportMove(frame, tile, /*isStore=*/false);
  for (int64_t row = 0; row < tile.rowCount; ++row)
    std::memcpy(tile.rows[row].bytes, frame.in[2].get<char *>() + row * frame.in[3].get<int64_t>(),
                tile.rowBytes);
}

void store(Operands &frame) {
  const Tile &tile = *frame.in[4].get<Tile *>();
  reportMove(frame, tile, /*isStore=*/true);
  for (int64_t row = 0; row < tile.rowCount; ++row)
    std::memcpy(frame.in[2].get<char *>() + row * frame.in[3].get<int64_t>(), tile.rows[row].bytes,
                tile.rowBytes);
}

/// The tiles of `result = c + a * b`, checked as the hardware checks them.
struct Multiply {
  const Tile &c, &a, &b;
  Tile &result;

  Multiply(const Operands &frame, int64_t operandBytes)
      : c(*frame.in[3].get<Tile *>()), a(*frame.in[4].get<Tile *>()), b(*frame.in[5].get<Tile *>()),
        result(clearResult(frame)) {
    if (c.rowCount != a.rowCount || c.rowBytes != b.rowBytes || a.rowBytes != 4 * b.rowCount ||
        c.rowBytes % 4 != 0)
      stopExecution(
          formatText("AMX raises #UD on a multiply whose tiles do not match: in rows x bytes, "
                     "A is {0}x{1}, B is {2}x{3} and C is {4}x{5}",
                     a.rowCount, a.rowBytes, b.rowCount, b.rowBytes, c.rowCount, c.rowBytes));
    if (&a == &b)
      reportHazard(
          "AMX raises #UD on a multiply that takes one tile as both A and B: load it twice");
    if (runWatcher)
      runWatcher->multipliedTiles({1, c.rowCount * int64_t(columns()) * a.rowBytes / operandBytes,
                                   int64_t(16) * 16 * 64 / operandBytes});
  }
  size_t columns() const { return c.rowBytes / 4; }
};

/// A tile of 16-bit pairs, widened.
struct Pairs {
  Row even[16], odd[16];
  /// Whether each value is 0 or within 2^-50 to 2^50. Then products are exact in f32 and no sum of
  /// them is denormal or infinite, so ordinary arithmetic gives the hardware's bits.
  bool moderate = true;

  template <float (*widen)(uint16_t)>
  void read(const Tile &tile) {
    for (size_t row = 0; row < tile.rowCount; ++row)
      for (size_t lane = 0; lane < 16; ++lane) {
        even[row][lane] = note(widen(tile.rows[row].get<uint16_t>(2 * lane)));
        odd[row][lane] = note(widen(tile.rows[row].get<uint16_t>(2 * lane + 1)));
      }
  }
  float note(float value) {
    moderate &= value == 0 || (std::fabs(value) > 0x1p-50f && std::fabs(value) < 0x1p50f);
    return value;
  }
};

/// TDPBF16PS and TDPFP16PS. Each keeps one sum for the even and one for the odd halves.
template <float (*widen)(uint16_t)>
void multiplyFloats(Operands &frame) {
  Multiply tiles(frame, 2);
  Pairs a, b;
  a.read<widen>(tiles.a);
  b.read<widen>(tiles.b);
  for (size_t m = 0; m < tiles.c.rowCount; ++m) {
    Row even = {}, odd = {};
    for (size_t k = 0; k < tiles.b.rowCount; ++k) {
      if (a.moderate && b.moderate) {
        even += a.even[m][k] * b.even[k];
        odd += a.odd[m][k] * b.odd[k];
        continue;
      }
      for (size_t n = 0; n < tiles.columns(); ++n) {
        even[n] = flushingFma(a.even[m][k], b.even[k][n], even[n]);
        odd[n] = flushingFma(a.odd[m][k], b.odd[k][n], odd[n]);
      }
    }
    for (size_t n = 0; n < tiles.columns(); ++n)
      tiles.result.rows[m].set(
          n, flushingAdd(tiles.c.rows[m].get<float>(n), flushingAdd(even[n], odd[n])));
  }
}

/// TDPB{SS,SU,US,UU}D. A sum of 64 products of bytes is below 2^24, so it is exact in a float.
template <class Lhs, class Rhs>
void multiplyBytes(Operands &frame) {
  Multiply tiles(frame, 1);
  Row b[64];
  for (size_t k = 0; k < tiles.a.rowBytes; ++k)
    for (size_t n = 0; n < 16; ++n)
      b[k][n] = tiles.b.rows[k / 4].get<Rhs>(4 * n + k % 4);
  for (size_t m = 0; m < tiles.c.rowCount; ++m) {
    Row sum = {};
    for (size_t k = 0; k < tiles.a.rowBytes; ++k)
      sum += static_cast<float>(tiles.a.rows[m].get<Lhs>(k)) * b[k];
    for (size_t n = 0; n < tiles.columns(); ++n)
      tiles.result.rows[m].set<uint32_t>(n, tiles.c.rows[m].get<uint32_t>(n) +
                                                static_cast<int32_t>(sum[n]));
  }
}

} // namespace

void addTileInstructions(InstructionTable &table) {
  auto add = [&](llvm::StringRef name, llvm::StringRef feature, void (*execute)(Operands &)) {
    table[formatText("llvm.x86.{0}.internal", name)] = {{feature}, execute};
  };
  add("tilezero", "amx-tile", zero);
  add("tileloadd64", "amx-tile", load);
  add("tileloaddt164", "amx-tile", load);
  add("tilestored64", "amx-tile", store);
  add("tdpbf16ps", "amx-bf16", multiplyFloats<fromBf16>);
  add("tdpfp16ps", "amx-fp16", multiplyFloats<fromF16>);
  add("tdpbssd", "amx-int8", multiplyBytes<int8_t, int8_t>);
  add("tdpbsud", "amx-int8", multiplyBytes<int8_t, uint8_t>);
  add("tdpbusd", "amx-int8", multiplyBytes<uint8_t, int8_t>);
  add("tdpbuud", "amx-int8", multiplyBytes<uint8_t, uint8_t>);
}

} // namespace tilescope::x86
