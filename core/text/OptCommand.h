#pragma once

#include "core/model/Trace.h"

#include "llvm/ADT/StringSet.h"

namespace tilescope {

/// `word`, quoted so that a shell hands it on unchanged.
std::string shellWord(llvm::StringRef word);

/// An opt tool's flags, unquoted.
std::vector<std::string> dialectFlags(const Dialects &dialects);
std::vector<std::string> passFlags(llvm::ArrayRef<PassSpec> passes, const Dialects &dialects);
/// Each flag after a space, with its value quoted for a shell.
std::string shellFlags(llvm::ArrayRef<std::string> flags);

/// The start of a shell command that can run `passes`: `tool`, or else `mlir-opt`, or
/// `tilescope-opt` where a pass is ours; then the flags that `dialects` stand for.
std::string optToolFor(llvm::ArrayRef<PassSpec> passes, const Dialects &dialects,
                       llvm::StringRef tool = {});

/// A shell command that prints the IR after `step`: `mlir-opt`'s, or `tilescope-opt`'s where a pass
/// is ours.
std::string optCommand(const Trace &trace, uint32_t step);

/// A shell command that runs a reproducer of the steps from `first` to `last`.
std::string reproducerCommand(const Trace &trace, uint32_t first, uint32_t last,
                              llvm::StringRef path);

/// Whether a flag of an opt tool, without its dashes, is something other than a pass.
bool isToolFlag(llvm::StringRef flag);

/// What an opt tool's `--help` lists.
struct ToolCatalog {
  explicit ToolCatalog(llvm::StringRef help = {});
  bool lists(llvm::StringRef name) const {
    return passes.contains(name) || pipelines.contains(name);
  }

  llvm::StringSet<> passes, pipelines;
};

} // namespace tilescope
