#include "core/numerics/Bandwidth.h"

#include "core/base/Stopwatch.h"
#include "core/model/Machine.h"

#include <cmath>
#include <vector>

namespace tilescope {
namespace {

struct alignas(64) Page {
  char bytes[4096];
};

template <size_t width>
[[gnu::always_inline]] inline void load(const std::vector<Page> &pages) {
  using Vector [[gnu::vector_size(width)]] = float;
  for (const Page &page : pages)
#pragma GCC unroll 64
    for (size_t offset = 0; offset < sizeof(Page); offset += width) {
      [[maybe_unused]] Vector loaded =
          *reinterpret_cast<const volatile Vector *>(page.bytes + offset);
    }
}

#ifdef __x86_64__
[[gnu::target("avx512f"),
  clang::min_vector_width(512)]] void load512(const std::vector<Page> &pages) {
  load<64>(pages);
}
[[gnu::target("avx")]] void load256(const std::vector<Page> &pages) { load<32>(pages); }
#endif

void loadWidest(const std::vector<Page> &pages, [[maybe_unused]] int64_t bits) {
#ifdef __x86_64__
  if (bits >= 256)
    return bits == 512 ? load512(pages) : load256(pages);
#endif
  load<16>(pages);
}

} // namespace

double readBandwidth(size_t bytes) {
  constexpr size_t bytesInTry = 8 << 20, bytesInAll = 512 << 20;
  std::vector<Page> pages(std::max<size_t>(bytes / sizeof(Page), 1), Page{{1}});
  size_t size = pages.size() * sizeof(Page), rounds = std::max<size_t>(bytesInTry / size, 1);
  int64_t bits = Machine::host().vectorBits;
  double bestSeconds = INFINITY;
  for (size_t read = 0; read < bytesInAll; read += rounds * size) {
    Stopwatch reading;
    for (size_t round = 0; round < rounds; ++round)
      loadWidest(pages, bits);
    bestSeconds = std::min(bestSeconds, reading.seconds());
  }
  return rounds * size / bestSeconds / 1e9;
}

} // namespace tilescope
