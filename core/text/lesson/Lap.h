#pragma once

#include <optional>
#include <string>

namespace tilescope {

/// How one of a page's contenders did on this machine.
struct Lap {
  std::string label;
  /// Present only for a native run that gave the input's results.
  std::optional<double> seconds;
  /// 0 where the operations could not be counted.
  double gflops = 0;
  /// Why it has no time; empty while it has yet to run.
  std::string problem;
};

} // namespace tilescope
