#include "core/engine/reduce/Specimen.h"

#include "core/engine/Loading.h"
#include "core/engine/PrintedModule.h"
#include "core/engine/SourceNames.h"
#include "core/engine/execute/Entry.h"

#include "llvm/ADT/StringExtras.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace tilescope {

Specimen Specimen::clone() const {
  Specimen copy{copyExactly(*module), names, passes, generic};
  copy.adopt(failing);
  return copy;
}

std::string Specimen::textWith(llvm::StringRef ops) const {
  std::string printed = names
                            ? PrintedModule(*module, *names).standaloneText()
                            : printIr(*module, mlir::OpPrintingFlags().printGenericOpForm(generic));
  // The parser puts ops that stand alone into a module of its own, unless they are one module.
  auto top = module.get().getOps();
  bool holdsOneModule = llvm::hasSingleElement(top) && mlir::isa<mlir::ModuleOp>(*top.begin());
  std::string text;
  bool unwrapped = false, ended = false;
  for (llvm::StringRef line : llvm::split(llvm::StringRef(printed).rtrim(), '\n')) {
    if (!ended && line == "module {" && !holdsOneModule) {
      unwrapped = true;
      continue;
    }
    if (!ended && line.starts_with("}")) {
      ended = true;
      for (llvm::StringRef added : llvm::split(ops.rtrim(), '\n'))
        if (!ops.empty())
          text += (unwrapped || added.empty() ? "" : "  ") + added.str() + "\n";
      if (std::exchange(unwrapped, false))
        continue;
    }
    text += line.substr(unwrapped && line.starts_with("  ") ? 2 : 0).str() + "\n";
  }
  return text;
}

std::string Specimen::textWithLocations() const {
  return printIr(*module, mlir::OpPrintingFlags().printGenericOpForm().enableDebugInfo());
}

std::vector<std::string> Specimen::namesOf(mlir::ValueRange values) const {
  SourceNames none;
  PrintedModule printed(*module, names ? *names : none);
  std::vector<std::string> found;
  for (mlir::Value value : values)
    found.push_back(printed.nameOf(value));
  return found;
}

void Specimen::adopt(std::optional<FailingData> data) {
  failing = std::move(data);
  arguments.clear();
  if (mlir::FunctionOpInterface entry = failing ? findFunction(*module, failing->entry) : nullptr)
    llvm::append_range(arguments, entry.getArguments());
}

static Tensor smallNumbers(ElementType type, std::vector<int64_t> shape) {
  Tensor tensor = Tensor::zeros(type, std::move(shape));
  for (int64_t offset = 0; offset < tensor.size(); ++offset)
    tensor.set(offset, static_cast<double>(1 + offset % 7));
  return tensor;
}

void Specimen::refitData(const Target &target) {
  mlir::FunctionOpInterface entry = failing ? findFunction(*module, failing->entry) : nullptr;
  std::optional<Signature> signature =
      entry ? llvm::expectedToOptional(readSignature(*module, failing->entry, target))
            : std::nullopt;
  if (!signature || signature->arguments.size() != entry.getArgumentTypes().size())
    return adopt(std::nullopt);

  FailingData fitted = *failing;
  fitted.data.inputs.clear();
  for (auto [parameter, value] : llvm::zip(signature->arguments, entry.getArguments())) {
    size_t former = llvm::find(arguments, value) - arguments.begin();
    const Tensor *known =
        former < failing->data.inputs.size() ? &failing->data.inputs[former] : nullptr;
    std::vector<int64_t> shape = parameter.unranked && known ? known->shape : parameter.shape;
    for (auto [axis, extent] : llvm::enumerate(shape))
      if (extent < 0)
        extent = known && known->shape.size() == shape.size() ? known->shape[axis] : 3;
    bool carries = known && known->type == parameter.type && known->size() > 0;
    fitted.data.inputs.push_back(carries ? cropped(*known, shape)
                                         : smallNumbers(parameter.type, shape));
  }
  if (fitted.data.inputs.size() != failing->data.inputs.size())
    fitted.data.shared.reset();
  adopt(std::move(fitted));
}

std::vector<int64_t> cornerOf(llvm::ArrayRef<int64_t> shape, llvm::ArrayRef<int64_t> part) {
  std::vector<int64_t> offsets(llvm::product_of(part));
  llvm::SmallVector<int64_t> strides = mlir::computeStrides(shape);
  llvm::SmallVector<int64_t> partStrides = mlir::computeStrides(part);
  for (auto [index, offset] : llvm::enumerate(offsets)) {
    auto place = static_cast<int64_t>(index);
    if (shape.size() != part.size()) {
      offset = place % llvm::product_of(shape);
      continue;
    }
    for (size_t axis = 0; axis < shape.size(); ++axis)
      offset += place / partStrides[axis] % part[axis] % shape[axis] * strides[axis];
  }
  return offsets;
}

Tensor cropped(const Tensor &tensor, std::vector<int64_t> shape) {
  if (shape == tensor.shape)
    return tensor;
  Tensor part = Tensor::zeros(tensor.type, std::move(shape));
  for (auto [index, offset] : llvm::enumerate(cornerOf(tensor.shape, part.shape)))
    part.setBits(static_cast<int64_t>(index), tensor.bitsAt(offset));
  return part;
}

} // namespace tilescope
