#pragma once

namespace tilescope {

/// Sets up what this process, its libraries and its workers inherit. Call it before all else.
void prepareProcess();

} // namespace tilescope
