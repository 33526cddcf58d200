#include "core/model/TargetDescriptor.h"

namespace tilescope {

constexpr const char *terms = R"(
xegpu.create_nd_tdesc: Describes a block of a matrix in memory, for block loads and stores.
xegpu.load_nd: Loads a block. Each lane of the subgroup gets its share.
xegpu.store_nd: Stores a block. Each lane of the subgroup gives its share.
xegpu.prefetch_nd: Brings a block into cache. No value moves to a register.
xegpu.dpas: The matrix instruction: a subgroup adds the product of two small tiles to a third.
xegpu.load xegpu.store: A gather or a scatter, in which each lane has its own addresses.
xegpu.convert_layout: Hands a value's elements to other owners. Between lanes that takes shuffles,
  and between subgroups, shared local memory.
xegpu.load_matrix xegpu.store_matrix: Moves a block to or from the workgroup's shared local memory.
xegpu.*: An op of Intel Xe GPUs, on blocks that a workgroup, a subgroup or a lane holds.
xevm.*: One built-in function of an Intel GPU, as a single lane calls it.
#xegpu.layout: Who holds which element: first among a workgroup's subgroups, then among the
  instructions of a subgroup, then among its lanes.
#xegpu.slice: A layout without some of its dimensions. Owners that differed only along those now
  hold the same elements.
!xegpu.tensor_desc: A block of a matrix in memory, with the layout in which it is loaded.
!xegpu.mem_desc: A matrix in shared local memory.
sg_layout: The grid of subgroups over which a workgroup's tile is spread.
sg_data: The block that one subgroup holds at a time. If the grid's blocks do not cover the tile
  they repeat round-robin, and if they are more than it, subgroups share.
inst_data: The block that one instruction handles. A subgroup's block is cut into these.
lane_layout: The grid of lanes over which one instruction's block is spread.
lane_data: The neighbouring elements that one lane holds together, such as a VNNI pair.
order: The order in which ids count through the grid, fastest dimension first. By default that is
  the last one, so ids run along the rows.
xegpu/packed: Loads the block in VNNI form: neighbouring rows share a 32-bit unit.
layout_a layout_b layout_cd: The layout that the matrix instruction needs of this operand.
input_layout target_layout: Who holds the elements before, and who after, the conversion.
)";

constexpr const char *passNotes = R"(
xegpu-propagate-layout: Carries layouts backwards from loads, stores and dpas to the values that
  feed them. Distribution needs to know the owner of every element.
xegpu-wg-to-sg-distribute: Rewrites code for a whole workgroup into the code of one subgroup, which
  finds its share from its id. The layouts' sg_layout and sg_data say how the work is split.
xegpu-blocking: Cuts a subgroup's ops into pieces of the size in inst_data. Each piece is one
  hardware instruction.
xegpu-optimize-block-loads: Rewrites block loads that feed a transpose to move 32-bit units. The
  hardware transposes only elements of that width.
xegpu-subgroup-distribute: Rewrites a subgroup's code into the code of one lane. The layouts'
  lane_layout and lane_data say which elements each lane holds.
xegpu-vector-linearize: Flattens each lane's vectors to one dimension. That is how its registers
  hold them.
convert-math-to-xevm: Turns math ops that allow approximation into the GPU's native functions. They
  are faster than the exact ones.
convert-xegpu-to-xevm: Turns descriptors, block loads and dpas into XeVM ops on addresses. Each
  stands for one built-in function of the GPU.
convert-xevm-to-llvm: Turns XeVM ops into calls of the GPU's built-in functions. Its driver compiles
  those to instructions.
convert-gpu-to-llvm-spv: Turns kernels into LLVM functions, and ids, barriers and shuffles into
  built-in calls. That is the form from which SPIR-V is made.
xevm-attach-target: Records on each GPU module which chip it is for. Making the binary needs that.
)";

static Registered<TargetDescriptor> target(
    {.order = 30,
     .presets = {{.name = "xegpu",
                  .summary = "Intel GPU, from workgroup to lane",
                  .chosenByDialect = "xegpu"}},
     .backends = {"level-zero"},
     .conflictDialect = "xegpu",
     .conflictPasses = {"tile-xegpu-repair", "tile-xegpu-lower-conversions", "xegpu{until=xevm}"},
     .matrixProducts = {"dpas"},
     .otherMultiplyAdds = {"matrix_mad", "MatrixMultiply"},
     .multiplyInstructions = {"MultiplyAccumulate"},
     .layoutAttributes = {"#xegpu.layout<", "#xegpu.slice<"},
     .binaryPipelines = {"gpu-lower-to-xevm-pipeline", "xegpu"},
     .versionChanges = {{R"(xegpu\.dpas_mx)", "a newer", "MLIR 22 has no xegpu.dpas_mx"},
                        {R"(op 'xegpu\.(create_tdesc|update_offset|update_nd_offset)' is unknown)",
                         "an older", "MLIR 23 has no descriptors that scatter or move"},
                        {R"(xevm\.truncf)", "a newer", "MLIR 22 has no xevm.truncf"}},
     .terms = terms,
     .passNotes = passNotes});

} // namespace tilescope
