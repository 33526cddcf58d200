// Shapes, and the views of a buffer that they make.
#include "core/engine/reference/Memory.h"

#include "llvm/ADT/SmallBitVector.h"

using namespace mlir;

namespace tilescope::reference {

void forEachIndex(ArrayRef<int64_t> shape, function_ref<void(ArrayRef<int64_t>)> visit) {
  if (llvm::any_of(shape, [](int64_t extent) { return extent <= 0; }))
    return;
  Extents index(shape.size());
  for (bool more = true; more;) {
    visit(index);
    size_t axis = shape.size();
    while (axis > 0 && ++index[axis - 1] == shape[axis - 1])
      index[--axis] = 0;
    more = axis > 0;
  }
}

Extents denseStrides(ArrayRef<int64_t> shape) {
  Extents strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis-- > 1;)
    strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

int64_t elementCount(ArrayRef<int64_t> shape) {
  constexpr __int128 limit = int64_t(1) << 52;
  int64_t count = 1;
  for (int64_t extent : shape)
    count = std::min(__int128(count) * std::max<int64_t>(extent, 0), limit);
  return count;
}

std::string Buffer::title() const {
  if (!name.empty())
    return name;
  return kind == Stack ? "a buffer on the stack" : kind == Tensor ? "a tensor" : "a buffer";
}

bool View::isDense() const {
  int64_t span = 1;
  for (size_t axis = sizes.size(); axis-- > 0; span *= sizes[axis])
    if (sizes[axis] != 1 && strides[axis] != span)
      return size() == 0;
  return true;
}

int64_t View::checkedOffset(ArrayRef<int64_t> indices) const {
  for (size_t axis = 0; axis < indices.size(); ++axis)
    if (int64_t index = indices[axis]; index < 0 || index >= sizes[axis])
      undefined("uses index {0} in dimension {1} of {2}, whose size is {3}", index, axis,
                buffer->title(), sizes[axis]);
  return offset + offsetOf(indices, strides);
}

View View::slice(ArrayRef<int64_t> offsets, ArrayRef<int64_t> extents,
                 ArrayRef<int64_t> steps) const {
  View result{buffer, offset + offsetOf(offsets, strides), Extents(extents), strides};
  bool empty = llvm::is_contained(extents, 0);
  for (auto [axis, first, extent] : llvm::enumerate(offsets, extents)) {
    int64_t step = steps.empty() ? 1 : steps[axis];
    __int128 last = first + __int128(extent - 1) * step;
    if (extent < 0 ||
        (!empty && (first < 0 || last < 0 || first >= sizes[axis] || last >= sizes[axis])))
      undefined("takes {0} elements from index {1} in dimension {2} of {3}, whose size is {4}",
                extent, first, axis, buffer->title(), sizes[axis]);
    result.strides[axis] *= step;
  }
  return result;
}

View View::without(const llvm::SmallBitVector &dropped) const {
  View result{buffer, offset};
  for (size_t axis = 0; axis < sizes.size(); ++axis)
    if (axis >= dropped.size() || !dropped[axis]) {
      result.sizes.push_back(sizes[axis]);
      result.strides.push_back(strides[axis]);
    }
  return result;
}

} // namespace tilescope::reference
