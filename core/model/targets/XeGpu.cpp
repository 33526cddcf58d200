#include "core/model/TargetDescriptor.h"

namespace tilescope {

static Registered<TargetDescriptor> target(
    {.order = 30,
     .presets = {{.name = "xegpu",
                  .summary = "Intel GPU, from workgroup to lane",
                  .chosenByDialect = "xegpu"}},
     .backends = {"level-zero"},
     .conflictDialect = "xegpu",
     .conflictPasses = {"tile-xegpu-repair", "tile-xegpu-lower-conversions", "xegpu{until=xevm}"}});

} // namespace tilescope
