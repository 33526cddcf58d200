// Puts the aliases of the user's file back into printed IR. Every line keeps its number.
#pragma once

#include "core/model/SourceLinks.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringMap.h"

namespace tilescope {

/// The front of `text`, up to the `>` that closes its first `<`; empty where there is none.
llvm::StringRef throughClosingAngle(llvm::StringRef text);

struct AliasedText {
  std::string text;
  /// Those that `text` uses and does not define.
  std::vector<Alias> aliases;
};

/// What becomes of an alias of the printer's, such as `#map3`, for which the user has no name.
enum class OtherAliases : uint8_t { Keep, SpellOut };

/// `isKnown` says whether a dialect is registered. Within the attributes and types of any other, an
/// alias would be mere text.
AliasedText withAliases(llvm::StringRef printed, llvm::ArrayRef<Alias> aliases,
                        llvm::function_ref<bool(llvm::StringRef dialect)> isKnown,
                        OtherAliases others = OtherAliases::Keep);

/// `text` below the definitions of those of `aliases` that it uses.
std::string withDefinitions(llvm::StringRef text, llvm::ArrayRef<Alias> aliases);

/// By alias, what it stands for.
using Meanings = llvm::StringMap<std::string>;
/// `text` with those aliases spelled out.
std::string expanded(llvm::StringRef text, const Meanings &meanings);

} // namespace tilescope
