#include "core/engine/traffic/Hooks.h"

#include <cstdarg>

namespace tilescope::traffic {
namespace {

Recorder *recorder = nullptr;

using Words = llvm::SmallVector<int64_t, 24>;

Words takeWords(std::va_list &list, int64_t count) {
  Words words(count);
  for (int64_t &word : words)
    word = va_arg(list, int64_t);
  return words;
}

void touch(int64_t site, uint64_t address, int64_t bytes) {
  recorder->enter(site);
  recorder->access(address, bytes);
}

void walkBox(uint64_t address, int64_t elementBytes, const uint8_t *mask,
             llvm::ArrayRef<int64_t> dimensions) {
  if (dimensions.empty()) {
    if (!mask || *mask)
      recorder->access(address, elementBytes);
    return;
  }
  int64_t count = dimensions[0], stride = dimensions[1], maskStride = dimensions[2];
  llvm::ArrayRef<int64_t> inner = dimensions.drop_front(3);
  if (inner.empty() && stride == elementBytes && !mask)
    return recorder->access(address, count * elementBytes);
  for (int64_t index = 0; index < count; ++index)
    walkBox(address + index * stride, elementBytes, mask ? mask + index * maskStride : nullptr,
            inner);
}

void box(int64_t site, uint64_t address, int64_t elementBytes, const uint8_t *mask, int64_t rank,
         ...) {
  std::va_list list;
  va_start(list, rank);
  Words dimensions = takeWords(list, 3 * rank);
  va_end(list);
  recorder->enter(site);
  walkBox(address, elementBytes, mask, dimensions);
}

void scatter(int64_t site, uint64_t base, int64_t scale, const int64_t *offsets,
             int64_t elementBytes, const uint8_t *mask, int64_t count) {
  recorder->enter(site);
  int64_t active = 0;
  for (int64_t lane = 0; lane < count; ++lane)
    if (mask[lane])
      recorder->access(base + scale * (offsets ? offsets[lane] : active++), elementBytes);
}

void copy(int64_t site, uint64_t to, uint64_t from, int64_t bytes) {
  constexpr int64_t pieceBytes = 64;
  for (int64_t done = 0; done < bytes; done += pieceBytes) {
    touch(site, from + done, std::min(pieceBytes, bytes - done));
    touch(site + 1, to + done, std::min(pieceBytes, bytes - done));
  }
}

struct UnrankedMemRef {
  int64_t rank;
  /// The allocation, the aligned address, the offset, the sizes and the strides.
  const int64_t *fields;

  llvm::ArrayRef<int64_t> sizes() const { return {fields + 3, size_t(rank)}; }
  /// Of the element that is `index` places from the first in row-major order.
  uint64_t addressOf(int64_t index, int64_t elementBytes) const {
    int64_t offset = fields[2];
    for (int64_t dimension = rank - 1; dimension >= 0; index /= sizes()[dimension--])
      offset += index % sizes()[dimension] * fields[3 + rank + dimension];
    return fields[1] + offset * elementBytes;
  }
};

void copyStrided(int64_t site, int64_t elementBytes, const UnrankedMemRef *from,
                 const UnrankedMemRef *to) {
  for (int64_t index = 0, count = llvm::product_of(from->sizes()); index < count; ++index) {
    touch(site, from->addressOf(index, elementBytes), elementBytes);
    touch(site + 1, to->addressOf(index, elementBytes), elementBytes);
  }
}

void foreign(int64_t site) { recorder->enter(site); }
void turn(int64_t loop, int64_t value) { recorder->turn(loop, value); }
void kernel(int64_t loop) { recorder->enterKernel(loop); }

void sweep(int64_t loop, int64_t from, int64_t to, int64_t step, int64_t firstSite, int64_t sites,
           ...) {
  std::va_list list;
  va_start(list, sites);
  Words words = takeWords(list, 3 * sites);
  va_end(list);
  llvm::SmallVector<Recorder::Swept, 8> accesses;
  for (size_t at = 0; at < words.size(); at += 3)
    accesses.push_back({uint64_t(words[at]), words[at + 1] - words[at], words[at + 2]});
  recorder->sweep(loop, from, to, step, firstSite, accesses);
}

void allocate(int64_t allocator, uint64_t address, int64_t bytes, int64_t elementBytes,
              int64_t rank, ...) {
  std::va_list list;
  va_start(list, rank);
  Words shape = takeWords(list, rank);
  va_end(list);
  AddressSpace &memory = recorder->memory();
  memory.allocate(memory.buffer(allocator), address, bytes, elementBytes, shape);
}

void release(uint64_t address) { recorder->memory().release(address); }

template <class Function>
RuntimeSymbol symbol(const char *name, Function *function) {
  return {name, reinterpret_cast<void *>(function)};
}

} // namespace

std::vector<RuntimeSymbol> hooksInto(Recorder &given) {
  runWatcher = recorder = &given;
  return {symbol(hook::touch, touch),
          symbol(hook::box, box),
          symbol(hook::scatter, scatter),
          symbol(hook::copy, copy),
          symbol(hook::copyStrided, copyStrided),
          symbol(hook::foreign, foreign),
          symbol(hook::turn, turn),
          symbol(hook::sweep, sweep),
          symbol(hook::kernel, kernel),
          symbol(hook::allocate, allocate),
          symbol(hook::release, release)};
}

} // namespace tilescope::traffic
