// FileCheck, through LLVM's library.
#pragma once

#include "core/model/Program.h"

#include "llvm/FileCheck/FileCheck.h"
#include "llvm/Support/Error.h"

namespace tilescope {

/// FileCheck's command line. It refers to the words that it was read from.
struct FileCheckArguments {
  llvm::FileCheckRequest request;
  llvm::StringRef checkFile;
  /// Empty for standard input.
  llvm::StringRef inputFile;
};

/// The error names a word that is not understood.
llvm::Expected<FileCheckArguments> readFileCheckArguments(llvm::ArrayRef<std::string> words);

struct FileCheckResult {
  bool passed = false;
  /// What the FileCheck program would print, short of its dump of the input.
  std::string messages;
};

/// In the messages, `input` is called `<stdin>`.
FileCheckResult runFileCheck(const llvm::FileCheckRequest &request, const Source &checks,
                             llvm::StringRef input);

} // namespace tilescope
