// Reads printed IR for the diff: what each line is apart from its indentation and from the names
// that the printer numbers (`%3`, `^bb1`, `#map2`), and which thing each of those names means.
#pragma once

#include "core/model/Snapshot.h"
#include "core/text/Alignment.h"

namespace tilescope {

/// Whether the printer is free to number the name that `token` is.
bool isNumberedName(llvm::StringRef token);

/// A name without its numbering: `%cst` for `%cst_3`, `%` for `%12`, `%c4` for `%c4`.
llvm::StringRef stemOf(llvm::StringRef name);

struct LineShapes {
  /// A value, block or alias.
  struct Named {
    /// The line that defines it, from 0, or `unpaired`.
    uint32_t line = unpaired;
    /// A hash of what a renumbering leaves of its name.
    uint32_t stem = 0;
    bool isAlias = false;
  };

  std::vector<AlignmentKey> keys;
  std::vector<Named> named;

  /// The indices into `named` of the names on a line, which counts from 0.
  llvm::ArrayRef<uint32_t> namesOn(uint32_t line) const {
    return llvm::ArrayRef(names).slice(firstName[line], firstName[line + 1] - firstName[line]);
  }

  std::vector<uint32_t> names, firstName;
};

LineShapes readShapes(const Snapshot &text);

} // namespace tilescope
