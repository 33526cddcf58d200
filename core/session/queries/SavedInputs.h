// The user's choices for running code, as a trace or a desk keeps them.
#pragma once

#include "core/session/queries/RunSettings.h"

#include "llvm/Support/JSON.h"

namespace tilescope {

/// Their key in `Trace::kept`.
inline constexpr const char *inputsKey = "inputs";

/// Files are named by their full paths.
llvm::json::Value saveInputs(const RunSettings &settings);
/// Loading its `sharedLibraries` runs their code, so ask the user before using those.
RunSettings readInputs(const llvm::json::Value &saved);

/// Puts the settings in `trace`, with the contents of each file of data, and without libraries.
void keepInputs(Trace &trace, const RunSettings &settings);
/// Writes the data that `trace` has for `settings` to the user's cache, and has them name it there.
llvm::Error unpackData(const Trace &trace, RunSettings &settings);
/// Whether the arguments of `settings` are those that `trace` was saved with.
bool hasSavedArguments(const Trace &trace, const RunSettings &settings);

/// `path` from the root, where it names a file; else as it is.
std::string fullPathOf(const std::string &path);

} // namespace tilescope
