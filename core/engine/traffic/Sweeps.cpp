#include "core/engine/traffic/Sweeps.h"

#include "core/engine/traffic/Accesses.h"
#include "core/engine/traffic/Probe.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace tilescope::traffic {
namespace {

/// How a value depends on the variable of a loop. For a memref, how its start does.
enum class Growth : uint8_t { None, Linear, Other };

class Growths {
public:
  explicit Growths(scf::ForOp loop) : body(loop.getBody()) {
    known[loop.getInductionVar()] = Growth::Linear;
    for (Operation &op : *body)
      for (Value result : op.getResults()) {
        Growth growth = ofResult(&op);
        known[result] = growth;
      }
  }

  Growth of(Value value) const {
    return value.getParentBlock() == body ? known.lookup_or(value, Growth::Other) : Growth::None;
  }
  Growth worstOf(ValueRange values) const {
    Growth worst = Growth::None;
    for (Value value : values)
      worst = std::max(worst, of(value));
    return worst;
  }

private:
  Growth ofResult(Operation *op) const {
    Growth worst = isPure(op) ? worstOf(op->getOperands()) : Growth::Other;
    if (worst != Growth::Linear || isa<arith::AddIOp, arith::SubIOp>(op))
      return worst;
    auto view = dyn_cast<memref::SubViewOp>(op);
    bool onlyMoves = view && worstOf(view.getSizes()) == Growth::None &&
                     worstOf(view.getStrides()) == Growth::None;
    bool scales = isa<arith::MulIOp>(op) && of(op->getOperand(0)) != of(op->getOperand(1));
    return onlyMoves || scales ? Growth::Linear : Growth::Other;
  }

  Block *body;
  DenseMap<Value, Growth> known;
};

/// `value` as it is in the turn whose variable `turn` maps, computed before the loop.
Value computeBefore(Value value, Block *body, IRMapping &turn, OpBuilder &builder) {
  if (value.getParentBlock() != body || turn.contains(value))
    return turn.lookupOrDefault(value);
  for (Value operand : value.getDefiningOp()->getOperands())
    computeBefore(operand, body, turn, builder);
  builder.clone(*value.getDefiningOp(), turn);
  return turn.lookup(value);
}

std::optional<SmallVector<PlainAccess>> stridedAccessesOf(scf::ForOp loop) {
  if (!loop.getInductionVar().getType().isIndex() || loop.getUnsignedCmp() || runsOnDevice(loop))
    return std::nullopt;
  Growths growths(loop);
  SmallVector<PlainAccess> accesses;
  for (Operation &op : *loop.getBody()) {
    if (op.getNumRegions() == 0 && isMemoryEffectFree(&op))
      continue;
    std::optional<PlainAccess> access = plainAccessOf(&op);
    if (!access || growths.of(access->memory) == Growth::Other ||
        growths.worstOf(access->indices) == Growth::Other)
      return std::nullopt;
    accesses.push_back(*access);
  }
  return accesses;
}

} // namespace

bool probeAsSweep(scf::ForOp loop, uint32_t index, Plan &plan) {
  std::optional<SmallVector<PlainAccess>> accesses = stridedAccessesOf(loop);
  if (!accesses)
    return false;
  Probe probe(loop);
  SmallVector<Value> words{probe.number(index),
                           probe.word(loop.getLowerBound()),
                           probe.word(loop.getUpperBound()),
                           probe.word(loop.getStep()),
                           probe.number(int64_t(plan.sites.size())),
                           probe.number(int64_t(accesses->size()))};
  size_t fixed = words.size();
  std::array<IRMapping, 2> turns;
  turns[0].map(loop.getInductionVar(), loop.getLowerBound());
  turns[1].map(loop.getInductionVar(),
               arith::AddIOp::create(probe, loop.getLowerBound(), loop.getStep()).getResult());
  for (const PlainAccess &access : *accesses) {
    plan.sites.push_back({index, access.isStore});
    for (IRMapping &turn : turns) {
      auto compute = [&](Value value) { return computeBefore(value, loop.getBody(), turn, probe); };
      SmallVector<Value> indices = llvm::map_to_vector(access.indices, compute);
      words.push_back(probe.addressOf(compute(access.memory), indices));
    }
    words.push_back(probe.times(probe.sizeOf(access.type), probe.number(access.count)));
  }
  probe.call(hook::sweep, words, fixed);
  return true;
}

} // namespace tilescope::traffic
