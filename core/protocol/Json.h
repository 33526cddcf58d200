// The JSON of plain values, for the commands and the trace file. Scripts and saved traces rely on
// the keys, so a field that is renamed keeps its key with `JSON_AS`.
#pragma once

#include "core/model/BackendId.h"
#include "core/model/Conflict.h"
#include "core/model/Graph.h"
#include "core/model/Verdict.h"
#include "core/protocol/requests/WhyRequest.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

#include <cmath>

namespace tilescope {

/// Text need not be valid UTF-8. An absent optional and a number that is not finite are null.
template <class T>
llvm::json::Value toJson(const T &value);
inline llvm::json::Value toJson(llvm::json::Object &&object) { return std::move(object); }
inline llvm::json::Value toJson(llvm::json::Array &&array) { return std::move(array); }

// The values whose JSON is more than their field list says.
llvm::json::Value toJson(Severity severity);
llvm::json::Value toJson(StepStatus status);
llvm::json::Value toJson(ElementType type);
llvm::json::Value toJson(ChildKind kind);
llvm::json::Value toJson(ReferenceKind kind);
llvm::json::Value toJson(Graph::Mark mark);
llvm::json::Value toJson(ConflictCause cause);
llvm::json::Value toJson(const BackendId &backend);
llvm::json::Value toJson(const StepRef &step);
llvm::json::Value toJson(const Handle &handle);
llvm::json::Value toJson(const Attempt &attempt);
/// Up to 65,536 elements, it has their `values` in row-major order.
llvm::json::Value toJson(const Tensor &tensor);

template <class T>
llvm::json::Value orNull(bool known, const T &value) {
  return known ? toJson(value) : nullptr;
}

struct JsonEntry {
  template <class T>
  JsonEntry(llvm::StringRef key, T &&value) : key(key), value(toJson(std::forward<T>(value))) {}
  llvm::StringRef key;
  /// It is moved out of its initializer list.
  mutable llvm::json::Value value;
};

/// `jsonObject({{"step", step}, {"ops", ops}})`. The entries replace those of `base`.
llvm::json::Object jsonObject(std::initializer_list<JsonEntry> entries,
                              llvm::json::Object base = {});

/// What a field list says about one field: the marker around it, or none, and its name in JSON.
struct ListedField {
  std::string_view marker, name;
  std::string key() const { return llvm::convertToSnakeFromCamelCase(name); }
};

constexpr ListedField listedField(std::string_view list, size_t index) {
  std::string_view marker;
  for (size_t start = 0;;) {
    start = list.find_first_not_of(",) ", start);
    size_t end = std::min(list.find_first_of(",() ", start), list.size());
    std::string_view word = list.substr(start, end - start);
    size_t next = std::min(list.find_first_not_of(' ', end), list.size() - 1);
    if (list[next] == '(') {
      marker = word;
      start = word == "JSON_AS" ? list.find(',', next) : next + 1;
      continue;
    }
    if (index-- == 0)
      return {marker, word};
    if (list[next] == ')')
      marker = {};
    start = end;
  }
}

/// Calls `keyed(key, field)` for each field that is in the JSON of `value`, and `inlined(field)`
/// for each whose own keys are.
template <class T>
void forJsonFields(T &value, auto keyed, auto inlined) {
  auto visit = [&]<size_t I>(std::integral_constant<size_t, I>, auto &field) {
    constexpr ListedField listed = listedField(T::fieldList, I);
    if constexpr (listed.marker == "JSON_INLINE")
      inlined(field);
    else if constexpr (listed.marker != "NO_JSON")
      keyed(listed.key(), field);
  };
  value.withFields([&](auto &...fields) {
    [&]<size_t... I>(std::index_sequence<I...>) {
      (visit(std::integral_constant<size_t, I>(), fields), ...);
    }(std::make_index_sequence<sizeof...(fields)>());
  });
}

/// The listed fields of `value`, and then `more`, which may replace some. An inlined optional that
/// is absent adds no key.
template <HasFields T>
llvm::json::Object jsonFields(const T &value, std::initializer_list<JsonEntry> more = {}) {
  llvm::json::Object object;
  auto add = [&](std::string key, const auto &field) { object[std::move(key)] = toJson(field); };
  forJsonFields(value, add, [&](const auto &field) {
    llvm::json::Value inner = toJson(field);
    if (llvm::json::Object *keys = inner.getAsObject())
      for (auto &[key, each] : *keys)
        object[key] = std::move(each);
  });
  return jsonObject(more, std::move(object));
}

template <class T>
llvm::json::Value toJson(const T &value) {
  static_assert(!std::is_enum_v<T>, "give this enum a toJson that names its values");
  if constexpr (HasFields<T>) {
    return jsonFields(value);
  } else if constexpr (std::is_convertible_v<T, llvm::StringRef>) {
    return llvm::json::isUTF8(value) ? llvm::StringRef(value).str() : llvm::json::fixUTF8(value);
  } else if constexpr (std::is_floating_point_v<T>) {
    return std::isfinite(value) ? llvm::json::Value(value) : nullptr;
  } else if constexpr (isA<T, std::optional>) {
    return value ? toJson(*value) : nullptr;
  } else if constexpr (isA<T, std::vector> || isA<T, llvm::ArrayRef> ||
                       isA<T, llvm::iterator_range>) {
    return llvm::json::Array(llvm::map_range(value, [](const auto &each) { return toJson(each); }));
  } else {
    return llvm::json::Value(T(value));
  }
}

} // namespace tilescope
