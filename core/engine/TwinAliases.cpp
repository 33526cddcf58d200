#include "core/engine/TwinAliases.h"

#include "core/engine/Naming.h"
#include "core/text/Scanner.h"

namespace tilescope {

static llvm::ArrayRef<Alias> twinsOn(const PrintedModule &printed, mlir::Operation *op) {
  const SourceNames::Written *written = op ? printed.naming().origins.of(op).written : nullptr;
  return written ? llvm::ArrayRef(written->twinAliases) : llvm::ArrayRef<Alias>();
}

/// The nth mention of an attribute gets the nth of its aliases in `own`, or else the last.
static void rewriteLine(llvm::StringRef line, llvm::ArrayRef<Alias> own,
                        const PrintedModule &printed, AliasedText &result) {
  llvm::StringMap<size_t> mentions;
  const char *copied = line.begin();
  for (llvm::StringRef name; !own.empty() && !(name = takeName<'#', '!'>(line)).empty();) {
    auto twins = llvm::filter_to_vector(
        own, [&](const Alias &alias) { return printed.aliasOf(alias.text) == name; });
    if (twins.empty())
      continue;
    const Alias &chosen = twins[std::min(mentions[name]++, twins.size() - 1)];
    if (chosen.name != name && std::ranges::count(result.aliases, chosen.name, &Alias::name) == 0)
      result.aliases.push_back(chosen);
    result.text.append(copied, name.begin()).append(chosen.name);
    copied = name.end();
  }
  result.text.append(copied, line.end());
}

AliasedText withOwnTwins(AliasedText named, const PrintedModule &printed) {
  AliasedText result{.aliases = std::move(named.aliases)};
  uint32_t number = 0;
  for (llvm::StringRef line : llvm::split(named.text, '\n')) {
    if (number++)
      result.text += '\n';
    mlir::Operation *op = printed.opAt(number);
    bool startsHere = op && printed.lineOf(op) == number;
    rewriteLine(line, twinsOn(printed, startsHere ? op : nullptr), printed, result);
  }
  return result;
}

std::string aliasOn(const PrintedModule &printed, mlir::Operation *op, llvm::StringRef spelling) {
  // An op's own layout is the last that it states.
  for (const Alias &alias : llvm::reverse(twinsOn(printed, op)))
    if (alias.text == spelling)
      return alias.name;
  return printed.aliasOf(spelling);
}

} // namespace tilescope
