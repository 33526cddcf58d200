// The matrix unit. Products of its operand types are exact in f32, and they are added to C in
// the order of k, so a GEMM gives the same bits at every level and on every host.
#include "passes/emulate/xegpu/runtime/Scheduler.h"

#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <cstring>
#include <vector>

#ifdef __x86_64__
#define FOR_EACH_VECTOR_WIDTH [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define FOR_EACH_VECTOR_WIDTH
#endif

namespace tilescope::simulator {
namespace {

/// How much of K one instruction covers: 256 bits of a row of A.
int64_t depthOf(Element operand) { return 32 / bytesOf(operand); }

template <class From, class To, class Convert>
[[gnu::always_inline]] inline void convertAll(const void *from, To *to, int64_t count,
                                              Convert convert) {
#ifdef __clang__
#pragma clang loop vectorize(assume_safety) vectorize_width(16) interleave_count(1)
#endif
  for (int64_t i = 0; i < count; ++i)
    to[i] = convert(static_cast<const From *>(from)[i]);
}

[[gnu::always_inline]] inline void widen(Element type, const char *from, float *to, int64_t count) {
  constexpr uint32_t tf32Bits = 0xFFFFE000;
  if (type == Element::F16)
    convertAll<_Float16>(from, to, count, [](_Float16 x) { return float(x); });
  else if (type == Element::BF16)
    convertAll<uint16_t>(from, to, count,
                         [](uint32_t x) { return llvm::bit_cast<float>(x << 16); });
  else if (type == Element::TF32)
    convertAll<uint32_t>(from, to, count,
                         [](uint32_t x) { return llvm::bit_cast<float>(x & tf32Bits); });
  else
    std::memcpy(to, from, count * sizeof(float));
}

[[gnu::always_inline]] inline void widen(Element type, const char *from, uint32_t *to,
                                         int64_t count) {
  if (type == Element::S8)
    convertAll<int8_t>(from, to, count, [](int8_t x) { return uint32_t(int32_t(x)); });
  else if (type == Element::U8)
    convertAll<uint8_t>(from, to, count, [](uint8_t x) { return uint32_t(x); });
  else
    std::memcpy(to, from, count * sizeof(uint32_t));
}

uint16_t roundToBf16(float x) {
  constexpr uint16_t quietNan = 0x7FC0;
  const auto bits = llvm::bit_cast<uint32_t>(x);
  return __builtin_isnan(x) ? quietNan : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

template <class T>
[[gnu::always_inline]] inline void narrow(Element type, const T *from, char *to, int64_t count) {
  if (type == Element::F16)
    convertAll<float>(from, reinterpret_cast<_Float16 *>(to), count,
                      [](float x) { return _Float16(x); });
  else
    convertAll<float>(from, reinterpret_cast<uint16_t *>(to), count, roundToBf16);
}

struct alignas(64) CacheLine {
  char bytes[64];
};
std::vector<CacheLine> scratchLines;

void *scratch(size_t bytes) {
  if (bytes > scratchLines.size() * sizeof(CacheLine))
    scratchLines.resize(bytes / sizeof(CacheLine) + 1);
  return scratchLines.data();
}

/// Dense operands, widened: `sums` (m x n) += a (m x k) times b (k x n).
template <class T>
struct Product {
  const T *a, *b;
  T *sums;
  int64_t m, n, k;

  template <int Rows, int Columns>
  [[gnu::always_inline]] void addTiles(int64_t firstK, int64_t lastK) const {
    using Row [[gnu::vector_size(Columns * sizeof(T))]] = T;
    for (int64_t i = 0; i < m; i += Rows)
      for (int64_t j = 0; j < n; j += Columns) {
        Row rows[Rows], right;
#pragma GCC unroll 8
        for (int r = 0; r < Rows; ++r)
          std::memcpy(&rows[r], sums + (i + r) * n + j, sizeof(Row));
        for (int64_t p = firstK; p < lastK; ++p) {
          std::memcpy(&right, b + p * n + j, sizeof(Row));
#pragma GCC unroll 8
          for (int r = 0; r < Rows; ++r)
            rows[r] += a[(i + r) * k + p] * right;
        }
#pragma GCC unroll 8
        for (int r = 0; r < Rows; ++r)
          std::memcpy(sums + (i + r) * n + j, &rows[r], sizeof(Row));
      }
  }

  [[gnu::always_inline]] void add(int64_t firstK, int64_t lastK) const {
    if (m % 8 == 0 && n % 16 == 0)
      addTiles<8, 16>(firstK, lastK);
    else if (m % 8 == 0 && n % 8 == 0)
      addTiles<8, 8>(firstK, lastK);
    else
      addTiles<1, 1>(firstK, lastK);
  }
};

template <class T>
[[gnu::always_inline]] inline void multiplyAs(const DpasSite &site, const char *a, const char *b,
                                              const char *c, char *d) {
  const int64_t m = site.m, n = site.n, k = site.k, p = site.packing;
  T *wideB = static_cast<T *>(scratch((m * k + 2 * k * n + m * n) * sizeof(T)));
  T *wideA = wideB + k * n, *spare = wideA + m * k;
  widen(site.a, a, wideA, m * k);
  widen(site.b, b, p > 1 ? spare : wideB, k * n);
  if (p > 1)
    copyStrided({{}, sizeof(T), 3, {k / p, p, n}, {n * p, 1, p}, {n * p, n, 1}},
                reinterpret_cast<char *>(wideB), reinterpret_cast<char *>(spare));

  const bool isWide = bytesOf(site.d) == sizeof(T);
  const Product<T> product{wideA, wideB, isWide ? reinterpret_cast<T *>(d) : spare, m, n, k};
  if (c)
    widen(site.c, c, product.sums, m * n);
  else
    std::fill_n(product.sums, m * n, T());
  // A narrow accumulator is rounded after each instruction.
  const int64_t depth = isWide ? k : depthOf(site.a);
  for (int64_t first = 0; first < k; first += depth) {
    if (first)
      widen(site.d, d, product.sums, m * n);
    product.add(first, std::min(k, first + depth));
    if (!isWide)
      narrow(site.d, product.sums, d, m * n);
  }
}

FOR_EACH_VECTOR_WIDTH void multiply(const DpasSite &site, const char *a, const char *b,
                                    const char *c, char *d) {
  if (site.d == Element::I32)
    multiplyAs<uint32_t>(site, a, b, c, d);
  else
    multiplyAs<float>(site, a, b, c, d);
}

struct Operands {
  const char *a, *b, *c;
  char *d;
};

/// Lane n holds column n of B, C and D, so side by side the lanes hold their transposes. This
/// computes the transpose of D from those, and only A needs rearranging.
[[gnu::always_inline]] inline void multiplyShares(const DpasSite &site, Meeting meeting, int64_t m,
                                                  int64_t bytes, int64_t shareC, int64_t shareD) {
  constexpr int64_t shareB = 32;
  alignas(64) char a[xeLanes * 32], b[xeLanes * 32], c[xeLanes * 32], d[xeLanes * 32];
  const bool hasC = meeting.of<Operands>(0).c != nullptr;
  for (int lane = 0; lane < xeLanes; ++lane) {
    const auto &operands = meeting.of<Operands>(lane);
    std::memcpy(b + lane * shareB, operands.b, shareB);
    if (hasC)
      std::memcpy(c + lane * shareC, operands.c, shareC);
    if (bytes == 2)
      std::memcpy(a + lane * m * 2, operands.a, m * 2);
    else if (bytes == 1)
      for (int64_t i = 0; i < 2 * m; ++i)
        a[(2 * lane + i % 2) * m + i / 2] = operands.a[i];
    else
      for (int64_t row = lane / 8; row < m; row += 2)
        std::memcpy(a + (lane % 8 * m + row) * 4, operands.a + row / 2 * 4, 4);
  }
  multiply({{}, site.n, m, site.k, site.b, site.a, site.c, site.d}, b, a, hasC ? c : nullptr, d);
  for (int lane = 0; lane < xeLanes; ++lane)
    std::memcpy(meeting.of<Operands>(lane).d, d + lane * shareD, shareD);
}

FOR_EACH_VECTOR_WIDTH void multiplyLanes(const DpasSite &site, Meeting meeting) {
  const int64_t m = site.m, bytes = bytesOf(site.a);
  const int64_t shareC = m * bytesOf(site.c), shareD = m * bytesOf(site.d);
  // Nearly every instruction has this shape, and copies of a known size are much quicker.
  if (m == 8 && bytes == 2 && shareC == 32 && shareD == 32)
    multiplyShares(site, meeting, 8, 2, 32, 32);
  else
    multiplyShares(site, meeting, m, bytes, shareC, shareD);
}

/// A product of whole blocks counts as the instructions that it takes.
void reportProduct(const DpasSite &site) {
  constexpr int64_t mostRows = 8;
  if (!runWatcher)
    return;
  const int64_t depth = depthOf(site.a);
  const int64_t count = llvm::divideCeilSigned(site.m, mostRows) *
                        llvm::divideCeilSigned(site.n, xeLanes) *
                        llvm::divideCeilSigned(site.k, depth);
  runWatcher->multipliedTiles(
      {count, site.m * site.n * site.k, count * mostRows * xeLanes * depth});
}

void multiplyPerLane(const Site &site, Meeting meeting) {
  reportProduct(static_cast<const DpasSite &>(site));
  multiplyLanes(static_cast<const DpasSite &>(site), meeting);
}

} // namespace

void dpas(const DpasSite &site, const char *a, const char *b, const char *c, char *d) {
  if (site.perLane)
    return meet(site, Quorum::Whole, Operands{a, b, c, d}, multiplyPerLane);
  reportProduct(site);
  multiply(site, a, b, c, d);
}

} // namespace tilescope::simulator
