#include "core/engine/execute/Heap.h"

#include "core/base/Error.h"
#include "core/engine/execute/CallFrame.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/Alignment.h"

#include <cstring>
#include <malloc.h>
#include <mutex>

namespace tilescope::heap {
namespace {

struct Block {
  size_t size, guard;
  void *allocation;
};

const uint16_t pattern = guardPattern(ElementType::F32, 0);

std::mutex mutex;
llvm::DenseMap<uint8_t *, Block> live;
/// Addresses that were handed out and have been freed since.
llvm::DenseSet<uint8_t *> freed;
uint64_t liveBytes = 0, limit = 0;
std::optional<uint8_t> fill;
llvm::ArrayRef<uint8_t> arguments;

void *allocateAligned(size_t alignment, size_t size) {
  alignment = llvm::PowerOf2Ceil(std::max<size_t>(alignment, 64));
  Block block{size, fill ? std::max<size_t>(alignment, 256) : 0};
  std::lock_guard lock(mutex);
  // `memalign` would not reuse a freed block of the same size, and so fault its pages in anew.
  if (size <= limit - liveBytes)
    block.allocation = std::malloc(size + 2 * block.guard + alignment);
  if (!block.allocation)
    stopExecution(
        formatText("it ran out of memory: it holds {0} MiB and asks for {1} MiB more, and the "
                   "limit is {2} MiB",
                   liveBytes >> 20, llvm::divideCeil(size, 1 << 20), limit >> 20));
  uint8_t *start =
      reinterpret_cast<uint8_t *>(llvm::alignAddr(block.allocation, llvm::Align(alignment))) +
      block.guard;
  if (fill) {
    fillGuard({start - block.guard, block.guard}, pattern);
    fillGuard({start + size, block.guard}, pattern);
    std::memset(start, *fill, size);
    freed.erase(start);
  }
  live[start] = block;
  liveBytes += size + 2 * block.guard;
  liveBytes = std::min(liveBytes, limit);
  return start;
}

void check(uint8_t *start, Block block) {
  if (findDamage({start - block.guard, block.guard}, pattern))
    stopExecution(formatText(
        "it writes before the start of a buffer of {0} bytes that it allocated", block.size));
  if (findDamage({start + block.size, block.guard}, pattern))
    stopExecution(formatText("it writes past the end of a buffer of {0} bytes that it allocated",
                             block.size));
}

void release(uint8_t *start, Block block) {
  check(start, block);
  liveBytes -= std::min<uint64_t>(liveBytes, block.size + 2 * block.guard);
  std::free(block.allocation);
}

void *allocate(size_t size) { return allocateAligned(0, size); }

void deallocate(uint8_t *start) {
  std::lock_guard lock(mutex);
  if (auto found = live.find(start); found != live.end()) {
    // A later read of it then gives what fresh memory does.
    if (fill) {
      std::memset(start, *fill, found->second.size);
      freed.insert(start);
    }
    release(start, found->second);
    live.erase(found);
  } else if (freed.contains(start)) {
    stopExecution("it frees a buffer twice");
  } else if (start < arguments.begin() || start >= arguments.end()) {
    std::free(start);
  }
}

void *reallocate(uint8_t *start, size_t size) {
  std::unique_lock lock(mutex);
  if (start && !live.contains(start))
    return std::realloc(start, size);
  size_t kept = std::min(live.lookup(start).size, size);
  lock.unlock();
  void *moved = allocate(size);
  std::copy_n(start, kept, static_cast<uint8_t *>(moved));
  deallocate(start);
  return moved;
}

} // namespace

void startChecked(uint8_t freshByte, uint64_t limitBytes, llvm::ArrayRef<uint8_t> borrowed) {
  // A thread of the last call may still be about to free a small block of its own.
  constexpr size_t large = 64 << 10;
  std::lock_guard lock(mutex);
  for (auto block = live.begin(); block != live.end(); ++block)
    if (block->second.size >= large) {
      release(block->first, block->second);
      live.erase(block);
    }
  fill = freshByte;
  limit = limitBytes;
  arguments = borrowed;
}

void startFast() {
  fill.reset();
  freed.clear();
  // Repeated calls then reuse their pages, as a long-running program's would.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, std::numeric_limits<int>::max());
}

void checkGuards() {
  std::lock_guard lock(mutex);
  for (auto [start, block] : live)
    check(start, block);
}

void releaseFast() {
  std::lock_guard lock(mutex);
  for (auto block = live.begin(); block != live.end(); ++block)
    if (block->second.guard == 0) {
      release(block->first, block->second);
      live.erase(block);
    }
}

std::vector<RuntimeSymbol> symbols() {
  return {{"malloc", reinterpret_cast<void *>(allocate)},
          {"aligned_alloc", reinterpret_cast<void *>(allocateAligned)},
          {"realloc", reinterpret_cast<void *>(reallocate)},
          {"free", reinterpret_cast<void *>(deallocate)}};
}

} // namespace tilescope::heap
