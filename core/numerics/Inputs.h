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

/// An error where the default sizes make an op reach outside an argument.
llvm::Error checkSizesFit(const Experiment &experiment);
/// An error where `data`, which may come from a file, cannot be the arguments of `signature`.
llvm::Error checkFits(const DataSet &data, const Signature &signature);

/// What the user gave for an argument, or its default, in another shape.
Tensor givenContents(const Experiment &experiment, size_t index, std::vector<int64_t> shape,
                     uint64_t seed);

/// The power of two by which floats of about `size` keep that size from layer to layer. Unscaled,
/// they overflow a narrow type, or grow until a bias counts for nothing. It is 1 for a single
/// layer, and for layers that whole numbers get through exactly.
double layerScale(const Workload &workload, double size, bool whole);

} // namespace tilescope
