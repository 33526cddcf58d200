// The TOSA ops that pick a largest or a smallest element. Their stock lowerings start from the
// largest finite float, and so get infinities wrong.
#include "core/engine/reference/Meanings.h"

#include "mlir/Dialect/Tosa/IR/TosaOps.h"

using namespace mlir;

namespace tilescope::reference {
namespace {

/// `most` is `max` or `min`.
template <class Op>
Combiner extremeOf(Machine &machine, Op op, StringRef most) {
  Type type = getElementTypeOrSelf(op.getInput());
  StringRef rest = type.isUnsignedInteger() ? "ui" : "si";
  if (isa<FloatType>(type))
    rest = op.getNanMode() == tosa::NanPropagationMode::PROPAGATE ? "imumf" : "numf";
  return {machine, op, (most + rest).str(), type};
}

/// TOSA lets either of two zeros win.
Cell extreme(const Combiner &combine, ArrayRef<Cell> cells, bool isFloat) {
  if (cells.empty())
    undefined("has no elements to choose from");
  Cell result = std::accumulate(cells.begin() + 1, cells.end(), cells.front(), std::cref(combine));
  result.eitherSign = isFloat && result.real() == 0;
  return result;
}

/// Gives the op a result with one element for each row along its axis.
template <class Op>
void reduceRows(Machine &machine, Op op, function_ref<Cell(ArrayRef<Cell>, bool)> reduce) {
  View input = machine.view(op.getInput());
  machine.charge(10 * input.size());
  size_t axis = op.getAxis();
  Extents shape = input.sizes, row(shape.size(), 1);
  std::swap(shape[axis], row[axis]);
  Cells results;
  forEachIndex(shape, [&](ArrayRef<int64_t> start) {
    results.push_back(reduce(machine.read(input.slice(start, row)), input.buffer->type.isFloat()));
  });
  if (std::is_same_v<Op, tosa::ArgMaxOp>)
    shape.erase(shape.begin() + axis);
  machine.at(op) = machine.tensorOf(NumberType::of(op.getType()), shape, results);
}

template <class Op>
void reduceToExtreme(Machine &machine, Op op) {
  Combiner combine = extremeOf(machine, op, std::is_same_v<Op, tosa::ReduceMaxOp> ? "max" : "min");
  reduceRows(machine, op,
             [&](ArrayRef<Cell> row, bool isFloat) { return extreme(combine, row, isFloat); });
}

void argMax(Machine &machine, tosa::ArgMaxOp op) {
  Combiner combine = extremeOf(machine, op, "max");
  reduceRows(machine, op, [&](ArrayRef<Cell> row, bool isFloat) {
    Cell best = extreme(combine, row, isFloat);
    auto isBest = [&](Cell each) {
      if (!isFloat)
        return each.bits == best.bits;
      return each.real() == best.real() || (std::isnan(each.real()) && std::isnan(best.real()));
    };
    auto isNear = [&](Cell each) {
      return best.margin > 0 && std::abs(each.real() - best.real()) <= each.margin + best.margin;
    };
    Cell index = Cell::ofInteger(llvm::find_if(row, isBest) - row.begin(), best.state);
    return llvm::count_if(row, isNear) > 1 ? index.doubted(State::Unstable) : index;
  });
}

void maxPool(Machine &machine, tosa::MaxPool2dOp op) {
  View input = machine.view(op.getInput());
  Combiner combine = extremeOf(machine, op, "max");
  Extents shape = input.sizes;
  for (size_t axis : {0, 1})
    shape[1 + axis] = (shape[1 + axis] + op.getPad()[2 * axis] + op.getPad()[2 * axis + 1] -
                       op.getKernel()[axis]) /
                          op.getStride()[axis] +
                      1;
  Cells results;
  forEachIndex(shape, [&](ArrayRef<int64_t> index) {
    machine.charge(200);
    Extents first(index), sizes(index.size(), 1);
    for (size_t axis : {0, 1}) {
      int64_t start = index[1 + axis] * op.getStride()[axis] - op.getPad()[2 * axis];
      first[1 + axis] = std::max<int64_t>(start, 0);
      sizes[1 + axis] =
          std::min(start + op.getKernel()[axis], input.sizes[1 + axis]) - first[1 + axis];
    }
    results.push_back(
        extreme(combine, machine.read(input.slice(first, sizes)), input.buffer->type.isFloat()));
  });
  machine.at(op) = machine.tensorOf(input.buffer->type, shape, results);
}

} // namespace

void addTosa(Meanings &meanings) {
  meanings.addAll(reduceToExtreme<tosa::ReduceMaxOp>, reduceToExtreme<tosa::ReduceMinOp>, argMax,
                  maxPool);
  meanings.add("tosa.const_shape", doNothing);
}

} // namespace tilescope::reference
