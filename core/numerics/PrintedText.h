// What a program prints, as its numbers and the words between them.
#pragma once

#include "core/model/Execution.h"

namespace tilescope {

struct PrintedText {
  /// `execution` must outlive it.
  explicit PrintedText(const Execution &execution);

  /// With the margins and certainties that the interpreter knows.
  NamedTensor numbers;
  struct Token {
    int64_t line;
    llvm::StringRef spelling;
    bool isInteger;
  };
  std::vector<Token> tokens;
  /// Each line without its spaces, and with `#` for each number.
  std::vector<std::string> skeletons;
};

} // namespace tilescope
