// The program's memory as the caches see it. Each buffer starts on a line, right after the one
// before, so the counts do not depend on where this process happens to put things.
#pragma once

#include "core/engine/traffic/Plan.h"
#include "core/numerics/CacheModel.h"

#include <deque>
#include <map>

namespace tilescope::traffic {

struct Buffer;

/// One allocation.
struct Block {
  /// In this process. `bytes` is 0 once it has been freed.
  uint64_t start = 0, bytes = 0;
  /// In the model.
  uint64_t base = 0, capacity = 0;
  Buffer *buffer = nullptr;

  bool holds(uint64_t address) const { return address - start < bytes; }
  uint64_t inModel(uint64_t address) const { return address - start + base; }
};

/// All the blocks of one allocator.
struct Buffer {
  Storage storage;
  BufferTraffic facts;
  CacheModel::Tally tally;
  /// Its next allocation takes one of these again, as a real allocator's would.
  std::vector<Block *> freed;
  Block *latest = nullptr;
};

class AddressSpace {
public:
  AddressSpace(CacheModel &model, llvm::ArrayRef<Allocator> allocators);

  Buffer &addBuffer(const Allocator &allocator);
  Buffer &buffer(size_t id) { return buffers[id]; }
  void allocate(Buffer &buffer, uint64_t start, int64_t bytes, int64_t elementBytes,
                llvm::ArrayRef<int64_t> shape);
  void release(uint64_t start);
  /// Memory that nothing has announced gets a block for each page.
  Block &blockAt(uint64_t address);

  int64_t missesAt(size_t level) const;
  /// The arguments, then the other buffers that were accessed. Call it last.
  std::vector<BufferTraffic> settle();

private:
  Block &place(Buffer &buffer, uint64_t start, uint64_t bytes);

  CacheModel &model;
  /// The plan's allocators have the first, in their order.
  std::deque<Buffer> buffers;
  std::deque<Block> blocks;
  /// By their start.
  std::map<uint64_t, Block *> live;
  Buffer *unknown;
};

} // namespace tilescope::traffic
