#include "passes/x86/Target.h"

#include "core/base/Error.h"

#include "llvm/TargetParser/AArch64TargetParser.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/RISCVTargetParser.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/TargetParser/X86TargetParser.h"

#include <unistd.h>

namespace tilescope {

static CpuTarget x86Target(llvm::StringRef name, const llvm::StringMap<bool> &features) {
  CpuTarget target{.name = name.str()};
  for (const auto &feature : features)
    if (feature.second)
      target.features.insert(feature.first());
  if (target.has("avx512f")) {
    target.vectorBits = 512;
    target.vectorRegisters = 32;
    target.l2Bytes = 1 << 20;
  } else if (target.has("avx")) {
    target.vectorBits = 256;
  }
  return target;
}

static CpuTarget portableTarget(llvm::StringRef name) {
  return {.name = name.str(), .vectorRegisters = name == "generic" ? 16 : 32};
}

static CpuTarget nativeTarget() {
  llvm::StringRef name = llvm::sys::getHostCPUName();
  CpuTarget target = llvm::Triple(llvm::sys::getProcessTriple()).isX86()
                         ? x86Target(name, llvm::sys::getHostCPUFeatures())
                         : portableTarget(name);
#ifdef _SC_LEVEL2_CACHE_SIZE
  if (long bytes = sysconf(_SC_LEVEL1_DCACHE_SIZE); bytes > 0)
    target.l1Bytes = bytes;
  if (long bytes = sysconf(_SC_LEVEL2_CACHE_SIZE); bytes > 0)
    target.l2Bytes = bytes;
#endif
  return target;
}

llvm::Expected<CpuTarget> CpuTarget::named(llvm::StringRef cpu) {
  if (cpu == "native") {
    static const CpuTarget native = nativeTarget();
    return native;
  }
  if (llvm::X86::parseArchX86(cpu, /*Only64Bit=*/true) != llvm::X86::CK_None) {
    llvm::SmallVector<llvm::StringRef> listed;
    llvm::X86::getFeaturesForCPU(cpu, listed);
    llvm::StringMap<bool> features;
    for (llvm::StringRef feature : listed) {
      features[feature] = true;
      llvm::X86::updateImpliedFeatures(feature, true, features);
    }
    return x86Target(cpu, features);
  }
  if (cpu == "generic" || llvm::AArch64::parseCpu(cpu) || llvm::RISCV::parseCPU(cpu, true))
    return portableTarget(cpu);
  return makeError("unknown target '{0}': give native, generic or an LLVM CPU name, such as "
                   "haswell, znver5, sapphirerapids or neoverse-v2",
                   cpu);
}

} // namespace tilescope
