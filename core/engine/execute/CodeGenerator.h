// From LLVM IR to machine code.
#pragma once

#include "core/model/Machine.h"

#include "llvm/Support/CodeGen.h"
#include "llvm/Support/Error.h"

#include <memory>

namespace llvm {
class Module;
class TargetMachine;
class Type;
} // namespace llvm

namespace tilescope {

/// Loads LLVM's code generator for this host. Doing so before a fork saves each copy the work.
void loadHostCodeGenerator();
/// Loads those for every architecture, which takes some milliseconds.
void loadCodeGenerators();

/// `Machine::named`, for the CPUs that steps are compiled for.
llvm::Expected<Machine> compilableMachine(llvm::StringRef cpu);
bool hostCanRun(const Machine &machine);

/// Whether it is the type of a matrix register, such as an AMX tile.
bool isTile(const llvm::Type *type);
/// Whether `module` calls an intrinsic that makes one.
bool usesTiles(const llvm::Module &module);

class CodeGenerator {
public:
  /// Makes `module` one for this machine; the error names an intrinsic of another architecture.
  /// `effort` is as in `-O2`. From here on, one of LLVM's fatal errors calls `giveUp` with a plain
  /// sentence, so use it only in a forked copy of the worker.
  static llvm::Expected<CodeGenerator> create(llvm::Module &module, const Machine &machine,
                                              unsigned effort,
                                              std::function<void(std::string)> giveUp);

  llvm::Error optimize(llvm::Module &module) const;
  /// Keeps `optimize` and `emit` from spending time on the main function of a whole model. Its
  /// layers' own functions, where it has any, do the work.
  llvm::Error spareLongFunctions(llvm::Module &module) const;
  /// Makes `emit` as quick as it can be, whatever the effort.
  void hurry() const;
  /// An object file or assembly text.
  llvm::Expected<std::string> emit(llvm::Module &module, llvm::CodeGenFileType type) const;

private:
  llvm::Error runPasses(llvm::Module &module, const std::string &pipeline) const;

  std::shared_ptr<llvm::TargetMachine> machine;
  unsigned effort = 0;
};

} // namespace tilescope
