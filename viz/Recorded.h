#pragma once

#include "viz/Picture.h"

namespace tilescope::viz {

/// A setting that is no control. It is 1 while a picture is drawn for a web page, whose reader is
/// at another machine, and can point and use the controls but cannot click or zoom.
constexpr const char *recordedSetting = "recorded";

inline bool isRecorded(const View &view) { return view[recordedSetting]; }

} // namespace tilescope::viz
