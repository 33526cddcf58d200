// What Hooks.cpp registers.
#pragma once

#include "core/engine/targets/TargetHooks.h"

namespace tilescope {

FigureReader amxTileReader();
FigureReader shuffleReader();

} // namespace tilescope
