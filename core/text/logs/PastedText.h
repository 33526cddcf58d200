// Undoes what terminals, editors and web pages do to printed IR.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace tilescope {

/// Terminal output as plain text.
std::string withoutTerminalCodes(llvm::StringRef text);
/// The same for a text that may be valid IR, whose strings and comments can hold any byte. It stays
/// as it is unless a code elsewhere shows that it went through a terminal.
std::string withoutColoursAndReturns(llvm::StringRef source);

std::string withPlainSpaces(llvm::StringRef text);
std::string withoutTrailingBlanks(llvm::StringRef text);

/// Whether a line opens or closes a Markdown code block.
bool isFence(llvm::StringRef line);
bool isAlias(llvm::StringRef line);
/// Tells IR from a message by the first line.
bool opensIr(llvm::StringRef line);

/// Whether the first lines of an op are indented and ended as MLIR prints them.
bool startsAsPrinted(llvm::StringRef op);

struct Unpadded {
  std::string text;
  /// Whether blanks had been added unevenly. MLIR ends some lines with a blank itself, and those
  /// can then not be told from the others.
  bool uneven = false;
};

/// `text` without fences, and without the blanks that were added to its lines. `padding` is what
/// was added to a line that is known to have had none.
Unpadded withoutPadding(llvm::StringRef text, llvm::StringRef padding);

/// Indents the IR at the start of `text` by its braces. Messages after it stay as they are.
std::string reindented(llvm::StringRef text);

/// Whether two texts are equal but for the blanks around their lines.
bool sameLines(llvm::StringRef left, llvm::StringRef right);

} // namespace tilescope
