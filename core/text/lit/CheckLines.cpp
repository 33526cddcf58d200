#include "core/text/lit/CheckLines.h"

#include "core/base/Error.h"
#include "core/text/Scanner.h"
#include "core/text/TextStructure.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

#include <map>

namespace tilescope {
namespace {

/// A directive goes on in a `-SAME` once it is this long.
constexpr size_t usualLength = 90;
/// FileCheck's regular expressions take time with the square of their length.
constexpr size_t longestExpression = 400;

/// `text` as a pattern. `[[` and `{{` would open a variable or an expression, and so would a last
/// `{` if an expression is to follow.
std::string literal(llvm::StringRef text, bool expressionFollows) {
  auto opens = [](char c) { return c == '[' || c == '{'; };
  std::string pattern;
  while (!text.empty()) {
    llvm::StringRef plain = text.take_until(opens);
    llvm::StringRef brackets = text.drop_front(plain.size()).take_while(opens);
    text = text.drop_front(plain.size() + brackets.size());
    pattern += plain;
    if (brackets.contains("[[") || brackets.contains("{{") ||
        (expressionFollows && text.empty() && brackets.ends_with("{"))) {
      pattern += "{{";
      for (char c : brackets)
        pattern += {'\\', c};
      pattern += "}}";
    } else {
      pattern += brackets;
    }
  }
  return pattern;
}

/// FileCheck's variables for the names in the IR. Sibling regions reuse names, so a name is bound
/// only until its region ends.
class Variables {
public:
  std::string of(llvm::StringRef name) {
    std::string &variable = byName[name];
    if (!variable.empty())
      return variable;
    // A `$` keeps a variable past a label, also under --enable-var-scope.
    variable = isAlias(name) ? "$" : "";
    if (llvm::isDigit(name[1]))
      variable += 'V';
    for (char c : name.drop_front())
      variable += llvm::isAlnum(c) ? llvm::toUpper(c) : '_';
    while (!taken.insert(variable).second)
      variable += '_';
    return variable;
  }

  /// Returns whether `name` was unbound.
  bool bind(llvm::StringRef name, size_t indent) {
    bool isNew = bound.insert(name).second;
    if (isNew && !isAlias(name))
      byIndent.emplace(indent, name);
    return isNew;
  }

  void unbindFrom(size_t indent) {
    for (auto at = byIndent.lower_bound(indent); at != byIndent.end(); at = byIndent.erase(at))
      bound.erase(at->second);
  }

  bool isBound(llvm::StringRef name) const { return bound.contains(name); }
  static bool isAlias(llvm::StringRef name) { return name.front() == '#' || name.front() == '!'; }

private:
  llvm::StringMap<std::string> byName;
  llvm::StringSet<> taken, bound;
  std::multimap<size_t, llvm::StringRef> byIndent;
};

class CheckWriter {
public:
  CheckWriter(llvm::StringRef ir, llvm::StringRef prefix, bool whole)
      : unlabelled(ir), prefix(prefix), whole(whole) {}

  std::string write() {
    for (llvm::StringRef line : llvm::split(unlabelled, '\n'))
      if (line.trim().empty())
        followsLine = false;
      else
        writeLine(line);
    forbidGap();
    return std::move(out);
  }

private:
  void writeLine(llvm::StringRef line) {
    llvm::StringRef code = line.trim();
    indent = code.begin() - line.begin();
    // A block's label stands level with the op around it.
    bool isBlock = code.starts_with("^");
    variables.unbindFrom(indent + (isBlock ? 3 : 1));
    kind = followsLine ? "-NEXT" : "";
    if (llvm::StringRef label = labelOf(code); !label.empty()) {
      out += out.empty() ? "" : "\n";
      forbidGap();
      variables.unbindFrom(0);
      kind = "-LABEL";
      emit(literal(label, false));
      code = code.drop_front(label.size());
    } else if (!followsLine) {
      forbidGap();
    }
    writeCode(code, indent + (isBlock || code.ends_with("{") ? 2 : 0));
    followsLine = true;
  }

  /// A function's line up to its name, where FileCheck would not find that sooner.
  llvm::StringRef labelOf(llvm::StringRef code) {
    llvm::StringRef name = functionNameOn(code);
    if (!name.starts_with("@") || name.begin() < code.begin() || name.end() >= code.end())
      return {};
    llvm::StringRef label = code.take_front(name.end() + 1 - code.begin());
    if (label.contains('%') || !label.ends_with("(") || label.contains("  "))
      return {};
    // Each search ends at this line, and the next starts there.
    bool isFirst = unlabelled.begin() + unlabelled.find(label) == label.begin();
    if (isFirst)
      unlabelled = unlabelled.drop_front(label.end() - unlabelled.begin());
    return isFirst ? label : "";
  }

  /// Names that are new in `code`, but for its results, are bound at `innerIndent`.
  void writeCode(llvm::StringRef code, size_t innerIndent) {
    bool definesAlias = indent == 0 && !nameAt(code).empty() && Variables::isAlias(code) &&
                        code.drop_front(nameAt(code).size()).starts_with(" = ");
    bool hasResults = kind != "-SAME" && code.starts_with("%");
    const char *resultsEnd = code.begin() + (hasResults ? code.split(" = ").first.size() : 0);
    const char *written = code.begin();
    for (llvm::StringRef rest = code, name; !(name = takeName<'%', '^', '#', '!'>(rest)).empty();) {
      bool isOwnAlias = definesAlias && name.begin() == code.begin();
      if (Variables::isAlias(name) && !isOwnAlias && !variables.isBound(name))
        continue;
      addText({written, size_t(name.begin() - written)}, false);
      addName(name, name.begin() < resultsEnd ? indent : innerIndent);
      written = name.end();
    }
    addText({written, size_t(code.end() - written)}, whole);
    flush(whole ? "{{$}}" : "");
  }

  void addText(llvm::StringRef text, bool expressionFollows) {
    if (text.size() <= longestExpression) {
      pattern += literal(text, expressionFollows);
      return;
    }
    flush();
    emit(text.trim(), "{LITERAL}");
  }

  void addName(llvm::StringRef name, size_t nameIndent) {
    // FileCheck can refer back to only a few of the variables that the same directive defines.
    if (pattern.size() > usualLength || llvm::is_contained(definedHere, name))
      flush();
    pattern += name.take_front().str() + "[[" + variables.of(name);
    if (variables.bind(name, nameIndent)) {
      bool usual = llvm::all_of(name.drop_front(), [](char c) {
        return llvm::isLower(c) || llvm::isDigit(c) || c == '_';
      });
      pattern += usual ? ":[a-z0-9_]+" : ":[-a-zA-Z0-9_.$]+";
      definedHere.push_back(name);
    }
    pattern += "]]";
  }

  void flush(llvm::StringRef ending = {}) {
    llvm::StringRef text = llvm::StringRef(pattern).trim();
    if (!text.empty() || !ending.empty())
      emit((whole ? "{{^ *}}" : "") + text.str() + ending.str());
    pattern.clear();
    definedHere.clear();
  }

  void emit(llvm::StringRef text, llvm::StringRef modifier = {}) {
    std::string directive = (prefix + kind + modifier + ":").str();
    directive.resize(std::max(directive.size(), prefix.size() + sizeof "-LABEL"), ' ');
    size_t padding = 1 + indent + (kind == "-SAME" ? 4 : 0);
    out += "// " + directive + std::string(padding, ' ') + text.str() + "\n";
    kind = "-SAME";
  }

  void forbidGap() {
    if (whole)
      out += "// " + prefix.str() + "-NOT: {{[!-~]}}\n";
  }

  /// The IR after the last label.
  llvm::StringRef unlabelled;
  llvm::StringRef prefix;
  bool whole;
  Variables variables;
  std::string out;
  bool followsLine = false;

  // The directive that is being put together.
  size_t indent = 0;
  llvm::StringRef kind;
  std::string pattern;
  std::vector<llvm::StringRef> definedHere;
};

} // namespace

std::string writeCheckLines(llvm::StringRef ir, llvm::StringRef prefix,
                            CheckStrictness strictness) {
  return CheckWriter(ir, prefix, strictness == CheckStrictness::Whole).write();
}

std::string writeErrorChecks(llvm::StringRef diagnostics, llvm::StringRef prefix) {
  std::string checks;
  for (llvm::StringRef line : llvm::split(diagnostics, '\n')) {
    auto [position, message] = line.split("error: ");
    bool isError = position.empty() || (position.ends_with(": ") && position.count(' ') == 1);
    if (isError && !message.empty())
      checks += formatText("// {0}: error: {1}\n", prefix,
                           literal(message.take_front(longestExpression).rtrim(), false));
  }
  return checks;
}

} // namespace tilescope
