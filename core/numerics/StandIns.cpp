#include "core/numerics/StandIns.h"

#include "core/base/Error.h"

#include <random>

namespace tilescope {

CallLog::CallLog(llvm::ArrayRef<External> externals) {
  for (const External &external : externals) {
    std::vector<NamedTensor> &lists = given.emplace_back();
    for (auto [index, argument] : llvm::enumerate(external.arguments))
      lists.push_back({formatText("argument {0} of the calls to @{1}", index, external.name),
                       Tensor::zeros(argument.type, {0})});
  }
}

void CallLog::startCall(size_t external) { order.push_back(external); }

void CallLog::noteArgument(size_t index, const NamedTensor &contents) {
  NamedTensor &list = given[order.back()][index];
  list.tensor.type = contents.tensor.type;
  llvm::append_range(list.tensor.bytes, contents.tensor.bytes);
  list.tensor.shape = {list.tensor.size()};
  llvm::append_range(list.certainties, contents.certainties);
  llvm::append_range(list.margins, contents.margins);
  llvm::append_range(list.writers, contents.writers);
}

Tensor CallLog::invent(ElementType type, std::vector<int64_t> shape) {
  Tensor tensor = Tensor::zeros(type, std::move(shape));
  std::minstd_rand random(++invented * 7919);
  // Integers may become divisors, sizes or indices.
  unsigned choices = isFloat(type) ? 7 : 3;
  for (int64_t offset = 0; offset < tensor.size(); ++offset)
    tensor.set(offset, type == ElementType::I1 ? random() % 2 : 1 + random() % choices);
  return tensor;
}

std::vector<NamedTensor> CallLog::outputs() const {
  if (given.empty())
    return {};
  Tensor calls = Tensor::zeros(ElementType::I32, {static_cast<int64_t>(order.size())});
  for (auto [offset, external] : llvm::enumerate(order))
    calls.set(offset, external);
  std::vector<NamedTensor> all{{"the calls to external functions", std::move(calls)}};
  for (const std::vector<NamedTensor> &lists : given)
    llvm::append_range(all, lists);
  return all;
}

} // namespace tilescope
