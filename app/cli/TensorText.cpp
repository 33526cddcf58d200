#include "app/cli/TensorText.h"

#include "app/cli/Terminal.h"
#include "viz/results/TensorRows.h"

namespace tilescope {

void printTensor(const NamedTensor &value) {
  const Tensor &tensor = value.tensor;
  llvm::outs() << tinted(Tint::Bold, value.name + ": " + tensor.typeText())
               << (tensor.shape.empty() ? " = " : " =\n");
  viz::printRows(llvm::outs(), tensor);
  llvm::outs() << '\n';
}

} // namespace tilescope
