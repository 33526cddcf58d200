#include "passes/xegpu/Ownership.h"

#include "test/support/Test.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

#include <random>

using namespace tilescope;
using namespace tilescope::xe;
using tilescope::test::unwrap;

namespace {

struct Case {
  Tiling tiling;
  Dims shape;
};

/// Any rank, order and slice, with rounds in some dimensions and sharing in others.
Case randomCase(std::mt19937 &random, Kind kind) {
  auto pick = [&](int64_t most) { return int64_t(1 + random() % most); };
  size_t rank = pick(3);
  Dims owners, data, shape, dropped, order = firstDims(rank);
  for (size_t dim = 0; dim < rank; ++dim) {
    owners.push_back(pick(4));
    data.push_back(pick(3));
    // MLIR has no answer for a slice of lanes.
    if (kind == Kind::Subgroup && dropped.size() + 1 < rank && pick(4) == 1)
      dropped.push_back(dim);
    else
      shape.push_back(data.back() * (pick(3) == 1 ? pick(owners.back()) : owners.back() * pick(2)));
  }
  Tiling tiling =
      kind == Kind::Lane ? Tiling::lanes(owners, data) : Tiling::subgroups(owners, data);
  std::shuffle(order.begin(), order.end(), random);
  if (pick(2) == 1)
    tiling.order = order;
  return {tiling.slice(dropped), shape};
}

int64_t evaluate(mlir::Value value) {
  if (std::optional<int64_t> constant = mlir::getConstantIntValue(value))
    return *constant;
  mlir::Operation *op = value.getDefiningOp();
  int64_t a = evaluate(op->getOperand(0)), b = evaluate(op->getOperand(1));
  llvm::StringRef name = op->getName().stripDialect();
  return name.starts_with("add")   ? a + b
         : name.starts_with("mul") ? a * b
         : name.starts_with("div") ? a / b
                                   : a % b;
}

/// The elements of an owner, round by round, by MLIR's own arithmetic.
std::vector<Indices> stockElements(mlir::MLIRContext &context, const Case &each, Kind kind,
                                   int64_t id) {
  mlir::Block block;
  mlir::OpBuilder builder(&context);
  builder.setInsertionPointToEnd(&block);
  mlir::Location nowhere = builder.getUnknownLoc();
  auto corners = each.tiling.attribute(&context).computeDistributedCoords(
      builder, nowhere, mlir::arith::ConstantIndexOp::create(builder, nowhere, id), each.shape);
  REQUIRE(mlir::succeeded(corners));
  Dims data = each.tiling.visible(kind == Kind::Lane ? each.tiling.laneData : each.tiling.sgData);
  std::vector<Indices> elements;
  for (const auto &corner : *corners)
    for (auto within : mlir::StaticTileOffsetRange(data, Dims(data.size(), 1))) {
      for (auto [index, start] : llvm::zip(within, corner))
        index += evaluate(start);
      elements.emplace_back(within.begin(), within.end());
    }
  return elements;
}

std::vector<Indices> elementsOf(const Layout &layout, int64_t id) {
  std::vector<Indices> elements;
  Indices rest = layout.extents();
  rest.front() = 1;
  for (auto position : mlir::StaticTileOffsetRange(rest, Dims(rest.size(), 1))) {
    position.front() = id;
    elements.push_back(*layout.elementAt(position));
  }
  return elements;
}

} // namespace

TEST_CASE("xegpu: ownership equals computeDistributedCoords on 10,000 random layouts") {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  context.loadDialect<mlir::xegpu::XeGPUDialect, mlir::arith::ArithDialect,
                      mlir::index::IndexDialect>();
  std::mt19937 random(6);
  for (int round = 0; round < 10000; ++round) {
    Kind kind = round % 3 == 0 ? Kind::Lane : Kind::Subgroup;
    Case each = randomCase(random, kind);
    INFO(each.tiling.brief(kind) << " on " << shapeText(each.shape));
    Layout layout = unwrap(toLayout(Tiling::of(each.tiling.attribute(&context)), each.shape));
    for (int64_t id = 0; id < layout.axes().front().size(); ++id)
      if (elementsOf(layout, id) != stockElements(context, each, kind, id))
        FAIL("owner " << id << " holds other elements");
  }
}

TEST_CASE("xegpu: a transposed or respelled layout keeps each element's owners") {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  context.loadDialect<mlir::xegpu::XeGPUDialect>();
  std::mt19937 random(7);
  for (int round = 0; round < 500; ++round) {
    Kind kind = round % 2 == 0 ? Kind::Lane : Kind::Subgroup;
    auto [tiling, shape] = randomCase(random, kind);
    INFO(tiling.brief(kind) << " on " << shapeText(shape));
    Dims permutation = firstDims(shape.size()), element;
    std::shuffle(permutation.begin(), permutation.end(), random);
    for (int64_t extent : shape)
      element.push_back(random() % extent);
    auto turned = [&](Extents dims) { return mlir::applyPermutation(dims, permutation); };
    CHECK(unwrap(toLayout(tiling, shape)).ownersOf(element, axisName(kind)) ==
          unwrap(toLayout(tiling.permuted(permutation), turned(shape)))
              .ownersOf(turned(element), axisName(kind)));
    CHECK(compare(kind, tiling, Tiling::of(tiling.attributeFor(shape, &context)), shape).none());
  }
}

TEST_CASE("xegpu: a layout that cannot cut its shape is refused with the numbers") {
  auto problem = [](const Tiling &tiling, Extents shape) {
    return test::errorOf(toLayout(tiling, shape));
  };
  CHECK_HOLDS(problem(Tiling::subgroups({2, 2}, {32, 32}), {64, 96}),
              "96, which is no multiple of 2 x 32");
  CHECK(Tiling::tiles({2, 0}).tileShape({8, 16}) == Dims{8, 16});
  CHECK_HOLDS(problem(Tiling::tiles({8, 16}), {12, 16}), "12, which is no multiple of 8");
  CHECK_HOLDS(problem(Tiling::subgroups({0, 2}, {8, 8}), {16, 16}), "not all positive");
  CHECK_HOLDS(problem({.sgLayout = {2, 2}, .order = {1, 1}}, {16, 16}), "the order [1, 1]");
  CHECK_HOLDS(problem(Tiling::subgroups({1 << 20, 1 << 20}, {1, 1}), {4, 4}),
              "more than 65536 owners");
}
