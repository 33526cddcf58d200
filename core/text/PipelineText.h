#pragma once

#include "core/model/PassSpec.h"
#include "core/model/StepRef.h"

#include "llvm/Support/Error.h"

#include <set>

namespace tilescope {

/// Cuts a textual pipeline, with or without its outer `builtin.module(...)`, into its passes.
/// `none` has no passes. Names and options are not checked.
llvm::Expected<std::vector<PassSpec>> splitPipeline(llvm::StringRef text);

/// Cuts `a=1 b={2,3} c` into names and values. A switch without a value has an empty one.
std::vector<std::pair<std::string, std::string>> splitOptions(llvm::StringRef options);

/// The ops that `passes` are nested under, also within options that hold a pipeline, without `any`.
std::set<std::string> anchorsOf(llvm::ArrayRef<PassSpec> passes);

/// The error for a nesting under `name`, which is no op.
llvm::Error noSuchAnchor(llvm::StringRef name);

/// Reads what `--step` takes: a number, `4.2`, `last`, `input`, or the name of a pass, which means
/// its first step.
llvm::Expected<StepRef> resolveStep(llvm::StringRef text, llvm::ArrayRef<PassSpec> passes);

} // namespace tilescope
