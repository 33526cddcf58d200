#include "core/text/lit/Directives.h"

#include "core/base/Error.h"
#include "core/text/logs/PastedText.h"

#include <map>

namespace tilescope {
namespace {

constexpr size_t substitutedBytesLimit = 1 << 20, directiveLimit = 10000, nameLimit = 100;

struct Written {
  llvm::StringRef keyword;
  std::string text;
  uint32_t line;
};

/// Each directive with its continuations, up to an `END.`.
std::vector<Written> joinContinuations(llvm::StringRef source, Directives &result) {
  std::vector<Written> directives;
  bool continued = false;
  uint32_t number = 1;
  for (size_t at = source.find("//"), counted = 0;
       at != llvm::StringRef::npos && directives.size() < directiveLimit;
       at = source.find("//", at)) {
    llvm::StringRef line = source.slice(at, source.find_first_of("\r\n", at));
    at += line.size();
    line = line.ltrim("/ \t").rtrim();
    if (line == "END.")
      break;
    llvm::StringRef keyword = line.take_front(line.find(':') + 1);
    if (!llvm::is_contained({"RUN:", "DEFINE:", "REDEFINE:"}, keyword))
      continue;
    ++result.lineCount;
    number += source.slice(std::exchange(counted, at), at).count('\n');
    if (continued && directives.back().keyword != keyword)
      result.slip = formatText("line {0} does not continue the directive before it", number);
    if (!continued || (directives.back().keyword == "RUN:") != (keyword == "RUN:"))
      directives.push_back({keyword, "", number});
    continued = line.consume_back("\\");
    directives.back().text += line.drop_front(keyword.size());
  }
  if (continued)
    result.slip = "its last directive ends in a backslash";
  return directives;
}

class Substitutions {
public:
  explicit Substitutions(std::string &slip) : slip(slip) {}

  void define(const Written &directive) {
    auto [name, value] = llvm::StringRef(directive.text).split('=');
    auto [entry, isNew] = definitions.try_emplace(name.trim().str(), "", definitions.size());
    entry->second.value = value.trim();
    if (isNew != (directive.keyword == "DEFINE:"))
      slip = formatText("line {0} {1}", directive.line,
                        isNew ? "redefines what the file has not defined" : "defines a name again");
  }

  /// Appends `text`, the value of `outer` if any, with its substitutions made. False where they
  /// refer to themselves, or use up the file's budget of bytes.
  bool expand(llvm::StringRef text, std::string &out, size_t outer = SIZE_MAX, int depth = 0) {
    constexpr int depthLimit = 20;
    for (size_t at; (at = text.find("%{")) != llvm::StringRef::npos;) {
      llvm::StringRef name = text.substr(at, nameLimit);
      auto found = definitions.find(name.take_front(name.find('}') + 1));
      bool known = found != definitions.end() && !found->first.empty();
      out += text.take_front(known ? at : at + 2);
      text = text.drop_front(at + (known ? found->first.size() : 2));
      if (!known)
        continue;
      const auto &[value, order] = found->second;
      if (depth == depthLimit || value.size() >= budget)
        return false;
      if (order > outer)
        slip = formatText("{0} is defined after a definition that uses it", found->first);
      budget -= value.size() + 1;
      if (!expand(value, out, order, depth + 1))
        return false;
    }
    out += text;
    return true;
  }

private:
  struct Definition {
    std::string value;
    size_t order;
  };
  std::map<std::string, Definition, std::less<>> definitions;
  size_t budget = substitutedBytesLimit;
  std::string &slip;
};

} // namespace

Directives readDirectives(llvm::StringRef source) {
  Directives result;
  Substitutions substitutions(result.slip);
  const std::string plain = withoutTerminalCodes(source);
  for (const Written &directive : joinContinuations(plain, result)) {
    if (directive.keyword != "RUN:") {
      substitutions.define(directive);
    } else if (std::string text; substitutions.expand(directive.text, text)) {
      result.runs.push_back({std::move(text), directive.line});
    } else {
      result.endless = true;
      break;
    }
  }
  return result;
}

} // namespace tilescope
