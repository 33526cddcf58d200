// scf.forall and scf.parallel. The iterations run in order, and the memory looks for races.
#include "core/engine/reference/Meanings.h"
#include "core/engine/reference/ops/Shared.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace tilescope::reference {

void runInParallel(Machine &machine, Code &body, ArrayRef<int64_t> lower, ArrayRef<int64_t> upper,
                   ArrayRef<int64_t> steps, function_ref<void()> afterEach) {
  machine.charge(300);
  Extents counts;
  for (auto [from, to, step] : llvm::zip(lower, upper, steps)) {
    if (step <= 0)
      undefined("has a step that is not positive");
    counts.push_back(to > from ? (static_cast<uint64_t>(to) - from - 1) / step + 1 : 0);
  }
  Memory::ParallelLoop loop(machine);
  forEachIndex(counts, [&](ArrayRef<int64_t> iteration) {
    loop.startIteration();
    for (auto [argument, from, step, count] : llvm::zip(body.arguments, lower, steps, iteration))
      setScalar(argument->cells, Cell::ofInteger(from + count * step));
    machine.charge(10 + 5 * counts.size());
    machine.run(body);
    afterEach();
  });
}

namespace {

/// The insertions go to copies, so each iteration reads the shared tensors as they were given.
Action forall(Machine &machine, scf::ForallOp op) {
  for (Operation &insertion : op.getTerminator().getYieldingOps())
    if (!isa<tensor::ParallelInsertSliceOp>(insertion))
      unsupported("combines its results in another way");
  return [&machine, op, &body = machine.code(op.getRegion())]() mutable {
    SmallVector<Datum, 2> given, results;
    for (Value output : op.getOutputs()) {
      given.push_back(machine.at(output));
      results.push_back(machine.tensorCopyOf(machine.view(output)));
      results.back().storage->kind = Buffer::Heap;
    }
    auto shareAnew = [&] {
      for (auto [argument, tensor] : llvm::zip(op.getRegionOutArgs(), given))
        machine.at(argument) = tensor;
    };
    shareAnew();
    auto insert = [&] {
      for (Operation &each : op.getTerminator().getYieldingOps()) {
        auto insertion = cast<tensor::ParallelInsertSliceOp>(each);
        auto shared = cast<BlockArgument>(insertion.getDest());
        View whole = machine.view(results[shared.getArgNumber() - op.getRank()], shared.getType());
        machine.current = insertion;
        machine.charge(600);
        machine.copy(machine.view(insertion.getSource()),
                     sliceOf(machine, insertion, whole).without(insertion.getDroppedDims()));
      }
      machine.current = op;
      machine.charge(20 * given.size());
      shareAnew();
    };
    runInParallel(machine, body, machine.mixed(op.getStaticLowerBound(), op.getDynamicLowerBound()),
                  machine.mixed(op.getStaticUpperBound(), op.getDynamicUpperBound()),
                  machine.mixed(op.getStaticStep(), op.getDynamicStep()), insert);
    for (auto [result, tensor] : llvm::zip(op.getResults(), results)) {
      tensor.storage->kind = Buffer::Tensor;
      machine.at(result) = std::move(tensor);
    }
  };
}

Action parallel(Machine &machine, scf::ParallelOp op) {
  SmallVector<Code *> reductions;
  for (Region &region : op.getBody()->getTerminator()->getRegions())
    reductions.push_back(&machine.code(region));
  return [&machine, op, reductions, &body = machine.code(op.getRegion()),
          results = machine.slots(op.getResults())]() mutable {
    machine.pass(machine.operands(op.getInitVals()), results);
    auto reduce = [&] {
      for (auto [reduction, result, term] : llvm::zip(reductions, results, body.yielded)) {
        machine.pass({{result, true}, {term.datum, false}}, reduction->arguments);
        machine.pass(machine.run(*reduction).yielded, result);
      }
    };
    runInParallel(machine, body, machine.decisive(op.getLowerBound()),
                  machine.decisive(op.getUpperBound()), machine.decisive(op.getStep()), reduce);
  };
}

} // namespace

void addParallelLoops(Meanings &meanings) { meanings.addAll(forall, parallel); }

} // namespace tilescope::reference
