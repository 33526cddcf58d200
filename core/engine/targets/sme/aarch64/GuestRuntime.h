// The AArch64 code that stands in for a C library and a start-up file.
#pragma once

#include <cstdint>
#include <string>

namespace tilescope::aarch64 {

/// Where both processes see the memory that they share. It lies within a 39-bit address space.
constexpr uint64_t sharedAddress = uint64_t(1) << 37;
/// The shared memory starts with the mailbox, then has this much room for code.
constexpr uint64_t mailboxBytes = 1 << 16, codeBytes = 64 << 20;
/// The descriptors on which the guest finds the shared memory and its socket.
constexpr int memoryDescriptor = 200, socketDescriptor = 201;
/// `tilescope_imports` is a table of this many functions, each of this size.
constexpr int64_t importLimit = 1024, importBytes = 8;

/// The state of the guest's `malloc`.
struct Heap {
  /// Addresses. From `next` to `end`, nothing has been handed out yet.
  uint64_t start, next, end;
  /// What a new block is filled with; negative for nothing.
  int64_t freshByte;
  /// For each power of two, the first free block of that size.
  uint64_t freeLists[64];
};

/// What one side leaves for the other before it wakes it with a byte on the socket.
struct Mailbox {
  /// x0 to x7 and d0 to d7, as arguments and as results.
  uint64_t integers[8];
  double floats[8];
  /// The import that the guest calls, by its address, or 0 once `function` has returned.
  uint64_t import;
  /// The guest's stack pointer: at first where to start, then where further arguments lie.
  uint64_t stack;
  /// The guest function to call next.
  uint64_t function;
  /// How long that took, and how many ticks make a second.
  uint64_t ticks, frequency;
  /// How much of it the guest spent waiting for the host to serve its calls.
  uint64_t waitedTicks;
  /// Where the byte for the socket lies.
  uint64_t scratch;
  Heap heap;
};

/// Assembly for `tilescope_boot` to `tilescope_boot_end`, which runs from anywhere and maps `bytes`
/// of shared memory; for the loop that then serves the mailbox; for SME's support routines; and for
/// `malloc`, `memcpy` and their kin.
std::string guestRuntime(uint64_t bytes);

} // namespace tilescope::aarch64
