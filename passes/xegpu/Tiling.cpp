#include "passes/xegpu/Tiling.h"

#include "core/base/Error.h"
#include "passes/version/XeGpu.h"

using namespace mlir;

namespace tilescope::xe {

namespace {

constexpr Dims Tiling::*sizeFields[] = {&Tiling::sgLayout, &Tiling::sgData, &Tiling::instData,
                                        &Tiling::laneLayout, &Tiling::laneData};

/// The ownership rule needs whole blocks, and whole rounds unless one round covers the extent.
std::optional<std::string> misfitOfLevel(StringRef names, Extents layout, Extents data,
                                         Extents shape) {
  for (auto [dim, extent] : llvm::enumerate(shape)) {
    int64_t round = layout[dim] * data[dim];
    if (extent > round && extent % round != 0)
      return formatText(
          "dimension {0} of {1} is {2}, which is no multiple of {3} x {4} ({5}_layout "
          "x {5}_data)",
          dim, shapeText(shape), extent, layout[dim], data[dim], names);
    if (extent % data[dim] != 0)
      return formatText("dimension {0} of {1} is {2}, which is no multiple of {3} ({4}_data)", dim,
                        shapeText(shape), extent, data[dim], names);
  }
  return std::nullopt;
}

/// What MLIR's verifier lets through and arithmetic cannot take.
std::optional<std::string> malformation(const Tiling &tiling) {
  constexpr int64_t mostOwners = 1 << 16;
  size_t rank = tiling.parentRank();
  for (auto field : sizeFields) {
    const Dims &sizes = tiling.*field;
    if (!sizes.empty() && sizes.size() != rank)
      return formatText("its fields have {0} and {1} dimensions", rank, sizes.size());
    if (llvm::any_of(sizes, [](int64_t size) { return size < 1; }))
      return formatText("the sizes {0} are not all positive", indicesText(sizes));
  }
  for (const Dims &layout : {tiling.sgLayout, tiling.laneLayout}) {
    int64_t owners = 1;
    for (int64_t size : layout)
      owners = std::min(owners * size, mostOwners + 1);
    if (owners > mostOwners)
      return formatText("{0} has more than {1} owners", indicesText(layout), mostOwners);
  }
  Dims order = tiling.effectiveOrder();
  llvm::sort(order);
  if (!llvm::equal(order, firstDims(rank)))
    return formatText("the order {0} does not name each of {1} dimensions once",
                      indicesText(tiling.order), rank);
  return std::nullopt;
}

/// `part`, whose rank is that of `frame`, spread over the dimensions of `frame`'s parent.
Tiling embedded(const Tiling &part, const Tiling &frame) {
  Dims dims(frame.parentRank(), -1);
  for (auto [to, from] : llvm::zip(frame.visibleDims(), part.visibleDims()))
    dims[to] = from;
  Tiling result = part.rearranged(dims);
  result.sliced = frame.sliced;
  return result;
}

} // namespace

StringRef kindName(Kind kind) {
  return kind == Kind::Subgroup ? "subgroup" : kind == Kind::Inst ? "inst" : "lane";
}

Dims firstDims(size_t count) { return llvm::to_vector<4>(llvm::seq<int64_t>(count)); }

Dims endingIn(size_t rank, Extents last) {
  last = last.take_back(rank);
  Dims result(rank - last.size(), 1);
  llvm::append_range(result, last);
  return result;
}

Tiling Tiling::of(Attribute attribute) {
  if (auto slice = dyn_cast_if_present<xegpu::SliceAttr>(attribute))
    return of(slice.getParent()).slice(slice.getDims().asArrayRef());
  auto layout = dyn_cast_if_present<xegpu::LayoutAttr>(attribute);
  if (!layout)
    return {};
  auto read = [](DenseI32ArrayAttr field) { return field ? Dims(field.asArrayRef()) : Dims(); };
  Tiling tiling{read(layout.getSgLayout()), read(layout.getSgData()),
                read(layout.getInstData()), read(layout.getLaneLayout()),
                read(layout.getLaneData()), read(layout.getOrder())};
  if (tiling.laneData.empty())
    tiling.laneData.assign(tiling.laneLayout.size(), 1);
  return tiling;
}

Tiling Tiling::subgroups(Dims layout, Dims data) {
  return {.sgLayout = std::move(layout), .sgData = std::move(data)};
}

Tiling Tiling::tiles(Dims data) { return {.instData = std::move(data)}; }

Tiling Tiling::lanes(Dims layout, Dims data) {
  return {.laneLayout = std::move(layout), .laneData = std::move(data)};
}

xegpu::DistributeLayoutAttr Tiling::attribute(MLIRContext *context) const {
  if (empty())
    return {};
  auto write = [&](const Dims &field) {
    return field.empty() ? DenseI32ArrayAttr()
                         : DenseI32ArrayAttr::get(context, llvm::to_vector_of<int32_t>(field));
  };
  // An order beside `inst_data` alone prints but does not parse.
  bool ordered = has(Kind::Subgroup) || has(Kind::Lane);
  auto layout =
      xegpu::LayoutAttr::get(context, write(sgLayout), write(sgData), write(instData),
                             write(laneLayout), write(laneData), write(ordered ? order : Dims()));
  if (sliced.empty())
    return layout;
  return xegpu::SliceAttr::get(context, layout, DenseI64ArrayAttr::get(context, sliced));
}

xegpu::DistributeLayoutAttr Tiling::attributeFor(Extents shape, MLIRContext *context) const {
  Tiling result = fittedTo(shape);
  if (empty() || rank() != shape.size() || malformation(*this) ||
      version::isDistributable(shape, result.attribute(context)))
    return attribute(context);
  // The owners that repeat others move to a dimension of their own, which is sliced.
  auto moveCopies = [&](Dims Tiling::*layout, Dims Tiling::*data, Extents room) {
    for (auto [dim, extent] : llvm::zip(visibleDims(), room)) {
      int64_t blocks = (result.*layout).empty() ? 0 : extent / (result.*data)[dim];
      if (blocks == 0 || (result.*layout)[dim] <= blocks || (result.*layout)[dim] % blocks != 0)
        continue;
      int64_t added = result.parentRank();
      Dims order = result.effectiveOrder(), dims = firstDims(added);
      order.insert(llvm::find(order, dim) + 1, added);
      dims.push_back(-1);
      result = result.rearranged(dims);
      result.order = order;
      result.sliced.push_back(added);
      (result.*layout)[added] = std::exchange((result.*layout)[dim], blocks) / blocks;
    }
  };
  moveCopies(&Tiling::sgLayout, &Tiling::sgData, shape);
  moveCopies(&Tiling::laneLayout, &Tiling::laneData, blockShape(shape));
  // A tile too narrow for its lanes is the one that gives way.
  if (has(Kind::Lane) && !version::isDistributable(shape, result.attribute(context)))
    result.instData.clear();
  return result.attribute(context);
}

bool Tiling::has(Kind kind) const {
  return !(kind == Kind::Subgroup ? sgLayout : kind == Kind::Inst ? instData : laneLayout).empty();
}

size_t Tiling::parentRank() const {
  return std::max({sgLayout.size(), instData.size(), laneLayout.size()});
}

Dims Tiling::visibleDims() const {
  Dims dims;
  for (int64_t dim : firstDims(parentRank()))
    if (!llvm::is_contained(sliced, dim))
      dims.push_back(dim);
  return dims;
}

Dims Tiling::visible(const Dims &field) const {
  Dims result;
  for (int64_t dim : visibleDims())
    if (dim < std::ssize(field))
      result.push_back(field[dim]);
  return result;
}

Dims Tiling::effectiveOrder() const {
  return order.empty() ? llvm::to_vector<4>(llvm::reverse(firstDims(parentRank()))) : order;
}

Tiling Tiling::only(Kind kind) const {
  if (!has(kind))
    return {};
  Tiling result = kind == Kind::Subgroup ? subgroups(sgLayout, sgData)
                  : kind == Kind::Inst   ? tiles(instData)
                                         : lanes(laneLayout, laneData);
  result.sliced = sliced;
  if (kind != Kind::Inst)
    result.order = order;
  return result;
}

Tiling Tiling::with(Kind kind, const Tiling &other) const {
  Tiling part = other.only(kind);
  if (part.empty())
    return *this;
  if (empty() || rank() != part.rank())
    return part;
  Tiling result = *this;
  if (sliced != part.sliced || parentRank() != part.parentRank()) {
    // A plain layout loses nothing in a slice's frame. Of two slices, the one with owners sets it.
    if (!sliced.empty() &&
        (kind == Kind::Inst || (kind == Kind::Lane && has(Kind::Subgroup) && part.sliced.empty())))
      part = embedded(part, *this);
    else
      result = embedded(*this, part);
  }
  if (kind == Kind::Inst) {
    result.instData = part.instData;
  } else if (kind == Kind::Subgroup) {
    std::tie(result.sgLayout, result.sgData) = std::tie(part.sgLayout, part.sgData);
    result.order = part.order;
  } else {
    std::tie(result.laneLayout, result.laneData) = std::tie(part.laneLayout, part.laneData);
    if (!has(Kind::Subgroup))
      result.order = part.order;
  }
  return result;
}

Tiling Tiling::completedBy(const Tiling &other) const {
  if (empty())
    return other;
  Tiling result = *this;
  if (other.rank() == rank())
    for (Kind kind : {Kind::Subgroup, Kind::Inst, Kind::Lane})
      if (!has(kind))
        result = result.with(kind, other);
  return result;
}

Tiling Tiling::slice(Extents dims) const {
  Tiling result = *this;
  for (auto [dim, parentDim] : llvm::enumerate(visibleDims()))
    if (llvm::is_contained(dims, int64_t(dim)))
      result.sliced.push_back(parentDim);
  llvm::sort(result.sliced);
  return result;
}

Tiling Tiling::rearranged(Extents parentDims) const {
  Tiling result;
  for (auto field : sizeFields)
    if (const Dims &sizes = this->*field; !sizes.empty())
      for (int64_t dim : parentDims)
        (result.*field).push_back(dim >= 0 && dim < std::ssize(sizes) ? sizes[dim] : 1);
  Dims moved, added;
  for (int64_t dim : effectiveOrder())
    if (const int64_t *place = llvm::find(parentDims, dim); place != parentDims.end())
      moved.push_back(place - parentDims.begin());
  for (auto [place, dim] : llvm::enumerate(parentDims)) {
    if (dim < 0)
      added.insert(added.begin(), place);
    if (llvm::is_contained(sliced, dim))
      result.sliced.push_back(place);
  }
  if (!order.empty() || !llvm::is_sorted(llvm::reverse(moved)))
    result.order = llvm::to_vector<4>(llvm::concat<int64_t>(moved, added));
  return result;
}

Tiling Tiling::permuted(Extents permutation) const {
  Dims own = visibleDims(), dims(firstDims(parentRank()));
  for (auto [to, from] : llvm::zip(own, permutation))
    dims[to] = own[from];
  return rearranged(dims);
}

Tiling Tiling::withRank(size_t wanted) const {
  if (empty() || wanted == rank())
    return *this;
  Dims dims(wanted > rank() ? wanted - rank() : 0, -1), dropped = visibleDims();
  dropped.truncate(wanted < rank() ? rank() - wanted : 0);
  for (int64_t dim : firstDims(parentRank()))
    if (!llvm::is_contained(dropped, dim))
      dims.push_back(dim);
  return rearranged(dims);
}

Tiling Tiling::fittedTo(Extents shape) const {
  if (rank() > shape.size() || malformation(*this))
    return *this;
  Tiling result = *this;
  if (has(Kind::Subgroup) && sgData.empty())
    result.sgData.assign(parentRank(), 1);
  for (auto [dim, extent] : llvm::zip(visibleDims(), shape.take_back(rank()))) {
    if (has(Kind::Subgroup) && sgData.empty())
      result.sgData[dim] = std::max<int64_t>(1, extent / sgLayout[dim]);
    int64_t room = extent;
    for (Dims *data : {&result.sgData, &result.instData, &result.laneData})
      if (!data->empty())
        room = (*data)[dim] = std::min((*data)[dim], room);
  }
  return result;
}

Dims Tiling::blockShape(Extents shape) const {
  if (!has(Kind::Subgroup) || rank() > shape.size() || malformation(*this))
    return Dims(shape);
  Dims block(shape.drop_back(rank()));
  block.append(visible(fittedTo(shape).sgData));
  return block;
}

Dims Tiling::tileShape(Extents shape) const {
  if (!has(Kind::Inst) || rank() > shape.size() || malformation(*this))
    return blockShape(shape);
  return endingIn(shape.size(), visible(fittedTo(shape).instData));
}

std::optional<std::string> Tiling::misfit(Kind kind, Extents shape) const {
  if (!has(kind))
    return std::nullopt;
  if (std::optional<std::string> problem = malformation(*this))
    return problem;
  if (rank() > shape.size())
    return formatText("the layout has {0} dimensions and {1} has {2}", rank(), shapeText(shape),
                      shape.size());
  shape = shape.take_back(rank());
  Tiling fitted = fittedTo(shape);
  if (kind == Kind::Subgroup)
    return misfitOfLevel("sg", visible(sgLayout), visible(fitted.sgData), shape);
  if (kind == Kind::Lane)
    return misfitOfLevel("lane", visible(laneLayout), visible(fitted.laneData), tileShape(shape));
  Dims block = blockShape(shape);
  for (auto [dim, extent, tile] : llvm::enumerate(block, tileShape(shape)))
    if (extent % tile != 0)
      return formatText("dimension {0} of {1} is {2}, which is no multiple of {3} (inst_data)", dim,
                        shapeText(block), extent, tile);
  return std::nullopt;
}

std::string Tiling::brief(Kind kind) const {
  if (!has(kind))
    return "none";
  std::string text =
      kind == Kind::Inst ? "inst " + indicesText(instData)
      : kind == Kind::Lane
          ? "lanes " + indicesText(laneLayout) + " x " + indicesText(laneData)
          : "sg " + indicesText(sgLayout) + (sgData.empty() ? "" : " x " + indicesText(sgData));
  // An order matters only between dimensions that have several owners.
  const Dims &owners = kind == Kind::Lane ? laneLayout : sgLayout;
  if (kind != Kind::Inst && llvm::count(owners, 1) + 1 < std::ssize(owners) &&
      !llvm::is_sorted(llvm::reverse(order)))
    text += " order " + indicesText(order);
  return sliced.empty() ? text : text + " sliced " + indicesText(sliced);
}

} // namespace tilescope::xe
