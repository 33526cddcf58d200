// Holds our XeGPU layout rules to MLIR 23's own, on seeded layouts. Two answers agree where they
// give each element the same owners in the same pieces. docs/engines.md lists the differences.
#include "core/base/Error.h"
#include "passes/xegpu/Ownership.h"
#include "passes/xegpu/Rules.h"
#include "test/support/Test.h"

#include "llvm/ADT/StringExtras.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/XeGPU/Transforms/XeGPULayoutImpl.h"
#include "mlir/Parser/Parser.h"

#include <map>
#include <random>

using namespace mlir;
using namespace tilescope;
using namespace tilescope::xe;
using tilescope::test::unwrap;

namespace {

constexpr int casesPerRule = 600;

std::string vectorOf(Extents shape, StringRef element = "f32") {
  return formatText("vector<{0:$[x]}x{1}>", llvm::make_range(shape.begin(), shape.end()), element);
}

std::string listOf(Extents values) {
  return formatText("[{0}]", llvm::make_range(values.begin(), values.end()));
}

xegpu::LayoutKind upstreamKind(Kind kind) {
  return kind == Kind::Subgroup ? xegpu::LayoutKind::Subgroup
         : kind == Kind::Inst   ? xegpu::LayoutKind::InstData
                                : xegpu::LayoutKind::Lane;
}

/// A layout of one kind, and a shape that it divides.
struct Seeded {
  Kind kind;
  Tiling layout;
  Dims shape;
};

class Bench {
public:
  Bench() { context.loadDialect<vector::VectorDialect, xegpu::XeGPUDialect>(); }

  int64_t pick(int64_t count) { return random() % count; }
  int64_t oneOf(Extents values) { return values[pick(values.size())]; }

  Dims permutation(size_t rank) {
    Dims dims = firstDims(rank);
    std::shuffle(dims.begin(), dims.end(), random);
    return dims;
  }

  /// Some of the dimensions, ascending: at least one, and not all.
  Dims someDims(size_t rank) {
    Dims dims = permutation(rank);
    dims.resize(1 + pick(rank - 1));
    llvm::sort(dims);
    return dims;
  }

  /// The dimensions in `units` have the extent 1.
  Seeded seed(size_t rank, Extents units = {}) {
    Seeded made{Kind(pick(3))};
    Dims owners, data;
    for (size_t dim = 0; dim < rank; ++dim) {
      bool unit = llvm::is_contained(units, int64_t(dim));
      owners.push_back(unit ? 1 : oneOf({1, 2, 3, 4}));
      data.push_back(unit ? 1 : oneOf({1, 2, 4}));
      made.shape.push_back(
          unit ? 1 : std::max<int64_t>(2, owners.back() * data.back() * oneOf({1, 1, 2})));
    }
    made.layout = made.kind == Kind::Subgroup ? Tiling::subgroups(owners, data)
                  : made.kind == Kind::Lane   ? Tiling::lanes(owners, data)
                                              : Tiling::tiles(data);
    if (made.kind != Kind::Inst && pick(2))
      made.layout.order = permutation(rank);
    return made;
  }

  /// The last op of `text`, whose operands `%a` and `%b` have these types.
  Operation *parse(StringRef text, StringRef a, StringRef b = "index") {
    written = text;
    module = parseSourceString<ModuleOp>(
        formatText("%a, %b = builtin.unrealized_conversion_cast to {0}, {1}\n{2}", a, b, text),
        &context);
    INFO(written);
    REQUIRE(module);
    return &module->getBody()->back();
  }

  xegpu::DistributeLayoutAttr attribute(const Tiling &layout) { return layout.attribute(&context); }

  /// Counts one pair of answers. `excuse` names a difference that is on purpose, or is empty.
  void judge(Kind kind, const Tiling &given, llvm::Expected<Tiling> ours, Attribute theirs,
             Extents shape, StringRef excuse = "") {
    Tiling upstream = Tiling::of(theirs);
    std::string ourText = ours ? ours->brief(kind) : llvm::toString(ours.takeError());
    bool agree = ours && upstream.has(kind) && upstream.rank() == ours->rank() &&
                 compare(kind, ours->only(kind), upstream.only(kind), shape).none();
    ++counts[agree ? "agree" : excuse.empty() ? "unexplained" : excuse.str()];
    if (!agree && excuse.empty() && examples.size() < 12)
      examples.push_back(formatText("{0}\n  given {1}\n  ours {2}\n  theirs {3}", written,
                                    given.empty() ? "nothing" : given.brief(kind), ourText,
                                    theirs ? formatText("{0}", theirs) : "nothing"));
  }

  void judgeInference(Operation *op, const Seeded &result, StringRef excuse = "") {
    OpOperand &source = op->getOpOperand(0);
    judge(result.kind, result.layout, inferOperand(result.kind, source, result.layout),
          xegpu::inferSourceLayoutFromResultForNonAnchorOp(source, attribute(result.layout)),
          shapeOf(source.get()), excuse);
  }

  RuleContext ruleContext(Kind kind) { return {unwrap(Hardware::of(*module)), kind}; }

  void conclude() {
    std::string tally;
    for (const auto &[outcome, count] : counts)
      tally += formatText("{0} {1}; ", count, outcome);
    INFO(tally << "\n" << llvm::join(examples, "\n"));
    CHECK(counts["unexplained"] == 0);
    CHECK(counts["agree"] >= casesPerRule / 4);
  }

  const xegpu::uArch::uArch *const chip = xegpu::uArch::getUArch("pvc");

private:
  MLIRContext context{MLIRContext::Threading::DISABLED};
  OwningOpRef<ModuleOp> module;
  std::mt19937 random{23};
  std::string written;
  std::map<std::string, int> counts;
  std::vector<std::string> examples;
};

void forEachCase(void (*one)(Bench &)) {
  Bench bench;
  for (int done = 0; done < casesPerRule; ++done)
    one(bench);
  bench.conclude();
}

Dims without(Extents shape, Extents dropped) {
  Dims kept;
  for (auto [dim, extent] : llvm::enumerate(shape))
    if (!llvm::is_contained(dropped, int64_t(dim)))
      kept.push_back(extent);
  return kept;
}

Operation *castOp(Bench &bench, StringRef name, const std::string &from, const std::string &to) {
  return bench.parse(formatText("%r = vector.{0} %a : {1} to {2}", name, from, to), from);
}

Operation *shapeCast(Bench &bench, Extents from, Extents to) {
  return castOp(bench, "shape_cast", vectorOf(from), vectorOf(to));
}

Operation *reduction(Bench &bench, Extents shape, Extents reduced) {
  std::string from = vectorOf(shape), to = vectorOf(without(shape, reduced));
  return bench.parse(formatText("%r = vector.multi_reduction <add>, %a, %b {0} : {1} to {2}",
                                listOf(reduced), from, to),
                     from, to);
}

Operation *insertion(Bench &bench, Extents part, Extents whole, StringRef element) {
  std::string from = vectorOf(part, element), to = vectorOf(whole, element);
  return bench.parse(
      formatText("%r = vector.insert_strided_slice %a, %b {{offsets = {0}, strides = {1}} : {2} "
                 "into {3}",
                 listOf(Dims(whole.size(), 0)), listOf(Dims(part.size(), 1)), from, to),
      from, to);
}

/// Sixteen lanes along the last dimension, or the tile that they make.
Tiling alongLast(Kind kind, size_t rank, int64_t data) {
  return kind == Kind::Inst ? Tiling::tiles(endingIn(rank, {16 * data}))
                            : Tiling::lanes(endingIn(rank, {16}), endingIn(rank, {data}));
}

/// MLIR 23 carries the lanes along with the tiles.
Attribute userOf(Bench &bench, Kind kind, size_t rank, int64_t data) {
  return bench.attribute(
      alongLast(kind, rank, data).completedBy(alongLast(Kind::Lane, rank, data)));
}

} // namespace

TEST_CASE("upstream's rules: the source of a transpose") {
  forEachCase([](Bench &bench) {
    Seeded result = bench.seed(2 + bench.pick(2));
    Dims order = bench.permutation(result.shape.size());
    std::string from = vectorOf(applyPermutation(result.shape, invertPermutationVector(order)));
    bench.judgeInference(bench.parse(formatText("%r = vector.transpose %a, {0} : {1} to {2}",
                                                listOf(order), from, vectorOf(result.shape)),
                                     from),
                         result);
  });
}

TEST_CASE("upstream's rules: the source of a broadcast") {
  forEachCase([](Bench &bench) {
    Seeded result = bench.seed(2 + bench.pick(2));
    Dims source(ArrayRef(result.shape).drop_front(bench.pick(result.shape.size())));
    if (bench.pick(2))
      source[bench.pick(source.size())] = 1;
    bench.judgeInference(castOp(bench, "broadcast", vectorOf(source), vectorOf(result.shape)),
                         result);
  });
}

TEST_CASE("upstream's rules: the source of a reduction") {
  forEachCase([](Bench &bench) {
    Seeded source = bench.seed(2 + bench.pick(2));
    Dims reduced = bench.someDims(source.shape.size());
    bench.judgeInference(reduction(bench, source.shape, reduced),
                         {source.kind, source.layout.slice(reduced)});
  });
}

TEST_CASE("upstream's rules: the source of a bitcast") {
  forEachCase([](Bench &bench) {
    Seeded result = bench.seed(1 + bench.pick(3));
    int64_t fromBits = bench.oneOf({8, 16, 32}), toBits = bench.oneOf({8, 16, 32});
    int64_t ratio = std::max<int64_t>(1, fromBits / toBits);
    for (Dims *data :
         {&result.layout.sgData, &result.layout.instData, &result.layout.laneData, &result.shape})
      if (!data->empty())
        data->back() *= ratio;
    Dims source = result.shape;
    source.back() = source.back() * toBits / fromBits;
    bench.judgeInference(castOp(bench, "bitcast", vectorOf(source, formatText("i{0}", fromBits)),
                                vectorOf(result.shape, formatText("i{0}", toBits))),
                         result);
  });
}

TEST_CASE("upstream's rules: the source of a cast that adds unit dimensions") {
  forEachCase([](Bench &bench) {
    size_t rank = 2 + bench.pick(3);
    Dims units = bench.someDims(rank);
    Seeded result = bench.seed(rank, units);
    bench.judgeInference(shapeCast(bench, without(result.shape, units), result.shape), result);
  });
}

TEST_CASE("upstream's rules: the source of a cast that splits a dimension") {
  forEachCase([](Bench &bench) {
    Seeded result = bench.seed(2 + bench.pick(2));
    // MLIR aborts where the order takes the two parts apart.
    result.layout.order.clear();
    int64_t first = bench.pick(result.shape.size() - 1);
    Dims source = without(result.shape, {first});
    source[first] *= result.shape[first];
    bool isLast = first + 1 == std::ssize(source);
    bench.judgeInference(shapeCast(bench, source, result.shape), result,
                         isLast ? "" : "MLIR's layout keeps the result's rank");
  });
}

TEST_CASE("upstream's rules: the source of a cast that collapses all dimensions") {
  forEachCase([](Bench &bench) {
    Dims source{bench.oneOf({2, 4, 8}), bench.oneOf({2, 4, 8}), bench.oneOf({16, 32, 64})};
    source.erase(source.begin(), source.begin() + bench.pick(2));
    Dims flat = endingIn(1 + bench.pick(2), {computeProduct(source)});
    Kind kind = bench.pick(2) ? Kind::Inst : Kind::Lane;
    bench.judgeInference(shapeCast(bench, source, flat),
                         {kind, alongLast(kind, flat.size(), bench.oneOf({1, 2}))});
  });
}

TEST_CASE("upstream's rules: the source of an insertion") {
  forEachCase([](Bench &bench) {
    size_t rank = 2 + bench.pick(2);
    Dims leading = firstDims(bench.pick(rank));
    Seeded result = bench.seed(rank, leading);
    Dims whole = result.shape;
    whole.front() *= 2;
    bench.judgeInference(insertion(bench, without(result.shape, leading), whole, "f32"), result);
  });
}

TEST_CASE("upstream's rules: the result of a reduction") {
  forEachCase([](Bench &bench) {
    Dims shape{bench.oneOf({16, 32}), bench.oneOf({16, 32, 64})};
    Dims reduced{bench.pick(2)};
    Kind kind = Kind(bench.pick(3));
    Dims owners{bench.oneOf({1, 2, 4}), bench.oneOf({1, 2, 4})};
    Tiling source = kind == Kind::Subgroup
                        ? Tiling::subgroups(owners, {}).fittedTo(shape)
                        : alongLast(kind, 2, 1).completedBy(alongLast(Kind::Lane, 2, 1));
    Tiling user = source.slice(reduced);
    Operation *op = reduction(bench, shape, reduced);
    xegpu::SliceAttr theirs = xegpu::setupMultiReductionResultLayout(
        upstreamKind(kind), cast<VectorType>(op->getOperand(0).getType()), bench.attribute(user),
        llvm::to_vector(reduced), computeProduct(owners), bench.chip);
    Tiling ours = unwrap(setUpResult(bench.ruleContext(kind), op, user));
    bench.judge(kind, user, inferOperand(kind, op->getOpOperand(0), ours), theirs.getParent(),
                shape);
  });
}

TEST_CASE("upstream's rules: the result of a bitcast") {
  forEachCase([](Bench &bench) {
    Kind kind = bench.pick(2) ? Kind::Inst : Kind::Lane;
    int64_t fromBits = bench.oneOf({8, 16, 32}), toBits = bench.oneOf({8, 16, 32});
    Dims shape{bench.oneOf({1, 4, 8}), bench.oneOf({64, 128, 256})};
    Operation *op =
        castOp(bench, "bitcast",
               vectorOf({shape[0], shape[1] * toBits / fromBits}, formatText("i{0}", fromBits)),
               vectorOf(shape, formatText("i{0}", toBits)));
    auto user = cast<xegpu::DistributeLayoutAttr>(userOf(bench, kind, 2, bench.oneOf({1, 2, 4})));
    auto cast = llvm::cast<vector::BitCastOp>(op);
    bench.judge(kind, Tiling::of(user), setUpResult(bench.ruleContext(kind), op, Tiling::of(user)),
                xegpu::setupBitCastResultLayout(upstreamKind(kind), cast.getSourceVectorType(),
                                                cast.getResultVectorType(), user, bench.chip),
                shape);
  });
}

TEST_CASE("upstream's rules: the result of an insertion") {
  forEachCase([](Bench &bench) {
    Dims part{bench.oneOf({1, 4}), bench.oneOf({16, 32, 64})}, whole{8, 128};
    auto op = cast<vector::InsertStridedSliceOp>(
        insertion(bench, part, whole, formatText("i{0}", bench.oneOf({8, 16, 32}))));
    int64_t data = bench.oneOf({1, 2, 4});
    Tiling user = alongLast(Kind::Lane, 2, data);
    bench.judge(Kind::Lane, user, setUpResult(bench.ruleContext(Kind::Lane), op, user),
                xegpu::setupInsertStridedSliceResultLayout(
                    xegpu::LayoutKind::Lane, op.getSourceVectorType(), op.getDestVectorType(),
                    bench.attribute(user), bench.chip),
                whole);
  });
}

TEST_CASE("upstream's rules: the operands of a dpas") {
  forEachCase([](Bench &bench) {
    StringRef element = std::array{"f16", "bf16", "i8"}[bench.pick(3)];
    int64_t m = bench.oneOf({1, 2, 4, 8, 16, 24}), n = 16 * bench.oneOf({1, 2, 3}),
            k = 32 * bench.oneOf({1, 2, 3});
    std::string a = vectorOf({m, k}, element), b = vectorOf({k, n}, element);
    auto op = cast<xegpu::DpasOp>(
        bench.parse(formatText("%r = xegpu.dpas %a, %b : {0}, {1} -> {2}", a, b,
                               vectorOf({m, n}, element == "i8" ? "i32" : "f32")),
                    a, b));
    Kind kind = bench.pick(2) ? Kind::Inst : Kind::Lane;
    auto theirs = xegpu::setupDpasLayout(upstreamKind(kind), op.getLhsType(), op.getRhsType(),
                                         op.getResultType(), nullptr, 0, bench.chip);
    REQUIRE(theirs);
    auto [left, right, sums] = *theirs;
    for (auto [slot, layout] : llvm::zip(Slot::allOf(op), std::array{left, right, sums}))
      bench.judge(kind, {}, setUpAnchor(bench.ruleContext(kind), slot, {}), layout, slot.shape());
  });
}

TEST_CASE("upstream's rules: block stores") {
  forEachCase([](Bench &bench) {
    Dims shape{bench.oneOf({1, 2, 8, 12, 32}), 16 * bench.oneOf({1, 2, 3, 4})};
    int64_t bits = bench.oneOf({8, 16, 32});
    std::string value = vectorOf(shape, formatText("i{0}", bits));
    std::string block = "!xegpu.tensor_desc" + value.substr(strlen("vector"));
    Operation *op = bench.parse(formatText("xegpu.store_nd %a, %b[0, 0] : {0}, {1}", value, block),
                                value, block);
    Kind kind = bench.pick(2) ? Kind::Inst : Kind::Lane;
    bench.judge(kind, {}, setUpAnchor(bench.ruleContext(kind), Slot::mainOf(op), {}),
                xegpu::setupStoreNdAnchorLayout(upstreamKind(kind),
                                                cast<VectorType>(op->getOperand(0).getType()), 0,
                                                bench.chip),
                shape, bits == 8 ? "MLIR's lanes for bytes do not fit its tile" : "");
  });
}

TEST_CASE("upstream's rules: gathers and scatters") {
  forEachCase([](Bench &bench) {
    Dims shape{bench.oneOf({1, 4}), bench.oneOf({32, 64, 128})};
    std::string value = vectorOf(shape, bench.pick(2) ? "f16" : "f32");
    std::string types =
        formatText("i64, {0}, {1}", vectorOf(shape, "index"), vectorOf(shape, "i1"));
    bool reads = bench.pick(2);
    Operation *op =
        bench.parse("%p, %i, %m = builtin.unrealized_conversion_cast to " + types + "\n" +
                        (reads ? formatText("%r = xegpu.load %p[%i], %m : {0} -> {1}", types, value)
                               : formatText("xegpu.store %a, %p[%i], %m : {0}, {1}", value, types)),
                    value);
    auto type = cast<VectorType>(reads ? op->getResult(0).getType() : op->getOperand(0).getType());
    Kind kind = bench.pick(2) ? Kind::Inst : Kind::Lane;
    int64_t data = bench.oneOf({1, 2});
    auto user = cast<xegpu::DistributeLayoutAttr>(userOf(bench, kind, 2, data));
    Attribute theirs =
        reads ? xegpu::setupLoadGatherAnchorLayout(upstreamKind(kind), type, 1, user, bench.chip)
              : xegpu::setupStoreScatterAnchorLayout(upstreamKind(kind), type, 1, 0, bench.chip);
    bench.judge(kind, Tiling::of(user),
                setUpAnchor(bench.ruleContext(kind), Slot::mainOf(op), Tiling::of(user)), theirs,
                shape);
  });
}
