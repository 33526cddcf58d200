#pragma once

#include "core/base/Wire.h"
#include "core/engine/execute/StepExecution.h"

namespace tilescope {

/// A value that is worked out in a forked copy of the worker, which may crash without harm.
template <class Result>
class Forked : public StepExecution {
public:
  Forked(mlir::ModuleOp module, const Setup &setup, llvm::function_ref<Result()> work)
      : StepExecution(*module.getContext(), setup, [&] {
          report(encode(work()));
          return llvm::Error::success();
        }) {}

  /// Waits for the end. Empty where the copy did not get there.
  std::optional<Result> result(llvm::StringRef activity) {
    finish(activity);
    if (reports.empty())
      return std::nullopt;
    return llvm::expectedToOptional(tryDecode<Result>(reports.front()));
  }
};

} // namespace tilescope
