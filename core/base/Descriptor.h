#pragma once

#include "llvm/ADT/StringRef.h"

#include <unistd.h>
#include <utility>

namespace tilescope {

/// A file descriptor that closes with this object. Those made here close on `exec` too, and are
/// negative after a failure, which `Process::start` then reports.
class Descriptor {
public:
  Descriptor() = default;
  explicit Descriptor(int number) : number(number) {}
  Descriptor(Descriptor &&other) noexcept : number(std::exchange(other.number, -1)) {}
  Descriptor &operator=(Descriptor other) {
    std::swap(number, other.number);
    return *this;
  }
  ~Descriptor() { close(number); }
  operator int() const { return number; }

private:
  int number = -1;
};

/// The two ends of a connection to a child process.
struct Ends {
  Descriptor ours, theirs;
};

Ends openSockets();
/// For the child to write to.
Ends openPipe();
/// A file in memory, to be read from its start.
Descriptor openMemoryFile(llvm::StringRef bytes);

} // namespace tilescope
