#include "core/protocol/StoredJson.h"

namespace tilescope {

using llvm::json::Object;
using llvm::json::Value;

/// The enumerator up to `last` that has this JSON, else `last`.
template <class Enum>
static Enum named(const Value &json, Enum last) {
  for (int value = 0; value < static_cast<int>(last); ++value)
    if (toJson(static_cast<Enum>(value)) == json)
      return static_cast<Enum>(value);
  return last;
}

void readStored(const Value &json, Severity &severity) { severity = named(json, Severity::Remark); }
void readStored(const Value &json, StepStatus &status) {
  status = named(json, StepStatus::Skipped);
}

void readStored(const Value &json, BackendId &backend) { readStored(json, backend.name); }

void readStored(const Value &json, StepRef &step) {
  std::vector<uint32_t> numbers;
  for (llvm::StringRef part : llvm::split(json.getAsString().value_or(""), '.'))
    if (!llvm::to_integer(part, numbers.emplace_back(), 10))
      return;
  if (!numbers.empty())
    step = {numbers.front(), {numbers.begin() + 1, numbers.end()}};
}

std::optional<Object> parseStoredObject(llvm::StringRef json) {
  // LLVM's parser recurses without a limit.
  int depth = 0;
  bool inString = false;
  for (size_t at = 0; at < json.size() && depth < 64; ++at) {
    char c = json[at];
    at += inString && c == '\\';
    inString ^= c == '"';
    if (!inString)
      depth += (c == '[' || c == '{') - (c == ']' || c == '}');
  }
  std::optional<Value> value =
      depth == 0 ? llvm::expectedToOptional(llvm::json::parse(json)) : std::nullopt;
  if (!value || !value->getAsObject())
    return std::nullopt;
  return std::move(*value->getAsObject());
}

} // namespace tilescope
