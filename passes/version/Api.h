// Functions of LLVM and MLIR whose signatures differ.
#pragma once

#include <memory>
#include <set>
#include <string>

namespace llvm {
class MCAsmInfo;
class MCContext;
class MCRegisterInfo;
class MCSubtargetInfo;
} // namespace llvm
namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace tilescope::version {

std::set<std::string> dialectNames(const mlir::DialectRegistry &registry);

std::set<std::string> enabledFeatures(const llvm::MCSubtargetInfo &subtarget);

std::unique_ptr<llvm::MCContext> makeMcContext(const llvm::MCAsmInfo &syntax,
                                               const llvm::MCRegisterInfo &registers,
                                               const llvm::MCSubtargetInfo &subtarget);

} // namespace tilescope::version
