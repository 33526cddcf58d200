#include "core/model/Trace.h"

namespace tilescope {

llvm::StringRef statusName(StepStatus status) {
  static constexpr std::array names{"pending", "ok",        "failed", "crashed",
                                    "timeout", "cancelled", "skipped"};
  return names[static_cast<size_t>(status)];
}

StepStatus statusAfter(const Outcome &outcome) {
  return std::visit(llvm::makeVisitor([](const Finished &) { return StepStatus::Ok; },
                                      [](const Failed &) { return StepStatus::Failed; },
                                      [](const Crashed &) { return StepStatus::Crashed; },
                                      [](const TimedOut &) { return StepStatus::Timeout; },
                                      [](const Cancelled &) { return StepStatus::Cancelled; }),
                    outcome);
}

bool Step::failedAsExpected() const {
  auto errors = llvm::make_filter_range(
      diagnostics, [](const Diagnostic &each) { return each.severity == Severity::Error; });
  return status == StepStatus::Failed && !errors.empty() &&
         llvm::all_of(errors, std::mem_fn(&Diagnostic::expected));
}

uint32_t Trace::lastGoodStep() const {
  for (size_t index = steps.size(); index-- > 0;)
    if (steps[index].status == StepStatus::Ok && steps[index].ir)
      return index;
  return 0;
}

} // namespace tilescope
