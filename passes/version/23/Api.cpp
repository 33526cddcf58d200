#include "passes/version/Api.h"

#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "mlir/IR/DialectRegistry.h"

namespace tilescope::version {

std::set<std::string> dialectNames(const mlir::DialectRegistry &registry) {
  std::set<std::string> names;
  for (llvm::StringRef name : registry.getRegisteredDialectNames())
    names.insert(name.str());
  return names;
}

std::set<std::string> enabledFeatures(const llvm::MCSubtargetInfo &subtarget) {
  std::set<std::string> names;
  for (const llvm::SubtargetFeatureKV *feature : subtarget.getEnabledProcessorFeatures())
    names.emplace(feature->key());
  return names;
}

std::unique_ptr<llvm::MCContext> makeMcContext(const llvm::MCAsmInfo &syntax,
                                               const llvm::MCRegisterInfo &registers,
                                               const llvm::MCSubtargetInfo &subtarget) {
  return std::make_unique<llvm::MCContext>(subtarget.getTargetTriple(), syntax, registers,
                                           subtarget);
}

} // namespace tilescope::version
