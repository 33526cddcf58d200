#include "core/engine/execute/CallFrame.h"

#include "core/base/Error.h"
#include "core/engine/execute/Entry.h"
#include "core/numerics/Inputs.h"

#include <cstring>

namespace tilescope {
namespace {

uint8_t guardByte(size_t offset, uint16_t pattern) { return pattern >> (offset % 2 * 8); }

/// Calls `visit(dense, strided, count)` for each run of elements that is contiguous in both orders.
void forEachRun(llvm::ArrayRef<int64_t> shape, llvm::ArrayRef<int64_t> strides,
                llvm::function_ref<void(int64_t, int64_t, int64_t)> visit) {
  int64_t total = llvm::product_of(shape), run = 1;
  for (; !shape.empty() && strides[shape.size() - 1] == run; shape = shape.drop_back())
    run *= shape.back();
  for (int64_t dense = 0; dense < total; dense += run) {
    int64_t strided = 0, rest = dense / run;
    for (size_t axis = shape.size(); axis-- > 0; rest /= shape[axis])
      strided += rest % shape[axis] * strides[axis];
    visit(dense, strided, run);
  }
}

/// The strides that the type fixes, and for the others the tightest that fit.
std::vector<int64_t> stridesFor(const Parameter &parameter, llvm::ArrayRef<int64_t> shape) {
  std::vector<int64_t> strides = parameter.strides;
  strides.resize(shape.size(), -1);
  int64_t span = 1;
  for (auto [stride, extent] : llvm::zip(strides, shape))
    span = std::max(span, stride < 0 ? 0 : stride * extent);
  for (size_t axis = shape.size(); axis-- > 0;)
    if (strides[axis] < 0)
      strides[axis] = std::exchange(span, span * std::max<int64_t>(shape[axis], 1));
  return strides;
}

size_t denseBytes(const Parameter &parameter) {
  return llvm::product_of(parameter.shape) * byteSize(parameter.type);
}

/// Takes the leaves that stand for `parameter` off the front, if they are there.
bool consume(llvm::ArrayRef<Leaf> &leaves, const Parameter &parameter, bool barePointers) {
  llvm::ArrayRef<Leaf> rest = leaves;
  auto take = [&](bool pointer, size_t bytes) {
    for (; bytes > 0; bytes -= rest.consume_front().bytes)
      if (rest.empty() || rest.front().pointer != pointer || rest.front().bytes > bytes)
        return false;
    return true;
  };
  bool found = !parameter.inMemory() ? take(false, denseBytes(parameter))
               : parameter.unranked  ? take(false, 8) && take(true, 8)
               : barePointers ? take(true, 8)
                              : take(true, 16) && take(false, 8 + 16 * parameter.shape.size());
  if (found)
    leaves = rest;
  return found;
}

/// Where each result has gone.
enum class Route { Returned, PassedIn, InDestination };

std::optional<std::vector<Route>> matchSignature(const Signature &signature,
                                                 const Trampoline &lowered, bool barePointers) {
  llvm::ArrayRef<Leaf> passed = lowered.arguments;
  for (const Parameter &argument : signature.arguments)
    if (!consume(passed, argument, barePointers))
      return std::nullopt;
  std::vector<Route> routes(signature.results.size(), Route::Returned);
  for (auto [result, route] : llvm::zip(signature.results, routes))
    if (result.inMemory() && !result.unranked && !mlir::ShapedType::isDynamicShape(result.shape) &&
        consume(passed, result, barePointers))
      route = Route::PassedIn;

  // Of the results that may have been dropped, the fewest that make the rest fit.
  auto fitFrom = [&](auto &self, size_t index, llvm::ArrayRef<Leaf> returned) -> bool {
    if (index == routes.size())
      return returned.empty();
    if (routes[index] == Route::PassedIn)
      return self(self, index + 1, returned);
    const Parameter &result = signature.results[index];
    routes[index] = Route::Returned;
    if (llvm::ArrayRef<Leaf> rest = returned;
        consume(rest, result, barePointers) && self(self, index + 1, rest))
      return true;
    routes[index] = Route::InDestination;
    return result.destination && self(self, index + 1, returned);
  };
  if (!passed.empty() || !fitFrom(fitFrom, 0, lowered.results))
    return std::nullopt;
  return routes;
}

std::vector<int64_t> descriptorOf(uint64_t address, int64_t offset, llvm::ArrayRef<int64_t> shape,
                                  llvm::ArrayRef<int64_t> strides) {
  std::vector<int64_t> words{static_cast<int64_t>(address), offset};
  llvm::append_range(words, llvm::concat<const int64_t>(shape, strides));
  return words;
}

std::vector<int64_t> takeWords(const uint8_t *&bytes, size_t count) {
  std::vector<int64_t> words(count);
  std::memcpy(words.data(), std::exchange(bytes, bytes + 8 * count), 8 * count);
  return words;
}

/// Reads the result at the front of `returned`.
llvm::Expected<Tensor> takeResult(const Parameter &result, const uint8_t *&returned,
                                  bool barePointers, CallFrame::Memory memory) {
  if (!result.inMemory()) {
    const uint8_t *start = std::exchange(returned, returned + denseBytes(result));
    return Tensor{result.type, result.shape, {start, returned}};
  }
  if (barePointers && !result.unranked)
    return readMemRef(
        result.type,
        descriptorOf(takeWords(returned, 1)[0], 0, result.shape, stridesFor(result, result.shape)),
        memory);
  size_t rank = result.shape.size();
  const uint8_t *elsewhere = nullptr;
  if (result.unranked) {
    std::vector<int64_t> words = takeWords(returned, 2);
    rank = words[0];
    elsewhere = rank > 64 ? nullptr : memory(words[1], 8 * (3 + 2 * rank));
    if (!elsewhere)
      return makeError("its descriptor is not valid");
  }
  std::vector<int64_t> words = takeWords(elsewhere ? elsewhere : returned, 3 + 2 * rank);
  return readMemRef(result.type, llvm::ArrayRef(words).drop_front(), memory);
}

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

llvm::Expected<Tensor> readMemRef(ElementType type, llvm::ArrayRef<int64_t> descriptor,
                                  CallFrame::Memory memory) {
  size_t rank = descriptor.size() / 2 - 1;
  int64_t width = byteSize(type);
  llvm::ArrayRef<int64_t> shape = descriptor.slice(2, rank), strides = descriptor.take_back(rank);
  double bytes = width;
  for (int64_t extent : shape)
    bytes *= extent < 0 ? INFINITY : static_cast<double>(extent);
  if (!(bytes <= inputLimitBytes))
    return makeError("its sizes are {0}", extentsText(shape));
  Tensor tensor = Tensor::zeros(type, shape);
  bool readable = true;
  forEachRun(shape, strides, [&](int64_t dense, int64_t strided, int64_t count) {
    const uint8_t *from = memory(descriptor[0] + (descriptor[1] + strided) * width, count * width);
    readable &= from != nullptr;
    if (readable)
      std::memcpy(&tensor.bytes[dense * width], from, count * width);
  });
  if (!readable)
    return makeError("it lies outside the program's memory");
  return tensor;
}

llvm::Expected<CallFrame> CallFrame::create(const Trampoline &lowered,
                                            const Experiment &experiment) {
  const Signature &signature = experiment.signature;
  CallFrame frame;
  frame.experiment = &experiment;
  std::optional<std::vector<Route>> routes = matchSignature(signature, lowered, false);
  if (!routes)
    routes = matchSignature(signature, lowered, frame.barePointers = true);
  if (!routes)
    return makeError("the arguments or results of @{0} no longer match the input's",
                     signature.entry);

  frame.resultsStart = lowered.resultsStart;
  frame.size = lowered.size;
  for (auto [argument, input] : llvm::zip(signature.arguments, experiment.inputs))
    frame.addBuffer(argument, &input);
  for (auto [result, route] : llvm::zip(signature.results, *routes)) {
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
  buffer.strides = stridesFor(parameter, buffer.shape);
  buffer.offset = std::max<int64_t>(parameter.offset, 0);
  int64_t span = 1;
  for (auto [extent, stride] : llvm::zip(buffer.shape, buffer.strides))
    span += (extent - 1) * stride;
  buffer.length =
      (buffer.offset + (llvm::is_contained(buffer.shape, 0) ? 0 : span)) * byteSize(parameter.type);
  // The odd number of cache lines keeps buffers of one size from sharing their cache sets.
  buffer.guard = llvm::alignTo(std::clamp<size_t>(buffer.length, 16 << 10, 1 << 20), 64) + 9 * 64;
  buffer.descriptor = llvm::alignTo(size, 8);
  buffer.start =
      llvm::alignTo(buffer.descriptor + 8 * (3 + 2 * buffer.shape.size()), 64) + buffer.guard;
  size = buffer.start + buffer.length + buffer.guard;
}

void CallFrame::write(uint8_t *image, uint64_t address) const {
  uint8_t *next = image;
  auto pass = [&](const auto &values) {
    next = std::copy_n(reinterpret_cast<const uint8_t *>(values.data()),
                       values.size() * sizeof values[0], next);
  };
  for (auto [index, buffer] : llvm::enumerate(buffers)) {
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

    fillGuard({image + buffer.start - buffer.guard, buffer.length + 2 * buffer.guard},
              guardPattern(buffer.parameter->type, index + 1));
    size_t width = byteSize(buffer.parameter->type);
    if (buffer.contents)
      forEachRun(buffer.shape, buffer.strides, [&](int64_t dense, int64_t strided, int64_t count) {
        std::memcpy(image + buffer.start + (buffer.offset + strided) * width,
                    &buffer.contents->bytes[dense * width], count * width);
      });
  }
}

void CallFrame::checkGuards(const uint8_t *image, Execution &execution) const {
  for (auto [index, buffer] : llvm::enumerate(buffers)) {
    if (!buffer.parameter->inMemory())
      continue;
    // With the elements blanked out, the gaps between strided rows are guards too.
    const uint8_t *first = image + buffer.start - buffer.guard;
    std::vector<uint8_t> seen(first, first + buffer.length + 2 * buffer.guard), blank(seen.size());
    fillGuard(blank, guardPattern(buffer.parameter->type, index + 1));
    int64_t width = byteSize(buffer.parameter->type), guard = buffer.guard, length = buffer.length;
    forEachRun(buffer.shape, buffer.strides, [&](int64_t, int64_t strided, int64_t count) {
      size_t at = guard + (buffer.offset + strided) * width;
      std::memcpy(&seen[at], &blank[at], count * width);
    });
    std::optional<size_t> damage =
        findDamage(seen, guardPattern(buffer.parameter->type, index + 1));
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

llvm::Error CallFrame::read(uint64_t address, Memory memory, Execution &execution) const {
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

  const Signature &signature = experiment->signature;
  const uint8_t *returned = image + resultsStart;
  execution.resultCount = signature.results.size();
  for (auto [result, buffer] : llvm::zip(signature.results, resultBuffers))
    if (llvm::Error error =
            add(result, buffer ? readBuffer(buffers[*buffer])
                               : takeResult(result, returned, barePointers, memory)))
      return error;
  for (auto [argument, buffer] : llvm::zip(signature.arguments, buffers))
    if (argument.kind == ValueKind::MemRef)
      if (llvm::Error error = add(argument, readBuffer(buffer)))
        return error;
  return llvm::Error::success();
}

} // namespace tilescope
