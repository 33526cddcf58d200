#include "core/text/WrittenNumbers.h"

#include "core/text/Lexer.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace tilescope {
namespace {

bool inOptionName(char c) { return llvm::isAlnum(c) || c == '-' || c == '_'; }

/// The name of a pass or an option that ends at `end`.
llvm::StringRef nameBefore(llvm::StringRef text, size_t end) {
  text = text.take_front(end).rtrim();
  size_t start = text.size();
  while (start > 0 && inOptionName(text[start - 1]))
    --start;
  return text.substr(start);
}

/// Goes through the tokens of a file. An op's text ends where the next op or alias starts.
class ScriptReader {
public:
  explicit ScriptReader(llvm::StringRef text) : text(text) {}

  void readLine(llvm::StringRef line, uint32_t number) {
    if (!inScript() && !line.contains("transform."))
      return;
    auto tokens = lexLine(line);
    if (!tokens.empty() && tokens.front().text.starts_with("#"))
      owner = "";
    llvm::StringRef op = opNameOn(line);
    for (const Token &token : tokens) {
      if (token.kind == TokenKind::Op)
        startOp(op);
      // What stands before an op's name are its results, as in `%loops:2`.
      else if (inScript() && (op.empty() || token.text.begin() > op.begin()))
        take(token, number);
    }
  }

  std::vector<NumberList> lists;

private:
  bool inScript() const { return owner.starts_with("transform."); }

  void startOp(llvm::StringRef op) {
    owner = op;
    key = op.rsplit('.').second;
    inList = false;
  }

  void take(const Token &token, uint32_t line) {
    bool spellsType = llvm::is_contained({"array", "dense"}, token.text);
    if (token.kind == TokenKind::Number) {
      takeNumber(token.text, line);
    } else if (token.kind == TokenKind::String &&
               text.substr(token.text.end() - text.begin()).ltrim().starts_with("=")) {
      key = token.text.trim('"');
      inList = false;
    } else if (token.kind == TokenKind::Word && !spellsType) {
      key = token.text;
      inList = false;
    }
  }

  void takeNumber(llvm::StringRef digits, uint32_t line) {
    if (key == "loc" || !isPlainNumber(digits))
      return;
    WrittenNumber number{size_t(digits.begin() - text.begin()), digits.str()};
    if (text.take_front(number.offset).ends_with("-"))
      number = {number.offset - 1, "-" + number.text};
    if (!std::exchange(inList, true))
      lists.push_back({owner.str(), key.str(), line});
    lists.back().numbers.push_back(std::move(number));
  }

  llvm::StringRef text, owner, key;
  bool inList = false;
};

/// The numbers of the value at `start`, or none where it holds anything else.
std::vector<WrittenNumber> numbersOfValue(llvm::StringRef text, size_t start) {
  bool enclosed = text.substr(start, 1).find_first_of("{\"'") == 0;
  llvm::StringRef value = text.substr(start + enclosed);
  value = value.take_front(value.find_first_of(enclosed ? "}\"'" : "}\"' \t\n"));
  std::vector<WrittenNumber> numbers;
  for (llvm::StringRef part : llvm::split(value, ',')) {
    if (part = part.trim(); !isPlainNumber(part))
      return {};
    numbers.push_back({size_t(part.begin() - text.begin()), part.str()});
  }
  return numbers;
}

} // namespace

bool isPlainNumber(llvm::StringRef text) {
  text.consume_front("-");
  auto isDigits = [](llvm::StringRef part) {
    return !part.empty() && llvm::all_of(part, llvm::isDigit);
  };
  auto [whole, fraction] = text.split('.');
  return isDigits(whole) && (whole == text || isDigits(fraction));
}

std::vector<NumberList> numbersInScript(llvm::StringRef text) {
  ScriptReader reader(text);
  uint32_t number = 0;
  for (llvm::StringRef line : llvm::split(text, '\n'))
    reader.readLine(line, ++number);
  return std::move(reader.lists);
}

std::vector<NumberList> numbersInPipeline(llvm::StringRef text) {
  std::vector<NumberList> lists;
  // For each open brace, the pass whose options it is in.
  std::vector<llvm::StringRef> passes;
  for (auto [at, character] : llvm::enumerate(text)) {
    if (character == '{') {
      llvm::StringRef name = nameBefore(text, at);
      passes.push_back(name.empty() && !passes.empty() ? passes.back() : name);
    } else if (character == '}' && !passes.empty()) {
      passes.pop_back();
    } else if (character == '=' && !passes.empty()) {
      if (std::vector<WrittenNumber> numbers = numbersOfValue(text, at + 1); !numbers.empty())
        lists.push_back({passes.back().str(), nameBefore(text, at).str(), 0, std::move(numbers)});
    }
  }
  return lists;
}

} // namespace tilescope
