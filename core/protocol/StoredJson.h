// Reads back what `toJson` wrote, from a file that may be old, damaged or someone else's. What is
// missing or of another type keeps its default.
#pragma once

#include "core/protocol/Json.h"

namespace tilescope {

/// Empty for anything but an object that nests no deeper than ours do.
std::optional<llvm::json::Object> parseStoredObject(llvm::StringRef json);

// The values whose JSON is more than their field list says.
void readStored(const llvm::json::Value &json, Severity &severity);
void readStored(const llvm::json::Value &json, StepStatus &status);
void readStored(const llvm::json::Value &json, StepRef &step);
void readStored(const llvm::json::Value &json, BackendId &backend);

template <class T>
void readStored(const llvm::json::Value &json, T &value);

template <HasFields T>
void readStoredFields(const llvm::json::Object &fields, T &value) {
  auto readKey = [&](llvm::StringRef key, auto &field) {
    if (const llvm::json::Value *json = fields.get(key))
      readStored(*json, field);
  };
  forJsonFields(value, readKey, [&](auto &field) { readStoredFields(fields, field); });
  // Traces of version 0.1 have no field for it, and say it in the message alone.
  if constexpr (std::is_same_v<T, Diagnostic>)
    if (!fields.get("needs_trust"))
      value.needsTrust = value.message.ends_with("pass --trust");
}

template <class T>
void readStored(const llvm::json::Value &json, T &value) {
  if constexpr (HasFields<T>) {
    if (const llvm::json::Object *fields = json.getAsObject())
      readStoredFields(*fields, value);
  } else if constexpr (isA<T, std::vector>) {
    if (const llvm::json::Array *array = json.getAsArray())
      for (const llvm::json::Value &element : *array)
        readStored(element, value.emplace_back());
  } else if constexpr (isA<T, std::optional>) {
    if (!json.getAsNull())
      readStored(json, value.emplace(typename T::value_type{}));
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = json.getAsString().value_or(value).str();
  } else if constexpr (std::is_same_v<T, bool>) {
    value = json.getAsBoolean().value_or(value);
  } else if constexpr (std::is_same_v<T, uint64_t>) {
    value = json.getAsUINT64().value_or(value);
  } else if constexpr (std::is_integral_v<T>) {
    value = json.getAsInteger().value_or(value);
  } else {
    value = json.getAsNumber().value_or(value);
  }
}

/// `fromStored<Timings>(json)`.
template <class T>
T fromStored(const llvm::json::Value &json) {
  T value{};
  readStored(json, value);
  return value;
}

} // namespace tilescope
