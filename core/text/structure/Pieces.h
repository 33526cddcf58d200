// Cuts lists of types and attributes apart, by their brackets alone.
#pragma once

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

namespace tilescope {

/// `text` without the white space and the comments at its front.
llvm::StringRef withoutLeadingSpace(llvm::StringRef text);

/// The front of `text`, which starts with a bracket, through the one that closes it. Empty where
/// none does.
llvm::StringRef bracketedAt(llvm::StringRef text);

/// The type at the front of `text`: a word or a name, with its `<...>`. Empty for a function type.
llvm::StringRef typeAt(llvm::StringRef text);

/// Cuts at the commas outside all brackets and strings, and trims the pieces.
llvm::SmallVector<llvm::StringRef> splitAtCommas(llvm::StringRef text);

} // namespace tilescope
