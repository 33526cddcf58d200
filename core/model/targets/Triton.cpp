#include "core/model/TargetDescriptor.h"

namespace tilescope {

constexpr const char *terms = R"(
tt.dot: Adds the product of two tiles to a third. All warps of the block share the work.
tt.*: An op of Triton, on tiles that a whole block of threads holds.
ttg.convert_layout: Hands a tile's elements to other owners. Between lanes that takes shuffles, and
  between warps, shared memory.
ttg.local_alloc ttg.local_store ttg.local_load: Makes, fills or reads a tile in shared memory.
ttg.*: An op of Triton that knows which thread or which memory holds each element.
#ttg.blocked: Gives each thread a small patch, each warp a grid of threads, and the block a grid of
  warps. What is left of the tile repeats that in further registers.
#ttg.slice: Its parent without one dimension. Owners that differed only there hold copies.
#ttg.nvidia_mma #ttg.amd_mfma #ttg.amd_wmma #ttig.dpas: The layout in which the GPU's matrix
  instruction leaves its result.
#ttg.dot_op: The layout in which the matrix instruction of its parent takes A or B.
#ttg.linear: An element for each bit of the register, lane, warp and block. A position holds the XOR
  of those whose bits it has.
#ttg.swizzled_shared #ttg.nvmma_shared: Shared memory in which each row has its groups of elements
  in another order, so that a column is spread over the banks.
#ttg.padded_shared: Shared memory with unused elements after each interval, so that a column is
  spread over the banks.
!ttg.memdesc: A tile in shared memory.
)";

constexpr const char *passNotes = R"(
convert-triton-to-tritongpu: Gives every tile a blocked layout, and converts wherever two differ.
tritongpu-coalesce: Chooses for each load and store a layout in which neighbouring lanes touch
  neighbouring addresses, and converts to and from it.
tritongpu-remove-layout-conversions: Spreads the layouts of loads, stores and products to the ops
  around them. Most conversions then have nothing to do.
tritongpu-accelerate-matmul tritonamdgpu-accelerate-matmul: Gives each product the layouts of the
  GPU's matrix instruction.
)";

static Registered<TargetDescriptor>
    target({.order = 40, .conflictDialect = "#ttg.", .terms = terms, .passNotes = passNotes});

} // namespace tilescope
