#pragma once

#include "core/engine/inside/Turns.h"
#include "core/protocol/requests/WhyRequest.h"

namespace tilescope {

class Replay;

/// Where the IR is invalid at the start of `turn`, says what made it so. Of several flaws, it takes
/// one that the pass's `errors` mention. It costs one replay for valid IR, and a bisection
/// otherwise.
std::optional<FaultRequest::Answer> explainInvalidIr(Replay &replay, const FaultRequest &request,
                                                     uint64_t turn, llvm::StringRef errors);

/// An answer that names the code of `turn`.
FaultRequest::Answer blame(const Turn &turn, std::string explanation);

} // namespace tilescope
