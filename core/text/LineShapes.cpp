#include "core/text/LineShapes.h"

#include "core/text/Scanner.h"
#include "core/text/TextStructure.h"

#include "llvm/ADT/DenseMap.h"

namespace tilescope {

bool isNumberedName(llvm::StringRef token) {
  if (token.size() < 2 || token.front() == '%' || token.front() == '^')
    return token.size() >= 2 && token[1] != '"';
  bool isAlias =
      token.consume_front("#map") || token.consume_front("#set") || token.consume_front("#loc");
  return isAlias && llvm::all_of(token, llvm::isDigit);
}

llvm::StringRef stemOf(llvm::StringRef name) {
  size_t end = name.size();
  while (llvm::isDigit(name[end - 1]) && end > 1)
    --end;
  llvm::StringRef letters = name.take_front(end);
  if (end < name.size() && letters.consume_back("_"))
    return letters;
  return letters.size() == 1 || letters == "%arg" || name.front() != '%' ? letters : name;
}

namespace {

uint64_t mix(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9E3779B97F4A7C15;
  return hash ^ (hash >> 29);
}

/// Most pieces are a few bytes, for which a call into a hash library costs more than the hash.
uint64_t mix(uint64_t hash, const char *at, const char *end) {
  uint64_t word = 0;
  for (; end - at >= 8; at += 8) {
    std::memcpy(&word, at, 8);
    hash = mix(hash, word);
  }
  for (word = 1; at < end; ++at)
    word = word << 8 | static_cast<uint8_t>(*at);
  return mix(hash, word);
}

class Reader {
public:
  void read(llvm::StringRef line) {
    line = line.drop_while(llvm::isSpace);
    // Predecessor comments follow from the branches, and are padded to the names' widths.
    if (line.starts_with("^"))
      line = line.take_front(line.find("//")).rtrim();
    else if (!line.starts_with("%") && !functionNameOn(line).empty())
      functionStart = shapes.named.size();

    uint64_t shape = 0, context = 0;
    const char *piece = line.begin();
    for (llvm::StringRef rest = line, name; !(name = takeName<'%', '^', '#'>(rest)).empty();) {
      if (name.front() == '#' && !isNumberedName(name))
        continue;
      shape = mix(shape, piece, name.begin() + 1);
      piece = name.end();
      uint32_t index = resolve(name, isDefinition(line, name));
      shapes.names.push_back(index);
      if (uint32_t from = shapes.named[index].line; from < shapes.keys.size())
        context = mix(context, shapes.keys[from].shape);
    }
    shape = mix(shape, piece, line.end());
    shapes.keys.push_back({shape, mix(context, shape)});
    shapes.firstName.push_back(shapes.names.size());
  }

  LineShapes shapes{.firstName = {0}};

private:
  /// One more than the index of the last thing of that name, or 0.
  uint32_t &latest(llvm::StringRef name) {
    constexpr size_t longestDirect = 8;
    size_t number = 0, digits = 1;
    for (; digits < name.size() && llvm::isDigit(name[digits]); ++digits)
      number = number * 10 + (name[digits] - '0');
    if (digits < name.size() || digits > longestDirect || name.front() != '%')
      return byHash[mix(0, name.begin(), name.end()) >> 1];
    if (number >= byNumber.size())
      byNumber.resize(number * 2 + 1);
    return byNumber[number];
  }

  uint32_t resolve(llvm::StringRef name, bool defines) {
    uint32_t &known = latest(name);
    bool inScope = known > (name.front() == '#' ? 0 : functionStart);
    // A block or a location is used before it is defined.
    bool awaited = inScope && name.front() != '%' && shapes.named[known - 1].line == unpaired;
    if (!inScope || (defines && !awaited)) {
      llvm::StringRef stem = stemOf(name);
      shapes.named.push_back(
          {unpaired, static_cast<uint32_t>(mix(0, stem.begin(), stem.end())), name.front() == '#'});
      known = shapes.named.size();
    }
    if (defines)
      shapes.named[known - 1].line = shapes.keys.size();
    return known - 1;
  }

  std::vector<uint32_t> byNumber;
  llvm::DenseMap<uint64_t, uint32_t> byHash;
  uint32_t functionStart = 0;
};

} // namespace

LineShapes readShapes(const Snapshot &text) {
  Reader reader;
  uint32_t count = text.lineCount();
  reader.shapes.keys.reserve(count);
  reader.shapes.firstName.reserve(count + 1);
  reader.shapes.named.reserve(count);
  reader.shapes.names.reserve(size_t{count} * 3);
  for (uint32_t line = 1; line <= count; ++line)
    reader.read(text.line(line));
  return std::move(reader.shapes);
}

} // namespace tilescope
