#include "core/engine/traffic/AddressSpace.h"

#include "passes/emulate/Emulator.h"

namespace tilescope::traffic {

AddressSpace::AddressSpace(CacheModel &model, llvm::ArrayRef<Allocator> allocators) : model(model) {
  for (const Allocator &allocator : allocators)
    addBuffer(allocator);
  unknown = &addBuffer({Storage::Unknown, "other memory"});
}

Buffer &AddressSpace::addBuffer(const Allocator &allocator) {
  return buffers.emplace_back(Buffer{allocator.storage,
                                     {.id = uint32_t(buffers.size()),
                                      .name = allocator.name,
                                      .line = allocator.line,
                                      .printedLine = allocator.printedLine}});
}

Block &AddressSpace::place(Buffer &buffer, uint64_t start, uint64_t bytes) {
  Block *block = nullptr;
  if (!buffer.freed.empty() && buffer.freed.back()->capacity >= bytes) {
    block = buffer.freed.back();
    buffer.freed.pop_back();
  } else if (std::optional<uint64_t> base = model.reserve(int64_t(bytes))) {
    block = &blocks.emplace_back(Block{.base = *base, .capacity = bytes, .buffer = &buffer});
  } else {
    stopExecution("its buffers take more than the 2^28 lines that the model of the caches holds");
  }
  block->start = start;
  block->bytes = bytes;
  live[start] = buffer.latest = block;
  return *block;
}

void AddressSpace::allocate(Buffer &buffer, uint64_t start, int64_t bytes, int64_t elementBytes,
                            llvm::ArrayRef<int64_t> shape) {
  if (bytes <= 0 || llvm::is_contained(shape, 0))
    return;
  // What lay there has left the stack, or was freed out of sight.
  for (auto end = live.lower_bound(start + bytes); end != live.begin();) {
    Block *old = std::prev(end)->second;
    if (old->start + old->bytes <= start)
      break;
    // Where the heap puts a block is chance, and must not decide what is reused.
    if (old->buffer->storage != Storage::Heap)
      old->buffer->freed.push_back(old);
    old->bytes = 0;
    live.erase(std::prev(end));
  }
  place(buffer, start, bytes);
  if (BufferTraffic &facts = buffer.facts; bytes > facts.bytes) {
    facts.bytes = bytes;
    facts.elementBytes = elementBytes;
    facts.shape = llvm::product_of(shape) * elementBytes == bytes
                      ? shape.vec()
                      : std::vector{llvm::divideCeilSigned(bytes, elementBytes)};
  }
}

void AddressSpace::release(uint64_t start) {
  auto found = live.find(start);
  if (found == live.end())
    return;
  Block *block = found->second;
  block->bytes = 0;
  block->buffer->freed.push_back(block);
  live.erase(found);
}

Block &AddressSpace::blockAt(uint64_t address) {
  constexpr uint64_t pageBytes = 4096;
  uint64_t start = llvm::alignDown(address, pageBytes), end = start + pageBytes;
  auto after = live.upper_bound(address);
  if (after != live.begin()) {
    Block *before = std::prev(after)->second;
    if (before->holds(address))
      return *before;
    start = std::max(start, before->start + before->bytes);
  }
  if (after != live.end())
    end = std::min(end, after->first);
  unknown->facts.bytes += int64_t(end - start);
  return place(*unknown, start, end - start);
}

int64_t AddressSpace::missesAt(size_t level) const {
  int64_t misses = 0;
  for (const Buffer &each : buffers)
    misses += each.tally.misses[level];
  return misses;
}

std::vector<BufferTraffic> AddressSpace::settle() {
  for (const Block &block : blocks)
    model.settle(block.base, int64_t(block.capacity), block.buffer->tally);
  std::vector<BufferTraffic> arguments, others;
  for (Buffer &each : buffers) {
    each.facts.levels = model.trafficOf(each.tally);
    if (each.storage == Storage::Argument)
      arguments.push_back(each.facts);
    else if (each.tally.accesses)
      others.push_back(each.facts);
  }
  llvm::append_range(arguments, others);
  return arguments;
}

} // namespace tilescope::traffic
