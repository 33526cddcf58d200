#include "core/engine/reference/Boundary.h"

#include "mlir/Dialect/LLVMIR/LLVMTypes.h"

using namespace mlir;

namespace tilescope::reference {
namespace {

void addLeaves(Machine &machine, Type type, std::vector<Leaf> &leaves) {
  if (auto record = dyn_cast<LLVM::LLVMStructType>(type)) {
    for (Type member : record.getBody())
      addLeaves(machine, member, leaves);
  } else if (isa<UnrankedMemRefType, UnrankedTensorType>(type)) {
    leaves.insert(leaves.end(), {{false, 8}, {true, 8}});
  } else if (isa<MemRefType, RankedTensorType>(type)) {
    leaves.push_back({true, 16});
    leaves.push_back({false, 8 * static_cast<size_t>(machine.cellCount(type) - 2)});
  } else {
    leaves.push_back({isa<LLVM::LLVMPointerType>(type),
                      NumberType::of(type).bytes() * static_cast<size_t>(machine.cellCount(type))});
  }
}

std::vector<Leaf> leavesOf(Machine &machine, TypeRange types) {
  std::vector<Leaf> leaves;
  for (Type type : types)
    addLeaves(machine, type, leaves);
  return leaves;
}

} // namespace

NumberType numberTypeOf(ElementType type) {
  if (isFloat(type))
    return NumberType(floatSemantics(type));
  return NumberType(type == ElementType::I1 ? 1 : 8 * byteSize(type));
}

ElementType elementTypeOf(NumberType type) {
  auto each = ElementType::I1;
  while (numberTypeOf(each) != type && each != ElementType::F64)
    each = static_cast<ElementType>(static_cast<int>(each) + 1);
  return each;
}

Cells cellsOf(const Tensor &tensor) {
  NumberType type = numberTypeOf(tensor.type);
  Cells cells(tensor.size());
  for (auto [offset, cell] : llvm::enumerate(cells))
    cell.bits = type.decode(tensor.bitsAt(offset));
  return cells;
}

Boundary::Boundary(Machine &machine, ArrayRef<Parameter> arguments, ArrayRef<Parameter> results,
                   TypeRange passed, TypeRange returned)
    : machine(&machine) {
  std::optional<Convention> found =
      findConvention(arguments, results, leavesOf(machine, passed), leavesOf(machine, returned));
  // Floats of eight bits become integers in LLVM's dialect.
  auto changesType = [&](const Parameter &each) {
    return isFloat(each.type) && byteSize(each.type) == 1 &&
           llvm::any_of(llvm::concat<Type>(passed, returned), LLVM::isCompatibleType);
  };
  if (!found || llvm::any_of(llvm::concat<const Parameter>(arguments, results), changesType))
    unsupported("has arguments or results that no longer match the input's");
  convention = *found;
}

Cells Boundary::give(const Parameter &parameter, const Tensor &contents, bool gaps) {
  machine->charge(12 * contents.size());
  Cells cells = cellsOf(contents);
  if (!parameter.inMemory())
    return cells;
  NumberType type = numberTypeOf(parameter.type);
  Placement placement = placementOf(parameter, contents.shape, gaps);
  std::shared_ptr<Buffer> buffer = machine->make(type, placement.length);
  Cell fresh = machine->garbage(type);
  for (Cell &cell : buffer->cells)
    cell.state = State::Foreign;
  const Cell *next = cells.data();
  forEachIndex(contents.shape, [&](ArrayRef<int64_t> index) {
    buffer->cells[placement.offset + offsetOf(index, placement.strides)] =
        cells.empty() ? fresh : *next++;
  });
  buffer->hasGaps = placement.length != elementCount(contents.shape);
  buffer->name = parameter.name;
  buffer->readOnly = parameter.readOnly;
  uint64_t address = machine->place(std::move(buffer), Buffer::Argument);
  Cells ranked = descriptor(address, placement.offset, contents.shape, placement.strides);
  if (parameter.unranked)
    return machine->unrankedOf(ranked);
  return convention.barePointers ? Cells{{address}} : ranked;
}

View Boundary::take(const Parameter &parameter, ArrayRef<Cell> &cells) {
  auto front = [&](size_t count) {
    return std::exchange(cells, cells.drop_front(count)).take_front(count);
  };
  NumberType type = numberTypeOf(parameter.type);
  ArrayRef<int64_t> shape = parameter.shape;
  if (!parameter.inMemory()) {
    Datum copy = machine->tensorOf(type, shape, front(llvm::product_of(shape)));
    machine->place(copy.storage, Buffer::Tensor);
    return {copy.storage.get(), 0, Extents(shape), denseStrides(shape)};
  }
  if (parameter.unranked)
    return machine->viewOfDescriptor(machine->descriptorOf({Cells(front(2))}, true), type);
  if (convention.barePointers)
    return machine->viewOfDescriptor(
        descriptor(machine->decisive(front(1)[0]), 0, shape, denseStrides(shape)), type);
  return machine->viewOfDescriptor(front(3 + 2 * shape.size()), type);
}

NamedTensor Boundary::contentsOf(const View &view, const Parameter &parameter) {
  const Options &options = machine->options;
  bool wide = isFloat(parameter.type) && options.arithmetic != Arithmetic::Rounded;
  ElementType element = wide ? ElementType::F64 : parameter.type;
  NumberType type = numberTypeOf(element);
  if (llvm::any_of(view.sizes, [](int64_t size) { return size < 0; }))
    undefined("gives {0} the sizes {1}", parameter.name, extentsText(view.sizes));
  Cells cells = machine->read(view);
  machine->charge(10 * cells.size());
  NamedTensor result{parameter.name,
                     Tensor::zeros(element, {view.sizes.begin(), view.sizes.end()})};
  size_t width = byteSize(element);
  for (auto [offset, cell] : llvm::enumerate(cells)) {
    uint64_t stored = type.encode(cell.bits);
    std::memcpy(&result.tensor.bytes[offset * width], &stored, width);
    result.certainties.push_back(certaintyOf(cell));
    if (options.margins)
      result.margins.push_back(cell.margin);
  }
  if (options.writers)
    forEachIndex(view.sizes, [&](ArrayRef<int64_t> index) {
      const std::vector<Operation *> &writers = view.buffer->writers;
      machine->charge(10);
      result.writers.push_back(machine->numberOfWriter(
          writers.empty() ? nullptr : writers[view.offset + offsetOf(index, view.strides)]));
    });
  return result;
}

Cells Boundary::flatten(ArrayRef<Datum *> values, TypeRange types) {
  Cells cells;
  for (auto [value, type] : llvm::zip(values, types)) {
    if (!isa<TensorType>(type)) {
      cells.append(value->cells);
      continue;
    }
    View view = machine->view(*value, type);
    Cells ranked = descriptor(machine->place(value->storage, Buffer::Tensor), view.offset,
                              view.sizes, view.strides);
    cells.append(isa<UnrankedTensorType>(type) ? machine->unrankedOf(ranked) : ranked);
  }
  return cells;
}

void Boundary::unflatten(ArrayRef<Cell> cells, ArrayRef<Datum *> values, TypeRange types) {
  for (auto [value, type] : llvm::zip(values, types)) {
    size_t count = machine->cellCount(type);
    if (count > cells.size())
      unsupported("has arguments or results that no longer match the input's");
    *value = {Cells(std::exchange(cells, cells.drop_front(count)).take_front(count))};
    if (isa<TensorType>(type))
      *value = machine->tensorCopyOf(machine->viewOfDescriptor(
          machine->descriptorOf(*value, isa<UnrankedTensorType>(type)), NumberType::of(type)));
  }
}

} // namespace tilescope::reference
