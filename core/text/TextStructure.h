// Regions, functions, definitions and uses, read from printed IR by its indentation and its names.
// No dialect has to be known, so it also serves logs of other compilers. Lines count from 1.
#pragma once

#include "core/model/Snapshot.h"

#include "llvm/ADT/ArrayRef.h"

#include <optional>

namespace tilescope {

bool opensRegion(llvm::StringRef line);
/// The line that closes the region that `line` opens, or 0.
uint32_t regionEnd(const Snapshot &text, uint32_t line);
/// The line that opens the region around `line`, or 0.
uint32_t regionStart(const Snapshot &text, uint32_t line);

/// The `sym_name` of an op in the generic form, without its quotes, or empty.
llvm::StringRef genericSymbolOn(llvm::StringRef line);
/// The `@name` of the function whose body or declaration starts on `line`, or empty.
llvm::StringRef functionNameOn(llvm::StringRef line);
/// The lines on which functions start.
std::vector<uint32_t> functionLines(const Snapshot &text);

/// Of the `functions`, the lines that open a transform script: its module where that holds nothing
/// else, or each of its sequences. There are none in a text without a payload.
std::vector<uint32_t> scriptLines(const Snapshot &text, llvm::ArrayRef<uint32_t> functions);

/// Whether `name`, which is a part of `line`, is defined there: as a result, an argument, a block,
/// a symbol or an alias.
bool isDefinition(llvm::StringRef line, llvm::StringRef name);
/// `%5` for `%5#1`.
llvm::StringRef baseName(llvm::StringRef name);

/// Where a name is defined and used.
struct Mentions {
  /// 0 where the text does not define it.
  uint32_t definition = 0;
  /// Ascending.
  std::vector<uint32_t> uses;
};

/// What `name` means on `line`. Sibling regions reuse names, and are told apart.
Mentions mentionsOf(const Snapshot &text, uint32_t line, llvm::StringRef name);

/// The first value that `line` defines, else the first that it uses, else nothing.
llvm::StringRef mainValueOn(llvm::StringRef line);

/// The line of `printed` that holds the op that stands on `sourceLine` of `source`, or 0. It pairs
/// the nth op of a name with the nth, so it is for IR that no pass has changed.
uint32_t printedLineOf(const Snapshot &source, uint32_t sourceLine, const Snapshot &printed);

} // namespace tilescope
