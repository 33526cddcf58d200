// The data on which a check failed: running a step on it, and keeping it.
#pragma once

#include "core/numerics/CheckReport.h"
#include "core/session/queries/RunSettings.h"

namespace tilescope {

/// The data to run `step` on: that of `check`, or without one that which the trace has kept. Null
/// where there is none for the function to be shown, at the run's vector length.
const FailingData *failingDataFor(const Run &run, const RunSettings &settings,
                                  const CheckReport *check, uint32_t step);

/// Has `request` call the function that failed, on the data on which it did.
void useData(ExecuteRequest &request, const FailingData &failing);

/// "@matmul on small whole numbers".
std::string describe(const FailingData &failing);

/// The name of the argument at `index`.
std::string argumentName(size_t index);

/// `trace` as it is saved after `check`, which may be null: with the failing data first among its
/// findings, and at that data's vector length.
Trace withFinding(Trace trace, const CheckReport *check);

/// The op that wrote an element of an output, or null where that is not known.
const OpPlace *writerOf(const Execution &execution, size_t output, llvm::ArrayRef<int64_t> element);

} // namespace tilescope
