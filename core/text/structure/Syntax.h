// The habits that the custom syntax of all dialects shares. They tell an op's start from the rest
// of the op before it, a region from a dictionary, and what an op's types and role are.
#pragma once

#include "core/text/structure/Structure.h"

namespace tilescope {

struct ResultGroup {
  llvm::StringRef name;
  uint32_t count = 1;
};

/// Takes `%a, %b:2 =` from the front of `text`. Where it is not there, both are left as they are.
bool takeResults(llvm::StringRef &text, llvm::SmallVectorImpl<ResultGroup> &results);

/// Where a token stands within an op, outside all brackets.
struct Standing {
  bool firstOnLine = false;
  /// Whether its line is indented further than the op's first.
  bool indented = false;
  /// Whether the token before it asks for more, as a comma does.
  bool awaited = false;
  bool afterRegion = false;
};

/// Whether an op, a block or an alias starts at the front of `text`.
bool startsStatement(llvm::StringRef text, const Standing &standing);

/// Whether the `{` at the front of `text` opens a region.
bool startsRegion(llvm::StringRef text, llvm::StringRef wordBefore);

/// Gives an op its `types`, and its results theirs where there is no doubt. The two texts start
/// after its last `:` and its last `->`, and are empty where it has none.
void assignTypes(Structure &ir, Structure::Id op, llvm::StringRef afterColon,
                 llvm::StringRef afterArrow);

/// Gives an op that is otherwise complete its role.
void assignRole(Structure &ir, Structure::Id op);

} // namespace tilescope
