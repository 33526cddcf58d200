// Cuts a line of code into tokens by its looks alone, so it takes any dialect and broken text.
#pragma once

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <cstdint>

namespace tilescope {

enum class Language : uint8_t { Mlir, LlvmIr, Assembly, Python, Fortran, Plain };

enum class TokenKind : uint8_t {
  Punctuation,
  Comment,
  Op,        ///< `linalg.matmul`, `"my.op"`, or an instruction.
  Value,     ///< `%x`, or a register.
  Block,     ///< `^bb1`, or a label.
  Symbol,    ///< `@main`.
  Attribute, ///< `#map`, `#xegpu.layout`.
  Type,      ///< `tensor`, `4x8xf32`, `!amx.tile`.
  Number,
  String,
  Word, ///< Any other word: a keyword or an attribute's name.
};

struct Token {
  TokenKind kind;
  /// A part of the line.
  llvm::StringRef text;
};

/// Everything but white space.
llvm::SmallVector<Token, 32> lexLine(llvm::StringRef line, Language language = Language::Mlir);

/// The name of the op that starts on `line`, without quotes, or empty.
llvm::StringRef opNameOn(llvm::StringRef line);

} // namespace tilescope
