#include "core/engine/execute/CallFrame.h"

#include "core/base/Error.h"
#include "core/numerics/Inputs.h"
#include "passes/emulate/RunWatcher.h"

#include "llvm/Support/MathExtras.h"

#include <cstring>

namespace tilescope {
namespace {

uint8_t guardByte(size_t offset, uint16_t pattern) { return pattern >> (offset % 2 * 8); }

} // namespace

uint16_t guardPattern(ElementType type, unsigned kind) {
  uint16_t infinity = type == ElementType::F16   ? 0x7c00
                      : type == ElementType::F64 ? 0x7ff0
                                                 : 0x7f80;
  return (kind % 2) << 15 | infinity | (1 + kind % 7);
}

void fillGuard(llvm::MutableArrayRef<uint8_t> zone, uint16_t pattern) {
  for (size_t offset = 0; offset < std::min<size_t>(zone.size(), 2); ++offset)
    zone[offset] = guardByte(offset, pattern);
  for (size_t done = 2; done < zone.size(); done *= 2)
    std::memcpy(&zone[done], zone.data(), std::min(done, zone.size() - done));
}

std::optional<size_t> findDamage(llvm::ArrayRef<uint8_t> zone, uint16_t pattern) {
  for (size_t offset = 0; offset < zone.size(); ++offset) {
    if (zone[offset] != guardByte(offset, pattern))
      return offset;
    if (offset == 1 && zone.drop_front(2) == zone.drop_back(2))
      break;
  }
  return std::nullopt;
}

llvm::Expected<CallFrame> CallFrame::create(const Trampoline &lowered, const Signature &signature,
                                            const DataSet &data) {
  std::optional<Convention> convention =
      findConvention(signature.arguments, signature.results, lowered.arguments, lowered.results);
  if (!convention)
    return makeError("the arguments or results of @{0} no longer match the input's",
                     signature.entry);

  CallFrame frame;
  frame.signature = &signature;
  frame.data = &data;
  frame.barePointers = convention->barePointers;
  frame.globals = lowered.globals;
  frame.resultsStart = lowered.resultsStart;
  frame.size = lowered.size;
  for (auto [argument, input] : llvm::zip(signature.arguments, data.inputs))
    frame.addBuffer(argument, &input);
  if (data.shared)
    frame.buffers[data.shared->second] = frame.buffers[data.shared->first];
  for (auto [result, route] : llvm::zip(signature.results, convention->routes)) {
    std::optional<size_t> &buffer = frame.resultBuffers.emplace_back();
    if (route == Route::InDestination)
      buffer = *result.destination;
    if (route == Route::PassedIn) {
      buffer = frame.buffers.size();
      frame.addBuffer(result, nullptr);
    }
  }
  if (frame.size > 2 * inputLimitBytes)
    return makeError("the arguments' strides spread them over more than {0} GiB",
                     inputLimitBytes >> 29);
  return frame;
}

void CallFrame::addBuffer(const Parameter &parameter, const Tensor *contents) {
  Buffer &buffer = buffers.emplace_back(
      Buffer{&parameter, contents, contents ? contents->shape : parameter.shape});
  if (!parameter.inMemory())
    return;
  Placement placement = placementOf(parameter, buffer.shape, data->gaps);
  buffer.strides = placement.strides;
  buffer.offset = placement.offset;
  buffer.length = placement.length * byteSize(parameter.type);
  buffer.pattern = guardPattern(parameter.type, buffers.size());
  // The odd number of cache lines keeps buffers of one size from sharing their cache sets.
  buffer.guard = llvm::alignTo(std::clamp<size_t>(buffer.length, 16 << 10, 1 << 20), 64) + 9 * 64;
  buffer.descriptor = llvm::alignTo(size, 8);
  buffer.start =
      llvm::alignTo(buffer.descriptor + 8 * (3 + 2 * buffer.shape.size()), 64) + buffer.guard;
  size = buffer.start + buffer.length + buffer.guard;
}

void CallFrame::write(uint8_t *image, uint64_t address, bool again) const {
  uint8_t *next = image;
  auto pass = [&](const auto &values) {
    next = std::copy_n(reinterpret_cast<const uint8_t *>(values.data()),
                       values.size() * sizeof values[0], next);
  };
  for (const Buffer &buffer : buffers) {
    if (!buffer.parameter->inMemory()) {
      pass(buffer.contents->bytes);
      continue;
    }
    std::vector<int64_t> words =
        descriptorOf(address + buffer.start, buffer.offset, buffer.shape, buffer.strides);
    words.insert(words.begin(), address + buffer.start);
    std::memcpy(image + buffer.descriptor, words.data(), 8 * words.size());
    if (buffer.parameter->unranked)
      words = {static_cast<int64_t>(buffer.shape.size()),
               static_cast<int64_t>(address + buffer.descriptor)};
    else if (barePointers)
      words.resize(1);
    pass(words);
    if (again && buffer.contents && buffer.parameter->kind == ValueKind::MemRef)
      continue;

    fillGuard({image + buffer.start - buffer.guard, buffer.length + 2 * buffer.guard},
              buffer.pattern);
    size_t width = byteSize(buffer.parameter->type);
    if (buffer.contents)
      forEachRun(buffer.shape, buffer.strides, [&](int64_t dense, int64_t strided, int64_t count) {
        std::memcpy(image + buffer.start + (buffer.offset + strided) * width,
                    &buffer.contents->bytes[dense * width], count * width);
      });
  }
}

void CallFrame::showBuffers(const uint8_t *image, RunWatcher &watcher) const {
  for (const Buffer &buffer : buffers)
    if (buffer.parameter->inMemory())
      watcher.placed({buffer.parameter->name,
                      {image + buffer.start, buffer.length},
                      int64_t(byteSize(buffer.parameter->type)),
                      buffer.shape,
                      buffer.strides});
}

void CallFrame::checkGuards(const uint8_t *image, Execution &execution) const {
  for (const Buffer &buffer : buffers) {
    if (!buffer.parameter->inMemory())
      continue;
    // With the elements blanked out, the gaps between strided rows are guards too.
    const uint8_t *first = image + buffer.start - buffer.guard;
    std::vector<uint8_t> seen(first, first + buffer.length + 2 * buffer.guard), blank(seen.size());
    fillGuard(blank, buffer.pattern);
    int64_t width = byteSize(buffer.parameter->type), guard = buffer.guard, length = buffer.length;
    forEachRun(buffer.shape, buffer.strides, [&](int64_t, int64_t strided, int64_t count) {
      size_t at = guard + (buffer.offset + strided) * width;
      std::memcpy(&seen[at], &blank[at], count * width);
    });
    std::optional<size_t> damage = findDamage(seen, buffer.pattern);
    if (!damage)
      continue;
    int64_t at = *damage - guard;
    std::string where =
        at < 0        ? formatText("{0} elements before the start", (width - 1 - at) / width)
        : at < length ? "between the rows"
        : at < length + width ? "just past the end"
                              : formatText("{0} elements past the end", (at - length) / width);
    execution.hazards.push_back(
        {formatText("it writes {0} of {1}", where, buffer.parameter->name), 0, true});
  }
}

llvm::Error CallFrame::read(uint64_t address, ProgramMemory memory, Execution &execution) const {
  const uint8_t *image = memory(address, size);
  if (!image)
    return makeError("the program left no results");
  checkGuards(image, execution);
  auto readBuffer = [&](const Buffer &buffer) {
    return readMemRef(
        buffer.parameter->type,
        descriptorOf(address + buffer.start, buffer.offset, buffer.shape, buffer.strides), memory);
  };
  auto add = [&](const Parameter &parameter, llvm::Expected<Tensor> tensor) -> llvm::Error {
    if (!tensor)
      return makeError("cannot read {0}: {1}", parameter.name, llvm::toString(tensor.takeError()));
    execution.outputs.push_back({parameter.name, std::move(*tensor)});
    return llvm::Error::success();
  };

  const uint8_t *returned = image + resultsStart;
  execution.resultCount = signature->results.size();
  for (auto [result, buffer] : llvm::zip(signature->results, resultBuffers))
    if (llvm::Error error = add(result, buffer ? readBuffer(buffers[*buffer])
                                               : readValue(result, returned, barePointers, memory)))
      return error;
  for (auto [argument, buffer] : llvm::zip(signature->arguments, buffers)) {
    if (argument.kind == ValueKind::MemRef)
      if (llvm::Error error = add(argument, readBuffer(buffer)))
        return error;
    if (argument.readOnly && llvm::expectedToOptional(readBuffer(buffer)) != *buffer.contents)
      execution.hazards.push_back(
          {formatText("it writes to {0}, which is read-only", argument.name), 0, true});
  }
  for (auto [global, start] : llvm::zip(signature->globals, globals)) {
    if (!start)
      return makeError("the public global {0} is gone", global.name);
    Tensor contents = Tensor::zeros(global.type, global.shape);
    std::copy_n(image + *start, contents.bytes.size(), contents.bytes.begin());
    execution.outputs.push_back({global.name, std::move(contents)});
  }
  return llvm::Error::success();
}

} // namespace tilescope
