// The data that an entry function is called with.
#pragma once

#include "core/model/Execution.h"

#include "llvm/Support/Error.h"

namespace tilescope {

/// The most memory that a run's arguments may take together.
constexpr int64_t inputLimitBytes = int64_t(4) << 30;

/// Reads or generates each argument, as `ExecutionSettings::inputs` describes. `workloadFor` gets
/// the arguments with their final shapes and no data yet, and what it returns decides the range of
/// generated numbers.
llvm::Expected<Experiment>
makeExperiment(Signature signature, const ExecutionSettings &settings,
               llvm::function_ref<Workload(llvm::ArrayRef<Tensor> shapes)> workloadFor);

} // namespace tilescope
