#pragma once

#include <string>

namespace tilescope::viz {

/// What a kind of page carries of the files in `assets`.
struct Assets {
  std::string style, script;
};

Assets reportAssets();
Assets lessonAssets();
Assets indexAssets();

} // namespace tilescope::viz
