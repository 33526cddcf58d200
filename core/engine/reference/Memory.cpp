#include "core/engine/reference/Memory.h"

using namespace mlir;

namespace tilescope::reference {

/// An address is a buffer's number above this many bits of offset.
constexpr unsigned offsetBits = 40;

Cell Memory::garbage(NumberType type) {
  garbageSeed = garbageSeed * 6364136223846793005U + 1442695040888963407U;
  if (!type.isFloat())
    return Cell::ofInteger(type.wrap(std::rotr(garbageSeed, 32)), State::Undefined);
  return Cell::ofReal(type.width < 8 ? type.largest : NAN, State::Undefined);
}

void Memory::chargeForCells(int64_t count) {
  // Beyond the caches, each page is a fresh one.
  constexpr int64_t cached = 1 << 16, most = 1 << 27;
  if (count > most)
    throw Stop{Stop::OutOfFuel, "needs too much memory"};
  charge(count > cached ? 8 * count : count);
}

std::shared_ptr<Buffer> Memory::make(NumberType type, int64_t count) {
  if (count < 0)
    undefined("asks for a negative size");
  charge(100);
  chargeForCells(count);
  return std::make_shared<Buffer>(Buffer{type, Buffer::Tensor, {size_t(count), garbage(type)}});
}

uint64_t Memory::place(std::shared_ptr<Buffer> buffer, Buffer::Kind kind) {
  if (placed.size() >> (62 - offsetBits))
    throw Stop{Stop::OutOfFuel, "allocates too often"};
  // A program can keep any number of these alive.
  charge(100 + 4 * buffer->cells.size());
  buffer->kind = kind;
  if (kind == Buffer::Stack)
    stack.push_back(buffer.get());
  placed.push_back(std::move(buffer));
  return uint64_t(placed.size()) << offsetBits;
}

uint64_t Memory::allocate(NumberType type, int64_t count, Buffer::Kind kind) {
  std::shared_ptr<Buffer> buffer = make(type, count);
  buffer->untyped = true;
  return place(std::move(buffer), kind);
}

static void release(Buffer &buffer) {
  for (Buffer *form : std::exchange(buffer.otherForms, {})) {
    form->otherForms.clear();
    release(*form);
  }
  buffer = {buffer.type, buffer.kind, {}, std::move(buffer.name)};
  buffer.freed = true;
}

void Memory::free(uint64_t address) {
  Buffer &buffer = bufferAt(address);
  if (buffer.freed)
    undefined("frees {0} twice", buffer.title());
  if (buffer.kind == Buffer::Stack || buffer.kind == Buffer::Global)
    undefined("frees {0}, which is not on the heap", buffer.title());
  if (address % (uint64_t(1) << offsetBits))
    undefined("frees from the middle of {0}", buffer.title());
  release(buffer);
}

void Memory::unwindStack(size_t depth) {
  for (; stack.size() > depth; stack.pop_back())
    release(*stack.back());
}

static uint64_t bufferNumber(uint64_t address) {
  return (address + (uint64_t(1) << (offsetBits - 1))) >> offsetBits;
}

Buffer &Memory::bufferAt(uint64_t address) const {
  uint64_t index = bufferNumber(address) - 1;
  if (index >= placed.size())
    undefined("uses an address that is in no buffer");
  return *placed[index];
}

/// Makes `to` agree with `count` cells of `from`.
void Memory::updateForm(const Buffer &from, int64_t first, int64_t count, Buffer &to) {
  int64_t fromBytes = from.type.bytes(), toBytes = to.type.bytes();
  int64_t group = std::max<int64_t>(toBytes / fromBytes, 1), start = first / group * group;
  int64_t end = std::min<int64_t>(llvm::alignTo(first + count, group), from.cells.size());
  charge(30 + 8 * fromBytes * (end - start));
  Cells cells = reinterpret(ArrayRef(from.cells).slice(start, end - start), from.type,
                            8 * fromBytes, to.type, 8 * toBytes);
  for (auto [cell, value] :
       llvm::zip(llvm::drop_begin(to.cells,
                                  std::min<size_t>(start * fromBytes / toBytes, to.cells.size())),
                 cells))
    cell = value;
}

Buffer &Memory::formOf(Buffer &buffer, NumberType type) {
  Buffer *finest = &buffer;
  for (Buffer *form : buffer.otherForms) {
    if (form->type == type)
      return *form;
    if (form->type.bytes() < finest->type.bytes())
      finest = form;
  }
  int64_t count = buffer.cells.size() * buffer.type.bytes() / type.bytes();
  if (buffer.untyped && buffer.cells.size() * buffer.type.bytes() % type.bytes() == 0) {
    buffer.cells = std::move(make(type, count)->cells);
    buffer.type = type;
    return buffer;
  }
  buffer.untyped = false;
  Buffer &form = *forms.emplace_back(make(type, count));
  form = {type,         buffer.kind,   std::move(form.cells), buffer.name, buffer.readOnly,
          buffer.freed, buffer.shared, buffer.hasGaps};
  updateForm(*finest, 0, finest->cells.size(), form);
  form.otherForms = buffer.otherForms;
  form.otherForms.push_back(&buffer);
  for (Buffer *other : form.otherForms)
    other->otherForms.push_back(&form);
  return form;
}

std::pair<Buffer *, int64_t> Memory::locate(uint64_t address, NumberType type) {
  Buffer *buffer = &bufferAt(address);
  if (buffer->type != type && !buffer->freed)
    buffer = &formOf(*buffer, type);
  buffer->untyped = false;
  auto bytes = static_cast<int64_t>(address - (bufferNumber(address) << offsetBits));
  if (bytes & (type.bytes() - 1))
    unsupported("uses an address that is not aligned");
  return {buffer, bytes >> std::countr_zero(type.bytes())};
}

[[noreturn]] static void refuseAccess(const Buffer &buffer, const char *verb, bool before) {
  if (buffer.freed)
    undefined(buffer.kind == Buffer::Stack ? "{0} {1} after its scope has ended"
                                           : "{0} {1} after it was freed",
              verb, buffer.title());
  undefined("{0} {1} of {2}", verb, before ? "before the start" : "past the end", buffer.title());
}

static void checkAccess(const Buffer &buffer, const char *verb, int64_t first, int64_t stride,
                        int64_t count) {
  __int128 last = first + __int128(count - 1) * stride, size = buffer.cells.size();
  if (first < 0 || last < 0 || first >= size || last >= size)
    refuseAccess(buffer, verb, first < 0 || last < 0);
}

void Memory::read(Buffer &buffer, int64_t offset, int64_t stride, int64_t count, Cell *out) {
  if (count <= 0)
    return;
  checkAccess(buffer, "reads", offset, stride, count);
  charge((count + 1) / 2);
  const Cell *from = &buffer.cells[offset];
  if (stride == 1 && count > 4)
    std::copy_n(from, count, out);
  else
    for (int64_t index = 0; index < count; ++index)
      out[index] = from[index * stride];
  if (buffer.hasGaps)
    for (Cell &cell : MutableArrayRef(out, count))
      cell.state = std::min(cell.state, State::Poison);
  if (mayRace(buffer))
    for (int64_t index = 0; index < count; ++index)
      noteRead(buffer, offset + index * stride);
}

void Memory::writeWithCare(Buffer &buffer, int64_t offset, Cell cell) {
  charge(3);
  if (buffer.cells[offset].state == State::Foreign)
    undefined("writes between the elements of {0}", buffer.title());
  if (mayRace(buffer))
    noteWrite(buffer, offset, cell);
  buffer.cells[offset] = cell;
  for (Buffer *form : buffer.otherForms)
    updateForm(buffer, offset, 1, *form);
  if (keepsWriters) {
    buffer.writers.resize(buffer.cells.size());
    buffer.writers[offset] = current;
  }
  if (watcher && buffer.kind != Buffer::Tensor)
    watcher->wrote(current, buffer, offset);
}

void Memory::write(Buffer &buffer, int64_t offset, int64_t stride, int64_t count, const Cell *in) {
  if (count <= 0)
    return;
  checkAccess(buffer, "writes", offset, stride, count);
  if (buffer.readOnly)
    undefined("writes to {0}, which is read-only", buffer.title());
  charge((count + 1) / 2);
  Cell *to = &buffer.cells[offset];
  if (buffer.hasGaps || !buffer.otherForms.empty() || mayRace(buffer) || keepsWriters || watcher)
    for (int64_t index = 0; index < count; ++index)
      writeWithCare(buffer, offset + index * stride, in[index]);
  else
    for (int64_t index = 0; index < count; ++index)
      to[index * stride] = in[index];
}

Cell Memory::read(Buffer &buffer, int64_t offset) {
  Cell cell;
  read(buffer, offset, 1, 1, &cell);
  return cell;
}

/// Calls `visit(offset, stride, count)` for each run of elements, in row-major order.
static void forEachRun(const View &view, function_ref<void(int64_t, int64_t, int64_t)> visit) {
  if (view.isDense())
    return visit(view.offset, 1, view.size());
  forEachIndex(ArrayRef(view.sizes).drop_back(), [&](ArrayRef<int64_t> row) {
    visit(view.offset + offsetOf(row, view.strides), view.strides.back(), view.sizes.back());
  });
}

Cells Memory::read(const View &view) {
  chargeForCells(view.size());
  Cells cells;
  cells.resize_for_overwrite(view.size());
  Cell *next = cells.data();
  forEachRun(view, [&](int64_t offset, int64_t stride, int64_t count) {
    charge(8);
    read(*view.buffer, offset, stride, count, std::exchange(next, next + count));
  });
  return cells;
}

void Memory::write(const View &view, ArrayRef<Cell> cells) {
  const Cell *next = cells.data();
  forEachRun(view, [&](int64_t offset, int64_t stride, int64_t count) {
    charge(8);
    write(*view.buffer, offset, stride, count, std::exchange(next, next + count));
  });
}

void Memory::copy(const View &from, const View &to) {
  if (from.sizes != to.sizes)
    undefined("copies the shape {0} to the shape {1}", extentsText(from.sizes),
              extentsText(to.sizes));
  write(to, read(from));
  if (from.buffer->writers.empty() || to.buffer->writers.empty())
    return;
  forEachIndex(from.sizes, [&](ArrayRef<int64_t> index) {
    if (Operation *writer = from.buffer->writers[from.offset + offsetOf(index, from.strides)])
      to.buffer->writers[to.offset + offsetOf(index, to.strides)] = writer;
  });
}

} // namespace tilescope::reference
