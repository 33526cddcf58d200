#include "core/engine/inside/causes/Decisions.h"
#include "core/engine/inside/causes/ElementwiseFusion.h"
#include "core/engine/inside/causes/LoopFusion.h"
#include "test/engine/causes/Generating.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/LoopUtils.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"

using namespace tilescope;
using namespace tilescope::test;

namespace {

using Indices = std::vector<std::pair<std::string, std::string>>;

/// Every dimension has the same size, so that any loop can index it.
Indices loopsBelow(Dice &dice, unsigned count, bool mayDrop) {
  Indices indices;
  for (unsigned d : dice.order(count))
    if (!mayDrop || !dice.oneIn(3))
      indices.emplace_back(formatText("d{0}", d), "5");
  return indices;
}

std::string genericOp(llvm::StringRef in, const GenericOperand &a, llvm::StringRef out,
                      const GenericOperand &c, unsigned loops, unsigned parallel,
                      llvm::StringRef body) {
  std::vector<std::string> iterators(loops, "\"reduction\"");
  std::fill_n(iterators.begin(), parallel, "\"parallel\"");
  return formatText("linalg.generic {{indexing_maps = [{0}, {1}], iterator_types = [{2}]} "
                    "ins({3} : {4}) outs({5} : {6}) {{\n^bb0(%x: f32, %o: f32):\n%y = {7} : f32\n"
                    "linalg.yield %y : f32\n} -> {6}",
                    a.map, c.map, llvm::join(iterators, ", "), in, a.type, out, c.type, body);
}

std::string randomProducerAndConsumer(Dice &dice) {
  unsigned rank = 1 + dice.below(3), loops = rank + (dice.oneIn(6) ? 1 : 0);
  Indices written = loopsBelow(dice, rank, false);
  if (dice.oneIn(10))
    written.back().first = "0";
  GenericOperand a = indexedBy(loopsBelow(dice, loops, true), loops), p = indexedBy(written, loops);
  std::string producer =
      genericOp("%a", a, "%b", p, loops, rank, dice.oneIn(2) ? "arith.mulf %x, %o" : "math.exp %x");
  if (dice.oneIn(10))
    producer = formatText("linalg.exp ins(%b : {0}) outs(%b : {0}) -> {0}", p.type);

  unsigned outer = rank + dice.below(2), parallel = dice.oneIn(2) ? outer : dice.below(outer);
  Indices read = loopsBelow(dice, outer, false);
  read.resize(rank);
  GenericOperand taken = indexedBy(read, outer),
                 c = indexedBy(loopsBelow(dice, parallel, false), outer);
  std::string consumer =
      dice.oneIn(10) ? genericOp("%c", c, "%p", taken, outer, outer, "arith.addf %x, %o")
                     : genericOp("%p", taken, "%c", c, outer, parallel, "arith.addf %x, %o");
  std::string result = llvm::StringRef(consumer).rsplit("-> ").second.str();
  bool shared = dice.oneIn(8);
  return formatText("func.func @f(%a: {0}, %b: {1}, %c: {2}) -> ({3}, {1}) {{\n%p = {4}\n%r = {5}\n"
                    "return %r, {6} : {3}, {1}\n}",
                    a.type, p.type, c.type, result, producer, consumer, shared ? "%p" : "%b");
}

std::string randomAccess(Dice &dice, unsigned depth, llvm::StringRef memref) {
  std::string row = dice.oneIn(3) ? dice.pick({"%i + 1", "15 - %i", "0", "%i floordiv 2", "%i * 2",
                                               "%i + 16", depth > 1 ? "%j" : "%i"})
                                  : "%i";
  std::string column = depth == 1 ? "0" : dice.oneIn(5) ? dice.pick({"0", "%i", "%j + 1"}) : "%j";
  return formatText("{0}[{1}, {2}] : memref<40x40xf32>", memref, row, column);
}

std::string randomNest(Dice &dice, llvm::StringRef from, llvm::StringRef to) {
  unsigned depth = 1 + dice.below(2);
  auto bounds = [&] {
    return dice.oneIn(5) ? dice.pick({"0 to 8", "2 to 16", "0 to %n", "0 to 16 step 2"})
                         : "0 to 16";
  };
  std::string body = "%x = affine.load " + randomAccess(dice, depth, from);
  if (dice.oneIn(25))
    body = formatText("%x = memref.load {0}[%i, %i] : memref<40x40xf32>", from);
  body += dice.oneIn(3)
              ? "\n%y = affine.load " + randomAccess(dice, depth, dice.pick({to.str(), "%a", "%b"}))
              : "\n%y = math.exp %x : f32";
  std::string store = "affine.store %z, " + randomAccess(dice, depth, to);
  if (dice.oneIn(25))
    store = "affine.if affine_set<(d0) : (d0 - 2 >= 0)>(%i) {\n" + store + "\n}";
  if (dice.oneIn(15))
    store += "\naffine.store %x, " + randomAccess(dice, depth, "%d");
  body += "\n%z = arith.addf %x, %y : f32\n" + store;
  if (depth > 1)
    body = formatText("affine.for %j = {0} {{\n{1}\n}", bounds(), body);
  if (dice.oneIn(25))
    return formatText(
        "affine.for %i = {0} iter_args(%s = %v) -> f32 {{\n{1}\naffine.yield %s : f32\n}\n",
        bounds(), body);
  return formatText("affine.for %i = {0} {{\n{1}\n}\n", bounds(), body);
}

std::string randomNests(Dice &dice) {
  std::string middle = dice.pick({"%b", "%t"});
  std::string text = randomNest(dice, dice.oneIn(8) ? "%t" : "%a", middle);
  if (dice.oneIn(6))
    text += dice.pick(
        {formatText("func.call @g({0}) : (memref<40x40xf32>) -> ()\n", middle),
         formatText("memref.copy {0}, %c : memref<40x40xf32> to memref<40x40xf32>\n", middle),
         formatText("affine.store %v, {0}[3, 0] : memref<40x40xf32>\n", middle),
         "linalg.fill ins(%v : f32) outs(%d : memref<40x40xf32>)\n"});
  text += randomNest(dice, dice.pick({middle, middle, middle, "%a", "%a", "%d"}),
                     dice.oneIn(6) ? "%a" : "%c");
  return formatText("func.func private @g({0})\n"
                    "func.func @f(%a: {0}, %b: {0}, %c: {0}, %d: {0}, %n: index, %v: f32) {{\n"
                    "%t = memref.alloc() : {0}\n{1}return\n}",
                    "memref<40x40xf32>", text);
}

struct FusionWatcher : DecisionWatcher {
  void loopsFused(mlir::Operation *, mlir::Operation *) override { fused = true; }
  bool fused = false;
};

} // namespace

TEST_CASE("causes: the checklist for fusing linalg ops is all ticks just where MLIR fuses") {
  Tally tally;
  for (unsigned seed = 0; seed < seedCount(600); ++seed) {
    Dice dice(seed);
    Generated input(randomProducerAndConsumer(dice));
    if (!input.module)
      continue;
    auto ops = input.all<mlir::linalg::LinalgOp>();
    mlir::OpOperand &use = *llvm::find_if(ops[1]->getOpOperands(), [&](mlir::OpOperand &operand) {
      return operand.get().getDefiningOp() == ops[0];
    });
    Checklist list = elementwiseFusionChecklist(ops[0], use, input.wording);
    INFO(formatText("seed {0}\n{1}\n{2}", seed, input.source.bytes, describe(list.requirements)));
    REQUIRE(input.run("linalg-fuse-elementwise-ops"));
    bool fused = input.all<mlir::linalg::LinalgOp>().size() < 2;
    CHECK(fused == !list.firstUnmet());
    std::vector<RootCause> causes = explainUnfusedOps(*input.module, input.wording);
    CHECK(causes.size() <= (fused ? 0 : 1));
    for (const RootCause &cause : causes)
      CHECK_FALSE(cause.fix.empty());
    tally.add(list);
  }
  tally.requireVariety(100, 5);
}

TEST_CASE("causes: the checklist for fusing affine loops is all ticks just where MLIR fuses") {
  Tally tally;
  for (unsigned seed = 0; seed < seedCount(500); ++seed) {
    Dice dice(seed);
    Generated input(randomNests(dice));
    std::string options = dice.pick({"", "", "", "", "maximal", "mode=producer", "mode=sibling",
                                     "compute-tolerance=0", "compute-tolerance=9"});
    INFO(formatText("seed {0}, {1}\n{2}", seed, options, input.source.bytes));
    REQUIRE(input.module);
    auto nests = llvm::filter_to_vector(input.all<mlir::affine::AffineForOp>(), [](auto loop) {
      return !mlir::isa<mlir::affine::AffineForOp>(loop->getParentOp());
    });
    // The pass interchanges loops before it looks at them, and the product judges what it leaves.
    if (options != "mode=sibling")
      for (mlir::affine::AffineForOp &nest : nests)
        nest = nest->getNumResults() > 0 ? nest : mlir::affine::sinkSequentialLoops(nest);
    Checklist list =
        loopFusionChecklist(nests[0], nests[1], LoopFusionOptions::parse(options), input.wording);
    FusionWatcher watcher;
    REQUIRE(input.run(formatText("affine-loop-fusion{{{0}}", options)));
    INFO(describe(list.requirements));
    CHECK(watcher.fused == !list.firstUnmet());
    tally.add(list);
  }
  tally.requireVariety(80, 10);
}
