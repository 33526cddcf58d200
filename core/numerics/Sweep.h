// Tries a CPU preset with other block and register tile sizes.
#pragma once

#include "core/protocol/requests/ExecuteRequest.h"

#include "llvm/Support/Error.h"

namespace tilescope {

/// `pipeline` as it is, then with each size. Sizes are written `6x64` and `32x32x64`. Given both
/// kinds, every pair is tried; given neither, a spread of each kind by itself.
llvm::Expected<std::vector<SweepRequest::Candidate>>
sweepCandidates(llvm::StringRef pipeline, std::vector<std::string> tiles = {},
                std::vector<std::string> blocks = {});

/// The fastest that gave the right results, or null.
const SweepRequest::Answer *fastest(llvm::ArrayRef<SweepRequest::Answer> answers);

} // namespace tilescope
