#pragma once

#include "core/text/Lexer.h"

#include "llvm/ADT/ArrayRef.h"

namespace tilescope {

/// Whole tokens of a line that are set in another form: as a box `width` wide or, where that is 0,
/// as `text`.
struct StandIn {
  llvm::StringRef span;
  int width = 0;
  llvm::StringRef text;
};

/// A line of code set in a grid of characters.
struct LineLayout {
  /// A token, or as much of one as fits on a row, or a box with its span for a text.
  struct Piece {
    Token token;
    llvm::StringRef text;
    int row = 0, column = 0, width = 0;
    /// For a box: its index among the stand-ins.
    int box = -1;
  };
  llvm::SmallVector<Piece, 32> pieces;
  int rows = 1;
  /// Whether the line goes on past the last row.
  bool cut = false;
};

/// Breaks `line` into at most `maxRows` rows of `columns`, at spaces where it can. Its cost follows
/// what fits, however long the line. `standIns` are in the line's order.
LineLayout layOutLine(llvm::StringRef line, Language language, int columns, int maxRows,
                      llvm::ArrayRef<StandIn> standIns = {});

/// How many characters UTF-8 text has.
int columnsOf(llvm::StringRef text);

} // namespace tilescope
