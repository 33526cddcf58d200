#pragma once

#include "app/cli/Flags.h"
#include "core/model/Trace.h"

namespace tilescope {

/// Whether a command that writes a web page may run the code that the page shows.
struct RunPermission {
  bool never = false, always = false;

  /// As `--no-check` and `--check`.
  void declare(Flags &flags);
  /// A sentence on why the steps of `trace` are not to be run, or empty.
  std::string refusal(const Trace &trace) const;
};

} // namespace tilescope
