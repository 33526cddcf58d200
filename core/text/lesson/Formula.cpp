#include "core/base/Error.h"
#include "core/text/lesson/RichText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/ConvertUTF.h"

namespace tilescope {
namespace {

const llvm::StringMap<llvm::StringRef> &signs() {
  static const llvm::StringMap<llvm::StringRef> table{
      {"times", "×"},  {"cdot", "·"},   {"div", "÷"},        {"pm", "±"},     {"le", "≤"},
      {"leq", "≤"},    {"ge", "≥"},     {"geq", "≥"},        {"ne", "≠"},     {"neq", "≠"},
      {"approx", "≈"}, {"equiv", "≡"},  {"sum", "∑"},        {"prod", "∏"},   {"sqrt", "√"},
      {"infty", "∞"},  {"in", "∈"},     {"otimes", "⊗"},     {"oplus", "⊕"},  {"partial", "∂"},
      {"to", "→"},     {"gets", "←"},   {"rightarrow", "→"}, {"mapsto", "↦"}, {"Rightarrow", "⇒"},
      {"lfloor", "⌊"}, {"rfloor", "⌋"}, {"lceil", "⌈"},      {"rceil", "⌉"},  {"dots", "…"},
      {"ldots", "…"},  {"top", "T"},    {"bmod", "mod"},     {"exp", "exp"},  {"log", "log"},
      {"min", "min"},  {"max", "max"},  {"alpha", "α"},      {"beta", "β"},   {"gamma", "γ"},
      {"delta", "δ"},  {"Delta", "Δ"},  {"epsilon", "ε"},    {"theta", "θ"},  {"lambda", "λ"},
      {"mu", "μ"},     {"pi", "π"},     {"sigma", "σ"},      {"Sigma", "Σ"},  {"omega", "ω"}};
  return table;
}

/// Takes one character, or one name after a backslash, from `text`.
llvm::Error takeSymbol(llvm::StringRef &text, SpanStyle style, std::vector<TextSpan> &spans) {
  bool escaped = text.size() > 1 && text.consume_front("\\");
  if (llvm::StringRef name = text.take_while(llvm::isAlpha); escaped && !name.empty()) {
    if (!signs().contains(name))
      return makeError("a formula has no sign '\\{0}'; any character may be typed as it is", name);
    spans.push_back({signs().lookup(name).str(), style});
    text = text.substr(name.size());
    return llvm::Error::success();
  }
  llvm::StringRef symbol = text.take_front(llvm::getNumBytesForUTF8(text.front()));
  text = text.substr(symbol.size());
  style.emphasis = llvm::isAlpha(symbol.front());
  if (symbol == "A" || symbol == "B" || symbol == "C")
    style.matrix = symbol.front();
  if (symbol == "-")
    symbol = "−";
  else if (escaped && symbol == ",")
    symbol = " ";
  spans.push_back({symbol.str(), style});
  return llvm::Error::success();
}

/// Takes what follows a `_` or a `^`: one symbol, or several in braces.
llvm::Error takeScript(llvm::StringRef &text, SpanStyle style, std::vector<TextSpan> &spans) {
  if (text.empty())
    return makeError("a formula cannot end in '_' or '^'");
  if (!text.consume_front("{"))
    return takeSymbol(text, style, spans);
  while (!text.consume_front("}")) {
    if (text.empty())
      return makeError("a brace in a formula is not closed");
    if (text.front() == '_' || text.front() == '^')
      return makeError("a formula has '_' and '^' only one level deep");
    if (llvm::Error error = takeSymbol(text, style, spans))
      return error;
  }
  return llvm::Error::success();
}

} // namespace

llvm::Expected<std::vector<TextSpan>> readFormula(llvm::StringRef text) {
  std::vector<TextSpan> spans;
  while (!text.empty()) {
    SpanStyle style;
    if (text.consume_front("_"))
      style.script = SpanStyle::Lowered;
    else if (text.consume_front("^"))
      style.script = SpanStyle::Raised;
    auto take = style.script == SpanStyle::Level ? takeSymbol : takeScript;
    if (llvm::Error error = take(text, style, spans))
      return error;
  }
  return spans;
}

} // namespace tilescope
