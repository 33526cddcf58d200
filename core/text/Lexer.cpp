#include "core/text/Lexer.h"

#include "core/text/Scanner.h"

#include "llvm/ADT/STLExtras.h"

namespace tilescope {
namespace {

/// Broken text may hold any character, and no token ends within one.
bool inWord(char c) { return isWordCharacter(c) || !llvm::isASCII(c); }

bool isTypeName(llvm::StringRef word) {
  word = word.ltrim("0123456789x");
  if (llvm::is_contained({"tensor", "memref", "vector", "complex", "tuple", "index", "none", "ptr",
                          "float", "double", "half", "bfloat", "void"},
                         word))
    return true;
  for (llvm::StringRef prefix : {"i", "si", "ui", "f", "bf", "tf"})
    if (word.starts_with(prefix) && word.size() > prefix.size() &&
        llvm::isDigit(word[prefix.size()]))
      return !word.contains('_') && !word.contains('.');
  return false;
}

bool isKeyword(llvm::StringRef word, Language language) {
  constexpr llvm::StringLiteral python =
      " and as assert break class continue def elif else except finally for from if import in is "
      "lambda not or pass raise return try while with yield ";
  constexpr llvm::StringLiteral fortran =
      " allocate call case character complex concurrent contains do else end enddo endif function "
      "if implicit integer intent logical module none parameter print program real return select "
      "subroutine then type use where while ";
  return language == Language::Python ? python.contains(" " + word.str() + " ")
                                      : fortran.contains(" " + word.lower() + " ");
}

class Lexer {
public:
  Lexer(llvm::StringRef line, Language language) : rest(line), language(language) {}

  std::optional<Token> next() {
    rest = rest.ltrim();
    if (rest.empty())
      return std::nullopt;
    Token token = cut();
    rest = rest.drop_front(token.text.size());
    advancePlace(token);
    return token;
  }

  bool mayHoldOp() const { return place != Place::Operands; }

private:
  enum class Place : uint8_t { Start, Results, AfterResults, Operands };

  void advancePlace(const Token &token) {
    bool listsResults = token.kind == TokenKind::Value || token.kind == TokenKind::Number ||
                        token.text == "," || token.text == ":";
    if (place == Place::Start && token.kind == TokenKind::Value)
      place = Place::Results;
    else if (place == Place::Results && token.text == "=")
      place = Place::AfterResults;
    else if (place != Place::Results || !listsResults)
      place = Place::Operands;
  }

  llvm::StringRef wordFrom(size_t start) const {
    return rest.take_front(rest.find_if_not(inWord, start));
  }

  Token prefixed(TokenKind kind) const {
    size_t end = language == Language::Assembly ? 0 : nameAt(rest).size();
    // Assembly and LLVM IR have names that MLIR lacks: `#0x10`, `@.str`, `%"a b"`.
    if (end == 0)
      end = std::max(wordFrom(1).size(), 1 + stringAt(rest.drop_front()).size());
    else if (kind == TokenKind::Value && rest.substr(end).starts_with("#"))
      end += nameAt(rest.substr(end)).size();
    return {end == 1 ? TokenKind::Punctuation : kind, rest.take_front(end)};
  }

  Token number() const {
    llvm::StringRef text = wordFrom(0);
    if (text.ends_with_insensitive("e") && rest.substr(text.size(), 1).find_first_of("+-") == 0)
      text = wordFrom(text.size() + 1);
    bool shape = text.contains('x') && !text.starts_with("0x");
    return {shape ? TokenKind::Type : TokenKind::Number, text};
  }

  TokenKind kindOfWord(llvm::StringRef word) const {
    if (language != Language::Mlir && place == Place::Start) {
      if (rest.drop_front(word.size()).starts_with(":"))
        return TokenKind::Block;
      return word.front() == '.' ? TokenKind::Word : TokenKind::Op;
    }
    if (place == Place::AfterResults ||
        (place == Place::Start &&
         (word.contains('.') || llvm::is_contained({"module", "return", "call"}, word))))
      return TokenKind::Op;
    if (language == Language::Assembly)
      return word.front() == '.' ? TokenKind::Block : TokenKind::Value;
    return isTypeName(word) ? TokenKind::Type : TokenKind::Word;
  }

  bool atComment() const {
    if (rest.starts_with("# "))
      return language == Language::Assembly;
    return rest.starts_with("//") || (language != Language::Mlir && rest.front() == ';');
  }

  /// For the languages that IR is made from.
  Token cutProgram() const {
    char first = rest.front();
    if (first == (language == Language::Python ? '#' : '!'))
      return {TokenKind::Comment, rest};
    if (first == '"' || first == '\'')
      return {TokenKind::String, rest.take_front(std::min(rest.find(first, 1), rest.size()) + 1)};
    if (llvm::isDigit(first))
      return {TokenKind::Number, wordFrom(0)};
    if (!inWord(first))
      return {TokenKind::Punctuation, rest.take_front()};
    llvm::StringRef word = wordFrom(0);
    return {isKeyword(word, language) ? TokenKind::Op : TokenKind::Value, word};
  }

  Token cut() const {
    if (language == Language::Python || language == Language::Fortran)
      return cutProgram();
    if (language == Language::Plain)
      return {TokenKind::Punctuation, rest.take_front(rest.find(' ', 1))};
    if (atComment())
      return {TokenKind::Comment, rest};
    switch (rest.front()) {
    case '%':
      return prefixed(TokenKind::Value);
    case '^':
      return prefixed(TokenKind::Block);
    case '@':
      return prefixed(TokenKind::Symbol);
    case '#':
      return prefixed(language == Language::Assembly ? TokenKind::Number : TokenKind::Attribute);
    case '!':
      return prefixed(TokenKind::Type);
    case '$':
      return prefixed(TokenKind::Number);
    case '"': {
      llvm::StringRef text = stringAt(rest);
      bool generic = mayHoldOp() && rest.drop_front(text.size()).starts_with("(");
      return {generic ? TokenKind::Op : TokenKind::String, text};
    }
    default:
      if (llvm::isDigit(rest.front()))
        return number();
      if (inWord(rest.front()))
        return {kindOfWord(wordFrom(0)), wordFrom(0)};
      return {TokenKind::Punctuation, rest.take_front(rest.starts_with("->") ? 2 : 1)};
    }
  }

  llvm::StringRef rest;
  Language language;
  Place place = Place::Start;
};

} // namespace

llvm::SmallVector<Token, 32> lexLine(llvm::StringRef line, Language language) {
  llvm::SmallVector<Token, 32> tokens;
  Lexer lexer(line, language);
  while (std::optional<Token> token = lexer.next())
    tokens.push_back(*token);
  return tokens;
}

llvm::StringRef opNameOn(llvm::StringRef line) {
  Lexer lexer(line, Language::Mlir);
  while (lexer.mayHoldOp()) {
    std::optional<Token> token = lexer.next();
    if (!token)
      break;
    if (token->kind == TokenKind::Op)
      return unquoted(token->text);
  }
  return {};
}

} // namespace tilescope
