// Turns plain values into bytes and back, for the link between the app and its workers. Numbers,
// enums, strings, vectors, pairs, optionals, variants and aggregates of these need no code of their
// own. Both ends come from one build, so this is not a storage format.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <array>
#include <cstring>
#include <optional>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

namespace tilescope {
namespace wire {

struct AnyField {
  template <class T>
  operator T() const;
};

template <class T, class... Fields>
constexpr size_t fieldCount() {
  if constexpr (requires { T{Fields{}..., AnyField{}}; })
    return fieldCount<T, Fields..., AnyField>();
  else
    return sizeof...(Fields);
}

template <class T, class Visitor>
void visitFields(T &value, Visitor visit) {
  constexpr size_t count = fieldCount<std::remove_const_t<T>>();
  static_assert(count <= 16, "group some fields into a struct of their own");
#define TILESCOPE_VISIT_FIELDS(n, ...)                                                             \
  if constexpr (count == (n)) {                                                                    \
    auto &[__VA_ARGS__] = value;                                                                   \
    visit(__VA_ARGS__);                                                                            \
  }
  TILESCOPE_VISIT_FIELDS(1, a)
  TILESCOPE_VISIT_FIELDS(2, a, b)
  TILESCOPE_VISIT_FIELDS(3, a, b, c)
  TILESCOPE_VISIT_FIELDS(4, a, b, c, d)
  TILESCOPE_VISIT_FIELDS(5, a, b, c, d, e)
  TILESCOPE_VISIT_FIELDS(6, a, b, c, d, e, f)
  TILESCOPE_VISIT_FIELDS(7, a, b, c, d, e, f, g)
  TILESCOPE_VISIT_FIELDS(8, a, b, c, d, e, f, g, h)
  TILESCOPE_VISIT_FIELDS(9, a, b, c, d, e, f, g, h, i)
  TILESCOPE_VISIT_FIELDS(10, a, b, c, d, e, f, g, h, i, j)
  TILESCOPE_VISIT_FIELDS(11, a, b, c, d, e, f, g, h, i, j, k)
  TILESCOPE_VISIT_FIELDS(12, a, b, c, d, e, f, g, h, i, j, k, l)
  TILESCOPE_VISIT_FIELDS(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
  TILESCOPE_VISIT_FIELDS(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
  TILESCOPE_VISIT_FIELDS(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
  TILESCOPE_VISIT_FIELDS(16, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
#undef TILESCOPE_VISIT_FIELDS
}

template <class T, template <class...> class Template>
constexpr bool isA = false;
template <template <class...> class Template, class... Args>
constexpr bool isA<Template<Args...>, Template> = true;

template <class T>
concept Scalar = std::is_arithmetic_v<T> || std::is_enum_v<T>;
template <class T>
concept Sequence = isA<T, std::vector> || std::is_same_v<T, std::string>;
template <class T>
concept TupleLike = requires { std::tuple_size<T>::value; };

template <class T>
void write(std::string &out, const T &value) {
  auto writeAll = [&](const auto &...parts) { (wire::write(out, parts), ...); };
  if constexpr (Scalar<T>) {
    out.append(reinterpret_cast<const char *>(&value), sizeof(T));
  } else if constexpr (Sequence<T>) {
    writeAll(value.size());
    if constexpr (Scalar<typename T::value_type>)
      out.append(reinterpret_cast<const char *>(value.data()), value.size() * sizeof(value[0]));
    else
      for (const auto &element : value)
        writeAll(element);
  } else if constexpr (isA<T, std::optional>) {
    writeAll(value.has_value());
    if (value)
      writeAll(*value);
  } else if constexpr (isA<T, std::variant>) {
    writeAll(value.index());
    std::visit(writeAll, value);
  } else if constexpr (TupleLike<T>) {
    std::apply(writeAll, value);
  } else {
    visitFields(value, writeAll);
  }
}

/// Reads from the front of `in`. Missing bytes read as zeros and empty sequences, so that a worker
/// whose memory was overwritten cannot bring the app down.
template <class T>
void read(llvm::StringRef &in, T &value) {
  auto readAll = [&](auto &...parts) { (wire::read(in, parts), ...); };
  auto take = [&](void *to, size_t bytes) {
    if (bytes == 0 || bytes > in.size())
      return;
    std::memcpy(to, in.data(), bytes);
    in = in.drop_front(bytes);
  };
  if constexpr (Scalar<T>) {
    take(&value, sizeof(T));
  } else if constexpr (Sequence<T>) {
    size_t size = 0;
    readAll(size);
    value.resize(size <= in.size() ? size : 0);
    if constexpr (Scalar<typename T::value_type>)
      take(value.data(), value.size() * sizeof(value[0]));
    else
      for (auto &element : value)
        readAll(element);
  } else if constexpr (isA<T, std::optional>) {
    bool present = false;
    readAll(present);
    value.reset();
    if (present)
      readAll(value.emplace(typename T::value_type{}));
  } else if constexpr (isA<T, std::variant>) {
    size_t index = 0;
    readAll(index);
    [&]<size_t... I>(std::index_sequence<I...>) {
      ((I == index ? readAll(value.template emplace<I>()) : void()), ...);
    }(std::make_index_sequence<std::variant_size_v<T>>());
  } else if constexpr (TupleLike<T>) {
    std::apply(readAll, value);
  } else {
    visitFields(value, readAll);
  }
}

} // namespace wire

template <class T>
std::string encode(const T &value) {
  std::string bytes;
  wire::write(bytes, value);
  return bytes;
}

template <class T>
T decode(llvm::StringRef bytes) {
  T value{};
  wire::read(bytes, value);
  return value;
}

} // namespace tilescope
