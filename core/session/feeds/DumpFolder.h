#pragma once

#include "core/text/logs/DumpScanner.h"

#include "llvm/Support/Error.h"

namespace tilescope {

/// Reads what `--mlir-print-ir-tree-dir` or IREE's `--dump-compilation-phases-to` wrote, in the
/// order of the counters in the file names.
llvm::Expected<std::shared_ptr<const DumpLog>> readDumpFolder(const std::string &folder);

} // namespace tilescope
