// Buffers, the views of them that memrefs and tensors are, and the rules of access.
#pragma once

#include "core/engine/reference/Cell.h"

#include "mlir/IR/Operation.h"

#include <memory>

namespace tilescope::reference {

using Extents = llvm::SmallVector<int64_t, 6>;

/// Calls `visit` with each index of `shape`, in row-major order.
void forEachIndex(llvm::ArrayRef<int64_t> shape,
                  llvm::function_ref<void(llvm::ArrayRef<int64_t>)> visit);
Extents denseStrides(llvm::ArrayRef<int64_t> shape);
/// The product of the extents, up to a limit that no fuel reaches. A negative extent counts as 0.
int64_t elementCount(llvm::ArrayRef<int64_t> shape);

inline int64_t offsetOf(llvm::ArrayRef<int64_t> indices, llvm::ArrayRef<int64_t> strides) {
  uint64_t offset = 0;
  for (size_t axis = 0; axis < indices.size(); ++axis)
    offset += static_cast<uint64_t>(indices[axis]) * strides[axis];
  return static_cast<int64_t>(offset);
}

struct Buffer {
  enum Kind { Heap, Stack, Global, Argument, Tensor };

  NumberType type;
  Kind kind = Tensor;
  std::vector<Cell> cells;
  /// `%arg0` or `@count`, where it has a name.
  std::string name;
  bool readOnly = false, freed = false;
  /// Whether it was passed for two arguments.
  bool shared = false;
  /// Whether some of its cells are foreign.
  bool hasGaps = false;
  /// Whether it is allocated and not yet used. Its first use decides its type.
  bool untyped = false;
  /// For each cell, where they are kept: the op that wrote it, and when it was last used.
  std::vector<mlir::Operation *> writers;
  struct Uses {
    uint32_t read = 0, written = 0, updatedAtomically = 0;
  };
  std::vector<Uses> uses;
  /// The same bytes as cells of other types. A write to one form goes to all of them.
  llvm::SmallVector<Buffer *, 0> otherForms;

  /// For a message.
  std::string title() const;
};

struct View {
  Buffer *buffer = nullptr;
  int64_t offset = 0;
  Extents sizes, strides;

  int64_t size() const { return elementCount(sizes); }
  bool isDense() const;
  /// The place of an element. An index outside the view is undefined behaviour.
  int64_t checkedOffset(llvm::ArrayRef<int64_t> indices) const;
  /// As `subview` takes it, with all dimensions kept.
  View slice(llvm::ArrayRef<int64_t> offsets, llvm::ArrayRef<int64_t> extents,
             llvm::ArrayRef<int64_t> steps = {}) const;
  /// Without the dimensions of size 1 that `dropped` marks.
  View without(const llvm::SmallBitVector &dropped) const;
};

/// Sees the values of a run.
struct Watcher {
  virtual ~Watcher() = default;
  virtual void produced(mlir::Operation *op, llvm::ArrayRef<Cell> cells, NumberType type) = 0;
  virtual void wrote(mlir::Operation *op, const Buffer &buffer, int64_t offset) = 0;
};

class Memory {
public:
  /// Takes from the run's fuel, of which a unit is about a nanosecond.
  void charge(int64_t work) {
    fuel -= work;
    if (fuel < 0)
      throw Stop{Stop::OutOfFuel, "takes too long"};
  }

  /// Takes the fuel for `count` new cells, before they are made.
  void chargeForCells(int64_t count);

  /// A buffer of undefined cells that has no address.
  std::shared_ptr<Buffer> make(NumberType type, int64_t count);
  /// What fresh memory holds.
  Cell garbage(NumberType type);
  /// Gives a buffer its address.
  uint64_t place(std::shared_ptr<Buffer> buffer, Buffer::Kind kind);
  /// A stack buffer lasts until its scope is left.
  uint64_t allocate(NumberType type, int64_t count, Buffer::Kind kind);
  void free(uint64_t address);
  size_t stackDepth() const { return stack.size(); }
  void unwindStack(size_t depth);

  Buffer &bufferAt(uint64_t address) const;
  /// The buffer with cells of `type`, and the cell that `address` points at.
  std::pair<Buffer *, int64_t> locate(uint64_t address, NumberType type);

  /// `count` cells, `stride` apart.
  void read(Buffer &buffer, int64_t offset, int64_t stride, int64_t count, Cell *out);
  void write(Buffer &buffer, int64_t offset, int64_t stride, int64_t count, const Cell *in);
  Cell read(Buffer &buffer, int64_t offset);
  void write(Buffer &buffer, int64_t offset, Cell cell) { write(buffer, offset, 1, 1, &cell); }
  /// In row-major order.
  Cells read(const View &view);
  void write(const View &view, llvm::ArrayRef<Cell> cells);
  /// Replaces a cell in a way that races with no other such update. Gives what it held before.
  Cell updateAtomically(Buffer &buffer, int64_t offset, llvm::function_ref<Cell(Cell)> update);
  /// Each element keeps its writer.
  void copy(const View &from, const View &to);

  /// While it lives, an element that one iteration writes and another uses is a race.
  class ParallelLoop {
  public:
    explicit ParallelLoop(Memory &memory);
    ParallelLoop(const ParallelLoop &) = delete;
    ~ParallelLoop() { memory.loops.pop_back(); }
    void startIteration() { memory.loops.back().second = ++memory.clock; }

  private:
    Memory &memory;
  };

  int64_t fuel = 0;
  /// The op that is running.
  mlir::Operation *current = nullptr;
  bool keepsWriters = false;
  Watcher *watcher = nullptr;
  uint64_t garbageSeed = 0;

private:
  Buffer &formOf(Buffer &buffer, NumberType type);
  void updateForm(const Buffer &from, int64_t first, int64_t count, Buffer &to);
  void writeWithCare(Buffer &buffer, int64_t offset, Cell cell);
  bool mayRace(const Buffer &buffer) const {
    return !loops.empty() && !atomic && buffer.kind != Buffer::Tensor;
  }
  Buffer::Uses &usesOf(Buffer &buffer, int64_t offset);
  bool isConcurrent(uint32_t time) const;
  void noteRead(Buffer &buffer, int64_t offset);
  void noteWrite(Buffer &buffer, int64_t offset, Cell cell);

  std::vector<std::shared_ptr<Buffer>> placed, forms;
  std::vector<Buffer *> stack;
  /// For each parallel loop that is running: when it started, and when its present iteration did.
  std::vector<std::pair<uint32_t, uint32_t>> loops;
  uint32_t clock = 0;
  bool atomic = false;
};

} // namespace tilescope::reference
