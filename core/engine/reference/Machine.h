// The state of a run, and what the meanings of ops are written with.
//
// Each SSA value has one `Datum` for the machine's life. Before the first run, each op is prepared
// into an `Action` that holds on to the data that it reads and writes.
#pragma once

#include "core/engine/reference/Floats.h"
#include "core/engine/reference/Integers.h"
#include "core/engine/reference/Memory.h"
#include "core/model/Execution.h"
#include "core/numerics/StandIns.h"

#include "llvm/ADT/FunctionExtras.h"
#include "llvm/ADT/SetVector.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

#include <deque>

namespace tilescope::reference {

struct Options {
  /// The length of scalable vectors, in units of 128 bits.
  int64_t vscale = 4;
  Arithmetic arithmetic = Arithmetic::Rounded;
  /// Whether to work out each float's margin.
  bool margins = false;
  /// Whether to keep the op that wrote each element.
  bool writers = false;
  Watcher *watcher = nullptr;
};

/// The contents of an SSA value: the elements of a scalar or a vector, the leaves of an LLVM
/// aggregate, or the descriptor of a memref or a tensor as LLVM's lowering lays it out.
struct Datum {
  Cells cells;
  /// A tensor's elements. They change only while no other datum holds them.
  std::shared_ptr<Buffer> storage;
};

/// A datum that an op reads, and whether no later op does.
struct Operand {
  Datum *datum;
  bool last;

  /// Gives `to` the cells, without a copy where they are not needed again.
  void handCellsTo(Cells &to) const {
    Cells &cells = datum->cells;
    if (cells.size() == 1)
      setScalar(to, cells.front());
    else if (last)
      to.swap(cells);
    else
      to = cells;
  }
  /// The fuel that this takes.
  int64_t cost() const { return last ? 2 : 2 + datum->cells.size() / 2; }
};
using Operands = llvm::SmallVector<Operand, 4>;
using Slots = llvm::SmallVector<Datum *, 4>;
/// Empty for an op that has nothing to do when it runs.
using Action = llvm::unique_function<void()>;

/// A block, ready to run.
struct Code {
  struct Instruction {
    mlir::Operation *op;
    Action action;
    /// The tensors that are not needed after it.
    llvm::SmallVector<Datum *, 0> dying;
  };
  Slots arguments;
  std::vector<Instruction> instructions;
  /// The operands of a terminator that leaves the region.
  Operands yielded;
  bool freesStack = false, ran = false;
};

class Machine : public Memory {
public:
  Machine(const Options &options, llvm::ArrayRef<External> externals);

  Datum &at(mlir::Value value);
  Slots slots(mlir::ValueRange values);
  Operand operand(mlir::OpOperand &use);
  Operands operands(mlir::OperandRange uses);
  /// A datum for an op's own use.
  Datum &scratch() { return data.emplace_back(); }
  /// Gives each of `to` the value of its operand, all at once.
  void pass(llvm::ArrayRef<Operand> from, llvm::ArrayRef<Datum *> to);

  /// Prepares the block's ops on its first call.
  Code &code(mlir::Block &block);
  /// Prepares all blocks, and returns the first.
  Code &code(mlir::Region &region);
  /// Notes a function that `prepareFunctions` must prepare.
  void require(mlir::FunctionOpInterface function) { required.insert(function); }
  /// Prepares the required functions, and those that they require.
  void prepareFunctions();
  /// Runs from `entry` until a block leaves the region, and returns that block.
  Code &run(Code &entry);
  /// From a terminator's action.
  void jump(Code &target, llvm::ArrayRef<Operand> arguments);
  void call(mlir::FunctionOpInterface function, llvm::ArrayRef<Operand> arguments,
            llvm::ArrayRef<Datum *> results);
  mlir::Operation *symbol(mlir::Operation *user, llvm::StringRef name);
  /// The address of a global, which is made on first use.
  uint64_t addressOf(mlir::Operation *global);
  /// Forgets all that the last run left.
  void restart(int64_t startFuel);

  /// An index, a size or a condition: what decides where the program goes or writes.
  int64_t decisive(Cell cell) {
    if (cell.state != State::Defined)
      noteDoubt(cell.state);
    return cell.integer();
  }
  int64_t decisive(mlir::Value value) { return decisive(at(value).cells.front()); }
  Extents decisive(llvm::ArrayRef<Datum *> values);
  Extents decisive(mlir::ValueRange values) { return decisive(slots(values)); }
  /// A list of an op in which the dynamic entries are operands.
  Extents mixed(llvm::ArrayRef<int64_t> fixed, mlir::ValueRange dynamic);

  /// A vector's shape with its scalable extents multiplied out. Empty for a scalar.
  Extents shapeOf(mlir::Type type) const;
  /// The number of cells in a datum of `type`.
  int64_t cellCount(mlir::Type type) const;
  /// `NumberType::of`, for use during a run.
  NumberType numberType(mlir::Type type) { return elementsOf(type).number; }
  /// The elements of a constant.
  Cells cellsOf(mlir::Attribute value, mlir::Type type);
  /// The rules for floats or integers of `type`, under `op`'s flags.
  Floats floats(mlir::Operation *op, mlir::Type type);
  Integers integers(mlir::Operation *op, mlir::Type type);

  /// The elements of a memref or a tensor. A vector as the element adds its dimensions.
  View view(const Datum &datum, mlir::Type type);
  View view(mlir::Value value) { return view(at(value), value.getType()); }
  View viewOfDescriptor(llvm::ArrayRef<Cell> descriptor, NumberType type);
  /// The ranked descriptor that a ranked or an unranked memref has.
  Cells descriptorOf(const Datum &memref, bool unranked);
  /// The same for the unranked memref that lies at `address`.
  Cells descriptorAt(uint64_t address);
  View viewOfUnrankedAt(uint64_t address, NumberType type) {
    return viewOfDescriptor(descriptorAt(address), type);
  }
  Cells unrankedOf(llvm::ArrayRef<Cell> descriptor);
  /// A dense tensor of these cells, or of undefined ones.
  Datum tensorOf(NumberType type, llvm::ArrayRef<int64_t> shape, llvm::ArrayRef<Cell> cells = {});
  Datum tensorCopyOf(const View &view);
  /// Makes `result` a tensor with `source`'s contents that may be written through the view.
  View updatable(Operand source, mlir::Type type, Datum &result);

  /// As `NamedTensor::writers` counts them.
  uint32_t numberOfWriter(mlir::Operation *op);

  const Options options;
  const llvm::ArrayRef<External> externals;
  CallLog calls;
  std::string printed;
  Interpretation facts;
  std::vector<mlir::Operation *> writers;
  llvm::DenseMap<mlir::Block *, Code *> blocks;

  /// A DMA transfer that has started, and for which nothing has waited yet.
  struct Shipment {
    std::pair<Buffer *, int64_t> tag;
    View destination;
    Cells cells;
  };
  std::vector<Shipment> shipments;

private:
  /// What a memref or a tensor holds. `lanes` is the shape of an element that is a vector.
  struct Elements {
    NumberType number;
    Extents lanes;
  };
  const Elements &elementsOf(mlir::Type type);
  void noteDoubt(State state);
  void enterRegion();
  Code::Instruction prepare(mlir::Operation *op);
  mlir::Operation *lastUser(mlir::Value value);
  void runBlock(Code &code);
  void showResults(mlir::Operation *op);

  std::deque<Datum> data;
  std::deque<Code> codes;
  llvm::DenseMap<mlir::Value, Datum *> dataOfValues;
  llvm::DenseMap<mlir::Value, mlir::Operation *> lastUsers;
  llvm::DenseMap<mlir::Type, std::unique_ptr<Elements>> elementsOfTypes;
  llvm::SetVector<mlir::Operation *> required;
  llvm::DenseMap<mlir::Operation *, uint32_t> numbersOfWriters;
  llvm::DenseMap<mlir::Operation *, uint64_t> globals;
  mlir::SymbolTableCollection symbols;
  std::vector<Datum> inTransit;
  llvm::SmallVector<mlir::Operation *> callers;
  Code *next = nullptr;
  int nesting = 0;
};

/// The descriptor of a view of the buffer at `address`. A tensor's has the address 0.
Cells descriptor(uint64_t address, int64_t offset, llvm::ArrayRef<int64_t> sizes,
                 llvm::ArrayRef<int64_t> strides);
/// The offset, sizes and strides in a descriptor, with no buffer.
View figuresOf(llvm::ArrayRef<Cell> descriptor);
/// `source`, seen through another view of the same elements.
Datum withView(const Datum &source, const View &view);
/// Undefined behaviour unless `type` allows these sizes.
void requireShape(mlir::Type type, llvm::ArrayRef<int64_t> sizes);

} // namespace tilescope::reference
