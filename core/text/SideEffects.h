#pragma once

#include "core/model/PassSpec.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace tilescope {

/// What a stock pass does outside the IR, as in "writes a file", or empty. A file that the user has
/// not vouched for may not run such a pass.
std::string sideEffectOf(const PassSpec &pass);

/// Why `pass`, which has `effect`, was not run, and how to allow it.
std::string refusalOf(const PassSpec &pass, llvm::StringRef effect);

/// The error of a refusal that trusting the file would lift.
struct NeedsTrust : llvm::ErrorInfo<NeedsTrust, llvm::StringError> {
  static inline char ID = 0;
  explicit NeedsTrust(const std::string &text)
      : ErrorInfo(llvm::Twine(text), llvm::inconvertibleErrorCode()) {}
};

// Another program's passes cannot be watched as they start, so what follows judges them beforehand.
// MLIR never puts the name of a pass together from parts: however deep it is nested, the name
// stands as a word in the pipeline, or in the IR as the tool prints it.

/// Refuses a pass that has a side effect, or that may run one through its options.
llvm::Error checkHarmless(const PassSpec &pass);

/// Refuses a pass that loads scripts through a pipeline in its options.
llvm::Error checkLoadsNoUnseenScripts(const PassSpec &pass);

/// Refuses printed modules whose transform scripts may run a pass that has a side effect.
llvm::Error checkScriptsHarmless(llvm::ArrayRef<llvm::StringRef> printedModules);

/// The files and folders that `pass`, which `loadsScripts`, reads. It spells its options anew, so
/// that no tool can take them for other paths.
llvm::Expected<std::vector<std::string>> settleLibraryPaths(PassSpec &pass);

} // namespace tilescope
