// The helpers that Intel's XeGPU integration tests call to fill and to compare their matrices.
#include "mlir/ExecutionEngine/CRunnerUtils.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <random>
#include <vector>

namespace {

using Half = _Float16;

template <class T>
std::vector<float> valuesOf(UnrankedMemRefType<T> *memref) {
  std::vector<float> values;
  for (T value : DynamicMemRefType<T>(*memref))
    values.push_back(float(value));
  return values;
}

template <class T>
void fill(UnrankedMemRefType<T> *memref, float value) {
  for (T &element : DynamicMemRefType<T>(*memref))
    element = T(value);
}

/// Each call goes on where the last stopped, so two matrices differ and two runs do not.
template <class T>
void fillRandom(UnrankedMemRefType<T> *memref, float low, float high, bool wholeNumbers) {
  static std::minstd_rand random;
  std::uniform_real_distribution<float> range(low, high);
  for (T &element : DynamicMemRefType<T>(*memref))
    element = T(wholeNumbers ? std::trunc(range(random)) : range(random));
}

/// `sums` += `factor` times `row`, which is all the work of a product.
#ifdef __x86_64__
[[gnu::target_clones("avx512f", "avx2", "default")]]
#endif
void addScaled(float *__restrict sums, const float *__restrict row, float factor, int64_t count) {
  for (int64_t j = 0; j < count; ++j)
    sums[j] += factor * row[j];
}

/// C += A B in f32, rounded to `Result` at the end.
template <class Result>
void multiply(UnrankedMemRefType<Half> *a, UnrankedMemRefType<Half> *b,
              UnrankedMemRefType<float> *c) {
  const std::vector<float> left = valuesOf(a), right = valuesOf(b);
  std::vector<float> sums = valuesOf(c);
  DynamicMemRefType<float> result(*c);
  const int64_t m = result.sizes[0], n = result.sizes[1], k = int64_t(left.size()) / m;
  constexpr int64_t rowsInCache = 32;
  for (int64_t first = 0; first < k; first += rowsInCache)
    for (int64_t i = 0; i < m; ++i)
      for (int64_t p = first; p < std::min(k, first + rowsInCache); ++p)
        addScaled(&sums[i * n], &right[p * n], left[i * k + p], n);
  std::transform(sums.begin(), sums.end(), result.begin(),
                 [](float x) { return float(Result(x)); });
}

/// The relative tolerance is a little over one step of an f16.
template <class T>
void printAllclose(UnrankedMemRefType<T> *actual, UnrankedMemRefType<float> *expected) {
  auto close = [](float a, float b) { return std::abs(a - b) <= 1e-4F + 1e-3F * std::abs(b); };
  const bool allClose = std::ranges::equal(valuesOf(actual), valuesOf(expected), close);
  std::printf("[ALLCLOSE: %s]\n", allClose ? "TRUE" : "FALSE");
}

template <class T>
void printMaxError(UnrankedMemRefType<T> *first, UnrankedMemRefType<T> *second) {
  const std::vector<float> a = valuesOf(first), b = valuesOf(second);
  float largest = 0;
  for (size_t i = 0; i < std::min(a.size(), b.size()); ++i)
    largest = std::max(largest, std::abs(a[i] - b[i]));
  std::printf("Max absolute error %g\n", largest);
}

} // namespace

#define HELPERS_FOR(Suffix, T)                                                                     \
  extern "C" void _mlir_ciface_fillResource1D##Suffix(UnrankedMemRefType<T> *memref,               \
                                                      float value) {                               \
    fill(memref, value);                                                                           \
  }                                                                                                \
  extern "C" void _mlir_ciface_fillResource1DRandom##Suffix(                                       \
      UnrankedMemRefType<T> *memref, float low, float high, uint8_t whole) {                       \
    fillRandom(memref, low, high, whole & 1);                                                      \
  }                                                                                                \
  extern "C" void _mlir_ciface_gemmF16F16##Suffix(                                                 \
      UnrankedMemRefType<Half> *a, UnrankedMemRefType<Half> *b, UnrankedMemRefType<float> *c) {    \
    multiply<T>(a, b, c);                                                                          \
  }                                                                                                \
  extern "C" void _mlir_ciface_printAllclose##Suffix(UnrankedMemRefType<T> *actual,                \
                                                     UnrankedMemRefType<float> *expected) {        \
    printAllclose(actual, expected);                                                               \
  }                                                                                                \
  extern "C" void _mlir_ciface_printMaxError##Suffix(UnrankedMemRefType<T> *first,                 \
                                                     UnrankedMemRefType<T> *second) {              \
    printMaxError(first, second);                                                                  \
  }

HELPERS_FOR(F16, Half)
HELPERS_FOR(F32, float)
