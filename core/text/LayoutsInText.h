#pragma once

#include "core/model/Snapshot.h"
#include "core/protocol/requests/FigureRequest.h"

#include <optional>

namespace tilescope {

/// For IR that does not parse: the first layout attribute on `line`, or for line 0 in the whole
/// text, with its aliases spelled out and with the shape of the type that it belongs to.
std::optional<TypedFigureRequest> layoutInText(const Snapshot &text, uint32_t line);

} // namespace tilescope
