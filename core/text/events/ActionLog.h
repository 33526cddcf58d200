// Reads what `--log-actions-to` writes. Every MLIR tool has that flag, and it names each pattern
// that is tried, but neither its outcome nor its reason.
#pragma once

#include "core/text/logs/DumpScanner.h"

#include <string>

namespace tilescope {

/// The stream of events of one run, from its `actions` and its `dumps`. Those are the input's and
/// one before and after each pass, printed with locations and in local scope.
///
/// An attempt's number is what `--mlir-debug-counter` has counted by its end. Where the logs leave
/// open whether it fired, it ends as unknown.
std::string eventsOfActionLog(llvm::StringRef actions, const DumpLog &dumps);

} // namespace tilescope
