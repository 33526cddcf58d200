// Plain words for the ops, attributes, types and stock passes of tile lowering.
#pragma once

#include "core/text/Lexer.h"

#include <string>

namespace tilescope {

/// What a token of `line` means, or empty. An op that has no entry gets that of its dialect.
std::string explainToken(llvm::StringRef line, const Token &token);

/// Two sentences on what a stock pass does and why, or empty.
llvm::StringRef explainPass(llvm::StringRef name);

} // namespace tilescope
