// The edits that make the failing data plain.
#include "core/engine/reduce/Edits.h"

#include <cmath>
#include <set>

namespace tilescope {
namespace {

/// Zero is not among them, since memory that was never written tends to hold it too.
bool isPlain(double value) {
  constexpr double largest = 9;
  return value != 0 && std::abs(value) <= largest && value == std::trunc(value);
}

/// Sets the elements of a stretch that are not yet plain.
void addFillings(Tensor &tensor, int64_t first, int64_t end, Edits &edits) {
  auto offsets = llvm::seq(first, end);
  if (llvm::all_of(offsets, [&](int64_t offset) { return isPlain(tensor.at(offset)); }))
    return;
  auto fill = [&](auto valueAt) {
    edits.emplace_back([&tensor, offsets, valueAt] {
      for (int64_t offset : offsets)
        if (!isPlain(tensor.at(offset)))
          tensor.set(offset, valueAt(offset, tensor.at(offset)));
    });
  };
  fill([](int64_t offset, double) { return static_cast<double>(1 + offset % 9); });
  fill([](int64_t offset, double) { return static_cast<double>(2 + offset % 7); });
  fill([](int64_t, double value) { return std::copysign(1, value); });
  for (double parts : {1, 2, 4})
    fill([parts](int64_t, double value) {
      return std::copysign(std::ceil(std::abs(parts * value)) / parts, value);
    });
  fill([](int64_t, double value) { return std::copysign(0.5, value); });
}

/// Each edit gives one extent less, in every dynamic dimension that has it.
void addCrops(Specimen &specimen, Edits &edits) {
  std::vector<Tensor> &inputs = specimen.failing->data.inputs;
  auto isFree = [&specimen](size_t index, size_t dim) {
    auto type = mlir::dyn_cast<mlir::ShapedType>(specimen.arguments[index].getType());
    return type && (!type.hasRank() || type.isDynamicDim(dim));
  };
  std::set<int64_t, std::greater<>> extents;
  for (auto [index, input] : llvm::enumerate(inputs))
    for (auto [dim, extent] : llvm::enumerate(input.shape))
      if (isFree(index, dim))
        extents.insert(extent);
  for (int64_t extent : extents)
    for (int64_t size : smallerSizes(extent, tilesOf(specimen)))
      edits.emplace_back([=, &inputs] {
        for (auto [index, input] : llvm::enumerate(inputs)) {
          std::vector<int64_t> shape = input.shape;
          for (size_t dim = 0; dim < shape.size(); ++dim)
            if (shape[dim] == extent && isFree(index, dim))
              shape[dim] = size;
          input = cropped(input, shape);
        }
      });
}

} // namespace

Edits dataEdits(Specimen &specimen) {
  Edits edits;
  if (!specimen.failing || specimen.arguments.size() < specimen.failing->data.inputs.size())
    return edits;
  DataSet &data = specimen.failing->data;
  edits.emplace_back([&data] { data.gaps = false; });
  edits.emplace_back([&data] { data.shared.reset(); });
  edits.emplace_back([&data] { data.calls = 1; });
  addCrops(specimen, edits);
  // Numbers that differ from each other let the reader see where each has gone.
  edits.emplace_back([&data] {
    int64_t count = 0;
    for (Tensor &input : data.inputs)
      for (int64_t offset = 0; offset < input.size(); ++offset)
        input.set(offset, static_cast<double>(2 + count++ % 8));
  });
  // A long tensor is taken in stretches, so that the tries do not grow with it.
  constexpr int64_t mostStretches = 16;
  for (int64_t stretches = 1; stretches <= mostStretches; stretches *= 4)
    for (Tensor &input : data.inputs) {
      int64_t length = llvm::divideCeilSigned(input.size(), stretches);
      for (int64_t first = 0; first < input.size(); first += length)
        addFillings(input, first, std::min(first + length, input.size()), edits);
    }
  return edits;
}

} // namespace tilescope
