// The affine dialect.
#include "core/engine/reference/Meanings.h"
#include "core/engine/reference/ops/Shared.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/IntegerSet.h"

using namespace mlir;
using namespace mlir::affine;

namespace tilescope::reference {

Indices::Indices(Machine &machine, ValueRange values, AffineMap map)
    : machine(&machine), operands(machine.slots(values)), given(values.size()) {
  if (map)
    formula.emplace(map);
}

ArrayRef<int64_t> Indices::operator()() {
  for (size_t index = 0; index < operands.size(); ++index)
    given[index] = machine->decisive(operands[index]->cells.front());
  machine->charge(operands.size() + (formula ? formula->cost() : 0));
  if (!formula)
    return given;
  formula->evaluate(given, results);
  return results;
}

namespace {

/// `affine.apply`, `affine.min` and `affine.max`, on any number of lanes.
template <class Op>
Action extremum(Machine &machine, Op op) {
  return [&machine, formula = Formula(op.getMap()), in = machine.slots(op->getOperands()),
          &out = machine.at(op).cells, operands = Extents(op->getNumOperands()),
          values = Extents()]() mutable {
    size_t lanes = 1;
    for (Datum *operand : in)
      lanes = std::max(lanes, operand->cells.size());
    machine.charge((4 + in.size() + formula.cost()) * lanes);
    out.resize_for_overwrite(lanes);
    for (size_t lane = 0; lane < lanes; ++lane) {
      State state = State::Defined;
      for (size_t index = 0; index < in.size(); ++index) {
        Cell cell = in[index]->cells[in[index]->cells.size() > 1 ? lane : 0];
        operands[index] = cell.integer();
        state = std::max(state, cell.state);
      }
      if (state >= State::Undefined)
        values = {0};
      else
        formula.evaluate(operands, values);
      out[lane] = Cell::ofInteger(std::is_same_v<Op, AffineMaxOp> ? *llvm::max_element(values)
                                                                  : *llvm::min_element(values),
                                  state);
    }
  };
}

Action load(Machine &machine, AffineLoadOp op) {
  return loadElement(machine, op.getMemref(), op, {machine, op.getIndices(), op.getMap()});
}

Action store(Machine &machine, AffineStoreOp op) {
  return storeElement(machine, op.getMemref(), op.getValue(),
                      {machine, op.getIndices(), op.getMap()});
}

Action vectorLoad(Machine &machine, AffineVectorLoadOp op) {
  return [&machine, op, indices = Indices(machine, op.getIndices(), op.getMap())]() mutable {
    loadVector(machine, machine.view(op.getMemref()), indices(), machine.shapeOf(op.getType()),
               machine.at(op).cells);
  };
}

Action vectorStore(Machine &machine, AffineVectorStoreOp op) {
  return [&machine, op, indices = Indices(machine, op.getIndices(), op.getMap())]() mutable {
    storeVector(machine, machine.view(op.getMemref()), indices(),
                machine.shapeOf(op.getValue().getType()), machine.at(op.getValue()).cells);
  };
}

Action forLoop(Machine &machine, AffineForOp op) {
  return [&machine, &body = machine.code(op.getRegion()), step = op.getStepAsInt(),
          lower = Indices(machine, op.getLowerBoundOperands(), op.getLowerBoundMap()),
          upper = Indices(machine, op.getUpperBoundOperands(), op.getUpperBoundMap()),
          initial = machine.operands(op.getInits()),
          results = machine.slots(op.getResults())]() mutable {
    ArrayRef<int64_t> starts = lower(), ends = upper();
    ArrayRef<Operand> carried = initial;
    for (__int128 index = *llvm::max_element(starts), end = *llvm::min_element(ends); index < end;
         index += step) {
      machine.pass(carried, ArrayRef(body.arguments).drop_front());
      setScalar(body.arguments.front()->cells, Cell::ofInteger(index));
      carried = machine.run(body).yielded;
    }
    machine.pass(carried, results);
  };
}

Action ifThenElse(Machine &machine, AffineIfOp op) {
  IntegerSet set = op.getIntegerSet();
  auto map =
      AffineMap::get(set.getNumDims(), set.getNumSymbols(), set.getConstraints(), op.getContext());
  return [&machine, constraints = Indices(machine, op.getOperands(), map),
          equalities = set.getEqFlags(), &ifTrue = machine.code(op.getThenRegion()),
          &ifFalse = machine.code(op.getElseRegion()),
          results = machine.slots(op.getResults())]() mutable {
    bool holds = true;
    for (auto [value, isEquality] : llvm::zip(constraints(), equalities))
      holds &= isEquality ? value == 0 : value >= 0;
    machine.pass(machine.run(holds ? ifTrue : ifFalse).yielded, results);
  };
}

void parallel(Machine &machine, AffineParallelOp op) {
  Extents lower, upper;
  for (unsigned axis = 0; axis < op.getNumDims(); ++axis) {
    machine.charge(500);
    Indices starts(machine, op.getLowerBoundsOperands(), op.getLowerBoundMap(axis));
    Indices ends(machine, op.getUpperBoundsOperands(), op.getUpperBoundMap(axis));
    lower.push_back(*llvm::max_element(starts()));
    upper.push_back(*llvm::min_element(ends()));
  }
  std::vector<Combiner> combiners;
  for (auto [kind, result] : llvm::zip(op.getReductions(), op.getResults())) {
    combiners.emplace_back(machine, op,
                           stringifyEnum(cast<arith::AtomicRMWKindAttr>(kind).getValue()),
                           result.getType());
    machine.at(result).cells.assign(machine.cellCount(result.getType()),
                                    combiners.back().neutral());
  }
  Code &body = machine.code(op.getRegion());
  bool first = true;
  runInParallel(machine, body, lower, upper, op.getSteps(), [&] {
    for (auto [combine, result, term] : llvm::zip(combiners, op.getResults(), body.yielded))
      for (auto [total, cell] : llvm::zip(machine.at(result).cells, term.datum->cells))
        total = first ? cell : combine(total, cell);
    first = false;
  });
}

void delinearize(Machine &machine, AffineDelinearizeIndexOp op) {
  Extents basis = machine.mixed(op.getStaticBasis(), op.getDynamicBasis());
  if (llvm::any_of(basis, [](int64_t size) { return size <= 0; }))
    undefined("has a basis that is not positive");
  Cell linear = machine.at(op.getLinearIndex()).cells.front();
  int64_t rest = linear.integer();
  if (op.hasOuterBound() &&
      (rest < 0 || static_cast<double>(rest) >=
                       std::accumulate(basis.begin(), basis.end(), 1.0, std::multiplies())))
    linear = linear.doubted(State::Unstable);
  for (size_t index = op.getNumResults(); index-- > 1;) {
    int64_t size = basis.pop_back_val();
    machine.at(op.getResult(index)).cells = {Cell::ofInteger(llvm::mod(rest, size), linear.state)};
    rest = llvm::divideFloorSigned(rest, size);
  }
  machine.at(op.getResult(0)).cells = {Cell::ofInteger(rest, linear.state)};
}

void linearize(Machine &machine, AffineLinearizeIndexOp op) {
  Extents basis = machine.mixed(op.getStaticBasis(), op.getDynamicBasis());
  if (!op.hasOuterBound())
    basis.insert(basis.begin(), std::numeric_limits<int64_t>::max());
  Integers rules{NumberType(), /*noSignedWrap=*/true};
  Cell total;
  for (auto [position, index, size] : llvm::enumerate(op.getMultiIndex(), basis)) {
    Cell cell = machine.at(index).cells.front();
    if (op.getDisjoint() && ((cell.integer() < 0 && position > 0) || cell.integer() >= size))
      cell = cell.doubted(State::Poison);
    total = rules.compute(IntegerOp::Add,
                          rules.compute(IntegerOp::Multiply, total, Cell::ofInteger(size)), cell);
  }
  machine.at(op).cells = {total};
}

} // namespace

void addAffine(Meanings &meanings) {
  meanings.addAll(extremum<AffineApplyOp>, extremum<AffineMinOp>, extremum<AffineMaxOp>, load,
                  store, vectorLoad, vectorStore, forLoop, ifThenElse, parallel, delinearize,
                  linearize);
  meanings.add("affine.prefetch", doNothing);
}

} // namespace tilescope::reference
