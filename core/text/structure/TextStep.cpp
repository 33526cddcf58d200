#include "core/text/structure/TextStep.h"

#include "core/model/LineText.h"
#include "core/text/LocationsInText.h"
#include "core/text/Scanner.h"

namespace tilescope {

TextStep::TextStep(std::string whole, std::string name)
    : text(std::move(whole)), name(std::move(name)), ir(readStructure(text.text())),
      links(linksInText(text)) {}

SourcePosition TextStep::positionOf(Structure::Id op) const {
  llvm::ArrayRef<SourceLink> places = links.on(ir.ops[op].line);
  if (places.empty())
    return {name, ir.ops[op].line};
  // An op that is inlined from an installed library stems from the user's call.
  auto own = llvm::find_if(places, [&](const SourceLink &place) {
    return !llvm::StringRef(links.files[place.file]).contains("-packages/");
  });
  const SourceLink &place = own == places.end() ? places.front() : *own;
  return {links.files[place.file], place.line};
}

std::vector<Structure::Id> TextStep::opsFrom(uint32_t line) const {
  std::vector<Structure::Id> located, written;
  for (Structure::Id op = 1; op < ir.ops.size(); ++op)
    if (bool hasPlace = !links.on(ir.ops[op].line).empty(); hasPlace && positionOf(op).line == line)
      located.push_back(op);
    else if (ir.ops[op].line == line && (!hasPlace || !isTextOfStep(name)))
      written.push_back(op);
  return located.empty() ? written : located;
}

std::string TextStep::spelledOut(llvm::StringRef part, int depth) const {
  // Aliases can double in length at each level, or go in a circle.
  constexpr size_t longest = 1 << 14;
  constexpr int deepest = 32;
  std::string result;
  const char *copied = part.begin();
  for (llvm::StringRef alias; !(alias = takeName<'#', '!'>(part)).empty();) {
    auto found = ir.aliases.find(alias);
    if (found == ir.aliases.end() || result.size() > longest || depth > deepest)
      continue;
    auto [entry, isNew] = meanings.try_emplace(alias, alias);
    std::string &meaning = entry->second;
    if (isNew)
      meaning = spelledOut(found->second, depth + 1).substr(0, longest);
    result.append(copied, alias.begin()).append(meaning);
    copied = alias.end();
  }
  return result.append(copied, part.end());
}

bool isLlvmIr(llvm::StringRef text) {
  text = text.ltrim();
  return llvm::any_of(std::array{";", "define ", "declare ", "source_filename", "target "},
                      [&](const char *start) { return text.starts_with(start); });
}

} // namespace tilescope
