#include "core/numerics/Calling.h"

namespace tilescope {
namespace {

/// Takes the leaves that stand for `parameter` off the front, if they are there.
bool consume(llvm::ArrayRef<Leaf> &leaves, const Parameter &parameter, bool barePointers) {
  llvm::ArrayRef<Leaf> rest = leaves;
  auto take = [&](bool pointer, size_t bytes) {
    for (; bytes > 0; bytes -= rest.consume_front().bytes)
      if (rest.empty() || rest.front().pointer != pointer || rest.front().bytes > bytes)
        return false;
    return true;
  };
  bool found = false;
  if (!parameter.inMemory())
    found = take(false, llvm::product_of(parameter.shape) * byteSize(parameter.type));
  else if (parameter.unranked)
    found = take(false, 8) && take(true, 8);
  else if (barePointers)
    found = take(true, 8);
  else
    found = take(true, 16) && take(false, 8 + 16 * parameter.shape.size());
  if (found)
    leaves = rest;
  return found;
}

/// Of the results from `index` on that may have been dropped, drops the fewest that make the rest
/// fit.
bool fitResults(llvm::ArrayRef<Parameter> results, size_t index, llvm::ArrayRef<Leaf> returned,
                Convention &convention) {
  if (index == results.size())
    return returned.empty();
  Route &route = convention.routes[index];
  if (route == Route::PassedIn)
    return fitResults(results, index + 1, returned, convention);
  route = Route::Returned;
  if (llvm::ArrayRef<Leaf> rest = returned;
      consume(rest, results[index], convention.barePointers) &&
      fitResults(results, index + 1, rest, convention))
    return true;
  route = Route::InDestination;
  return results[index].destination && fitResults(results, index + 1, returned, convention);
}

bool canBePassedIn(const Parameter &result) {
  return result.inMemory() && !result.unranked &&
         llvm::all_of(result.shape, [](int64_t extent) { return extent >= 0; });
}

} // namespace

std::optional<Convention> findConvention(llvm::ArrayRef<Parameter> arguments,
                                         llvm::ArrayRef<Parameter> results,
                                         llvm::ArrayRef<Leaf> passed,
                                         llvm::ArrayRef<Leaf> returned) {
  for (bool barePointers : {false, true}) {
    llvm::ArrayRef<Leaf> rest = passed;
    auto takes = [&](const Parameter &each) { return consume(rest, each, barePointers); };
    if (!llvm::all_of(arguments, takes))
      continue;
    Convention convention{barePointers};
    for (const Parameter &result : results)
      convention.routes.push_back(canBePassedIn(result) && takes(result) ? Route::PassedIn
                                                                         : Route::Returned);
    if (rest.empty() && fitResults(results, 0, returned, convention))
      return convention;
  }
  return std::nullopt;
}

Placement placementOf(const Parameter &parameter, llvm::ArrayRef<int64_t> shape, bool gaps) {
  gaps &= !parameter.strides.empty() || parameter.offset < 0;
  Placement placement{parameter.strides, parameter.offset};
  if (parameter.offset < 0)
    placement.offset = gaps ? 3 : 0;
  placement.strides.resize(shape.size(), -1);
  int64_t span = 1;
  for (auto [stride, extent] : llvm::zip(placement.strides, shape))
    span = std::max(span, stride < 0 ? 0 : stride * extent);
  for (size_t axis = shape.size(); axis-- > 0;) {
    int64_t &stride = placement.strides[axis];
    if (stride >= 0)
      continue;
    stride = gaps ? span + 1 + axis % 2 : span;
    span = stride * std::max<int64_t>(shape[axis], 1);
  }

  int64_t last = 0;
  for (auto [extent, stride] : llvm::zip(shape, placement.strides))
    last += (extent - 1) * stride;
  placement.length = placement.offset + (llvm::is_contained(shape, 0) ? 0 : last + 1);
  return placement;
}

} // namespace tilescope
