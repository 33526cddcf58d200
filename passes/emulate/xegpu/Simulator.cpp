// Offers the simulator to `run` and `check`.
#include "passes/emulate/Emulator.h"
#include "passes/emulate/xegpu/Device.h"
#include "passes/emulate/xegpu/Lowerings.h"

#include <cstdio>
#include <cstring>

using namespace mlir;

namespace tilescope::simulator {
namespace {

/// A binary needs a real device.
bool isNeeded(ModuleOp module) {
  return holdsGpuOps(module) && !holdsOp(module, llvm::IsaPred<gpu::BinaryOp>);
}

bool isXeNeeded(ModuleOp module, Emulation) { return isNeeded(module) && isForXe(module); }
bool isOtherNeeded(ModuleOp module, Emulation) { return isNeeded(module) && !isForXe(module); }

std::vector<std::string> steps(const Target &) {
  return {"gpu-kernel-outlining", "lower-affine", "tile-xegpu-simulate"};
}

// What `gpu-to-llvm` makes of the host's ops.

void *allocate(size_t bytes) {
  constexpr size_t alignment = 64;
  void *memory = std::aligned_alloc(alignment, llvm::alignTo(bytes, alignment));
  return memory ? std::memset(memory, 0, bytes) : memory;
}

template <class T>
void fill(T *to, int64_t value, size_t count) {
  std::fill_n(to, count, T(value));
}

void *noStream() { return nullptr; }

std::vector<RuntimeSymbol> runtime() {
  std::vector<RuntimeSymbol> symbols;
  auto add = [&](StringRef name, auto *function) {
    symbols.push_back({(runtimePrefix + name).str(), reinterpret_cast<void *>(function)});
  };
  add("launch", launch);
  add("query", query);
  add("barrier", barrier);
  add("arriveAtNamedBarrier", arriveAtNamedBarrier);
  add("waitAtNamedBarrier", waitAtNamedBarrier);
  add("shuffle", shuffle);
  add("allGather", allGather);
  add("accessBlock", accessBlock);
  add("accessBlock2d", accessBlock2d);
  add("accessScattered", accessScattered);
  add("accessInterleaved", accessInterleaved);
  add("accessMatrix", accessMatrix);
  add("store", store);
  add("dpas", dpas);
  add("copyStrided", copyStrided);
  add("printf", &std::printf);
  add("mgpuMemAlloc", allocate);
  add("mgpuMemFree", &std::free);
  add("mgpuMemcpy", &std::memmove);
  add("mgpuMemset16", fill<uint16_t>);
  add("mgpuMemset32", fill<uint32_t>);
  for (StringRef name : {"StreamCreate", "StreamDestroy", "StreamSynchronize", "StreamWaitEvent",
                         "EventCreate", "EventDestroy", "EventRecord", "EventSynchronize",
                         "MemHostRegisterMemRef", "MemHostUnregisterMemRef", "SetDefaultDevice"})
    add(("mgpu" + name).str(), noStream);
  return symbols;
}

Registered<Emulator>
    xe({.name = "Intel Xe", .order = 30, .needed = isXeNeeded, .steps = steps, .runtime = runtime});
Registered<Emulator> other({.name = "GPU", .order = 40, .needed = isOtherNeeded, .steps = steps});

} // namespace
} // namespace tilescope::simulator
