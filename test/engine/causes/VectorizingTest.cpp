#include "core/engine/inside/causes/Vectorizing.h"

#include "test/engine/causes/Generating.h"

#include "mlir/Dialect/Linalg/Transforms/Transforms.h"

using namespace tilescope;
using namespace tilescope::test;

namespace {

using Indices = std::vector<std::pair<std::string, std::string>>;

std::string randomBody(Dice &dice, bool reduces) {
  std::string term = dice.pick(
      {"%t = arith.mulf %x, %y : f32", "%t = arith.mulf %x, %y : f32", "%t = math.exp %x : f32",
       "%t = arith.addf %x, %y : f32", "%t = func.call @g(%x) : (f32) -> f32",
       "%i = linalg.index 0 : index\n %t = tensor.extract %table[%i] : tensor<64xf32>",
       "%i = linalg.index 0 : index\n %t = tensor.extract %grid[%i, %i] : tensor<9x9xf32>",
       "%z = complex.create %x, %y : complex<f32>\n %t = complex.abs %z : complex<f32>",
       "%p = arith.cmpf olt, %x, %y : f32\n %t = arith.select %p, %x, %y : f32",
       ("%p = arith.cmpf olt, %x, %y : f32\n"
        "%t = scf.if %p -> f32 { scf.yield %x : f32 } else { scf.yield %y : f32 }")});
  std::string sum = "%r = arith.addf %o, %t : f32";
  if (!reduces || dice.oneIn(3))
    sum = dice.pick({sum, "%r = arith.maximumf %t, %o : f32", "%r = arith.subf %o, %t : f32",
                     "%r = arith.negf %t : f32", "%r = math.fma %t, %x, %o : f32",
                     "%s = arith.addf %o, %t : f32\n %r = arith.mulf %s, %x : f32"});
  return term + "\n" + sum + "\nlinalg.yield %r : f32";
}

std::string randomGeneric(Dice &dice) {
  unsigned loops = 1 + dice.below(4), parallel = dice.oneIn(2) ? loops : dice.below(loops);
  std::vector<std::string> sizes, iterators;
  for (unsigned d = 0; d < loops; ++d) {
    sizes.push_back(dice.oneIn(9) ? "?" : dice.oneIn(60) ? "0" : dice.pick({"1", "3", "4", "5"}));
    iterators.emplace_back(d < parallel ? "\"parallel\"" : "\"reduction\"");
  }
  auto over = [&](unsigned count, bool mayDrop) {
    Indices indices;
    for (unsigned d : dice.order(count))
      if (!mayDrop || !dice.oneIn(4))
        indices.emplace_back(formatText("d{0}", d), sizes[d]);
    if (dice.oneIn(14))
      indices.emplace_back("0", "1");
    return indices;
  };
  Indices odd = over(loops, true);
  if (dice.oneIn(5))
    odd.emplace_back(formatText("d{0} + d{1}", dice.below(loops), loops - 1), "12");
  std::string kind = dice.oneIn(5) ? "memref" : "tensor";
  GenericOperand a = indexedBy(over(loops, false), loops, "f32", kind),
                 b = indexedBy(odd, loops, "f32", kind),
                 c = indexedBy(over(parallel, dice.oneIn(8)), loops, "f32", kind);
  return formatText(R"(func.func private @g(f32) -> f32
func.func @f(%a: {0}, %b: {1}, %c: {2}, %table: tensor<64xf32>, %grid: tensor<9x9xf32>) {{
  linalg.generic {{indexing_maps = [{3}, {4}, {5}], iterator_types = [{6}]}
      ins(%a, %b : {0}, {1}) outs(%c : {2}) {{
  ^bb0(%x: f32, %y: f32, %o: f32):
  {7}
  } {8}
  return
})",
                    a.type, b.type, c.type, a.map, b.map, c.map, llvm::join(iterators, ", "),
                    randomBody(dice, parallel < loops), kind == "tensor" ? "-> " + c.type : "");
}

/// The letters N and C in a shape stand for a size that may be dynamic.
std::string randomNamed(Dice &dice) {
  static const std::vector<std::array<std::string, 4>> ops{
      {"matmul", "Nx5", "5xC", "NxC"},
      {"matvec", "NxC", "C", "N"},
      {"batch_matmul", "Nx3x5", "Nx5xC", "Nx3xC"},
      {"add", "NxC", "NxC", "NxC"},
      {"conv_1d", "8", "3", "6"},
      {"conv_2d", "8x7", "3x2", "6x6"},
      {"conv_1d_nwc_wcf", "Nx8xC", "3xCx5", "Nx6x5"},
      {"conv_1d_ncw_fcw", "NxCx8", "5xCx3", "Nx5x6"},
      {"conv_2d_nhwc_hwcf", "Nx1x8xC", "1x3xCx5", "Nx1x6x5"},
      {"depthwise_conv_1d_nwc_wc", "Nx8xC", "3xC", "Nx6xC"},
      {"depthwise_conv_1d_ncw_cw", "NxCx8", "Cx3", "NxCx6"},
      {"depthwise_conv_1d_nwc_wcm", "Nx8xC", "3xCx2", "Nx6xCx2"},
      {"pooling_nwc_sum", "Nx8xC", "3", "Nx6xC"},
      {"pooling_nwc_min", "Nx8xC", "3", "Nx6xC"},
      {"pooling_ncw_max", "NxCx8", "3", "NxCx6"},
      {"pooling_nhwc_max", "Nx5x8xC", "2x3", "Nx4x6xC"}};
  auto op = ops[dice.below(ops.size())];
  char n = dice.oneIn(6) ? '?' : '2', c = dice.oneIn(4) ? '?' : '4';
  std::string element = dice.pick({"f32", "f32", "i32", "f16"});
  for (std::string &shape : llvm::drop_begin(op)) {
    llvm::replace(shape, 'N', n);
    llvm::replace(shape, 'C', c);
    shape = formatText("tensor<{0}x{1}>", shape, element);
  }
  return formatText("func.func @f(%a: {1}, %b: {2}, %c: {3}) -> {3} {{\n"
                    "%r = linalg.{0} ins(%a, %b : {1}, {2}) outs(%c : {3}) -> {3}\n"
                    "return %r : {3}\n}",
                    op[0], op[1], op[2], op[3]);
}

std::string randomRelayout(Dice &dice) {
  bool dynamic = dice.oneIn(3);
  std::string flat = dynamic ? "tensor<?x6xf32>" : "tensor<8x6xf32>";
  std::string packed = dynamic ? "tensor<?x3x4x2xf32>" : "tensor<2x3x4x2xf32>";
  std::string padded = dynamic ? "tensor<?x8xf32>" : "tensor<8x8xf32>";
  std::string tiles = "inner_dims_pos = [0, 1] inner_tiles = [4, 2]";
  std::string op = dice.pick(
      {formatText("linalg.pack %a {0} {1} into %b : {2} -> {3}",
                  dice.pick({"", "padding_value(%zero : f32)", "padding_value(%v : f32)"}), tiles,
                  flat, packed),
       formatText("linalg.unpack %b {0} into %a : {1} -> {2}", tiles, packed, flat),
       formatText(
           "tensor.pad %a {0} {{\n^bb0(%i: index, %j: index):\n%w = arith.negf %v : f32\n"
           "tensor.yield {1} : f32\n} : {2} to {3}",
           dice.pick({"low[0, 0] high[0, 2]", "low[0, %n] high[0, 1]", "low[0, 1] high[0, 1]"}),
           dice.pick({"%zero", "%v", "%w"}), flat, padded)});
  return formatText("func.func @f(%a: {0}, %b: {1}, %v: f32, %n: index) {{\n"
                    "%zero = arith.constant 0.0 : f32\n%r = {2}\nreturn\n}",
                    flat, packed, op);
}

mlir::Operation *subjectOf(Generated &input) {
  return *llvm::find_if(input.all<mlir::Operation *>(), mlir::linalg::hasVectorizationImpl);
}

size_t sizesTakenBy(mlir::Operation *op) {
  if (auto structured = mlir::dyn_cast<mlir::linalg::LinalgOp>(op))
    return structured.getNumLoops();
  return mlir::isa<mlir::linalg::UnPackOp>(op) ? 4 : 2;
}

} // namespace

TEST_CASE("causes: the checklist for vectorizing is all ticks just where MLIR vectorizes") {
  upstreamContext().loadAllAvailableDialects();
  Tally tally;
  for (unsigned seed = 0; seed < seedCount(1500); ++seed) {
    Dice dice(seed);
    bool named = seed % 4 == 1;
    Generated input(named           ? randomNamed(dice)
                    : seed % 8 == 2 ? randomRelayout(dice)
                                    : randomGeneric(dice));
    if (!input.module)
      continue;
    bool generalized = named && dice.oneIn(3) && input.run("linalg-generalize-named-ops");
    mlir::Operation *op = subjectOf(input);
    llvm::SmallVector<int64_t> sizes(dice.oneIn(2) ? 0
                                                   : sizesTakenBy(op) + (dice.oneIn(12) ? 1 : 0));
    llvm::SmallVector<bool> scalable;
    for (int64_t &size : sizes) {
      size = dice.oneIn(12) ? 2 : 8;
      scalable.push_back(dice.oneIn(12));
    }
    VectorizeOptions options{sizes, scalable, dice.oneIn(2), dice.oneIn(6)};
    Checklist list = vectorizeChecklist(op, options, input.wording);
    INFO(formatText("seed {0}, generalized {1}, sizes [{2}], scalable [{3}], flatten {4}\n{5}\n{6}",
                    seed, generalized, llvm::iterator_range(sizes), llvm::iterator_range(scalable),
                    options.flattenDepthwise, input.source.bytes, describe(list.requirements)));
    DiagnosticCollector silence(&upstreamContext());
    mlir::IRRewriter rewriter(op);
    bool vectorized = mlir::succeeded(mlir::linalg::vectorize(
        rewriter, op, sizes, scalable, options.gathers, options.flattenDepthwise));
    CHECK(vectorized == !list.firstUnmet());
    tally.add(list);
  }
  tally.requireVariety(200, 14);
}

TEST_CASE("causes: an op that MLIR declined never has ticks alone") {
  Generated input("func.func private @f()");
  Checklist list;
  list.require(true, "all is well", "all must be well", "");
  RootCause cause = causeFrom(RootCause::Kind::Vectorize, *input.module, "is not vectorized", list);
  CHECK_FALSE(cause.checklist.back().met);
  CHECK_HOLDS(cause.reason, "not on this list");
}
