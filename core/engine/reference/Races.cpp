// How the memory finds two iterations of a parallel loop that depend on each other.
#include "core/engine/reference/Memory.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace tilescope::reference {

Memory::ParallelLoop::ParallelLoop(Memory &memory) : memory(memory) {
  ++memory.clock;
  memory.loops.emplace_back(memory.clock, memory.clock);
}

bool Memory::isConcurrent(uint32_t time) const {
  return llvm::any_of(loops, [&](auto loop) { return loop.first <= time && time < loop.second; });
}

Buffer::Uses &Memory::usesOf(Buffer &buffer, int64_t offset) {
  charge(3 + loops.size());
  if (buffer.uses.empty())
    buffer.uses.resize(buffer.cells.size());
  return buffer.uses[offset];
}

void Memory::noteRead(Buffer &buffer, int64_t offset) {
  Buffer::Uses &uses = usesOf(buffer, offset);
  if (isConcurrent(uses.written) || isConcurrent(uses.updatedAtomically))
    undefined("reads an element of {0} that another iteration of a parallel loop writes",
              buffer.title());
  if (!isConcurrent(uses.read))
    uses.read = clock;
}

void Memory::noteWrite(Buffer &buffer, int64_t offset, Cell cell) {
  Buffer::Uses &uses = usesOf(buffer, offset);
  // Writing what is already there, as where tiles overlap, is harmless until another changes it.
  const Cell &old = buffer.cells[offset];
  bool changes =
      old.bits != cell.bits || (old.state > State::Unstable) != (cell.state > State::Unstable);
  if (isConcurrent(uses.updatedAtomically) ||
      (changes && (isConcurrent(uses.written) || isConcurrent(uses.read))))
    undefined("writes an element of {0} that another iteration of a parallel loop {1}",
              buffer.title(),
              isConcurrent(uses.read) && !isConcurrent(uses.written) ? "uses" : "writes");
  if (changes)
    uses.written = clock;
  else if (!isConcurrent(uses.read))
    uses.read = clock;
}

Cell Memory::updateAtomically(Buffer &buffer, int64_t offset, function_ref<Cell(Cell)> update) {
  bool inParallel = mayRace(buffer);
  llvm::SaveAndRestore alone(atomic, true);
  Cell old = read(buffer, offset);
  if (inParallel) {
    Buffer::Uses &uses = usesOf(buffer, offset);
    if (isConcurrent(uses.written) || isConcurrent(uses.read))
      undefined("updates an element of {0} that another iteration of a parallel loop uses without "
                "an atomic op",
                buffer.title());
    if (!isConcurrent(uses.updatedAtomically))
      uses.updatedAtomically = clock;
  }
  write(buffer, offset, update(old));
  // The order of the iterations decides what each of them finds.
  return inParallel ? old.doubted(State::Unstable) : old;
}

} // namespace tilescope::reference
