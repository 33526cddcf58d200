// Looks inside a step that differs.
#pragma once

#include "core/engine/Replay.h"
#include "core/engine/check/Subject.h"
#include "core/protocol/requests/ExecuteRequest.h"

namespace tilescope {

/// The transform op or rewrite of `step` after which its verdict is first as grave as `kind`.
std::optional<Culprit> findCulprit(Replay &replay, Subject &subject, uint32_t step,
                                   VerdictKind kind);

} // namespace tilescope
