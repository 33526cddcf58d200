#include "app/cli/TensorText.h"

#include "app/cli/Terminal.h"

namespace tilescope {

static void printRows(const Tensor &tensor, size_t axis, int64_t offset) {
  constexpr int64_t printedWhole = 4096, edge = 3;
  if (axis == tensor.shape.size()) {
    llvm::outs() << tensor.textAt(offset);
    return;
  }
  int64_t extent = tensor.shape[axis];
  std::string separator =
      axis + 1 == tensor.shape.size() ? ", " : ",\n" + std::string(axis + 1, ' ');
  llvm::outs() << '[';
  for (int64_t index = 0; index < extent; ++index) {
    if (index > 0)
      llvm::outs() << separator;
    if (tensor.size() > printedWhole && index == edge && extent > 2 * edge + 1) {
      llvm::outs() << "..." << separator;
      index = extent - edge;
    }
    printRows(tensor, axis + 1, offset * extent + index);
  }
  llvm::outs() << ']';
}

void printTensor(const NamedTensor &value) {
  const Tensor &tensor = value.tensor;
  llvm::outs() << tinted(Tint::Bold, value.name + ": " + tensor.typeText())
               << (tensor.shape.empty() ? " = " : " =\n");
  if (tensor.size() == 0)
    llvm::outs() << "[]";
  else
    printRows(tensor, 0, 0);
  llvm::outs() << '\n';
}

} // namespace tilescope
