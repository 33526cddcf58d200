// What `instrument` has found in a step. The calls that it adds name these things by their index.
#pragma once

#include "core/model/Traffic.h"

namespace tilescope::traffic {

/// An op that accesses memory. One that reads and writes has two.
struct Site {
  std::optional<uint32_t> loop;
  bool isStore = false;
  /// For an op whose accesses only an emulator can report: how to name it if none does.
  std::string foreignOp;
};

enum class Storage : uint8_t { Argument, Heap, Stack, Global, Unknown };

/// Where buffers come from.
struct Allocator {
  Storage storage;
  std::string name;
  uint32_t line = 0, printedLine = 0;
};

struct Plan {
  std::vector<Site> sites;
  std::vector<TracedLoop> loops;
  std::vector<Allocator> allocators;
  bool bufferized = false;
};

/// The functions that instrumented code calls. All arguments are `int64_t`.
namespace hook {
/// `(site, address, bytes)`
constexpr const char *touch = "tilescope_touch";
/// `(site, address, elementBytes, mask, rank, ...)`, then for each dimension its count, and its
/// strides in memory and in the mask. A mask is the address of a byte for each element, or 0.
constexpr const char *box = "tilescope_box";
/// `(site, base, scale, offsets, elementBytes, mask, count)`. Offsets of 0 stand for adjacent
/// elements, one for each active lane.
constexpr const char *scatter = "tilescope_scatter";
/// `(load site, to, from, bytes)`. The store is the next site.
constexpr const char *copy = "tilescope_copy";
/// `(load site, elementBytes, from, to)`, as MLIR's `memrefCopy` takes them.
constexpr const char *copyStrided = "tilescope_copy_strided";
/// `(site)`: what the emulators report from now on is this site's.
constexpr const char *foreign = "tilescope_foreign";
/// `(loop, value)`
constexpr const char *turn = "tilescope_turn";
/// `(loop, from, to, step, first site, sites, ...)`, then for each site its address in the first
/// and in the second turn, and its bytes. It stands for all of a loop.
constexpr const char *sweep = "tilescope_sweep";
/// `(loop of workgroups)`, at the start of a kernel. The loop of subgroups is the next one.
constexpr const char *kernel = "tilescope_kernel";
/// `(allocator, address, bytes, elementBytes, rank, ...)`, then the sizes.
constexpr const char *allocate = "tilescope_allocate";
/// `(address)`
constexpr const char *release = "tilescope_release";
} // namespace hook

} // namespace tilescope::traffic
