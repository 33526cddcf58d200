#include "core/text/lesson/RichText.h"

#include "core/base/Error.h"

#include "llvm/ADT/StringExtras.h"

#include <md4c.h>
#include <optional>

namespace tilescope {
namespace {

llvm::StringRef textOf(const MD_ATTRIBUTE &attribute) { return {attribute.text, attribute.size}; }

/// Gathers what md4c reports.
class Builder {
public:
  void enterBlock(MD_BLOCKTYPE type, const void *detail) {
    inBlock = false;
    if (type == MD_BLOCK_UL) {
      lists.emplace_back();
    } else if (type == MD_BLOCK_OL) {
      lists.emplace_back(static_cast<const MD_BLOCK_OL_DETAIL *>(detail)->start);
    } else if (type == MD_BLOCK_LI) {
      std::optional<unsigned> &number = lists.back();
      marker = number ? formatText("{0}.", (*number)++) : "•";
    } else if (type == MD_BLOCK_H) {
      startBlock(TextBlock::Heading);
    } else if (type == MD_BLOCK_CODE) {
      startBlock(TextBlock::Code);
      blocks.back().language = textOf(static_cast<const MD_BLOCK_CODE_DETAIL *>(detail)->lang);
    }
  }

  void leaveBlock(MD_BLOCKTYPE type, const void *) {
    inBlock = false;
    if (type == MD_BLOCK_UL || type == MD_BLOCK_OL)
      lists.pop_back();
    else if (type == MD_BLOCK_CODE && !blocks.back().spans.empty())
      blocks.back().spans.back().text.pop_back(); // The last line's newline.
  }

  void enterSpan(MD_SPANTYPE type, const void *detail) {
    OpenSpan span{style};
    if ((type == MD_SPAN_EM || type == MD_SPAN_STRONG) && followsOperand()) {
      span.ending = type == MD_SPAN_EM ? "*" : "**";
      add({span.ending, style});
    } else if (type == MD_SPAN_A) {
      if (llvm::StringRef address = textOf(static_cast<const MD_SPAN_A_DETAIL *>(detail)->href);
          !address.empty())
        span.ending = formatText(" ({0})", address);
    } else {
      style.emphasis |= type == MD_SPAN_EM;
      style.strong |= type == MD_SPAN_STRONG;
      style.code |= type == MD_SPAN_CODE;
    }
    open.push_back(std::move(span));
  }

  void leaveSpan(MD_SPANTYPE type, const void *) {
    style = open.back().outside;
    add({open.pop_back_val().ending, style});
    if (type == MD_SPAN_LATEXMATH || type == MD_SPAN_LATEXMATH_DISPLAY)
      addFormula(std::exchange(formula, {}));
  }

  void addText(MD_TEXTTYPE type, llvm::StringRef text) {
    if (type == MD_TEXT_LATEXMATH)
      formula += text;
    else
      add({type == MD_TEXT_SOFTBR ? " " : text.str(), style});
  }

  RichText blocks;
  std::string problem;

private:
  struct OpenSpan {
    SpanStyle outside;
    /// Text that follows its content.
    std::string ending;
  };

  void startBlock(TextBlock::Kind kind) {
    blocks.push_back({kind, uint32_t(lists.size()), std::exchange(marker, {})});
    inBlock = true;
  }

  void add(TextSpan span) {
    if (span.text.empty())
      return;
    if (!inBlock)
      startBlock(TextBlock::Paragraph);
    std::vector<TextSpan> &spans = blocks.back().spans;
    if (!spans.empty() && spans.back().style == span.style)
      spans.back().text += span.text;
    else
      spans.push_back(std::move(span));
  }

  /// Whether a star here is C's multiplication.
  bool followsOperand() const {
    if (!inBlock || blocks.back().spans.empty())
      return false;
    char last = blocks.back().spans.back().text.back();
    return llvm::isAlnum(last) || last == ']' || last == ')';
  }

  void addFormula(llvm::StringRef text) {
    // What lies between the signs of "$HOME and $PATH" is none.
    if (text.trim() != text)
      return add({formatText("${0}$", text), style});
    llvm::Expected<std::vector<TextSpan>> spans = readFormula(text);
    if (!spans) {
      problem = llvm::toString(spans.takeError());
      return;
    }
    for (TextSpan &span : *spans) {
      span.style.strong = style.strong;
      add(std::move(span));
    }
  }

  bool inBlock = false;
  /// For each list around the text: its next number, where it has numbers.
  std::vector<std::optional<unsigned>> lists;
  std::string marker, formula;
  SpanStyle style;
  llvm::SmallVector<OpenSpan> open;
};

template <auto Method, class Type>
int callBuilder(Type type, void *detail, void *builder) {
  (static_cast<Builder *>(builder)->*Method)(type, detail);
  return 0;
}

int takeText(MD_TEXTTYPE type, const MD_CHAR *text, MD_SIZE size, void *builder) {
  static_cast<Builder *>(builder)->addText(type, {text, size});
  return 0;
}

} // namespace

llvm::Expected<RichText> readMarkdown(llvm::StringRef text) {
  MD_PARSER parser{.flags = MD_FLAG_NOHTML | MD_FLAG_NOINDENTEDCODEBLOCKS | MD_FLAG_LATEXMATHSPANS,
                   .enter_block = callBuilder<&Builder::enterBlock>,
                   .leave_block = callBuilder<&Builder::leaveBlock>,
                   .enter_span = callBuilder<&Builder::enterSpan>,
                   .leave_span = callBuilder<&Builder::leaveSpan>,
                   .text = takeText};
  Builder builder;
  if (md_parse(text.data(), text.size(), &parser, &builder) != 0)
    return makeError("the text could not be read as Markdown");
  if (!builder.problem.empty())
    return llvm::createStringError(builder.problem);
  return std::move(builder.blocks);
}

std::string plainText(const RichText &text) {
  std::string plain;
  for (const TextBlock &block : text) {
    plain += plain.empty() ? "" : "\n";
    plain += block.marker.empty() ? "" : block.marker + " ";
    for (const TextSpan &span : block.spans)
      plain += span.text;
  }
  return plain;
}

} // namespace tilescope
