#include "core/model/TargetDescriptor.h"

namespace tilescope {

constexpr const char *terms = R"(
x86vector.avx512.dot x86.avx512.dot: vdpbf16ps. Each f32 lane adds the products of one pair of bf16
  from each operand.
x86vector.avx.dot.i8 x86vector.avx10.dot.i8 x86.avx.dot.i8 x86.avx10.dot.i8: Each i32 lane adds the
  products of four bytes from each operand.
x86vector.* x86.*: One instruction of AVX or AVX-512.
amx.tile_load x86.amx.tile_load: Loads up to 16 rows of up to 64 bytes into a tile register.
amx.tile_store x86.amx.tile_store: Stores a tile register's rows to memory.
amx.tile_zero x86.amx.tile_zero: Clears a tile register.
amx.tile_mulf x86.amx.tile_mulf: Adds the product of two tiles of 16-bit floats to a tile of f32.
  B is in VNNI pairs.
amx.tile_muli x86.amx.tile_muli: Adds the product of two tiles of bytes to a tile of i32. B is in
  groups of four.
!amx.tile !x86.amx.tile: One of the eight AMX tile registers: at most 16 rows of 64 bytes.
zext: This operand's bytes are unsigned.
)";

constexpr const char *passNotes = R"(
convert-vector-to-amx: Turns contractions that fit a tile and have VNNI operands into AMX tile
  loads, multiplies and stores. One such multiply does the work of hundreds of vector instructions.
)";

static Registered<TargetDescriptor> target(
    {.order = 10,
     .presets =
         {{.name = "host",
           .summary = "The best that this CPU has",
           .hasBlocks = true,
           .hasTiles = true},
          {.name = "pack", .summary = "Block packing and FMA", .hasBlocks = true, .hasTiles = true},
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
                     {"amx-tile", "AMX"}},
     .matrixProducts = {"tile_mul"},
     .otherMultiplyAdds = {".tdp", ".dpbf16", ".vpdp", "pmadd"},
     .multiplyInstructions = {"vdp", "vpdp", "tdp", "dpbf16"},
     .versionChanges = {{R"(x86\.amx\.)", "a newer", "MLIR 22 spells x86.amx.* as amx.*"},
                        {R"(apply_patterns\.x86\.|[ =]x86\.[a-z])", "a newer",
                         "MLIR 22 calls the x86 dialect x86vector"},
                        {R"([`'"](amx|x86vector)['"].*(not found|unknown|unregistered))",
                         "an older", "MLIR 23 spells amx.* as x86.amx.*, and x86vector.* as x86.*"},
                        {R"(amx\.tile_.*vector<)", "an older",
                         "AMX ops now take !amx.tile types, not vectors"}},
     .terms = terms,
     .passNotes = passNotes});

} // namespace tilescope
