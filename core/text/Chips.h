// Finds the attributes and types on a line that are worth folding, and gives each a short label.
#pragma once

#include "core/model/Snapshot.h"
#include "core/model/SourceLinks.h"

#include "llvm/ADT/StringMap.h"

namespace tilescope {

struct Chip {
  /// The part of the line that it stands for.
  llvm::StringRef span;
  /// The attribute or type at the end of that part, or its alias.
  llvm::StringRef spelling;
  /// Two spellings that differ never have one label.
  std::string label;
  /// What `spelling` stands for, where that is an alias.
  llvm::StringRef meaning;
  /// The layout attribute that it is or holds, or empty, and the shape that this lays out, where
  /// the line leaves no doubt.
  llvm::StringRef layout;
  std::vector<int64_t> shape;
};

/// Labels last as long as this does, so an attribute keeps its label from step to step.
class ChipFinder {
public:
  /// `layoutHeads` are the names of the attributes that are layouts, as in `#xegpu.layout`.
  explicit ChipFinder(std::vector<std::string> layoutHeads) : layoutHeads(std::move(layoutHeads)) {}

  /// Names the aliases that the texts use and do not define.
  void define(llvm::ArrayRef<Alias> aliases);
  std::string spelledOut(llvm::StringRef text) const;
  /// Call it when a text that was given to `on` may be gone.
  void forgetTexts() { repeated.clear(); }

  /// In the order of `line`, which is a part of `text`.
  std::vector<Chip> on(const Snapshot &text, llvm::StringRef line);

private:
  std::optional<Chip> chipFor(const Snapshot &text, llvm::StringRef spelling);
  llvm::StringRef layoutIn(llvm::StringRef spelling) const;
  bool repeats(const Snapshot &text, llvm::StringRef spelling);
  std::string labelOf(llvm::StringRef spelling);
  unsigned numberOf(llvm::StringRef spelling);

  std::vector<std::string> layoutHeads;
  llvm::StringMap<std::string> meanings;
  /// By spelling; and by kind, the last that was given out.
  llvm::StringMap<unsigned> numbers, lastNumbers;
  /// By label, the first spelling that had it.
  llvm::StringMap<std::string> owners;
  std::vector<std::pair<const Snapshot *, llvm::StringMap<bool>>> repeated;
};

} // namespace tilescope
