#include "core/model/Capability.h"

#include "core/base/Error.h"

#include <array>

namespace tilescope {

std::string explainLackOf(Capability capability) {
  constexpr std::array names{"Other results", "Rewrites", "Reasons", "The origins of ops"};
  bool canBeRecorded = capability == Capability::Rewrites || capability == Capability::Reasons;
  return formatText("{0} come from running a pass again. The passes of a log cannot be replayed, "
                    "nor those of a trace that needs another build, a plugin or a script. Open the "
                    ".mlir file itself, with {1}--load-pass-plugin for your own passes.{2}",
                    names.at(static_cast<size_t>(capability)), canBeRecorded ? "--opt or " : "",
                    canBeRecorded ? " A log of --debug-only=greedy-rewriter,dialect-conversion "
                                    "has them too, as has the stream of Tilescope's probe."
                                  : "");
}

} // namespace tilescope
