#include "core/engine/reduce/Driver.h"

#include "core/engine/execute/Entry.h"
#include "core/numerics/Calling.h"

#include "llvm/Support/Regex.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"

#include <cmath>
#include <set>

using namespace mlir;

namespace tilescope {
namespace {

/// Outputs with more elements than this have only their wrong ones printed.
constexpr size_t mostPrinted = 8;

TypedAttr elementOf(const Tensor &tensor, int64_t offset, Type element) {
  unsigned width = element.isIndex() ? 64 : element.getIntOrFloatBitWidth();
  APInt bits = APInt(64, tensor.bitsAt(offset)).zextOrTrunc(width);
  if (auto real = dyn_cast<FloatType>(element))
    return FloatAttr::get(real, APFloat(real.getFloatSemantics(), bits));
  return IntegerAttr::get(element, bits);
}

DenseElementsAttr contentsOf(const Tensor &tensor, ShapedType type) {
  SmallVector<Attribute> values;
  for (int64_t offset = 0; offset < tensor.size(); ++offset)
    values.push_back(elementOf(tensor, offset, type.getElementType()));
  return DenseElementsAttr::get(type, values);
}

/// As the runner's `printF32` and `printF64` write it.
std::string printedFloat(double value) { return formatText("{0}", llvm::format("%g", value)); }

/// Sums and products of such numbers are exact in any order.
bool isRound(double value) {
  return std::abs(value) < 1024 && 16 * value == std::trunc(16 * value);
}

/// One of a call's outputs, as `main` knows it.
struct Output {
  std::string value;
  Type type;
};

class MainWriter {
public:
  MainWriter(FunctionOpInterface entry, const Signature &signature, const Witness &witness)
      : entry(entry), signature(signature), witness(witness) {}

  void expectPrinted(StringRef printed) {
    static const llvm::Regex address("0x[0-9a-f]+");
    for (StringRef rest = printed; !rest.empty();) {
      StringRef line;
      std::tie(line, rest) = rest.split('\n');
      std::string pattern = line.rtrim().str();
      for (StringRef special : {"{{", "[["})
        pattern = llvm::join(llvm::split(pattern, special), "\x01" + special.take_front().str());
      pattern = llvm::join(llvm::split(pattern, "\x01{"), "{{[{][{]}}");
      pattern = llvm::join(llvm::split(pattern, "\x01["), "{{[[][[]}}");
      while (address.match(pattern))
        pattern = address.sub("{{.*}}", pattern);
      expect(pattern, line.str());
    }
  }

  /// The values that `main` makes for itself have a `.` in their names, so that none is one of
  /// `names`.
  llvm::Error call(std::vector<std::string> names) {
    const DataSet &data = witness.failing.data;
    for (auto [index, name] : llvm::enumerate(names))
      if (StringRef(name).find_first_of(".#") != StringRef::npos || llvm::isDigit(name[1]))
        name = formatText("%input.{0}", index);
    for (auto [index, type] : llvm::enumerate(entry.getArgumentTypes())) {
      bool isSecondName = data.shared && data.shared->second == index;
      if (isSecondName)
        names[index] = names[data.shared->first];
      outputs[signature.arguments[index].name] = {names[index], type};
      if (!isSecondName)
        if (llvm::Error error = giveArgument(index, names[index], type))
          return error;
    }
    for (uint32_t made = 1; made <= data.calls; ++made) {
      std::vector<std::string> results;
      for (auto [index, type] : llvm::enumerate(entry.getResultTypes())) {
        results.push_back(formatText(made < data.calls ? "%first.{0}" : "%result.{0}", index));
        outputs[signature.results[index].name] = {results.back(), type};
      }
      add(formatText(
          "{0}{1}{2}.call {3}({4}) : {5}", llvm::join(results, ", "), results.empty() ? "" : " = ",
          entry->getName().getDialectNamespace(), SymbolRefAttr::get(entry),
          llvm::join(names, ", "),
          FunctionType::get(entry.getContext(), entry.getArgumentTypes(), entry.getResultTypes())));
    }
    return llvm::Error::success();
  }

  llvm::Error printOutputs() {
    size_t total = 0;
    for (const NamedTensor &output : witness.expected.outputs)
      total += output.tensor.size();
    size_t room = mostPrinted;
    for (auto [index, output] : llvm::enumerate(witness.expected.outputs)) {
      const std::vector<Comparison> &all = witness.verdict.comparisons;
      const Comparison *comparison = index < all.size() ? &all[index] : nullptr;
      for (int64_t offset = 0; offset < output.tensor.size() && room > 0; ++offset) {
        Certainty certainty =
            output.certainties.empty() ? Certainty::Sure : output.certainties[offset];
        bool isRight = comparison && !comparison->elements.empty() &&
                       comparison->elements[offset] != ElementVerdict::Wrong;
        bool isInput = index >= signature.results.size();
        if (certainty > Certainty::EitherZero || (isRight && (total > mostPrinted || isInput)))
          continue;
        if (llvm::Error error = printElement(output, offset, comparison))
          return error;
        --room;
      }
    }
    return llvm::Error::success();
  }

  Driver finish(bool withMain) const {
    if (!withMain)
      return {"\n" + llvm::join(llvm::split(body, "  //"), "//"), expected};
    return {"\n" + globals + "func.func @main() {\n" + body + "  return\n}\n", expected};
  }

private:
  void add(const std::string &line) { body += "  " + line + "\n"; }

  void expect(const std::string &pattern, const std::string &shown) {
    const char *directive = expected.empty()  ? "CHECK"
                            : pattern.empty() ? "CHECK-EMPTY"
                                              : "CHECK-NEXT";
    if (!expected.empty() || !pattern.empty())
      add(formatText("// {0}: {1}", directive, pattern));
    expected += shown + "\n";
  }

  std::string indexNamed(int64_t number) {
    if (indices.insert(number).second)
      add(formatText("%at.{0} = arith.constant {0} : index", number));
    return formatText("%at.{0}", number);
  }

  /// A buffer is a global that holds the data, seen as `type`.
  void giveBuffer(size_t index, const std::string &name, BaseMemRefType type) {
    const Tensor &data = witness.failing.data.inputs[index];
    Type element = type.getElementType();
    auto ranked = dyn_cast<MemRefType>(type);
    bool isStrided = ranked && !ranked.getLayout().isIdentity();
    Tensor stored = data;
    Placement place =
        placementOf(signature.arguments[index], data.shape, witness.failing.data.gaps);
    if (isStrided) {
      stored = Tensor::zeros(data.type, {place.length});
      for (int64_t offset = 0; offset < data.size(); ++offset) {
        std::vector<int64_t> at = data.indicesOf(offset);
        stored.setBits(
            std::inner_product(at.begin(), at.end(), place.strides.begin(), place.offset),
            data.bitsAt(offset));
      }
    }
    auto whole = MemRefType::get(stored.shape, element, AffineMap(), type.getMemorySpace());
    std::string contents =
        formatText("{0}", contentsOf(stored, RankedTensorType::get(stored.shape, element)));
    globals += formatText("memref.global \"private\" @data{0} : {1} = {2}\n", index, whole,
                          StringRef(contents).rsplit(" : ").first);
    std::string buffer = whole == type ? name : name + ".data";
    add(formatText("{0} = memref.get_global @data{1} : {2}", buffer, index, whole));
    if (isStrided) {
      auto layout = StridedLayoutAttr::get(type.getContext(), place.offset, place.strides);
      auto view = MemRefType::get(data.shape, element, layout, type.getMemorySpace());
      std::string viewName = view == type ? name : name + ".view";
      add(formatText("{0} = memref.reinterpret_cast {1} to offset: [{2}], sizes: [{3:$[, ]}], "
                     "strides: [{4:$[, ]}] : {5} to {6}",
                     viewName, buffer, place.offset,
                     llvm::make_range(data.shape.begin(), data.shape.end()),
                     llvm::make_range(place.strides.begin(), place.strides.end()), whole, view));
      std::tie(buffer, whole) = std::pair(viewName, view);
    }
    if (whole != type)
      add(formatText("{0} = memref.cast {1} : {2} to {3}", name, buffer, whole, type));
  }

  llvm::Error giveArgument(size_t index, const std::string &name, Type type) {
    const Tensor &data = witness.failing.data.inputs[index];
    auto vector = dyn_cast<VectorType>(type);
    if (auto buffer = dyn_cast<BaseMemRefType>(type)) {
      giveBuffer(index, name, buffer);
    } else if (auto tensor = dyn_cast<TensorType>(type)) {
      RankedTensorType fixed = tensor.clone(data.shape);
      std::string constant = fixed == type ? name : name + ".data";
      add(formatText("{0} = arith.constant {1}", constant, contentsOf(data, fixed)));
      if (fixed != type)
        add(formatText("{0} = tensor.cast {1} : {2} to {3}", name, constant, fixed, type));
    } else if (vector && !vector.isScalable()) {
      add(formatText("{0} = arith.constant {1}", name, contentsOf(data, vector)));
    } else if (type.isIntOrIndexOrFloat()) {
      add(formatText("{0} = arith.constant {1}", name, elementOf(data, 0, type)));
    } else {
      return makeError("no constant can hold {0}", type);
    }
    return llvm::Error::success();
  }

  llvm::Expected<Output> outputNamed(const std::string &name) {
    if (auto known = outputs.find(name); known != outputs.end())
      return known->second;
    auto global = SymbolTable::lookupNearestSymbolFrom<memref::GlobalOp>(
        entry, StringAttr::get(entry.getContext(), StringRef(name).drop_front()));
    if (!global)
      return makeError("a `main` cannot read {0}", name);
    Output output{formatText("%global.{0}", outputs.size()), global.getType()};
    add(formatText("{0} = memref.get_global {1} : {2}", output.value, SymbolRefAttr::get(global),
                   output.type));
    return outputs[name] = output;
  }

  /// Returns the name of the scalar.
  std::string readElement(Output output, ArrayRef<int64_t> at) {
    auto shaped = dyn_cast<ShapedType>(output.type);
    if (!shaped)
      return output.value;
    std::string name = formatText("%got.{0}", printedCount);
    std::vector<std::string> places;
    for (int64_t index : at)
      places.push_back(isa<VectorType>(shaped) ? std::to_string(index) : indexNamed(index));
    std::string element = formatText("{0}[{1}]", output.value, llvm::join(places, ", "));
    if (isa<VectorType>(shaped))
      add(formatText("{0} = vector.extract {1} : {2} from {3}", name, element,
                     shaped.getElementType(), shaped));
    else
      add(formatText("{0} = {1} {2} : {3}", name,
                     isa<TensorType>(shaped) ? "tensor.extract" : "memref.load", element, shaped));
    return name;
  }

  void printFloat(const std::string &got, Type type, double right, double margin, bool eitherZero,
                  std::optional<double> wrong) {
    std::string shown = std::isnan(right) ? "nan" : printedFloat(right);
    bool printsAlike =
        !std::isfinite(right) || isRound(right) ||
        (printedFloat(right - margin) == shown && printedFloat(right + margin) == shown);
    bool looksRight = wrong && printedFloat(*wrong) == shown;
    if (printsAlike && !looksRight) {
      bool anySign = std::isnan(right) || (right == 0 && eitherZero);
      expect(anySign ? "{{-?}}" + StringRef(shown).ltrim('-').str() : shown, shown);
      return add(formatText("vector.print {0} : {1}", got, type));
    }
    // Six digits cannot tell, so the program compares.
    size_t n = printedCount;
    add(formatText("%right.{0} = arith.constant {1}", n, FloatAttr::get(type, right)));
    add(formatText("%margin.{0} = arith.constant {1}", n, FloatAttr::get(type, margin)));
    add(formatText("%error.{0} = arith.subf {1}, %right.{0} : {2}", n, got, type));
    add(formatText("%size.{0} = math.absf %error.{0} : {1}", n, type));
    add(formatText("%near.{0} = arith.cmpf ole, %size.{0}, %margin.{0} : {1}", n, type));
    expect("{{.+}}", shown);
    add(formatText("vector.print {0} : {1}", got, type));
    expect("1", "1");
    add(formatText("vector.print %near.{0} : i1", n));
  }

  llvm::Error printElement(const NamedTensor &right, int64_t offset, const Comparison *comparison) {
    llvm::Expected<Output> output = outputNamed(right.name);
    if (!output)
      return output.takeError();
    std::vector<int64_t> at = right.tensor.indicesOf(offset);
    std::string got = readElement(*output, at);
    Type type = getElementTypeOrSelf(output->type);
    if (!isa<FloatType>(type)) {
      std::string shown = type.isIndex() ? std::to_string(right.tensor.bitsAt(offset))
                                         : formatText("{0}", right.tensor.textAt(offset));
      expect(shown, shown);
      add(formatText("vector.print {0} : {1}", got, type));
    } else {
      if (Type single = Float32Type::get(type.getContext()); type.getIntOrFloatBitWidth() < 32) {
        add(formatText("%wide.{0} = arith.extf {1} : {2} to f32", printedCount, got, type));
        std::tie(got, type) = std::pair(formatText("%wide.{0}", printedCount), single);
      }
      double value = right.tensor.at(offset), wrong = 0;
      Tolerance tolerance = comparison ? comparison->tolerance : Tolerance();
      double margin = tolerance.absolute + tolerance.relative * std::abs(value);
      if (tolerance.perElement && !right.margins.empty())
        margin = right.margins[offset];
      bool isFirstWrong = comparison && comparison->first && comparison->first->indices == at &&
                          llvm::to_float(comparison->first->actual, wrong);
      printFloat(got, type, value, margin,
                 !right.certainties.empty() && right.certainties[offset] == Certainty::EitherZero,
                 isFirstWrong ? std::optional(wrong) : std::nullopt);
    }
    ++printedCount;
    return llvm::Error::success();
  }

  FunctionOpInterface entry;
  const Signature &signature;
  const Witness &witness;
  std::string globals, body, expected;
  std::map<std::string, Output> outputs;
  std::set<int64_t> indices;
  size_t printedCount = 0;
};

} // namespace

llvm::Expected<Driver> makeDriver(const Specimen &specimen, const Witness &witness,
                                  const Target &target) {
  ModuleOp module = *specimen.module;
  constexpr int64_t mostElements = 1 << 16;
  int64_t elements = 0;
  for (const Tensor &input : witness.failing.data.inputs)
    elements += input.size();
  if (elements > mostElements)
    return makeError("its data has more than {0:N} elements", mostElements);
  llvm::Expected<Signature> signature = readSignature(module, witness.failing.entry, target);
  if (!signature)
    return signature.takeError();
  FunctionOpInterface entry = findFunction(module, signature->entry);
  if (!witness.signature.externals.empty())
    return makeError("nothing defines @{0}", witness.signature.externals.front().name);
  if (signature->launch)
    return makeError("a GPU kernel needs a GPU");
  if (!isa<func::FuncOp, LLVM::LLVMFuncOp>(entry) || entry->getParentOp() != module)
    return makeError("a `main` cannot call @{0}", signature->entry);

  MainWriter writer(entry, *signature, witness);
  writer.expectPrinted(witness.expected.printed);
  bool isOwnMain = signature->entry == "main" && witness.expected.outputs.empty() &&
                   signature->arguments.empty() && witness.failing.data.calls == 1;
  if (isOwnMain)
    return writer.finish(/*withMain=*/false);
  if (SymbolTable symbols(module); Operation *inTheWay = symbols.lookup("main"))
    std::ignore = symbols.rename(inTheWay, "under_test");
  if (llvm::Error error = writer.call(specimen.namesOf(entry.getArguments())))
    return error;
  if (llvm::Error error = writer.printOutputs())
    return error;
  return writer.finish(/*withMain=*/true);
}

} // namespace tilescope
