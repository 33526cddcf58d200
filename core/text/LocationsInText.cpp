#include "core/text/LocationsInText.h"

#include "core/text/Scanner.h"
#include "core/text/TextStructure.h"

#include "llvm/ADT/StringMap.h"

namespace tilescope {
namespace {

class LocationReader {
public:
  explicit LocationReader(const Snapshot &text) : text(text) {}

  SourceLinks run() && {
    for (uint32_t number = 1; number <= text.lineCount(); ++number)
      if (llvm::StringRef line = text.line(number); line.starts_with("#"))
        aliases[nameAt(line)] = line.split(" = loc(").second;
    // An op with regions has its location after the last of them.
    std::vector<uint32_t> openers;
    for (uint32_t number = 1; number <= text.lineCount(); ++number) {
      llvm::StringRef line = text.line(number).trim();
      uint32_t op = number;
      if (line.starts_with("}") && !openers.empty()) {
        op = openers.back();
        openers.pop_back();
      }
      int budget = partsPerOp;
      if (opensRegion(line))
        openers.push_back(op);
      else if (line.ends_with(")") && !line.starts_with("#") && !line.starts_with("//"))
        read(line.rsplit(" loc(").second, op, budget);
    }
    std::ranges::stable_sort(result.links, {}, &SourceLink::printedLine);
    return std::move(result);
  }

private:
  /// Aliases may be nested to any depth, or in a circle.
  static constexpr int partsPerOp = 32;

  void read(llvm::StringRef location, uint32_t op, int &budget) {
    while (budget-- > 0 && !(location = location.substr(location.find_first_of("\"#"))).empty()) {
      llvm::StringRef part = location.front() == '"' ? stringAt(location) : nameAt(location);
      location = location.drop_front(std::max<size_t>(part.size(), 1));
      uint32_t line = 0;
      if (part.starts_with("#"))
        read(aliases.lookup(part), op, budget);
      else if (location.consume_front(":") && !location.consumeInteger(10, line) && line)
        result.links.push_back({op, indexOf(unquoted(part)), line, line});
    }
  }

  uint32_t indexOf(llvm::StringRef file) {
    auto [entry, isNew] = indices.try_emplace(file, result.files.size());
    if (isNew)
      result.files.push_back(file.str());
    return entry->second;
  }

  const Snapshot &text;
  llvm::StringMap<llvm::StringRef> aliases;
  llvm::StringMap<uint32_t> indices;
  SourceLinks result;
};

} // namespace

SourceLinks linksInText(const Snapshot &text) {
  return text.text().contains(" loc(") ? LocationReader(text).run() : SourceLinks();
}

} // namespace tilescope
