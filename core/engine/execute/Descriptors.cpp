#include "core/engine/execute/Descriptors.h"

#include "core/base/Error.h"
#include "core/numerics/Calling.h"
#include "core/numerics/Inputs.h"

#include <cmath>
#include <cstring>

namespace tilescope {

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

std::vector<int64_t> descriptorOf(uint64_t address, int64_t offset, llvm::ArrayRef<int64_t> shape,
                                  llvm::ArrayRef<int64_t> strides) {
  std::vector<int64_t> words{static_cast<int64_t>(address), offset};
  llvm::append_range(words, llvm::concat<const int64_t>(shape, strides));
  return words;
}

static std::vector<int64_t> takeWords(const uint8_t *&bytes, size_t count) {
  std::vector<int64_t> words(count);
  std::memcpy(words.data(), std::exchange(bytes, bytes + 8 * count), 8 * count);
  return words;
}

llvm::Expected<std::vector<int64_t>> takeDescriptor(const Parameter &value, const uint8_t *&bytes,
                                                    bool barePointers, ProgramMemory memory) {
  if (barePointers && !value.unranked)
    return descriptorOf(takeWords(bytes, 1)[0], 0, value.shape,
                        placementOf(value, value.shape).strides);
  size_t rank = value.shape.size();
  const uint8_t *elsewhere = nullptr;
  if (value.unranked) {
    std::vector<int64_t> words = takeWords(bytes, 2);
    rank = words[0];
    elsewhere = rank > 64 ? nullptr : memory(words[1], 8 * (3 + 2 * rank));
    if (!elsewhere)
      return makeError("its descriptor is not valid");
  }
  std::vector<int64_t> words = takeWords(elsewhere ? elsewhere : bytes, 3 + 2 * rank);
  words.erase(words.begin());
  return words;
}

llvm::Expected<Tensor> readMemRef(ElementType type, llvm::ArrayRef<int64_t> descriptor,
                                  ProgramMemory memory) {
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

llvm::Expected<Tensor> readValue(const Parameter &value, const uint8_t *&bytes, bool barePointers,
                                 ProgramMemory memory) {
  if (!value.inMemory()) {
    Tensor tensor = Tensor::zeros(value.type, value.shape);
    std::copy_n(std::exchange(bytes, bytes + tensor.bytes.size()), tensor.bytes.size(),
                tensor.bytes.begin());
    return tensor;
  }
  llvm::Expected<std::vector<int64_t>> descriptor =
      takeDescriptor(value, bytes, barePointers, memory);
  if (!descriptor)
    return descriptor.takeError();
  return readMemRef(value.type, *descriptor, memory);
}

} // namespace tilescope
