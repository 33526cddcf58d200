// A function that no library defines gets a stand-in. It notes what it is given, overwrites its
// memref arguments, and returns numbers that depend only on how many calls came before.
#pragma once

#include "core/model/Execution.h"

namespace tilescope {

/// What `rtclock` returns in a check.
constexpr double standInSeconds = 1;

/// The calls to stand-ins in one run.
class CallLog {
public:
  explicit CallLog(llvm::ArrayRef<External> externals);

  void startCall(size_t external);
  /// Adds what the present call is given as its argument `index`.
  void noteArgument(size_t index, const NamedTensor &contents);
  /// The next buffer or result that the present call gives back.
  Tensor invent(ElementType type, std::vector<int64_t> shape);

  /// The order of the calls, then for each argument of each function all that it was given.
  std::vector<NamedTensor> outputs() const;

private:
  std::vector<std::vector<NamedTensor>> given;
  std::vector<size_t> order;
  uint32_t invented = 0;
};

} // namespace tilescope
