#include "core/text/lit/ShellLine.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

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

/// Whether a shell would act on the first character of `text`, within the `quote` that is open.
static bool expands(llvm::StringRef text, char quote) {
  char c = text.front(), next = text.size() > 1 ? text[1] : ' ';
  if (quote == '\'')
    return false;
  if (c == '$')
    return llvm::isAlnum(next) || llvm::StringRef("_{([@*#?$!-'").contains(next);
  if (c == '{' && !quote) {
    constexpr size_t longestList = 1000;
    llvm::StringRef list = text.take_front(longestList).split(' ').first;
    return list.contains(',') || list.contains("..");
  }
  return c == '`' || (!quote && llvm::StringRef("*?[()~#").contains(c));
}

static std::string takeWord(llvm::StringRef &text, std::string &omitted) {
  std::string word;
  char quote = 0;
  for (; !text.empty() && (quote || !llvm::isSpace(text.front())); text = text.drop_front()) {
    bool escape = text.front() == '\\' && text.size() > 1 && quote != '\'' &&
                  (!quote || llvm::StringRef("\"\\$`").contains(text[1]));
    if (escape) {
      text = text.drop_front();
    } else if (char next = quoteAfter(text.front(), quote); next != quote) {
      quote = next;
      continue;
    } else if (omitted.empty() && expands(text, quote)) {
      omitted = text.take_front();
    }
    word += text.front();
  }
  if (quote)
    omitted = "an open quote";
  return word;
}

static void redirect(ShellCommand &command, llvm::StringRef spelling, const std::string &target) {
  bool wasRedirected = !command.output.empty() || !command.errors.empty();
  if (spelling == "<")
    command.input = target;
  else if (llvm::is_contained({">", ">>", "&>"}, spelling))
    command.output = target;
  else if (spelling == " 2>" || spelling == " 2>&")
    command.errors = (spelling == " 2>" ? "" : "&") + target;
  // In `2>&1 >file`, the errors go where the output went before.
  bool plain =
      spelling == ">" ? !wasRedirected : llvm::is_contained({"<", " 2>", " 2>&"}, spelling);
  if (!plain)
    command.omitted = spelling.trim();
}

static bool isWrapper(llvm::StringRef word) {
  return word == "not" || word == "env" || word == "--crash" || word.contains('=');
}

std::vector<ShellCommand> splitShellLine(llvm::StringRef line) {
  std::vector<ShellCommand> commands;
  llvm::StringRef before = "&&";
  for (; !before.empty(); before = takeOperator(line)) {
    bool redirects = before.contains('<') || before.contains('>');
    if (!redirects)
      commands.push_back({.piped = before == "|" || before == "|&",
                          .omitted = before == "|" || before == "&&" ? "" : before.str()});
    ShellCommand &command = commands.back();
    llvm::StringRef operand = takeOperand(line).ltrim();
    if (redirects && operand.empty())
      command.omitted = before.trim();
    else if (redirects)
      redirect(command, before, takeWord(operand, command.omitted));
    while (!(operand = operand.ltrim()).empty()) {
      std::string word = takeWord(operand, command.omitted);
      (command.words.empty() && isWrapper(word) ? command.wrappers : command.words).push_back(word);
    }
  }
  size_t count = commands.size();
  llvm::erase_if(commands, [](const ShellCommand &command) { return command.words.empty(); });
  if (!commands.empty() && commands.size() < count)
    commands.front().omitted = "a command without a program";
  return commands;
}

} // namespace tilescope
