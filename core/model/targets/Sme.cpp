#include "core/model/TargetDescriptor.h"

namespace tilescope {

constexpr const char *terms = R"(
arm_sme.outerproduct: Adds the outer product of two scalable vectors to a ZA tile.
arm_sme.fmopa_2way arm_sme.smopa_2way arm_sme.umopa_2way: Adds two outer products of narrow
  elements to a tile of elements twice as wide.
arm_sme.smopa_4way arm_sme.umopa_4way arm_sme.sumopa_4way arm_sme.usmopa_4way: Adds four outer
  products of narrow integers to a tile of elements four times as wide.
arm_sme.zero: A ZA tile of zeros.
arm_sme.get_tile: A ZA tile whose contents do not matter.
arm_sme.tile_load arm_sme.tile_store: Moves a whole ZA tile to or from memory.
arm_sme.load_tile_slice arm_sme.store_tile_slice: Moves one row or column of a tile to or from memory.
arm_sme.insert_tile_slice arm_sme.extract_tile_slice: Moves one row or column between a tile and
  a vector register.
arm_sme.intr.*: One SME instruction, with its ZA tile named by number.
arm_sme.*: An op on tiles of ZA, Arm SME's square array of accumulators.
arm_sve.*: An op on Arm's scalable vectors.
tile_id: Which ZA tile holds the value. From 16 up it has been spilled to memory.
arm_locally_streaming: The function enters streaming mode itself, and leaves it on return.
arm_new_za: The function switches ZA on, and starts with it cleared.
)";

constexpr const char *passNotes = R"(
arm-sme-vector-legalization: Splits scalable vectors that are larger than an SME tile into pieces of
  one tile. Each piece can then live in ZA.
convert-arith-to-arm-sme: Turns constants of a tile's shape into ops that zero or fill a tile. An
  accumulator then starts in ZA and not in memory.
convert-vector-to-arm-sme: Turns outer products, reads and writes of tile-sized vectors into SME
  ops. From here on those values live in the ZA array.
arm-sme-outer-product-fusion: Merges two or four outer products of widened inputs into one widening
  instruction. It reads the narrow values directly, and so does more work at once.
convert-arm-sme-to-scf: Turns loads and stores of a whole tile into loops over its slices. The
  hardware moves one row or column at a time.
enable-arm-streaming: Marks functions to enter streaming mode and switch ZA on. SME instructions
  trap outside that mode.
convert-arm-sme-to-llvm: Turns SME ops into LLVM intrinsics that name their ZA tile by number. A
  value for which no tile was free is swapped through memory.
arm-sve-legalize-vector-storage: Widens predicates that are kept in memory to a whole predicate
  register. SVE can load and store them only at that size.
)";

static Registered<TargetDescriptor> target({.order = 20,
                                            .presets = {{.name = "sme",
                                                         .summary = "Arm SME outer products",
                                                         .chosenByDialect = "arm_sme",
                                                         .chosenByScalableVectors = true}},
                                            .cpuFeatures = {{"sme", "SME"}},
                                            .backends = {"qemu"},
                                            .matrixProducts = {"mopa"},
                                            .otherMultiplyAdds = {"mops", "mmla"},
                                            .multiplyInstructions = {"mopa", "fmla"},
                                            .terms = terms,
                                            .passNotes = passNotes});

} // namespace tilescope
