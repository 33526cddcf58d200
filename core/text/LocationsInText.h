#pragma once

#include "core/model/Snapshot.h"
#include "core/model/SourceLinks.h"

namespace tilescope {

/// The files and lines that the `loc(...)` of each op names, read from text in any dialect. None of
/// the links is to the input.
SourceLinks linksInText(const Snapshot &text);

} // namespace tilescope
