// What stays in sight when one op is followed through the pipeline.
#pragma once

#include "core/protocol/requests/LineageRequest.h"
#include "core/session/Run.h"
#include "core/session/queries/Lifetime.h"

namespace tilescope {

/// For the op on a line of `ir`, which is that of `step`, with all that its regions hold.
LineageRequest focusRequest(const Run &run, uint32_t step, const Snapshot &ir, uint32_t line);

/// The lines of `relatives`, and those that open, divide and close the regions around them and
/// within them. They ascend.
std::vector<uint32_t> linesInFocus(const Snapshot &ir, llvm::ArrayRef<Relative> relatives);

/// The relatives by kind, counted along the pipeline.
std::vector<Lifetime> outlineOf(const LineageRequest::Answer &lineage);

} // namespace tilescope
