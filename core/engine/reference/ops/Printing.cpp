// `vector.print`, and the functions of MLIR's runner utilities that print.
#include "core/engine/reference/Meanings.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Format.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tilescope::reference {
namespace {

void printNumber(Machine &machine, Cell cell, NumberType type, bool isSigned) {
  machine.charge(300);
  machine.facts.numbers.push_back(
      {machine.printed.size(), type.isFloat(), certaintyOf(cell), cell.margin});
  if (type.isFloat())
    machine.printed += formatText("{0}", llvm::format("%g", cell.real()));
  else
    machine.printed +=
        isSigned ? std::to_string(cell.integer()) : std::to_string(type.asUnsigned(cell.bits));
}

/// How nested lists are set out.
struct Brackets {
  StringRef open, close;
  /// Whether each list but the first in another starts a line.
  bool breaksLines;
};

void printNested(Machine &machine, ArrayRef<Cell> cells, ArrayRef<int64_t> shape, Brackets brackets,
                 function_ref<void(Cell)> print) {
  if (shape.empty())
    return print(cells.front());
  machine.charge(20);
  machine.printed += brackets.open;
  for (int64_t index = 0, size = elementCount(shape.drop_front()); index < shape[0]; ++index) {
    if (index > 0)
      machine.printed += brackets.breaksLines && shape.size() > 1 ? ", \n" : ", ";
    printNested(machine, cells.slice(index * size, size), shape.drop_front(), brackets, print);
  }
  machine.printed += brackets.close;
}

std::optional<StringRef> punctuation(StringRef name) {
  return llvm::StringSwitch<std::optional<StringRef>>(name.lower())
      .Case("newline", "\n")
      .Case("comma", ", ")
      .Case("open", "( ")
      .Case("close", " )")
      .Default(std::nullopt);
}

void print(Machine &machine, vector::PrintOp op) {
  if (op.getStringLiteral()) {
    StringRef text = llvm::cast<StringAttr>(*op.getStringLiteral()).getValue();
    machine.charge(text.size());
    machine.printed += text;
    return;
  }
  if (Value source = op.getSource()) {
    Type element = getElementTypeOrSelf(source);
    bool isSigned = !element.isIndex() && !element.isUnsignedInteger() && !element.isInteger(1);
    Extents shape = machine.shapeOf(source.getType());
    if (shape.empty() && isa<VectorType>(source.getType()))
      shape = {1};
    // The only lowering of such a vector, ArmSME's, prints each row as a vector of its own.
    auto vector = dyn_cast<VectorType>(source.getType());
    bool byRows = shape.size() > 1 && vector.getScalableDims().front();
    ArrayRef<int64_t> part = ArrayRef(shape).drop_front(byRows);
    for (ArrayRef<Cell> rest = machine.at(source).cells; !rest.empty();) {
      printNested(machine, rest, part, {"( ", " )", false}, [&](Cell cell) {
        printNumber(machine, cell, machine.numberType(element), isSigned);
      });
      rest = rest.drop_front(elementCount(part));
      if (!rest.empty())
        machine.printed += punctuation(stringifyEnum(op.getPunctuation())).value_or("");
    }
  }
  machine.printed += punctuation(stringifyEnum(op.getPunctuation())).value_or("");
}

std::optional<NumberType> printedType(StringRef suffix) {
  return llvm::StringSwitch<std::optional<NumberType>>(suffix)
      .Case("F16", NumberType(APFloat::IEEEhalf()))
      .Case("BF16", NumberType(APFloat::BFloat()))
      .Case("F32", NumberType(APFloat::IEEEsingle()))
      .Case("F64", NumberType(APFloat::IEEEdouble()))
      .Case("I16", NumberType(16))
      .Case("I32", NumberType(32))
      .Cases({"I64", "U64", "Ind"}, NumberType(64))
      .Default(std::nullopt);
}

/// The memref or the tensor that a printing function is given, in any of the forms that it takes.
View printedView(Machine &machine, Operation *call, NumberType type) {
  Value first = call->getOperand(0);
  if (isa<BaseMemRefType, TensorType>(first.getType()))
    return machine.view(first);
  if (call->getNumOperands() == 1)
    return machine.viewOfUnrankedAt(machine.decisive(first), type);
  Datum unranked{{machine.at(first).cells.front(), machine.at(call->getOperand(1)).cells.front()}};
  return machine.viewOfDescriptor(machine.descriptorOf(unranked, true), type);
}

void printMemRef(Machine &machine, const View &view, bool isSigned) {
  auto list = [](ArrayRef<int64_t> values) {
    return llvm::make_range(values.begin(), values.end());
  };
  machine.charge(1000);
  machine.printed += formatText(
      "Unranked Memref base@ = 0x0 rank = {0} offset = {1} sizes = [{2}] strides = [{3}] data = \n",
      view.sizes.size(), view.offset, list(view.sizes), list(view.strides));
  printNested(machine, machine.read(view), view.sizes.empty() ? Extents{1} : view.sizes,
              {"[", "]", true},
              [&](Cell cell) { printNumber(machine, cell, view.buffer->type, isSigned); });
  machine.printed += '\n';
}

void printString(Machine &machine, uint64_t address) {
  auto [buffer, offset] = machine.locate(address, NumberType(8));
  while (int64_t byte = machine.decisive(machine.read(*buffer, offset++)))
    machine.printed += static_cast<char>(byte);
}

} // namespace

Action printingCall(Machine &machine, Operation *call, StringRef name) {
  auto isEmpty = [&](Type type) { return machine.cellCount(type) == 0; };
  if (!name.consume_front("print") || call->getNumResults() > 0 ||
      llvm::any_of(call->getOperandTypes(), isEmpty))
    return nullptr;
  if (std::optional<StringRef> text = punctuation(name))
    return [&machine, text] { machine.printed += *text; };
  if (call->getNumOperands() == 0)
    return nullptr;
  if (name == "String")
    return [&machine, call] { printString(machine, machine.decisive(call->getOperand(0))); };
  bool ofMemRef = name.consume_front("Memref");
  std::optional<NumberType> type = printedType(name);
  bool isSigned = name != "U64" && name != "Ind";
  if (!type)
    return nullptr;
  if (ofMemRef)
    return [&machine, call, type, isSigned] {
      printMemRef(machine, printedView(machine, call, *type), isSigned);
    };
  // A float of 16 bits comes as an integer.
  return [&machine, type, isSigned, given = NumberType::of(call->getOperand(0).getType()),
          &in = machine.at(call->getOperand(0)).cells] {
    Cell cell = given == *type ? in[0] : reinterpret(in, given, given.width, *type, type->width)[0];
    printNumber(machine, cell, *type, isSigned);
  };
}

void addPrinting(Meanings &meanings) { meanings.add(print); }

} // namespace tilescope::reference
