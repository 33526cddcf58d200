// Two aliases may stand for one attribute, and the IR cannot tell them apart. Each op gets the one
// that the user wrote on it, or on the op that it was made from.
#pragma once

#include "core/engine/PrintedModule.h"

namespace tilescope {

/// `named`, which has the lines of `printed`, with each op's own choice among such aliases.
AliasedText withOwnTwins(AliasedText named, const PrintedModule &printed);

/// What `op` calls the attribute or type that is spelled so, or empty. `op` may be null.
std::string aliasOn(const PrintedModule &printed, mlir::Operation *op, llvm::StringRef spelling);

} // namespace tilescope
