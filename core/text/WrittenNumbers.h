// The numbers that a schedule or a pipeline spells out, and where in its text they stand.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace tilescope {

struct WrittenNumber {
  size_t offset = 0;
  std::string text;
};

/// One number, or several that are written as one list: `tile_sizes [4, 24]`.
struct NumberList {
  /// The transform op or the pass, and the attribute or option of it.
  std::string owner, key;
  /// Where the list starts in a script. 0 in a pipeline.
  uint32_t line = 0;
  std::vector<WrittenNumber> numbers;
};

/// An integer or a decimal fraction, with or without a minus sign.
bool isPlainNumber(llvm::StringRef text);

/// Those of the transform ops in `text`, and none of a payload's.
std::vector<NumberList> numbersInScript(llvm::StringRef text);
/// Those in the options of passes, also where an option holds a pipeline.
std::vector<NumberList> numbersInPipeline(llvm::StringRef text);

} // namespace tilescope
