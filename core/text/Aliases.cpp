#include "core/text/Aliases.h"

#include "core/text/Scanner.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSet.h"

namespace tilescope {
namespace {

/// Aliases can double in length at each level.
constexpr size_t longestMeaning = 1 << 16;

/// A name or a run of word characters, so that no match starts within one.
llvm::StringRef headAt(llvm::StringRef text) {
  llvm::StringRef name = nameAt(text);
  return name.empty() ? text.take_while(isWordCharacter) : name;
}

bool hasSigil(llvm::StringRef head) { return head.starts_with("#") || head.starts_with("!"); }

/// The alias that `line` defines, or nothing.
llvm::StringRef definedOn(llvm::StringRef line) {
  llvm::StringRef name = nameAt(line);
  return hasSigil(name) && line.substr(name.size()).starts_with(" = ") ? name : "";
}

class Aliaser {
public:
  Aliaser(llvm::ArrayRef<Alias> aliases, llvm::function_ref<bool(llvm::StringRef)> isKnown,
          OtherAliases others)
      : isKnown(isKnown), others(others) {
    for (const Alias &alias : aliases) {
      takenNames.insert(alias.name);
      // A number or a list means different things in different places of an op's syntax.
      llvm::StringRef head = headAt(alias.text);
      bool standsAlone =
          head == alias.text ? hasSigil(head) : throughClosingAngle(alias.text) == alias.text;
      if (head.empty() || !standsAlone)
        continue;
      byText.try_emplace(alias.text, &alias);
      size_t &longest = longestByHead[head];
      longest = std::max(longest, alias.text.size());
    }
  }

  AliasedText run(llvm::StringRef printed) {
    for (llvm::StringRef line : llvm::split(printed, '\n'))
      if (llvm::StringRef name = definedOn(line); !name.empty())
        renamePrintersAlias(name, line.substr(name.size() + 3));
    AliasedText result;
    result.text.reserve(printed.size());
    while (!printed.empty() && !printed.starts_with("{-#")) {
      llvm::StringRef line = printed.take_front(printed.find('\n'));
      line = printed.take_front(line.size() + 1);
      printed = printed.drop_front(line.size());
      rewriteLine(line, result.text);
    }
    result.text += printed;
    for (const Alias *alias : used)
      if (!definedByPrinter.contains(alias->name))
        result.aliases.push_back(*alias);
    return result;
  }

private:
  void renamePrintersAlias(llvm::StringRef name, llvm::StringRef definition) {
    std::string meaning = expanded(definition, meanings);
    if (meaning.size() <= longestMeaning)
      meanings[name] = meaning;
    if (const Alias *own = byText.lookup(meaning)) {
      definedByPrinter.insert(renamed[name] = own->name);
    } else if (others == OtherAliases::SpellOut) {
      renamed[name] = meaning;
    } else if (takenNames.contains(name)) {
      std::string free = name.str() + "_";
      while (!takenNames.insert(free).second)
        free += "_";
      renamed[name] = free;
    }
  }

  void rewriteLine(llvm::StringRef line, std::string &out) {
    // The whole of a definition must not become its own alias.
    const char *ownMeaning = nullptr;
    if (llvm::StringRef name = definedOn(line); !name.empty())
      ownMeaning = name.end() + 3;
    while (!line.empty()) {
      llvm::StringRef head = headAt(line);
      if (head.empty())
        head = line.take_front(std::max<size_t>(stringAt(line).size(), 1));
      else if (line.data() != ownMeaning && replaceFront(head, line, out))
        continue;
      else if (hasSigil(head) && line.substr(head.size()).starts_with("<") &&
               !isKnown(head.drop_front().split('.').first))
        head = line.take_front(std::max(head.size(), throughClosingAngle(line).size()));
      out += head;
      line = line.drop_front(head.size());
    }
  }

  /// Moves what starts with `head` from `line` to `out`, if it has another name.
  bool replaceFront(llvm::StringRef head, llvm::StringRef &line, std::string &out) {
    if (auto found = hasSigil(head) ? renamed.find(head) : renamed.end(); found != renamed.end()) {
      out += found->second;
      line = line.drop_front(head.size());
      return true;
    }
    bool opens = line.substr(head.size()).starts_with("<");
    size_t longest = opens || hasSigil(head) ? longestByHead.lookup(head) : 0;
    if (!longest)
      return false;
    llvm::StringRef whole = opens ? throughClosingAngle(line.take_front(2 * longest)) : head;
    const Alias *alias = byText.lookup(expanded(whole, meanings));
    if (!alias)
      return false;
    used.insert(alias);
    out += alias->name;
    line = line.drop_front(whole.size());
    return true;
  }

  llvm::function_ref<bool(llvm::StringRef)> isKnown;
  OtherAliases others;
  llvm::StringMap<const Alias *> byText;
  llvm::StringMap<size_t> longestByHead;
  llvm::StringSet<> takenNames, definedByPrinter;
  /// Of the printer's aliases.
  Meanings meanings, renamed;
  llvm::SetVector<const Alias *> used;
};

} // namespace

llvm::StringRef throughClosingAngle(llvm::StringRef text) {
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    llvm::StringRef rest = text.drop_front(at);
    if (rest.front() == '"')
      at += stringAt(rest).size() - 1;
    else if (rest.starts_with("->") || rest.starts_with(" >=") || rest.starts_with(" <="))
      ++at;
    else if (rest.front() == '<')
      ++depth;
    else if (rest.front() == '>' && --depth == 0)
      return text.take_front(at + 1);
  }
  return {};
}

AliasedText withAliases(llvm::StringRef printed, llvm::ArrayRef<Alias> aliases,
                        llvm::function_ref<bool(llvm::StringRef)> isKnown, OtherAliases others) {
  if (aliases.empty() && others == OtherAliases::Keep)
    return {printed.str()};
  return Aliaser(aliases, isKnown, others).run(printed);
}

std::string withDefinitions(llvm::StringRef text, llvm::ArrayRef<Alias> aliases) {
  llvm::StringSet<> mentioned;
  for (llvm::StringRef rest = text, name; !(name = takeName<'#', '!'>(rest)).empty();)
    mentioned.insert(name);
  std::string result;
  for (const Alias &alias : aliases)
    if (mentioned.contains(alias.name))
      result += alias.name + " = " + alias.text + "\n";
  return result.append(text);
}

std::string expanded(llvm::StringRef text, const Meanings &meanings) {
  std::string result;
  const char *copied = text.begin();
  for (llvm::StringRef name; !(name = takeName<'#', '!'>(text)).empty();)
    if (auto found = meanings.find(name); found != meanings.end()) {
      result.append(copied, name.begin()).append(found->second);
      copied = name.end();
    }
  return result.append(copied, text.end());
}

} // namespace tilescope
