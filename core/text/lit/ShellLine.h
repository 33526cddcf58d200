#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace tilescope {

/// The quote that is open after `c`, given the one that was open before it. 0 stands for none.
char quoteAfter(char c, char open);

struct ShellCommand {
  /// The program and its arguments, without wrappers such as `not`. Never empty.
  std::vector<std::string> words;
  /// The files after `<` and `>`, or empty.
  std::string input, output;
  /// Whether `|` feeds it the output of the command before.
  bool piped = false;
  std::vector<std::string> wrappers;
  /// Where its errors go: a file, `&1` for wherever its output goes, or empty.
  std::string errors;
  /// Something in it that the fields above leave out, such as `$x`, `*`, `||` or `>>`, or empty.
  std::string omitted;
};

/// Cuts a line at `|`, `&&`, `||` and `;`. Nothing is expanded or run.
std::vector<ShellCommand> splitShellLine(llvm::StringRef line);

} // namespace tilescope
