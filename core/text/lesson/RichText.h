// A lesson's Markdown as blocks and spans, which the window paints and a web page writes as HTML.
#pragma once

#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace tilescope {

struct SpanStyle {
  enum Script : uint8_t { Level, Lowered, Raised };
  bool emphasis = false, strong = false, code = false;
  Script script = Level;
  /// 'A', 'B' or 'C' for that letter in a formula, which takes the matrix's hue; otherwise 0.
  char matrix = 0;
  bool operator==(const SpanStyle &) const = default;
};

/// Plain text, never markup. A newline in it breaks the line.
struct TextSpan {
  std::string text;
  SpanStyle style;
  bool operator==(const TextSpan &) const = default;
};

struct TextBlock {
  enum Kind : uint8_t { Paragraph, Heading, Code };
  Kind kind = Paragraph;
  /// How many lists it is in.
  uint32_t depth = 0;
  /// On the first block of a list's item: `•` or `3.`.
  std::string marker;
  /// The word after the fence of a block of code.
  std::string language;
  std::vector<TextSpan> spans;
  bool operator==(const TextBlock &) const = default;
};

using RichText = std::vector<TextBlock>;

/// Reads CommonMark, with formulas between `$`. HTML is text, and so are stars within a word, as in
/// `i*n*k`. Only a formula can be wrong.
llvm::Expected<RichText> readMarkdown(llvm::StringRef text);
/// Reads TeX's notation for signs, Greek letters, and lowered and raised text.
llvm::Expected<std::vector<TextSpan>> readFormula(llvm::StringRef text);

/// Without its styles, and with a newline between blocks.
std::string plainText(const RichText &text);

} // namespace tilescope
