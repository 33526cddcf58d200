#pragma once

#include "llvm/Support/MemoryBuffer.h"

#include <optional>
#include <vector>

namespace tilescope {

/// Terminal output as plain text.
std::string withoutColoursAndReturns(llvm::StringRef text);

/// The line that announces a dump, in any of the forms that MLIR and LLVM have printed.
struct DumpHeader {
  bool before = false, failed = false, isLlvmIr = false;
  /// The pass's flag, or its display name where the header has no flag.
  llvm::StringRef pass, options;
  /// With `--mlir-print-ir-module-scope`, the op that the pass ran on.
  llvm::StringRef scopeOp, scopeSymbol;
};

std::optional<DumpHeader> parseDumpHeader(llvm::StringRef line);

/// Where the first header at or after `from` starts, or `npos`.
size_t findDumpHeader(llvm::StringRef text, size_t from = 0);

struct Dump {
  DumpHeader header;
  /// The IR with its aliases and resources; empty where the header has no body.
  llvm::StringRef body;
  /// The outermost op within `body`.
  llvm::StringRef op;
  uint64_t ops = 0;
  /// False where the log breaks off within the body.
  bool whole = true;
  /// Whatever follows before the next header: diagnostics, a crash trace, the tool's result.
  llvm::StringRef chatter;
};

/// Cuts `text`, which follows a header, into IR and chatter.
Dump readDumpBody(llvm::StringRef text);

/// The dumps of a log. They point into the buffers, which are never copied unless they hold colour
/// codes or carriage returns.
struct DumpLog {
  /// What stands before the first header.
  llvm::StringRef preamble;
  std::vector<Dump> dumps;
  std::vector<std::shared_ptr<const llvm::MemoryBuffer>> buffers;

  /// Adds the next part of the log, which starts at a header unless it is the first. Text without
  /// any header is taken as the IR after `fallbackPass`, where that is given.
  void append(std::shared_ptr<const llvm::MemoryBuffer> buffer, llvm::StringRef fallbackPass = {});

private:
  llvm::StringRef cleaned(llvm::StringRef text);
};

} // namespace tilescope
