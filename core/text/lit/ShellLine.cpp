#include "core/text/lit/ShellLine.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/StringSaver.h"

namespace tilescope {

char quoteAfter(char c, char open) {
  if (open)
    return c == open ? '\0' : open;
  return c == '"' || c == '\'' ? c : '\0';
}

/// Takes the text before the first operator that is neither quoted nor escaped.
static llvm::StringRef takeOperand(llvm::StringRef &rest) {
  size_t at = 0;
  for (char quote = 0; at < rest.size(); ++at) {
    char c = rest[at];
    if (c == '\\' && quote != '\'')
      ++at;
    else if (!quote && (llvm::StringRef("|&;<>").contains(c) || rest.substr(at).starts_with(" 2>")))
      break;
    else
      quote = quoteAfter(c, quote);
  }
  llvm::StringRef operand = rest.take_front(at);
  rest = rest.substr(at);
  return operand;
}

/// Empty at the end of the line.
static llvm::StringRef takeOperator(llvm::StringRef &rest) {
  for (llvm::StringRef spelling :
       {"&&", "||", "|&", "|", " 2>&", " 2>>", " 2>", "&>", ">&", ">>", ">", "<", "&", ";"})
    if (rest.consume_front(spelling))
      return spelling;
  return "";
}

static std::vector<std::string> wordsOf(llvm::StringRef text) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char *> tokens;
  llvm::cl::TokenizeGNUCommandLine(text, saver, tokens);
  return {tokens.begin(), tokens.end()};
}

static bool isWrapper(llvm::StringRef word) {
  return word == "not" || word == "env" || word == "--crash" || word.contains('=');
}

std::vector<ShellCommand> splitShellLine(llvm::StringRef line) {
  std::vector<ShellCommand> commands;
  llvm::StringRef before = ";";
  for (; !before.empty(); before = takeOperator(line)) {
    std::vector<std::string> words = wordsOf(takeOperand(line));
    bool redirects = before.contains('<') || before.contains('>');
    if (!redirects)
      commands.push_back({.piped = before == "|" || before == "|&"});
    ShellCommand &command = commands.back();
    if (redirects && !words.empty()) {
      if (before == "<")
        command.input = words.front();
      else if (llvm::is_contained({">", ">>", "&>"}, before))
        command.output = words.front();
      words.erase(words.begin());
    }
    llvm::append_range(command.words, words);
  }
  for (ShellCommand &command : commands)
    command.words.erase(command.words.begin(), llvm::find_if_not(command.words, isWrapper));
  llvm::erase_if(commands, [](const ShellCommand &command) { return command.words.empty(); });
  return commands;
}

} // namespace tilescope
