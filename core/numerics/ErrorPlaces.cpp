#include "core/numerics/ErrorPlaces.h"

#include "core/base/Error.h"

#include "llvm/ADT/StringExtras.h"

#include <set>

namespace tilescope {
namespace {

/// "subgroup 3", "subgroups 1 and 2", "lanes 0 to 7".
std::string namePlaces(const std::string &axis, const std::set<int64_t> &ids) {
  std::vector<std::string> runs;
  for (auto id = ids.begin(); id != ids.end();) {
    int64_t first = *id, last = first;
    while (ids.contains(last + 1))
      ++last;
    last = last == first + 1 ? first : last;
    runs.push_back(first == last ? std::to_string(first) : formatText("{0} to {1}", first, last));
    id = ids.upper_bound(last);
  }
  std::string list = runs.back();
  if (runs.size() > 1)
    list = llvm::join(llvm::ArrayRef(runs).drop_back(), ", ") + " and " + list;
  return formatText("{0}{1} {2}", axis, ids.size() > 1 ? "s" : "", list);
}

/// The first element of each block of the shape `block` that holds a wrong element.
std::set<Indices> blocksWithErrors(llvm::ArrayRef<Indices> wrong, const Indices &block) {
  std::set<Indices> corners;
  for (Indices element : wrong) {
    for (auto [index, extent] : llvm::zip(element, block))
      index -= index % extent;
    corners.insert(std::move(element));
  }
  return corners;
}

} // namespace

bool layoutFits(const Layout &layout, llvm::ArrayRef<int64_t> shape) {
  auto divides = [](int64_t tile, int64_t whole) { return tile > 0 && whole % tile == 0; };
  size_t rank = layout.shape().size();
  return rank > 0 && rank <= shape.size() &&
         std::ranges::equal(layout.shape(), shape.take_back(rank), divides);
}

Indices withinLayout(const Layout &layout, llvm::ArrayRef<int64_t> element) {
  Indices inside = element.take_back(layout.shape().size());
  for (auto [index, extent] : llvm::zip(inside, layout.shape()))
    index %= extent;
  return inside;
}

ErrorPlaces placeErrors(const Layout &layout, const Tensor &tensor, const Comparison &comparison) {
  // Beyond this many, a claim about all of them would cost too much to prove.
  constexpr int64_t elementLimit = 1 << 18;
  constexpr size_t listLimit = 16, claimLimit = 3;
  if (comparison.wrong == 0 || comparison.wrong > elementLimit || comparison.elements.empty())
    return {};
  std::vector<Indices> wrong;
  for (auto [offset, verdict] : llvm::enumerate(comparison.elements))
    if (verdict == ElementVerdict::Wrong)
      wrong.push_back(withinLayout(layout, tensor.indicesOf(offset)));

  ErrorPlaces places;
  std::vector<std::string> claims;
  Indices largestBlock(layout.shape());
  for (const Axis &axis : layout.axes()) {
    Indices block = layout.blockOf(axis.name);
    for (auto [largest, extent, whole] : llvm::zip(largestBlock, block, layout.shape()))
      if (extent > 1 && whole % extent != 0 && largest == whole)
        largest = extent;
    std::set<int64_t> ids;
    for (const Indices &corner : blocksWithErrors(wrong, block)) {
      for (const Indices &owner : layout.ownersOf(corner, axis.name))
        ids.insert(owner.front());
      if (ids.size() > listLimit)
        break;
    }
    if (ids.empty() || ids.size() > listLimit || std::cmp_equal(ids.size(), axis.size()) ||
        claims.size() == claimLimit)
      continue;
    claims.push_back(namePlaces(axis.name, ids));
    places.share *= static_cast<double>(ids.size()) / axis.size();
  }

  auto inPaddedBlock = [&](const Indices &element) {
    for (auto [index, block, whole] : llvm::zip(element, largestBlock, layout.shape()))
      if (index >= whole - whole % block)
        return true;
    return false;
  };
  if (llvm::all_of(wrong, inPaddedBlock)) {
    claims.insert(claims.begin(), "padded blocks");
    places.share /= 2;
  }
  if (!claims.empty())
    places.text = "All are in " + llvm::join(claims, "; ");
  return places;
}

} // namespace tilescope
