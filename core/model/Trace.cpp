#include "core/model/Trace.h"

#include <array>

namespace tilescope {

llvm::StringRef statusName(StepStatus status) {
  static constexpr std::array names{"pending", "ok",        "failed", "crashed",
                                    "timeout", "cancelled", "skipped"};
  return names[static_cast<size_t>(status)];
}

uint32_t Trace::lastGoodStep() const {
  for (size_t index = steps.size(); index-- > 0;)
    if (steps[index].status == StepStatus::Ok && steps[index].ir)
      return index;
  return 0;
}

} // namespace tilescope
