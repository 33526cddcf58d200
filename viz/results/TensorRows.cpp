#include "viz/results/TensorRows.h"

namespace tilescope::viz {

static void printFrom(llvm::raw_ostream &out, const Tensor &tensor, size_t axis, int64_t offset) {
  constexpr int64_t printedWhole = 4096, edge = 3;
  if (axis == tensor.shape.size()) {
    out << tensor.textAt(offset);
    return;
  }
  int64_t extent = tensor.shape[axis];
  std::string separator =
      axis + 1 == tensor.shape.size() ? ", " : ",\n" + std::string(axis + 1, ' ');
  out << '[';
  for (int64_t index = 0; index < extent; ++index) {
    if (index > 0)
      out << separator;
    if (tensor.size() > printedWhole && index == edge && extent > 2 * edge + 1) {
      out << "..." << separator;
      index = extent - edge;
    }
    printFrom(out, tensor, axis + 1, offset * extent + index);
  }
  out << ']';
}

void printRows(llvm::raw_ostream &out, const Tensor &tensor) {
  if (tensor.size() == 0)
    out << "[]";
  else
    printFrom(out, tensor, 0, 0);
}

} // namespace tilescope::viz
