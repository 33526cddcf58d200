#include "core/base/HostFeatures.h"

#include "llvm/TargetParser/Host.h"

#include <sys/auxv.h>

namespace tilescope {
namespace {

/// Where Linux tells a process that it may use an AArch64 feature.
struct Capability {
  const char *feature;
  unsigned long word;
  int bit;
};

constexpr Capability armCapabilities[] = {
    {"sve", AT_HWCAP, 22},         {"sve2", AT_HWCAP2, 1},  {"i8mm", AT_HWCAP2, 13},
    {"bf16", AT_HWCAP2, 14},       {"sme", AT_HWCAP2, 23},  {"sme-i16i64", AT_HWCAP2, 24},
    {"sme-f64f64", AT_HWCAP2, 25}, {"sme2", AT_HWCAP2, 37}, {"sme-b16b16", AT_HWCAP2, 41},
    {"sme-f16f16", AT_HWCAP2, 42}};

bool kernelIsAArch64() {
  return llvm::StringRef(reinterpret_cast<const char *>(getauxval(AT_PLATFORM))) == "aarch64";
}

} // namespace

const llvm::StringMap<bool> &hostFeatures() {
  static const llvm::StringMap<bool> all = [] {
    llvm::StringMap<bool> features = llvm::sys::getHostCPUFeatures();
    if (kernelIsAArch64())
      for (const Capability &capability : armCapabilities)
        features[capability.feature] = getauxval(capability.word) >> capability.bit & 1;
    return features;
  }();
  return all;
}

} // namespace tilescope
