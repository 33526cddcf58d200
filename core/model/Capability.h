#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tilescope {

/// What an input may give beyond the text of its steps. That text is all it takes to show, diff,
/// draw and run a step, so no input lacks those as a whole.
enum class Capability : uint8_t {
  Passes,   ///< Its passes run here, so they are known from the start and can be changed.
  Rewrites, ///< A step opens into what its pass did, and the IR in between.
  Reasons,  ///< Why a pattern declined, and what broke a step.
  Lineage,  ///< Which ops each op came from.
};

/// Those of a file of IR whose passes run here.
inline std::vector<Capability> allCapabilities() {
  return {Capability::Passes, Capability::Rewrites, Capability::Reasons, Capability::Lineage};
}

/// For an input that lacks `capability`: says so, and what would supply it.
std::string explainLackOf(Capability capability);

} // namespace tilescope
