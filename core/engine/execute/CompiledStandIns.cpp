#include "core/engine/execute/CompiledStandIns.h"

#include "core/base/Descriptor.h"
#include "core/engine/execute/Descriptors.h"

#include <mutex>
#include <unistd.h>

namespace tilescope {
namespace {

/// Compiled code has no other way to reach it. Each run has a process of its own.
CompiledStandIns *serving = nullptr;

double stoppedClock() { return standInSeconds; }

/// The kernel reports a read-only page, where a store would crash.
bool isWritable(uint8_t *byte) {
  Ends ends = openPipe();
  return write(ends.theirs, byte, 1) == 1 && read(ends.ours, byte, 1) == 1;
}

void overwrite(llvm::ArrayRef<int64_t> descriptor, ElementType type, CallLog &calls) {
  size_t rank = descriptor.size() / 2 - 1, width = byteSize(type);
  uint8_t *first = reinterpret_cast<uint8_t *>(descriptor[0]) + descriptor[1] * width;
  llvm::ArrayRef<int64_t> shape = descriptor.slice(2, rank);
  if (llvm::product_of(shape) > 0 && !isWritable(first))
    return;
  Tensor contents = calls.invent(type, shape);
  forEachRun(shape, descriptor.take_back(rank), [&](int64_t dense, int64_t strided, int64_t count) {
    std::memcpy(first + strided * width, &contents.bytes[dense * width], count * width);
  });
}

/// Puts a result at `next`, and moves that on.
void give(const Parameter &result, const Tensor &contents, bool barePointers, uint8_t *&next) {
  if (!result.inMemory()) {
    next = llvm::copy(contents.bytes, next);
    return;
  }
  // The program may free it.
  auto *buffer = static_cast<uint8_t *>(std::malloc(contents.bytes.size()));
  llvm::copy(contents.bytes, buffer);
  std::vector<int64_t> words = descriptorOf(reinterpret_cast<uint64_t>(buffer), 0, result.shape,
                                            placementOf(result, result.shape).strides);
  words.insert(words.begin(), words.front());
  size_t bytes = 8 * (barePointers ? 1 : words.size());
  std::memcpy(std::exchange(next, next + bytes), words.data(), bytes);
}

} // namespace

std::vector<RuntimeSymbol> CompiledStandIns::symbols() {
  return {{standInSymbol, reinterpret_cast<void *>(serve)},
          {"rtclock", reinterpret_cast<void *>(stoppedClock)},
          {"_mlir_ciface_rtclock", reinterpret_cast<void *>(stoppedClock)}};
}

CompiledStandIns::CompiledStandIns(llvm::ArrayRef<External> externals, const Executable &code)
    : calls(externals), externals(externals), code(code) {
  serving = this;
}

CompiledStandIns::~CompiledStandIns() { serving = nullptr; }

void CompiledStandIns::serve(int64_t index, uint8_t *image) {
  static std::mutex mutex;
  std::lock_guard lock(mutex);
  if (llvm::Error error = serving->call(index, image))
    stopExecution(formatText("it calls @{0} wrongly: {1}", serving->externals[index].name,
                             llvm::toString(std::move(error))));
}

llvm::Error CompiledStandIns::call(size_t index, uint8_t *image) {
  const External &external = externals[index];
  const Leaves &leaves = code.trampoline.externals[index];
  std::optional<Convention> convention =
      findConvention(external.arguments, external.results, leaves.arguments, leaves.results);
  if (!convention)
    return makeError("its arguments or results no longer match the input's");
  auto memory = [&](uint64_t at, size_t size) { return code.bytesAt(at, size); };
  calls.startCall(index);
  const uint8_t *next = image;
  std::vector<std::pair<std::vector<int64_t>, ElementType>> buffers;
  for (auto [position, argument] : llvm::enumerate(external.arguments)) {
    const uint8_t *start = next;
    NamedTensor contents;
    if (llvm::Error error =
            readValue(argument, next, convention->barePointers, memory).moveInto(contents.tensor))
      return error;
    calls.noteArgument(position, contents);
    if (argument.kind == ValueKind::MemRef)
      buffers.emplace_back(
          llvm::cantFail(takeDescriptor(argument, start, convention->barePointers, memory)),
          argument.type);
  }
  for (const auto &[descriptor, type] : buffers)
    overwrite(descriptor, type, calls);
  uint8_t *returned = image + leaves.resultsStart;
  for (auto [result, route] : llvm::zip(external.results, convention->routes))
    if (route == Route::PassedIn)
      overwrite(llvm::cantFail(takeDescriptor(result, next, convention->barePointers, memory)),
                result.type, calls);
    else
      give(result, calls.invent(result.type, result.shape), convention->barePointers, returned);
  return llvm::Error::success();
}

} // namespace tilescope
