#include "core/model/TargetDescriptor.h"

namespace tilescope::toy {

static Registered<TargetDescriptor>
    target({.order = 25,
            .presets = {{.name = "abacus", .summary = "Beads on wires", .chosenByDialect = "toy"}},
            .conflictDialect = "toy."});

} // namespace tilescope::toy
