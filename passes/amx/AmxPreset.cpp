#include "core/model/Error.h"
#include "passes/Preset.h"
#include "passes/cpu/Lowering.h"

namespace tilescope {
namespace {

struct AmxOptions : PresetOptions {
  ListOption<std::string> blockFactors{*this, "block-factors",
                                       llvm::cl::desc("The M, N and K sizes of a block")};
};

PresetSteps amxSteps(const AmxOptions &options) {
  llvm::Expected<CpuTarget> cpu = CpuTarget::named(options.target);
  if (!cpu)
    return cpu.takeError();
  // 64 along K fills a tile row of bytes, and two rows of 16-bit values.
  std::string factors =
      options.blockFactors.empty() ? "32,32,64" : llvm::join(options.blockFactors, ",");
  Steps packing = {
      formatText("tile-block-pack{{block-factors={0} rhs-transpose-inner-blocks=false}", factors),
      "tile-vnni-pack"};
  Steps tiles = {"tile-amx-fit", "tile-amx-unsigned", "convert-vector-to-amx",
                 "tile-amx-keep-tiles"};
  return joinSteps(
      {inputSteps(), packing, bufferSteps(), tiles, loopSteps(options.threads), llvmSteps(*cpu)});
}

PresetRegistration<AmxOptions> amx("amx", "Block and VNNI packing, then AMX tile multiplies",
                                   amxSteps);

} // namespace
} // namespace tilescope
