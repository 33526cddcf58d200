#include "core/engine/inside/causes/Wording.h"

#include "core/base/Error.h"
#include "core/engine/inside/Observer.h"
#include "core/text/Scanner.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace tilescope {

Wording::Wording(const Source &source)
    : file(source.name), text(isBytecode(source.bytes) ? StringRef() : source.bytes) {
  for (size_t start = 0; start < text.size();
       start = std::min(text.find('\n', start), text.size()) + 1)
    lineStarts.push_back(start);
}

std::optional<size_t> Wording::offsetOf(Location location) const {
  auto place = location->findInstanceOf<FileLineColRange>();
  if (!place || place.getFilename() != file || place.getStartLine() == 0 ||
      place.getStartLine() > lineStarts.size() || place.getStartColumn() == 0)
    return std::nullopt;
  size_t offset = lineStarts[place.getStartLine() - 1] + place.getStartColumn() - 1;
  return offset < text.size() ? std::optional(offset) : std::nullopt;
}

std::optional<size_t> Wording::spellingOf(Operation *op) const {
  std::optional<size_t> offset = offsetOf(op->getLoc());
  if (!offset)
    return std::nullopt;
  StringRef spelled = wordAt(text.substr(*offset).ltrim('"'));
  StringRef name = op->getName().getStringRef();
  bool same = spelled == name || spelled == op->getName().stripDialect();
  bool generalized = name == "linalg.generic" && spelled.starts_with("linalg.");
  return same || generalized ? offset : std::nullopt;
}

StringRef Wording::lineAround(size_t offset) const {
  size_t start = *std::prev(llvm::upper_bound(lineStarts, offset));
  return text.slice(start, text.find('\n', offset));
}

std::string Wording::resultName(OpResult result) const {
  std::optional<size_t> offset = spellingOf(result.getOwner());
  if (!offset)
    return "";
  StringRef line = lineAround(*offset);
  StringRef names = line.take_front(text.data() + *offset - line.data()).trim();
  if (!names.consume_back("="))
    return "";
  unsigned position = result.getResultNumber();
  for (StringRef group : llvm::split(names, ',')) {
    auto [name, countText] = group.trim().split(':');
    unsigned count = 1;
    if (!name.starts_with("%") || nameAt(name) != name ||
        (!countText.empty() && countText.getAsInteger(10, count)))
      return "";
    if (position < count)
      return count == 1 ? name.str() : formatText("{0}#{1}", name, position);
    position -= count;
  }
  return "";
}

std::string Wording::value(Value value) const {
  if (auto result = dyn_cast<OpResult>(value)) {
    std::string name = resultName(result);
    return name.empty() ? "the result of " + mentionText(result.getOwner()) : name;
  }
  std::optional<size_t> offset = offsetOf(value.getLoc());
  if (offset && text[*offset] == '%')
    return nameAt(text.substr(*offset)).str();
  auto argument = cast<BlockArgument>(value);
  return formatText("argument {0} of {1}", argument.getArgNumber(),
                    mentionText(argument.getOwner()->getParentOp()));
}

std::string Wording::loop(Operation *op, unsigned position) const {
  std::string printed = formatText("d{0}", position);
  std::optional<size_t> offset = spellingOf(op);
  auto maps = op->getAttrOfType<ArrayAttr>("indexing_maps");
  if (!offset || !maps || maps.empty() || !text.substr(*offset).starts_with("linalg.generic"))
    return printed;
  StringRef attributes = text.substr(*offset).take_until([](char c) { return c == '}'; });
  StringRef map = attributes.split("indexing_maps").second.ltrim(" =[\t\r\n");
  if (map.starts_with("#"))
    map = text.split((nameAt(map) + " =").str()).second.ltrim(" [\t\r\n");
  if (!map.consume_front("affine_map<("))
    return printed;
  auto names = llvm::to_vector(llvm::split(map.split(')').first, ','));
  // A pass that has added or dropped loops leaves the names without meaning.
  if (names.size() != cast<AffineMapAttr>(maps[0]).getValue().getNumDims())
    return printed;
  StringRef name = names[position].trim();
  return name == printed ? printed : formatText("{0} ({1})", name, printed);
}

Involved Wording::evidence(std::string role, Operation *op) const {
  constexpr size_t excerptLimit = 160;
  Involved found{std::move(role), placeOf(op)};
  if (std::optional<size_t> offset = spellingOf(op)) {
    StringRef line = lineAround(*offset).trim();
    found.excerpt = line.size() > excerptLimit
                        ? line.take_front(excerptLimit).rsplit(' ').first.str() + " ..."
                        : line.str();
  }
  return found;
}

std::string mentionText(Operation *op) { return mentionOf(op).text(); }

PlacedOp placeOf(Operation *op) {
  auto place = op->getLoc()->findInstanceOf<FileLineColRange>();
  return {mentionOf(op), place ? place.getStartColumn() : 0};
}

RootCause causeFrom(RootCause::Kind kind, Operation *op, std::string verdict, Checklist list) {
  if (!list.firstUnmet())
    list.require(false, "MLIR declined all the same", "its reason is not on this list", "");
  Requirement unmet = *list.firstUnmet();
  return {.kind = kind,
          .subject = placeOf(op),
          .verdict = std::move(verdict),
          .reason = unmet.actual + "; " + unmet.needed,
          .fix = unmet.fix,
          .checklist = std::move(list.requirements)};
}

} // namespace tilescope
