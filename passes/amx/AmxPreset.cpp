#include "core/base/Error.h"
#include "passes/amx/TileMemory.h"
#include "passes/common/Preset.h"
#include "passes/cpu/Lowering.h"
#include "passes/pack/KernelShape.h"

namespace tilescope {
namespace {

struct AmxOptions : PresetOptions {
  ListOption<int64_t> blockFactors{
      *this, "block-factors", llvm::cl::desc("The M, N and K sizes of the blocks to pack into")};
};

/// The steps from matmuls to contractions of one tile each.
PresetSteps kernelSteps(const AmxOptions &options) {
  if (llvm::Error error = checkSizes("block-factors", options.blockFactors, 3))
    return error;
  // 64 along K fills a tile row with bytes, or two with 16-bit values.
  std::vector<int64_t> block(options.blockFactors.begin(), options.blockFactors.end());
  if (block.empty())
    block = {32, 32, 64};
  int64_t rows = tileExtentFor(block[0]), columns = tileExtentFor(block[1]);
  if (rows == 1)
    return makeError("block-factors gives M {0} rows, which no tile of 2 to 16 rows divides",
                     block[0]);
  // Two by two accumulators, with their tiles of A and B, just fit the eight registers.
  auto twoIfEven = [](int64_t size, int64_t tile) { return size / tile % 2 ? tile : 2 * tile; };
  return Steps{"tile-find-matmuls",
               "tile-widen-accumulators",
               formatText("tile-block-pack{{block-factors={0},{1},{2} "
                          "rhs-transpose-inner-blocks=false even-blocks}",
                          block[0], block[1], block[2]),
               "tile-vnni-pack",
               "tile-fold-constant-packs",
               formatText("tile-register-tiles{{target={0} tile-sizes={1},{2} threads={3}}",
                          options.target.getValue(), twoIfEven(block[0], rows),
                          twoIfEven(block[1], columns), options.threads.getValue()),
               formatText("tile-vectorize{{target={0} vector-sizes={1},{2},16}",
                          options.target.getValue(), rows, columns)};
}

PresetSteps amxSteps(const AmxOptions &options) {
  llvm::Expected<Machine> cpu = Machine::named(options.target);
  if (!cpu)
    return cpu.takeError();
  PresetSteps kernel = kernelSteps(options);
  if (!kernel)
    return kernel.takeError();
  Steps tiles = {"tile-amx-fit", "tile-amx-unsigned", "convert-vector-to-amx",
                 "tile-amx-keep-tiles",
                 formatText("tile-contract-to-dot{{target={0}}", options.target.getValue())};
  return joinSteps(
      {inputSteps(), *kernel, bufferSteps(), tiles, loopSteps(options.threads), llvmSteps(*cpu)});
}

PresetRegistration<AmxOptions>
    amx("amx", "Packs into blocks and VNNI groups, and multiplies AMX tiles", amxSteps);

} // namespace
} // namespace tilescope
