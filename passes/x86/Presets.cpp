#include "core/base/Error.h"
#include "passes/common/Preset.h"
#include "passes/cpu/Lowering.h"
#include "passes/pack/KernelShape.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {
namespace {

struct CpuOptions : PresetOptions {
  ListOption<std::string> blockFactors{
      *this, "block-factors", llvm::cl::desc("The M, N and K sizes of the blocks to pack into")};
  ListOption<int64_t> tileSizes{*this, "tile-sizes",
                                llvm::cl::desc("The rows and columns of the register tile")};
};

enum class Kind { Pack, Vnni, Host };

template <Kind kind>
PresetSteps cpuSteps(const CpuOptions &options) {
  llvm::Expected<Machine> cpu = Machine::named(options.target);
  if (!cpu)
    return cpu.takeError();
  if (llvm::Error error = checkSizes("tile-sizes", options.tileSizes, 2))
    return error;
  auto forTarget = [&](llvm::StringRef pass, llvm::StringRef more = {}) {
    return formatText("{0}{{target={1}{2}}", pass, options.target.getValue(), more);
  };
  std::string tile, width;
  if (!options.tileSizes.empty()) {
    tile = formatText(" tile-sizes={0},{1}", options.tileSizes[0], options.tileSizes[1]);
    width = formatText(" width={0}", options.tileSizes[1]);
  }

  Steps kernel = {"tile-find-matmuls", "tile-widen-accumulators"};
  if (kind != Kind::Pack)
    kernel.push_back(forTarget("tile-offset-int8"));
  if (kind == Kind::Host && options.blockFactors.empty()) {
    kernel.push_back(forTarget("tile-split-reduction"));
    kernel.push_back(forTarget("tile-widen-inputs"));
    kernel.push_back(forTarget("tile-pack-panels", width));
  } else {
    kernel.push_back(formatText(
        "tile-block-pack{{block-factors={0} rhs-transpose-inner-blocks=false}",
        options.blockFactors.empty() ? "32,32,32" : llvm::join(options.blockFactors, ",")));
  }
  if (kind != Kind::Pack)
    kernel.push_back(forTarget("tile-vnni-pack", kind == Kind::Host ? " only-for-dot" : ""));
  if (kind == Kind::Host)
    kernel.push_back("tile-fold-constant-packs");
  kernel.push_back(forTarget("tile-register-tiles",
                             formatText("{0} threads={1}", tile, options.threads.getValue())));
  kernel.push_back(forTarget("tile-vectorize"));
  return joinSteps({inputSteps(),
                    kernel,
                    bufferSteps({"linalg-fuse-elementwise-ops"}, cpu->vectorBits / 32),
                    {forTarget("tile-contract-to-dot")},
                    loopSteps(options.threads),
                    llvmSteps(*cpu)});
}

PresetRegistration<CpuOptions>
    pack("pack", "Packs A, B and C into blocks and multiplies them with FMA", cpuSteps<Kind::Pack>);
PresetRegistration<CpuOptions>
    vnni("vnni", "Packs into blocks and then VNNI groups, and multiplies with dot products",
         cpuSteps<Kind::Vnni>);
PresetRegistration<CpuOptions>
    host("host", "The fastest code for the CPU: packs B alone and fuses the ops around a matmul",
         cpuSteps<Kind::Host>);

} // namespace
} // namespace tilescope
