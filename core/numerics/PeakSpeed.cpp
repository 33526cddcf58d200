#include "core/numerics/PeakSpeed.h"

#include "core/base/Stopwatch.h"
#include "core/model/Machine.h"

#include <cmath>
#include <map>

namespace tilescope {
namespace {

constexpr int64_t rounds = 20000;
/// Independent sums, enough to hide the instruction's latency on two ports.
constexpr int sums = 14;

struct Loop {
  const char *feature;
  /// The multiplies and adds in one instruction.
  int operations;
  void (*run)();
};

// clang-format off
#define TILESCOPE_LOOP(instruction, registers)                                                     \
  [] {                                                                                             \
    int64_t left = rounds;                                                                         \
    asm volatile("vzeroall\n1:\n.irp sum,0,1,2,3,4,5,6,7,8,9,10,11,12,13\n"                        \
                 instruction " %%" registers "14, %%" registers "15, %%" registers "\\sum\n"       \
                 ".endr\ndec %0\njnz 1b\nvzeroall"                                                 \
                 : "+r"(left) :                                                                    \
                 : "cc", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8",   \
                   "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15");                  \
  }
// clang-format on

/// The best first.
std::vector<Loop> loopsFor([[maybe_unused]] ElementType type) {
  std::vector<Loop> loops;
#ifdef __x86_64__
  if (type == ElementType::F64)
    return {{"avx512f", 16, TILESCOPE_LOOP("vfmadd231pd", "zmm")},
            {"fma", 8, TILESCOPE_LOOP("vfmadd231pd", "ymm")}};
  if (type == ElementType::I8 || type == ElementType::U8)
    return {{"avx512vnni", 128, TILESCOPE_LOOP("vpdpbusd", "zmm")},
            {"avxvnni", 64, TILESCOPE_LOOP("%{vex%} vpdpbusd", "ymm")},
            // Without VNNI, exact sums take a multiply of 16-bit pairs and an add.
            {"avx512bw", 64, TILESCOPE_LOOP("vpmaddwd %%zmm14, %%zmm14, %%zmm15\nvpaddd", "zmm")},
            {"avx2", 32, TILESCOPE_LOOP("vpmaddwd %%ymm14, %%ymm14, %%ymm15\nvpaddd", "ymm")}};
  if (type == ElementType::BF16)
    loops.push_back({"avx512bf16", 64, TILESCOPE_LOOP("vdpbf16ps", "zmm")});
  if (isFloat(type)) {
    loops.push_back({"avx512f", 32, TILESCOPE_LOOP("vfmadd231ps", "zmm")});
    loops.push_back({"fma", 16, TILESCOPE_LOOP("vfmadd231ps", "ymm")});
  }
#endif
  return loops;
}

double measure(const Loop &loop) {
  constexpr int tries = 600;
  double bestSeconds = INFINITY;
  for (int attempt = 0; attempt < tries; ++attempt) {
    Stopwatch running;
    loop.run();
    bestSeconds = std::min(bestSeconds, running.seconds());
  }
  return rounds * sums * loop.operations / bestSeconds / 1e9;
}

} // namespace

double peakGflops(ElementType type) {
  static std::map<ElementType, double> measured;
  if (measured.contains(type))
    return measured[type];
  for (const Loop &loop : loopsFor(type))
    if (Machine::host().has(loop.feature))
      return measured[type] = measure(loop);
  return 0;
}

double clockHertz() {
  constexpr int tries = 20, cycles = 100000;
  double bestSeconds = INFINITY;
  for (int attempt = 0; attempt < tries; ++attempt) {
    Stopwatch running;
    // Each takes one cycle and waits for the one before. The compiler sees neither operand.
    uint64_t value = 0, other = 1;
#pragma GCC unroll 16
    for (int cycle = 0; cycle < cycles; ++cycle) {
      value ^= other;
      asm volatile("" : "+r"(value), "+r"(other));
    }
    bestSeconds = std::min(bestSeconds, running.seconds());
  }
  return cycles / bestSeconds;
}

} // namespace tilescope
