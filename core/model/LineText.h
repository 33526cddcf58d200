// How a message cites a line. Each of the three forms means one thing:
//
//     line 12                a line of the input
//     line 12 of kernel.py   a line of another file, to which a location leads
//     printed line 12        a line of the step's printed IR
#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace tilescope {

/// Says which file is the input, in a process that has one. Until then every file is taken for it.
void setInputFile(llvm::StringRef name);
/// `file` as a location names it, or nothing where that is the input.
std::string unlessInput(llvm::StringRef file);

/// Whether a location's file is the text of a step that was made elsewhere, as in a log.
bool isTextOfStep(llvm::StringRef file);

/// `otherFile` is what `unlessInput` gives.
std::string lineText(uint32_t line, llvm::StringRef otherFile = {});

struct LineMention {
  /// The part of the message that cites it.
  llvm::StringRef words;
  uint32_t line = 0;
  bool printed = false;
  /// Empty for the input.
  llvm::StringRef file;
};

/// The lines that a message cites, in those forms or as `file.mlir:12:3`.
std::vector<LineMention> lineMentionsIn(llvm::StringRef message);

} // namespace tilescope
