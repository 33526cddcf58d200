#include "core/model/Machine.h"

#include "core/base/Error.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/TargetParser/AArch64TargetParser.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/RISCVTargetParser.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/TargetParser/X86TargetParser.h"

#include <sys/auxv.h>
#include <unistd.h>

namespace tilescope {
namespace {

constexpr const char *x86Triple = "x86_64-unknown-linux-gnu";

/// Where Linux tells a process that it may use an AArch64 feature. LLVM's own list lacks most.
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

void sizeForX86(Machine &machine) {
  if (machine.has("avx512f")) {
    machine.vectorBits = 512;
    machine.vectorRegisters = 32;
    machine.l2Bytes = 1 << 20;
  } else if (machine.has("avx")) {
    machine.vectorBits = 256;
  }
}

std::string flagsOf(const llvm::StringMap<bool> &features) {
  std::vector<std::string> flags;
  for (const auto &[feature, present] : features)
    flags.push_back((present ? "+" : "-") + feature.str());
  // Those that are off come first, since turning one off turns off all that build on it.
  llvm::sort(flags, std::greater());
  return llvm::join(flags, ",");
}

Machine describeHost() {
  Machine host{.triple = llvm::sys::getProcessTriple(),
               .name = llvm::sys::getHostCPUName().str(),
               .features = llvm::sys::getHostCPUFeatures()};
  host.featureFlags = flagsOf(host.features);
  if (kernelIsAArch64())
    for (const Capability &capability : armCapabilities)
      host.features[capability.feature] = getauxval(capability.word) >> capability.bit & 1;
  if (llvm::Triple(host.triple).isX86())
    sizeForX86(host);
  else
    host.vectorRegisters = 32;
#ifdef _SC_LEVEL2_CACHE_SIZE
  if (long bytes = sysconf(_SC_LEVEL1_DCACHE_SIZE); bytes > 0)
    host.l1Bytes = bytes;
  if (long bytes = sysconf(_SC_LEVEL2_CACHE_SIZE); bytes > 0)
    host.l2Bytes = bytes;
#endif
  return host;
}

Machine describeX86(llvm::StringRef cpu) {
  Machine machine{x86Triple, cpu.str()};
  llvm::SmallVector<llvm::StringRef> listed;
  llvm::X86::getFeaturesForCPU(cpu, listed);
  for (llvm::StringRef feature : listed) {
    machine.features[feature] = true;
    llvm::X86::updateImpliedFeatures(feature, true, machine.features);
  }
  sizeForX86(machine);
  return machine;
}

} // namespace

const Machine &Machine::host() {
  static const Machine host = describeHost();
  return host;
}

llvm::Expected<Machine> Machine::named(llvm::StringRef cpu) {
  if (cpu == "native")
    return host();
  if (cpu == "generic")
    return Machine{x86Triple, cpu.str()};
  if (llvm::X86::parseArchX86(cpu, /*Only64Bit=*/true) != llvm::X86::CK_None)
    return describeX86(cpu);
  if (llvm::AArch64::parseCpu(cpu))
    return Machine{.triple = "aarch64-unknown-linux-gnu", .name = cpu.str(), .vectorRegisters = 32};
  if (llvm::RISCV::parseCPU(cpu, /*IsRV64=*/true))
    return Machine{.triple = "riscv64-unknown-linux-gnu", .name = cpu.str(), .vectorRegisters = 32};
  return makeError("unknown target '{0}': give native, generic or an LLVM CPU name, such as "
                   "haswell, znver5, sapphirerapids or neoverse-v2",
                   cpu);
}

} // namespace tilescope
