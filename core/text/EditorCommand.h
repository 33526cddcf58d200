#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace tilescope {

struct EditorCommand {
  /// The program's name, then its arguments. Empty where `setting` is.
  std::vector<std::string> words;
  bool needsTerminal = false;
};

/// How the editor in `setting`, which is a value of `$EDITOR`, opens `path` at `line`. A setting
/// that holds `{file}` says so itself, with `{line}` for the line. `path` must be absolute.
EditorCommand editorCommand(llvm::StringRef setting, llvm::StringRef path, uint32_t line);

} // namespace tilescope
