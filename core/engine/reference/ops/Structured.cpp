// Linalg's structured ops: a body at each point of a box of loops.
#include "core/engine/reference/Meanings.h"
#include "core/engine/reference/ops/Shared.h"

#include "llvm/Support/SaveAndRestore.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;

namespace tilescope::reference {
namespace {

/// Whether the expression is a constant plus multiples of its dimensions.
bool isLinear(AffineExpr expression) {
  auto divides = [](AffineExpr part) {
    bool found = llvm::is_contained(
        {AffineExprKind::Mod, AffineExprKind::FloorDiv, AffineExprKind::CeilDiv}, part.getKind());
    return found ? WalkResult::interrupt() : WalkResult::advance();
  };
  return expression.isPureAffine() && !expression.walk(divides).wasInterrupted();
}

/// The body runs on a row of one parallel loop at once, where all of its ops can.
class StructuredOp {
public:
  StructuredOp(Machine &machine, linalg::LinalgOp op);
  void operator()();

private:
  /// How the loops go through one operand.
  struct Access {
    Operand operand;
    Type type;
    AffineMap map;
    Formula formula;
    bool linear = true, isRead = false;
    /// For a linear map: its results at the origin, and how they grow with each loop.
    Extents origin;
    SmallVector<Extents, 4> growth;
    /// The rest is for the present run.
    View view;
    int64_t start = 0;
    Extents steps;
  };

  /// The points from `start` on along `loop`. Without a loop, it is one point.
  struct Row {
    Extents start;
    std::optional<size_t> loop;
    int64_t length = 1;
  };

  void findShortcuts();
  void findViews();
  Extents loopSizes() const;
  void requireWindowsFit(ArrayRef<int64_t> sizes);
  void plan(Access &access, ArrayRef<int64_t> sizes) const;
  bool outputOverlaps() const;
  std::optional<size_t> rowLoop(ArrayRef<int64_t> sizes) const;
  int64_t offsetAt(const Access &access, ArrayRef<int64_t> point) const;
  template <class Visitor>
  void forEachRun(const Access &access, const Row &row, Visitor visit) const;
  void readArguments(size_t first, size_t end, const Row &row);
  void writeResults(const Row &row);
  void runRow(Row &row, ArrayRef<int64_t> sumSizes);

  Machine &machine;
  linalg::LinalgOp op;
  Code &body;
  size_t inputs;
  std::vector<Access> accesses;
  SmallVector<std::pair<Datum *, size_t>> loopIndices;
  /// The loops that can run as a row.
  SmallVector<size_t> rowCandidates;
  /// The loops along which all outputs stay in place, if these can run innermost.
  SmallVector<size_t> sumLoops;
  Cells broadcast;
};

StructuredOp::StructuredOp(Machine &machine, linalg::LinalgOp op)
    : machine(machine), op(op), body(machine.code(*op.getBlock())), inputs(op.getNumDpsInputs()) {
  Extents point(op.getNumLoops());
  for (auto [use, map] : llvm::zip(op->getOpOperands(), op.getIndexingMapsArray())) {
    Type type = use.get().getType();
    if (map.getNumSymbols() > 0 || isa<VectorType>(type) ||
        isa<VectorType>(getElementTypeOrSelf(type)))
      unsupported("has vectors or symbols");
    Access &access = accesses.emplace_back(machine.operand(use), type, map, Formula(map));
    access.isRead = use.getOperandNumber() < body.arguments.size() &&
                    !op.getBlock()->getArgument(use.getOperandNumber()).use_empty();
    access.linear = llvm::all_of(map.getResults(), isLinear);
    if (!access.linear)
      continue;
    access.origin = access.formula(point);
    for (int64_t &index : point) {
      llvm::SaveAndRestore<int64_t> atOne(index, 1);
      Extents &growth = access.growth.emplace_back(access.formula(point));
      for (auto [each, origin] : llvm::zip(growth, access.origin))
        each -= origin;
    }
  }
  op->walk([&](linalg::IndexOp index) {
    if (index->getParentOfType<linalg::LinalgOp>() == op)
      loopIndices.emplace_back(&machine.at(index), index.getDim());
  });
  if (llvm::all_of(llvm::make_pointer_range(op.getBlock()->without_terminator()), worksOnLanes))
    findShortcuts();
}

void StructuredOp::findShortcuts() {
  auto outputs = llvm::drop_begin(accesses, inputs);
  bool plainOutputs = body.arguments.size() == accesses.size();
  for (auto [loop, kind] : llvm::enumerate(op.getIteratorTypesArray())) {
    AffineExpr dimension = getAffineDimExpr(loop, op.getContext());
    auto separates = [&](const Access &output) {
      return output.map.getResultPosition(dimension).has_value();
    };
    auto moves = [&](const Access &output) { return output.map.isFunctionOfDim(loop); };
    bool separatesAll = llvm::all_of(outputs, separates), movesAny = llvm::any_of(outputs, moves);
    if (separatesAll && kind == utils::IteratorType::parallel)
      rowCandidates.push_back(loop);
    if (!movesAny)
      sumLoops.push_back(loop);
    plainOutputs &= separatesAll || !movesAny;
  }
  if (!plainOutputs)
    sumLoops.clear();
}

void StructuredOp::findViews() {
  size_t results = 0;
  for (auto [index, access] : llvm::enumerate(accesses)) {
    if (index >= inputs && isa<TensorType>(access.type))
      access.view =
          machine.updatable(access.operand, access.type, machine.at(op->getResult(results++)));
    else if (isa<ShapedType>(access.type))
      access.view = machine.view(*access.operand.datum, access.type);
  }
  for (const Access &output : llvm::drop_begin(accesses, inputs))
    for (const Access &other : accesses)
      if (output.view.buffer->shared && other.view.buffer == output.view.buffer &&
          other.operand.datum != output.operand.datum)
        undefined("has one buffer as its output and as another operand");
}

Extents StructuredOp::loopSizes() const {
  Extents sizes(accesses.empty() ? 0 : accesses.front().map.getNumDims(), -1);
  for (const Access &access : accesses)
    for (auto [expression, size] : llvm::zip(access.map.getResults(), access.view.sizes))
      if (auto dimension = dyn_cast<AffineDimExpr>(expression)) {
        int64_t &known = sizes[dimension.getPosition()];
        if (known >= 0 && known != size)
          undefined("has operands whose sizes {0} and {1} should be equal", known, size);
        known = size;
      }
  return sizes;
}

void StructuredOp::plan(Access &access, ArrayRef<int64_t> sizes) const {
  if (!access.view.buffer || !access.linear)
    return;
  Extents least = access.origin, most = access.origin;
  access.steps.clear();
  for (auto [growth, size] : llvm::zip(access.growth, sizes)) {
    access.steps.push_back(offsetOf(growth, access.view.strides));
    for (auto [axis, each] : llvm::enumerate(growth))
      (each < 0 ? least : most)[axis] += each * (size - 1);
  }
  access.view.checkedOffset(least);
  access.view.checkedOffset(most);
  access.start = access.view.checkedOffset(access.origin);
}

/// As the verifier does for static shapes, even where another operand leaves nothing to compute.
void StructuredOp::requireWindowsFit(ArrayRef<int64_t> sizes) {
  for (Access &access : accesses) {
    auto emptiesIt = [&](size_t loop) {
      return sizes[loop] == 0 && access.map.isFunctionOfDim(loop);
    };
    if (llvm::none_of(llvm::seq(sizes.size()), emptiesIt))
      plan(access, sizes);
  }
}

/// Whether one point may see what another wrote through a different operand.
bool StructuredOp::outputOverlaps() const {
  for (const Access &output : llvm::drop_begin(accesses, inputs))
    for (const Access &other : accesses) {
      if (&other == &output || !other.view.buffer)
        continue;
      bool inStep = other.linear && output.linear && other.start == output.start &&
                    other.steps == output.steps && sumLoops.empty() &&
                    other.view.buffer == output.view.buffer;
      if (!inStep && (other.view.buffer == output.view.buffer ||
                      llvm::is_contained(other.view.buffer->otherForms, output.view.buffer)))
        return true;
    }
  return false;
}

std::optional<size_t> StructuredOp::rowLoop(ArrayRef<int64_t> sizes) const {
  // Beyond this length, the innermost loop is the better one, as it runs along memory.
  constexpr int64_t longEnough = 32;
  std::optional<size_t> best;
  for (size_t loop : rowCandidates)
    if (!best || sizes[loop] >= std::min(sizes[*best], longEnough))
      best = loop;
  return best;
}

int64_t StructuredOp::offsetAt(const Access &access, ArrayRef<int64_t> point) const {
  if (access.linear)
    return access.start + offsetOf(point, access.steps);
  machine.charge(20 + access.formula.cost());
  return access.view.checkedOffset(access.formula(point));
}

/// Calls `visit(offset, stride, first lane, count)` for the row's elements of an operand.
template <class Visitor>
void StructuredOp::forEachRun(const Access &access, const Row &row, Visitor visit) const {
  if (access.linear || !row.loop)
    return visit(offsetAt(access, row.start), row.loop ? access.steps[*row.loop] : 0, 0,
                 row.length);
  Extents point = row.start;
  for (int64_t lane = 0; lane < row.length; ++lane, ++point[*row.loop])
    visit(offsetAt(access, point), 0, lane, 1);
}

void StructuredOp::readArguments(size_t first, size_t end, const Row &row) {
  for (size_t index = first; index < std::min(end, body.arguments.size()); ++index) {
    const Access &access = accesses[index];
    Cells &lanes = body.arguments[index]->cells;
    machine.charge(10);
    if (!access.view.buffer) {
      lanes = access.operand.datum->cells;
    } else if (access.isRead) {
      bool uniform = access.linear && row.loop && access.steps[*row.loop] == 0;
      lanes.resize_for_overwrite(uniform ? 1 : row.length);
      forEachRun(access, row, [&](int64_t offset, int64_t stride, int64_t lane, int64_t count) {
        machine.read(*access.view.buffer, offset, stride, uniform ? 1 : count, &lanes[lane]);
      });
    }
  }
}

void StructuredOp::writeResults(const Row &row) {
  for (auto [access, yielded] : llvm::zip(llvm::drop_begin(accesses, inputs), body.yielded)) {
    const Cell *lanes = yielded.datum->cells.data();
    if (std::ssize(yielded.datum->cells) < row.length) {
      broadcast.assign(row.length, *lanes);
      lanes = broadcast.data();
    }
    forEachRun(access, row, [&](int64_t offset, int64_t stride, int64_t lane, int64_t count) {
      machine.write(*access.view.buffer, offset, stride, count, lanes + lane);
    });
  }
}

/// Runs the row at each point of the sum loops, with the outputs held in the body's arguments.
void StructuredOp::runRow(Row &row, ArrayRef<int64_t> sumSizes) {
  machine.charge(30);
  readArguments(inputs, accesses.size(), row);
  bool first = true;
  forEachIndex(sumSizes, [&](ArrayRef<int64_t> term) {
    for (size_t index = 0; index < term.size(); ++index)
      row.start[sumLoops[index]] = term[index];
    if (!std::exchange(first, false))
      machine.pass(body.yielded, ArrayRef(body.arguments).drop_front(inputs));
    readArguments(0, inputs, row);
    for (auto [index, loop] : loopIndices) {
      index->cells.resize_for_overwrite(loop == row.loop ? row.length : 1);
      machine.charge(2 + index->cells.size());
      for (auto [lane, cell] : llvm::enumerate(index->cells))
        cell = Cell::ofInteger(row.start[loop] + lane);
    }
    machine.run(body);
  });
  writeResults(row);
}

void StructuredOp::operator()() {
  machine.charge(300 + 100 * accesses.size());
  findViews();
  Extents sizes = loopSizes(), sumSizes;
  if (elementCount(sizes) == 0)
    return requireWindowsFit(sizes);
  // Each point costs something, so an op that is too large can say so at once.
  if (elementCount(sizes) / 2 > machine.fuel)
    machine.charge(machine.fuel + 1);
  for (Access &access : accesses)
    plan(access, sizes);

  Row row;
  if (!outputOverlaps()) {
    row.loop = rowLoop(sizes);
    for (size_t loop : sumLoops)
      sumSizes.push_back(std::exchange(sizes[loop], 1));
  }
  // Short rows keep the body's values in the cache.
  constexpr int64_t longestRow = 256;
  int64_t extent = row.loop ? sizes[*row.loop] : 1;
  if (row.loop)
    sizes[*row.loop] = llvm::divideCeilSigned(extent, longestRow);
  forEachIndex(sizes, [&](ArrayRef<int64_t> point) {
    row.start.assign(point.begin(), point.end());
    if (row.loop)
      row.length = std::min(longestRow, extent - (row.start[*row.loop] *= longestRow));
    runRow(row, sumSizes);
  });
}

} // namespace

Action structuredOp(Machine &machine, Operation *op) {
  return [run = StructuredOp(machine, cast<linalg::LinalgOp>(op)), running = false]() mutable {
    if (running)
      unsupported("runs again from within its own body");
    llvm::SaveAndRestore entered(running, true);
    run();
  };
}

} // namespace tilescope::reference
