#include "core/model/TargetDescriptor.h"

namespace tilescope {

static Registered<TargetDescriptor> target({.order = 20,
                                            .presets = {{.name = "sme",
                                                         .summary = "Arm SME outer products",
                                                         .chosenByDialect = "arm_sme",
                                                         .chosenByScalableVectors = true}},
                                            .cpuFeatures = {{"sme", "SME"}},
                                            .backends = {"qemu"}});

} // namespace tilescope
