// The text of a module as pieces of a log, in which one function can be swapped for another dump's
// without copying any text.
#pragma once

#include "core/text/logs/DumpScanner.h"

#include "llvm/ADT/StringMap.h"

namespace tilescope {

/// Which op a pass ran on.
struct Unit {
  llvm::StringRef op, symbol;
  /// How many ops of this kind and name come before it, in other nested modules.
  unsigned namesakes = 0;
  bool isModule() const { return op == "builtin.module"; }
  std::string key() const { return (op + " " + symbol + " " + llvm::Twine(namesakes)).str(); }
};

/// The op that starts on the first line of `text`.
Unit unitOf(llvm::StringRef text);
/// Each symbol that `text` mentions, in order, and spelled as a `Unit` has it.
std::vector<llvm::StringRef> symbolsIn(llvm::StringRef text);

/// An op's lines within a dump.
struct Piece {
  llvm::StringRef text;
  /// The dump that holds it, with the aliases that it uses.
  const Dump *dump = nullptr;
  uint64_t ops = 0;

  /// Whether the two are the same op, however they are indented and whichever aliases they use.
  bool sameAs(const Piece &other) const;
};

/// The symbols and nested modules within an op's text, by `Unit::key`.
llvm::StringMap<llvm::StringRef> nestedUnits(llvm::StringRef op);

/// Pieces by `Unit::key`.
using Replacements = std::vector<std::pair<std::string, Piece>>;

/// Makes a `later` module fit to frame functions that were dumped before any whole one: adds an
/// empty piece for each of its symbols that is not among them, holds none of them, and is used by
/// none.
void dropUnrelated(const Dump &later, Replacements &pieces);

/// `base` with each of `replacements` in place of the op with its key, or added at the end. Without
/// a base they stand in a module of their own.
std::string stitch(const Dump *base, const Replacements &replacements);

} // namespace tilescope
