// How the machine reads types, constants, flags, memrefs and tensors.
#include "core/engine/reference/Machine.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Support/DebugStringHelper.h"

using namespace mlir;

namespace tilescope::reference {

void Machine::noteDoubt(State state) {
  if (state >= State::Undefined)
    undefined("depends on {0}", state == State::Undefined ? "an undefined value" : "poison");
  facts.fragile = true;
}

Extents Machine::decisive(ArrayRef<Datum *> values) {
  Extents result;
  for (Datum *datum : values)
    result.push_back(decisive(datum->cells.front()));
  return result;
}

Extents Machine::mixed(ArrayRef<int64_t> fixed, ValueRange dynamic) {
  Extents result(fixed);
  auto given = dynamic.begin();
  for (int64_t &each : result)
    if (ShapedType::isDynamic(each))
      each = decisive(*given++);
  return result;
}

Extents Machine::shapeOf(Type type) const {
  Extents shape;
  if (auto vector = dyn_cast<VectorType>(type))
    for (auto [extent, scalable] : llvm::zip(vector.getShape(), vector.getScalableDims()))
      shape.push_back(scalable ? extent * options.vscale : extent);
  return shape;
}

int64_t Machine::cellCount(Type type) const {
  if (auto array = dyn_cast<LLVM::LLVMArrayType>(type))
    return elementCount(
        {static_cast<int64_t>(std::min<uint64_t>(array.getNumElements(), INT64_MAX)),
         cellCount(array.getElementType())});
  if (auto record = dyn_cast<LLVM::LLVMStructType>(type))
    return elementCount(llvm::sum_of(
        llvm::map_range(record.getBody(), [&](Type each) { return cellCount(each); })));
  if (isa<FunctionType>(type) || type.getDialect().getNamespace() == "tosa")
    return 1;
  NumberType::of(type);
  auto shaped = dyn_cast<ShapedType>(type);
  if (!shaped || isa<VectorType>(type))
    return elementCount(shapeOf(type));
  auto tensor = dyn_cast<RankedTensorType>(type);
  bool sparse = tensor && tensor.getEncoding() &&
                tensor.getEncoding().getDialect().getNamespace() == "sparse_tensor";
  Type element = shaped.getElementType();
  if (sparse ||
      (isa<ShapedType>(element) && !(isa<BaseMemRefType>(type) && isa<VectorType>(element))))
    unsupported("uses the type {0}", debugString(type));
  return shaped.hasRank() ? 3 + 2 * shaped.getRank() : 2;
}

Cells Machine::cellsOf(Attribute value, Type type) {
  NumberType number = numberType(type);
  auto ofFloat = [&](const APFloat &real) {
    // LLVM's dialect may give a float in another type, or to an integer as its bits.
    if (!number.isFloat() || &real.getSemantics() == number.semantics)
      return Cell{number.decode(real.bitcastToAPInt().getZExtValue())};
    return Cell::ofReal(number.round(real.convertToDouble()));
  };
  auto ofInteger = [&](const APInt &whole) {
    return Cell{number.decode(whole.sextOrTrunc(64).getZExtValue())};
  };
  if (auto whole = dyn_cast<IntegerAttr>(value))
    return {ofInteger(whole.getValue())};
  if (auto real = dyn_cast<FloatAttr>(value))
    return {ofFloat(real.getValue())};

  if (isa<DenseIntOrFPElementsAttr, SparseElementsAttr>(value)) {
    auto elements = cast<ElementsAttr>(value);
    bool splat = isa<SplatElementsAttr>(value);
    int64_t count = splat && isa<VectorType, LLVM::LLVMArrayType>(type)
                        ? cellCount(type)
                        : elementCount(elements.getShapedType().getShape());
    chargeForCells(count);
    // A sparse attribute searches its entries for each element.
    auto sparse = dyn_cast<SparseElementsAttr>(value);
    charge(splat ? 0 : count * (30 + (sparse ? sparse.getIndices().size() : 0)));
    auto convert = [&](auto numbers, auto toCell) {
      if (splat && count > 0)
        return Cells(count, toCell(*numbers.begin()));
      return Cells(llvm::map_range(numbers, toCell));
    };
    return isa<FloatType>(elements.getElementType())
               ? convert(elements.getValues<APFloat>(), ofFloat)
               : convert(elements.getValues<APInt>(), ofInteger);
  }
  ArrayRef<char> bytes;
  auto resource = dyn_cast<DenseResourceElementsAttr>(value);
  if (auto text = dyn_cast<StringAttr>(value))
    bytes = {text.data(), text.size()};
  else if (resource && std::ssize(resource.getData()) == resource.size() * number.bytes())
    bytes = resource.getData();
  else
    unsupported("holds a constant of another kind");
  chargeForCells(bytes.size() / number.bytes());
  charge(2 * bytes.size());
  Cells cells;
  for (size_t at = 0; at < bytes.size(); at += number.bytes()) {
    uint64_t stored = 0;
    std::memcpy(&stored, &bytes[at], number.bytes());
    cells.push_back({number.decode(stored)});
  }
  return cells;
}

template <class Flags>
static void applyFastMath(Floats &rules, Flags flags) {
  rules.noNans = bitEnumContainsAll(flags, Flags::nnan);
  rules.noInfinities = bitEnumContainsAll(flags, Flags::ninf);
  rules.noSignedZeros = bitEnumContainsAll(flags, Flags::nsz);
  rules.anyOrder = bitEnumContainsAny(flags, Flags::reassoc | Flags::contract);
}

Floats Machine::floats(Operation *op, Type type) {
  Floats rules{numberType(type), options.arithmetic, options.margins};
  if (auto fast = dyn_cast<arith::ArithFastMathInterface>(op); fast && fast.getFastMathFlagsAttr())
    applyFastMath(rules, fast.getFastMathFlagsAttr().getValue());
  if (auto fast = dyn_cast<LLVM::FastmathFlagsInterface>(op); fast && fast.getFastmathAttr())
    applyFastMath(rules, fast.getFastmathAttr().getValue());
  auto structured = dyn_cast<linalg::LinalgOp>(op->getParentOp());
  bool reduces = (structured && structured.getNumReductionLoops() > 0) ||
                 isa<scf::ReduceOp>(op->getParentOp());
  rules.anyOrder |= reduces && !isa<CastOpInterface>(op);
  auto accumulates = [&](Value operand) {
    return !structured || llvm::is_contained(structured.getRegionOutputArgs(), operand);
  };
  rules.inProduct =
      reduces && isa<arith::MulFOp>(op) && llvm::any_of(op->getOperands(), accumulates);
  if (!isa<arith::ExtFOp, LLVM::FPExtOp, arith::CmpFOp, LLVM::FCmpOp>(op) && !rules.type.isScale())
    facts.coarsestRounding = std::max(facts.coarsestRounding, rules.type.unit);
  return rules;
}

Integers Machine::integers(Operation *op, Type type) {
  Integers rules{NumberType::of(type)};
  if (auto flags = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op)) {
    rules.noSignedWrap = flags.hasNoSignedWrap();
    rules.noUnsignedWrap = flags.hasNoUnsignedWrap();
  } else if (auto lowered = dyn_cast<LLVM::IntegerOverflowFlagsInterface>(op)) {
    rules.noSignedWrap = lowered.hasNoSignedWrap();
    rules.noUnsignedWrap = lowered.hasNoUnsignedWrap();
  }
  rules.exact = op->hasAttr("isExact");
  return rules;
}

Cells descriptor(uint64_t address, int64_t offset, ArrayRef<int64_t> sizes,
                 ArrayRef<int64_t> strides) {
  Cells cells;
  cells.reserve(3 + 2 * sizes.size());
  cells.append({{address}, {address}, Cell::ofInteger(offset)});
  for (ArrayRef<int64_t> figures : {sizes, strides})
    for (int64_t each : figures)
      cells.push_back(Cell::ofInteger(each));
  return cells;
}

Datum withView(const Datum &source, const View &view) {
  Datum result{descriptor(0, view.offset, view.sizes, view.strides), source.storage};
  std::copy_n(source.cells.begin(), 2, result.cells.begin());
  return result;
}

void requireShape(Type type, ArrayRef<int64_t> sizes) {
  auto shaped = cast<ShapedType>(type);
  auto allows = [](int64_t declared, int64_t size) {
    return size >= 0 && (ShapedType::isDynamic(declared) || declared == size);
  };
  if (!std::ranges::equal(shaped.hasRank() ? shaped.getShape() : sizes, sizes, allows))
    undefined("gives the shape {0} the type {1}", extentsText(sizes), debugString(type));
}

View figuresOf(ArrayRef<Cell> descriptor) {
  size_t rank = (descriptor.size() - 3) / 2;
  View view{nullptr, descriptor[2].integer()};
  for (size_t axis = 0; axis < rank; ++axis) {
    view.sizes.push_back(descriptor[3 + axis].integer());
    view.strides.push_back(descriptor[3 + rank + axis].integer());
  }
  return view;
}

View Machine::viewOfDescriptor(ArrayRef<Cell> descriptor, NumberType type) {
  View view = figuresOf(descriptor);
  auto [buffer, start] = locate(decisive(descriptor[1]), type);
  view.buffer = buffer;
  view.offset += start;
  return view;
}

const Machine::Elements &Machine::elementsOf(Type type) {
  std::unique_ptr<Elements> &known = elementsOfTypes[type];
  if (!known)
    known = std::make_unique<Elements>(
        Elements{NumberType::of(type), shapeOf(getElementTypeOrSelf(type))});
  return *known;
}

View Machine::view(const Datum &datum, Type type) {
  if (isa<TensorType>(type)) {
    if (!datum.storage)
      unsupported("uses a tensor that is poison");
    View view = figuresOf(datum.cells);
    view.buffer = datum.storage.get();
    return view;
  }
  const auto &[number, lanes] = elementsOf(type);
  bool unranked = isa<UnrankedMemRefType>(type);
  if (lanes.empty() && !unranked)
    return viewOfDescriptor(datum.cells, number);
  Cells ranked = descriptorOf(datum, unranked);
  for (size_t rank = (ranked.size() - 3) / 2, index = 2; index < ranked.size(); ++index)
    if (index == 2 || index >= 3 + rank)
      ranked[index].bits *= elementCount(lanes);
  View view = viewOfDescriptor(ranked, number);
  view.sizes.append(lanes);
  view.strides.append(denseStrides(lanes));
  return view;
}

Cells Machine::descriptorOf(const Datum &memref, bool unranked) {
  if (!unranked)
    return memref.cells;
  int64_t rank = decisive(memref.cells[0]);
  if (rank != elementCount(rank))
    undefined("uses a memref of rank {0}", rank);
  auto [buffer, start] = locate(decisive(memref.cells[1]), NumberType());
  return read(View{buffer, start, {3 + 2 * rank}, {1}});
}

Cells Machine::descriptorAt(uint64_t address) {
  auto [buffer, start] = locate(address, NumberType());
  return descriptorOf({read(View{buffer, start, {2}, {1}})}, true);
}

Cells Machine::unrankedOf(ArrayRef<Cell> descriptor) {
  std::shared_ptr<Buffer> buffer = make(NumberType(), descriptor.size());
  llvm::copy(descriptor, buffer->cells.begin());
  return {Cell::ofInteger((descriptor.size() - 3) / 2), Cell{place(buffer, Buffer::Heap)}};
}

Datum Machine::tensorOf(NumberType type, ArrayRef<int64_t> shape, ArrayRef<Cell> cells) {
  if (llvm::any_of(shape, [](int64_t extent) { return extent < 0; }))
    undefined("asks for a negative size");
  Datum tensor{descriptor(0, 0, shape, denseStrides(shape)), make(type, elementCount(shape))};
  write(*tensor.storage, 0, 1, cells.size(), cells.data());
  return tensor;
}

Datum Machine::tensorCopyOf(const View &view) {
  Datum tensor = tensorOf(view.buffer->type, view.sizes);
  copy(view, {tensor.storage.get(), 0, view.sizes, denseStrides(view.sizes)});
  return tensor;
}

View Machine::updatable(Operand source, Type type, Datum &result) {
  View old = view(*source.datum, type);
  result.storage.reset();
  if (source.last && source.datum->storage.use_count() == 1 && old.isDense())
    result = {source.datum->cells, std::move(source.datum->storage)};
  else
    result = tensorCopyOf(old);
  return view(result, type);
}

} // namespace tilescope::reference
