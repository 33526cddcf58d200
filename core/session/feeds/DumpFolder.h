#pragma once

#include "core/text/logs/DumpScanner.h"

#include "llvm/Support/Error.h"

namespace tilescope {

/// Which stage of its compiler a file such as `matmul.ttgir` is, by its ending.
std::optional<size_t> stageOf(llvm::StringRef path);

/// Reads what `--mlir-print-ir-tree-dir` or IREE's `--dump-compilation-phases-to` wrote, in the
/// order of the counters in the file names; or else the files in which a compiler has left the
/// stages of one kernel.
llvm::Expected<std::shared_ptr<const DumpLog>> readDumpFolder(const std::string &folder);

} // namespace tilescope
