#include "core/model/Error.h"
#include "passes/Preset.h"
#include "passes/cpu/Lowering.h"

namespace tilescope {
namespace {

struct CpuOptions : PresetOptions {
  ListOption<std::string> blockFactors{*this, "block-factors",
                                       llvm::cl::desc("The M, N and K sizes of a block")};
};

PresetSteps cpuSteps(const CpuOptions &options, bool vnni) {
  llvm::Expected<CpuTarget> cpu = CpuTarget::named(options.target);
  if (!cpu)
    return cpu.takeError();
  std::string factors =
      options.blockFactors.empty() ? "32,32,32" : llvm::join(options.blockFactors, ",");
  Steps packing = {
      formatText("tile-block-pack{{block-factors={0} rhs-transpose-inner-blocks=false}", factors)};
  if (vnni)
    packing.push_back("tile-vnni-pack");
  return joinSteps(
      {inputSteps(), packing, bufferSteps(), loopSteps(options.threads), llvmSteps(*cpu)});
}

PresetRegistration<CpuOptions> pack("pack", "Block packing, then FMA instructions",
                                    [](const CpuOptions &o) { return cpuSteps(o, false); });
PresetRegistration<CpuOptions> vnni("vnni", "Block and VNNI packing, then dot-product instructions",
                                    [](const CpuOptions &o) { return cpuSteps(o, true); });
PresetRegistration<CpuOptions> host("host", "The fastest code for this CPU",
                                    [](const CpuOptions &o) { return cpuSteps(o, true); });

} // namespace
} // namespace tilescope
