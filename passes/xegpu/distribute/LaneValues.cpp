#include "passes/xegpu/distribute/LaneValues.h"

#include "passes/xegpu/Hardware.h"
#include "passes/xegpu/Ownership.h"

#include "llvm/ADT/SetVector.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tilescope::xe {

LaneMap::LaneMap(const Tiling &tiling, Extents shape, int64_t lanes)
    : slots(llvm::product_of(shape)), places(slots) {
  std::optional<Layout> layout = llvm::expectedToOptional(toLayout(tiling.only(Kind::Lane), shape));
  if (layout)
    slots = layout->axes().back().size();
  SmallVector<int64_t> strides = computeStrides(shape);
  for (int64_t lane = 0; lane < lanes; ++lane)
    for (int64_t slot = 0; slot < slots; ++slot) {
      elements.push_back(
          layout
              ? linearize(*layout->elementAt({lane % layout->axes().front().size(), slot}), strides)
              : slot);
      places[elements.back()].emplace_back(lane, slot);
    }
}

std::pair<int64_t, int64_t> LaneMap::placeOf(int64_t element, int64_t lane) const {
  const auto *own = llvm::find_if(places[element], [&](auto place) { return place.first == lane; });
  return own == places[element].end() ? places[element].front() : *own;
}

const LaneMap &LaneValues::mapOf(const Tiling &tiling, Extents shape) {
  const void *key = tiling.only(Kind::Lane).attribute(rewriter.getContext()).getAsOpaquePointer();
  return maps.try_emplace({key, Dims(shape)}, tiling, shape, lanes).first->second;
}

Value LaneValues::constantByLane(Location location, llvm::function_ref<TypedAttr(int64_t)> of) {
  auto values =
      llvm::map_to_vector(firstDims(lanes), [&](int64_t lane) -> Attribute { return of(lane); });
  if (llvm::all_equal(values))
    return arith::ConstantOp::create(rewriter, location, of(0));
  Value table = arith::ConstantOp::create(
      rewriter, location, DenseElementsAttr::get(VectorType::get(lanes, of(0).getType()), values));
  Value lane = indexByLane(location, [](int64_t id) { return id; });
  return vector::ExtractOp::create(rewriter, location, table, OpFoldResult(lane));
}

Value LaneValues::indexByLane(Location location, llvm::function_ref<int64_t(int64_t)> of) {
  int64_t first = of(0), step = of(1) - first;
  if (step == 0 || !llvm::all_of(firstDims(lanes),
                                 [&](int64_t lane) { return of(lane) == first + lane * step; }))
    return constantByLane(location, [&](int64_t lane) { return rewriter.getIndexAttr(of(lane)); });
  if (!laneId) {
    OpBuilder::InsertionGuard guard(rewriter);
    rewriter.setInsertionPointToStart(&entry);
    laneId = gpu::LaneIdOp::create(rewriter, location, IntegerAttr());
  }
  Value scaled = rewriter.createOrFold<arith::MulIOp>(
      location, laneId, arith::ConstantIndexOp::create(rewriter, location, step));
  return rewriter.createOrFold<arith::AddIOp>(
      location, scaled, arith::ConstantIndexOp::create(rewriter, location, first));
}

Value LaneValues::shuffle(Location location, Value scalar, Value other, bool flip) {
  Type type = scalar.getType();
  // What the SPIR-V shuffles lack travels as an integer.
  Type carrier = type.isInteger(1)                 ? rewriter.getI32Type()
                 : type.isIndex() || type.isBF16() ? rewriter.getIntegerType(elementBits(type))
                                                   : type;
  auto convert = [&](Value value, Type to) -> Value {
    if (value.getType() == to)
      return value;
    if (type.isIndex())
      return arith::IndexCastOp::create(rewriter, location, to, value);
    if (type.isBF16())
      return arith::BitcastOp::create(rewriter, location, to, value);
    if (to == type)
      return arith::TruncIOp::create(rewriter, location, to, value);
    return arith::ExtUIOp::create(rewriter, location, to, value);
  };
  Value sent = convert(scalar, carrier);
  Value offset = rewriter.createOrFold<arith::IndexCastOp>(location, rewriter.getI32Type(), other);
  Value width = arith::ConstantIntOp::create(rewriter, location, lanes, 32);
  auto exchange = gpu::ShuffleOp::create(rewriter, location, sent, offset, width,
                                         flip ? gpu::ShuffleMode::XOR : gpu::ShuffleMode::IDX);
  return convert(exchange.getShuffleResult(), type);
}

Value LaneValues::pack(Location location, ValueRange scalars) {
  return rewriter.createOrFold<vector::FromElementsOp>(
      location, VectorType::get(scalars.size(), scalars.front().getType()), scalars);
}

/// All lanes read one slot in a shuffle, so there is one for each slot that some lane needs.
Value LaneValues::fetch(Location location, Value flat, const Places &places) {
  Value result;
  llvm::SetVector<int64_t> slots;
  slots.insert_range(llvm::make_second_range(places));
  for (int64_t slot : slots) {
    Value value = rewriter.createOrFold<vector::ExtractOp>(location, flat, slot);
    auto sender = [&](int64_t lane) {
      return places[lane].second == slot ? places[lane].first : lane;
    };
    if (llvm::any_of(firstDims(lanes), [&](int64_t lane) { return sender(lane) != lane; }))
      value =
          shuffle(location, value,
                  indexByLane(location, [&](int64_t lane) { return places[lane].first; }), false);
    if (result) {
      Value needed = indexByLane(location, [&](int64_t lane) { return places[lane].second; });
      Value here = arith::CmpIOp::create(rewriter, location, arith::CmpIPredicate::eq, needed,
                                         arith::ConstantIndexOp::create(rewriter, location, slot));
      value = arith::SelectOp::create(rewriter, location, here, value, result);
    }
    result = value;
  }
  return result;
}

Value LaneValues::move(Location location, Value flat, const LaneMap &from, const LaneMap &to,
                       llvm::function_ref<int64_t(int64_t)> sourceOf) {
  std::vector<Places> sources(to.slots);
  Dims mask;
  bool local = true;
  for (auto [slot, places] : llvm::enumerate(sources)) {
    int64_t common = -1;
    for (int64_t lane = 0; lane < lanes; ++lane) {
      int64_t element = sourceOf(to.elementAt(lane, slot));
      places.push_back(element < 0 ? std::pair(lane, int64_t(-1)) : from.placeOf(element, lane));
      common = std::max(common, places.back().second);
    }
    mask.push_back(std::max<int64_t>(common, 0));
    for (auto [lane, place] : llvm::enumerate(places)) {
      place.second = place.second < 0 ? mask.back() : place.second;
      local &= place == std::pair<int64_t, int64_t>(lane, mask.back());
    }
  }
  if (local)
    return rewriter.createOrFold<vector::ShuffleOp>(location, flat, flat, mask);
  return pack(location, llvm::map_to_vector(sources, [&](const Places &places) {
                return fetch(location, flat, places);
              }));
}

} // namespace tilescope::xe
