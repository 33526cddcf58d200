#pragma once

#include "llvm/Support/MemoryBuffer.h"

#include <optional>
#include <vector>

namespace tilescope {

/// The line that announces a dump, in any of the forms that MLIR and LLVM have printed.
struct DumpHeader {
  bool before = false, failed = false, isLlvmIr = false;
  /// The pass's flag, or its display name where the header has no flag.
  llvm::StringRef pass, options;
  /// With `--mlir-print-ir-module-scope`, the op that the pass ran on.
  llvm::StringRef scopeOp, scopeSymbol;
};

std::optional<DumpHeader> parseDumpHeader(llvm::StringRef line);

/// The line of the first header at or after `from`, with any prefix that a tool has given it. Where
/// there is none, it is empty and stands at the end of `text`.
llvm::StringRef findDumpHeader(llvm::StringRef text, const char *from = nullptr);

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

/// The dumps of a log. They point into the buffers, which are never copied unless they differ from
/// what the compiler printed.
struct DumpLog {
  /// What stands before the first header.
  llvm::StringRef preamble;
  std::vector<Dump> dumps;
  std::vector<std::shared_ptr<const llvm::MemoryBuffer>> buffers;
  /// Whether blanks were added to the ends of some lines, so that any dump may still have a few.
  bool unevenlyPadded = false;

  /// Adds the next part of the log, which starts at a header unless it is the first. Text without
  /// any header is taken as the IR after `fallbackPass`, where that is given.
  void append(std::shared_ptr<const llvm::MemoryBuffer> buffer, llvm::StringRef fallbackPass = {});

private:
  llvm::StringRef keep(llvm::StringRef text);
  llvm::StringRef cleaned(llvm::StringRef text);
  void appendDumps(llvm::StringRef text);
  void appendOnEveryCore(llvm::StringRef text);
  void appendDump(llvm::StringRef text);
  Dump readPasted(llvm::StringRef text, llvm::StringRef padding);
};

} // namespace tilescope
