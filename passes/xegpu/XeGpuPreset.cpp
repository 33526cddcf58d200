#include "core/base/Error.h"
#include "passes/common/Preset.h"
#include "passes/version/XeGpu.h"

namespace tilescope::xe {
namespace {

enum class Stop : uint8_t { XeVm, SpirV };

struct XeGpuOptions : PresetOptions {
  Option<std::string> chip{*this, "chip", llvm::cl::desc("The GPU, for a module that names none"),
                           llvm::cl::init("pvc")};
  Option<Stop> until{*this, "until", llvm::cl::desc("The last form"), llvm::cl::init(Stop::SpirV),
                     llvm::cl::values(clEnumValN(Stop::XeVm, "xevm", "The XeVM dialect"),
                                      clEnumValN(Stop::SpirV, "spirv", "A SPIR-V binary"))};
};

PresetSteps xegpuSteps(const XeGpuOptions &options) {
  if (options.chip != "pvc" && options.chip != "bmg")
    return makeError("chip is '{0}'; MLIR describes pvc and bmg", options.chip.getValue());
  std::vector<std::string> steps;
  auto onHost = [&](std::initializer_list<std::string> passes) {
    llvm::append_range(steps, passes);
  };
  // At module level, layout passes would delete the arguments of external declarations.
  auto onDevice = [&](const std::vector<std::string> &passes) {
    for (const std::string &pass : passes)
      steps.push_back(formatText("gpu.module({0})", pass));
  };
  const char *bufferize =
      "one-shot-bufferize{bufferize-function-boundaries=true allow-return-allocs-from-loops "
      "function-boundary-type-conversion=identity-layout-map}";
  const version::XeGpuPasses varying = version::xeGpuPasses();
  const char *resolve = "tile-xegpu-resolve-conflicts";
  const char *convertLanes = "tile-xegpu-lower-conversions{level=lane}";
  const char *propagateLanes = "tile-xegpu-propagate{layout-kind=lane if-needed=true}";

  onHost({"tile-legalize", "tile-find-matmuls{keep-matmuls signed-bytes}", "tile-lower-packs",
          bufferize, "tile-xegpu-lower-matmul{only-dpas}", "tile-xegpu-lower-linalg",
          "tile-xegpu-prepare{chip=" + options.chip + "}"});
  onDevice({"tile-xegpu-propagate{layout-kind=subgroup if-needed=true}",
            "tile-xegpu-resolve-conflicts{subgroups-only=true}", "tile-xegpu-lower-reductions",
            "tile-xegpu-lower-conversions{level=subgroup}",
            "tile-xegpu-split{layout-kind=subgroup}", "xegpu-wg-to-sg-distribute", "cse"});
  // Lanes come before tiles, since they decide whether a load transposes or packs.
  onDevice({propagateLanes, resolve, "tile-xegpu-propagate{layout-kind=inst if-needed=true}",
            resolve, convertLanes, "tile-xegpu-split{layout-kind=inst}", varying.blocking,
            varying.transposedLoads, "canonicalize", "cse"});
  onDevice({propagateLanes, resolve, convertLanes, "tile-xegpu-distribute-lanes", "canonicalize",
            "cse", "loop-invariant-code-motion", "cse", "xegpu-vector-linearize",
            "convert-math-to-xevm"});
  onDevice(varying.toXeVm);
  onDevice({"canonicalize", "cse"});
  if (options.until == Stop::XeVm)
    return steps;

  onHost({"convert-linalg-to-loops", "convert-vector-to-scf", "func.func(gpu-async-region)",
          "tile-xegpu-prepare-launch"});
  // The SPIR-V back end has no bf16 arithmetic.
  onDevice({"math-extend-to-supported-types{extra-types=f16 target-type=f32}",
            "arith-emulate-unsupported-floats{source-types=bf16 target-type=f32}",
            "arith-expand{include-bf16=true}", "convert-gpu-to-llvm-spv{use-64bit-index=true}",
            "tile-xegpu-lower-mma", "reconcile-unrealized-casts"});
  onDevice(varying.fromXeVm);
  onHost({"tile-expand-ops{native-bf16}", "expand-strided-metadata", "lower-affine",
          "convert-scf-to-cf", "gpu-to-llvm", "convert-vector-to-llvm", "convert-to-llvm",
          "reconcile-unrealized-casts"});
  onDevice({"tile-xegpu-fit-spirv", "canonicalize", "cse"});
  onHost({"gpu-module-to-binary" + version::spirVBinaryOptions()});
  return steps;
}

PresetRegistration<XeGpuOptions>
    registration("xegpu", "linalg, or XeGPU at any level, to XeVM and SPIR-V", xegpuSteps);

} // namespace
} // namespace tilescope::xe
