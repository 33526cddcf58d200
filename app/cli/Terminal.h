#pragma once

#include "core/protocol/Json.h"

#include "llvm/Support/raw_ostream.h"

namespace tilescope {

enum class Tint { Plain, Bold, Dim, Red, Green, Yellow, Cyan, RedMark, GreenMark };

/// `text` in colour where stdout is a terminal and `NO_COLOR` is unset, else as it is.
std::string tinted(Tint tint, llvm::StringRef text);

/// To stderr.
void printError(llvm::StringRef message);
void printNote(llvm::StringRef message);

/// To stdout.
void printJson(const llvm::json::Value &value);

} // namespace tilescope
