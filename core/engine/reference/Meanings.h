// The table of what each op means. The files in `ops` fill it, each from its dialect's
// documentation.
#pragma once

#include "core/engine/reference/Machine.h"

#include "llvm/ADT/StringMap.h"

namespace tilescope::reference {

/// Prepares an op. It calls `unsupported` for a form of the op that has no meaning here.
using Meaning = std::function<Action(Machine &, mlir::Operation *)>;

class Meanings {
public:
  void add(llvm::StringRef name, Meaning meaning) { byName[name] = std::move(meaning); }

  template <class Op>
  void add(Action (*prepare)(Machine &, Op)) {
    add(Op::getOperationName(), [prepare](Machine &machine, mlir::Operation *op) {
      return prepare(machine, llvm::cast<Op>(op));
    });
  }

  /// For an op that is too rare to be worth preparing.
  template <class Op>
  void add(void (*run)(Machine &, Op)) {
    add(Op::getOperationName(), [run](Machine &machine, mlir::Operation *op) -> Action {
      for (mlir::Region &region : op->getRegions())
        machine.code(region);
      return [run, &machine, op] {
        machine.charge(200 + 30 * op->getNumOperands());
        run(machine, llvm::cast<Op>(op));
      };
    });
  }

  template <class... Functions>
  void addAll(Functions... functions) {
    (add(functions), ...);
  }

  /// Null where the op has no meaning.
  static const Meaning *find(mlir::Operation *op);

private:
  llvm::StringMap<Meaning> byName;
};

void addElementwise(Meanings &meanings);
void addControlFlow(Meanings &meanings);
void addParallelLoops(Meanings &meanings);
void addAffine(Meanings &meanings);
void addTensors(Meanings &meanings);
void addMemRefs(Meanings &meanings);
void addBufferization(Meanings &meanings);
void addLinalg(Meanings &meanings);
void addVectorShapes(Meanings &meanings);
void addVectorMemory(Meanings &meanings);
void addVectorReductions(Meanings &meanings);
void addLlvm(Meanings &meanings);
void addLlvmIntrinsics(Meanings &meanings);
void addDma(Meanings &meanings);
void addTosa(Meanings &meanings);
void addPrinting(Meanings &meanings);

/// The meaning of every op that has the structured interface of linalg.
Action structuredOp(Machine &machine, mlir::Operation *op);
/// A call of a function that has no body.
Action externalCall(Machine &machine, mlir::Operation *call, mlir::FunctionOpInterface callee);
/// The same for the runner's functions that print. Empty for any other.
Action printingCall(Machine &machine, mlir::Operation *call, llvm::StringRef callee);

/// Whether the op's action takes any number of lanes in place of its scalars.
bool worksOnLanes(mlir::Operation *op);
/// The op gives its operands as its results.
Action passThrough(Machine &machine, mlir::Operation *op);
Action doNothing(Machine &machine, mlir::Operation *op);
/// The op, which has no operands, always gives these cells.
Action alwaysGive(Machine &machine, mlir::Operation *op, Cells cells);

/// Joins two values as a reduction or an atomic op does.
class Combiner {
public:
  /// `kind` is as `vector.reduction` or `memref.atomic_rmw` spells it.
  Combiner(Machine &machine, mlir::Operation *op, llvm::StringRef kind, mlir::Type type);
  Cell operator()(Cell a, Cell b) const;
  /// The result for no values.
  Cell neutral() const;
  Cell multiply(Cell a, Cell b) const;

  /// Cells that lie `step` apart.
  template <class Element>
  struct Row {
    Element *first;
    int64_t step;
    Element &operator[](int64_t index) const { return first[index * step]; }
  };
  /// Joins each of `count` products to its total. With `fused`, a product is not rounded for a sum.
  void accumulate(Row<Cell> totals, Row<const Cell> a, Row<const Cell> b, int64_t count,
                  bool fused) const;
  /// The fuel that one call, or one product of `accumulate`, takes.
  int64_t cost() const { return !floats.type.isFloat() || function ? 8 : floats.plain() ? 2 : 20; }

private:
  std::string kind;
  Floats floats;
  Integers integers;
  IntegerOp integerOp = IntegerOp::Add;
  std::optional<FloatFunction> function;
  bool assigns = false;
};

} // namespace tilescope::reference
