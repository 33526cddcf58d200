#pragma once

#include <string>

namespace tilescope::test {

/// Tells each window of an X display what a window manager does when its close button is pressed.
/// Returns whether the display could be reached.
bool pressCloseButtons(const std::string &displayName);

} // namespace tilescope::test
