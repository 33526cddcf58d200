#pragma once

#include "core/text/Lexer.h"

namespace tilescope {

/// A line of code set in a grid of characters.
struct LineLayout {
  /// A token, or as much of one as fits on a row.
  struct Piece {
    Token token;
    llvm::StringRef text;
    int row = 0, column = 0, width = 0;
  };
  llvm::SmallVector<Piece, 32> pieces;
  int rows = 1;
  /// Whether the line goes on past the last row.
  bool cut = false;
};

/// Breaks `line` into at most `maxRows` rows of `columns`, at spaces where it can. Its cost follows
/// what fits, however long the line.
LineLayout layOutLine(llvm::StringRef line, Language language, int columns, int maxRows);

/// How many characters UTF-8 text has.
int columnsOf(llvm::StringRef text);

} // namespace tilescope
