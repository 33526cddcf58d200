#include "core/model/TargetDescriptor.h"

namespace tilescope {

static Registered<TargetDescriptor> target({.order = 10,
                                            .presets = {{.name = "host",
                                                         .summary = "The best that this CPU has",
                                                         .hasBlocks = true,
                                                         .hasTiles = true},
                                                        {.name = "pack",
                                                         .summary = "Block packing and FMA",
                                                         .hasBlocks = true,
                                                         .hasTiles = true},
                                                        {.name = "vnni",
                                                         .summary = "VNNI packing and dot products",
                                                         .hasBlocks = true,
                                                         .hasTiles = true},
                                                        {.name = "amx",
                                                         .summary = "Intel AMX tiles",
                                                         .chosenByDialect = "amx",
                                                         .hasBlocks = true}},
                                            .cpuFeatures = {{"avx2", "AVX2"},
                                                            {"avx512f", "AVX-512"},
                                                            {"avx512bf16", "BF16"},
                                                            {"avx512vnni", "VNNI"},
                                                            {"avxvnni", "AVX-VNNI"},
                                                            {"amx-tile", "AMX"}}});

} // namespace tilescope
