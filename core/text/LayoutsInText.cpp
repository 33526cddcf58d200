#include "core/text/LayoutsInText.h"

#include "core/model/Layout.h"
#include "core/model/TargetDescriptor.h"
#include "core/text/Scanner.h"

#include "llvm/ADT/StringMap.h"

namespace tilescope {
namespace {

using Aliases = llvm::StringMap<std::string>;

constexpr size_t longestAttribute = 4096;

std::string expanded(llvm::StringRef text, const Aliases &aliases) {
  std::string result;
  const char *copied = text.begin();
  for (llvm::StringRef name; !(name = takeName<'#', '!'>(text)).empty();)
    if (auto alias = aliases.find(name); alias != aliases.end()) {
      result.append(copied, name.begin()).append(alias->second);
      copied = name.end();
    }
  return result.append(copied, text.end());
}

/// The front of `text`, up to the `>` that closes its first `<`.
llvm::StringRef bracketed(llvm::StringRef text) {
  int depth = 0;
  for (auto [index, c] : llvm::enumerate(text))
    if (depth += (c == '<') - (c == '>'); c == '>' && depth == 0)
      return text.take_front(index + 1);
  return {};
}

/// The sizes of the last type such as `vector<8x16xf16>` in `text`.
Indices lastShapeIn(llvm::StringRef text) {
  for (size_t open = text.size(); (open = text.rfind('<', open)) != llvm::StringRef::npos;) {
    llvm::StringRef sizes =
        text.drop_front(open + 1).take_while([](char c) { return llvm::isDigit(c) || c == 'x'; });
    if (sizes.consume_back("x") && !text.take_front(open).ends_with("memref"))
      return parseIndices(sizes).value_or(Indices());
  }
  return {};
}

std::optional<ShapedAttribute> layoutOn(llvm::StringRef line) {
  static const std::vector<std::string> openings =
      ofAllTargets(&TargetDescriptor::layoutAttributes);
  size_t start = llvm::StringRef::npos;
  for (llvm::StringRef opening : openings)
    start = std::min(start, line.find(opening));
  if (start == llvm::StringRef::npos)
    return std::nullopt;
  // An attribute within a type follows its shape; one in an op's dictionary describes the result.
  llvm::StringRef before = line.take_front(start);
  Indices shape = lastShapeIn(before.rtrim().ends_with(",") ? before : line);
  if (shape.empty())
    return std::nullopt;
  return ShapedAttribute{bracketed(line.drop_front(start)).str(), shape};
}

} // namespace

std::optional<ShapedAttribute> layoutInText(const Snapshot &text, uint32_t line) {
  Aliases aliases;
  for (uint32_t number = 1; number <= (line ? line : text.lineCount()); ++number) {
    llvm::StringRef each = text.line(number).trim();
    if (each.starts_with("#") || each.starts_with("!")) {
      aliases[nameAt(each)] =
          expanded(each.split('=').second.trim(), aliases).substr(0, longestAttribute);
    } else if ((!line || number == line) && !each.starts_with("//")) {
      if (std::optional<ShapedAttribute> found = layoutOn(expanded(each, aliases)))
        return found;
    }
  }
  return std::nullopt;
}

} // namespace tilescope
