#include "core/text/targets/AttributeFields.h"

#include "core/base/Error.h"
#include "core/text/Scanner.h"
#include "core/text/structure/Pieces.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

namespace tilescope {

using llvm::StringRef;

constexpr int64_t largestNumber = 1 << 24;

static StringRef insideOf(StringRef bracketed) { return bracketed.substr(1).drop_back(); }

AttributeFields::AttributeFields(StringRef attribute) : head(nameAt(attribute = attribute.trim())) {
  StringRef rest = attribute.drop_front(head.size()).ltrim();
  if (!rest.starts_with("<") || bracketedAt(rest) != rest) {
    refuse("is not one attribute with its fields between < and >");
    return;
  }
  rest = withoutLeadingSpace(insideOf(rest));
  if (StringRef list = rest.starts_with("[") ? bracketedAt(rest) : ""; !list.empty()) {
    leadingList = insideOf(list);
    rest = rest.drop_front(list.size());
  }
  addFields(rest, false);
}

void AttributeFields::addFields(StringRef list, bool nested) {
  for (StringRef entry : splitAtCommas(list)) {
    if (!nested && entry.starts_with("{") && bracketedAt(entry) == entry) {
      addFields(insideOf(entry), true);
      continue;
    }
    auto [key, value] = entry.split('=');
    if (has(key.rtrim()))
      refuse("has " + key.rtrim() + " twice");
    else
      fields.push_back({key.rtrim(), value.trim()});
  }
}

bool AttributeFields::has(StringRef key) const {
  return llvm::any_of(fields, [&](const Field &field) { return field.key == key; });
}

StringRef AttributeFields::text(StringRef key) {
  auto found = std::ranges::find(fields, key, &Field::key);
  if (found == fields.end()) {
    refuse("lacks the field " + key);
    return {};
  }
  found->read = true;
  return found->value;
}

/// What follows a number may be a comment.
static std::optional<int64_t> numberIn(StringRef text) {
  int64_t value = 0;
  if (text.consumeInteger(10, value) || !withoutLeadingSpace(text).empty() || value < 0 ||
      value > largestNumber)
    return std::nullopt;
  return value;
}

int64_t AttributeFields::number(StringRef key, std::optional<int64_t> fallback) {
  if (fallback && !has(key))
    return *fallback;
  std::optional<int64_t> value = numberIn(text(key));
  if (!value)
    refuse(formatText("has {0} = {1}, which is no number from 0 to 2^24", key, text(key)));
  return value.value_or(1);
}

int64_t AttributeFields::powerOfTwo(StringRef key, std::optional<int64_t> fallback) {
  int64_t value = number(key, fallback);
  if (llvm::isPowerOf2_64(value))
    return value;
  refuse(formatText("has {0} = {1}, which is no power of two", key, value));
  return 1;
}

int64_t AttributeFields::oneOf(StringRef key, llvm::ArrayRef<int64_t> choices,
                               std::optional<int64_t> fallback) {
  int64_t value = number(key, fallback);
  if (llvm::is_contained(choices, value))
    return value;
  refuse(formatText("has {0} = {1}, and Tilescope knows only {2}", key, value,
                    llvm::make_range(choices.begin(), choices.end())));
  return choices.front();
}

bool AttributeFields::flag(StringRef key) {
  StringRef value = has(key) ? text(key) : "false";
  if (value != "true" && value != "false")
    refuse("has " + key + " = " + value + ", which is neither true nor false");
  return value == "true";
}

Indices AttributeFields::listIn(StringRef key, StringRef list) {
  Indices values;
  bool sound = list.starts_with("[") && !bracketedAt(list).empty() &&
               withoutLeadingSpace(list.drop_front(bracketedAt(list).size())).empty();
  for (StringRef each : splitAtCommas(sound ? insideOf(bracketedAt(list)) : "")) {
    sound &= numberIn(each).has_value();
    values.push_back(numberIn(each).value_or(1));
  }
  if (!sound)
    refuse("has " + list + " in " + key + ", which is no list of numbers from 0 to 2^24");
  return values;
}

Indices AttributeFields::numbers(StringRef key) { return listIn(key, text(key)); }

Indices AttributeFields::numbers(StringRef key, size_t length) {
  Indices values = numbers(key);
  if (values.size() != length)
    refuse(formatText("has {0} = {1}, where the shape calls for {2} numbers", key,
                      indicesText(values), length));
  values.resize(length, 1);
  return values;
}

Indices AttributeFields::powersOfTwo(StringRef key, size_t length) {
  Indices values = numbers(key, length);
  if (llvm::all_of(values, llvm::isPowerOf2_64))
    return values;
  refuse(formatText("has {0} = {1}, which are not all powers of two", key, indicesText(values)));
  return Indices(length, 1);
}

Indices AttributeFields::order(StringRef key, size_t rank) {
  Indices values = numbers(key, rank), each(rank);
  std::iota(each.begin(), each.end(), 0);
  if (std::ranges::is_permutation(values, each))
    return values;
  refuse(formatText("has {0} = {1}, which does not name each dimension once", key,
                    indicesText(values)));
  return each;
}

std::vector<Indices> AttributeFields::bases(StringRef key, size_t rank) {
  StringRef list = has(key) ? text(key) : "[]";
  if (!list.starts_with("[") || bracketedAt(list) != list) {
    refuse("has " + key + " = " + list + ", which is no list");
    return {};
  }
  std::vector<Indices> result;
  for (StringRef each : splitAtCommas(insideOf(list))) {
    result.push_back(listIn(key, each));
    if (result.back().size() != rank)
      refuse(formatText("has {0} in {1}, where the shape calls for {2} numbers", each, key, rank));
    result.back().resize(rank);
  }
  return result;
}

void AttributeFields::refuse(const llvm::Twine &fault) {
  if (firstFault.empty())
    firstFault = fault.str();
}

llvm::Error AttributeFields::finish() const {
  for (const Field &field : fields)
    if (!field.read)
      return makeError("{0} has the field '{1}', which Tilescope does not know", head, field.key);
  if (!leadingList.empty())
    return makeError("{0} starts with [{1}], which Tilescope does not know", head, leadingList);
  return firstFault.empty() ? llvm::Error::success() : makeError("{0} {1}", head, firstFault);
}

} // namespace tilescope
