// Turns plain values into bytes and back, for the link between the app and its workers: numbers,
// enums, strings, vectors, tuples, optionals, variants, and structs that list their fields. Both
// ends have one protocol version, so this is not a storage format.
#pragma once

#include "core/base/Error.h"
#include "core/base/Fields.h"

#include <cstring>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace tilescope {
namespace wire {

template <class T>
concept Scalar = std::is_arithmetic_v<T> || std::is_enum_v<T>;
template <class T>
concept Sequence = isA<T, std::vector> || std::is_same_v<T, std::string>;

template <class T, class Function>
void withParts(T &value, Function function) {
  if constexpr (HasFields<T>)
    value.withFields(function);
  else if constexpr (requires { std::tuple_size<T>::value; })
    std::apply(function, value);
  else
    static_assert(std::is_empty_v<T>, "end this struct with TILESCOPE_FIELDS(...)");
}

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
  } else {
    withParts(value, writeAll);
  }
}

/// The bytes still to be read. After the first fault there are none, so reading soon ends.
struct Reader {
  llvm::StringRef rest;
  const char *fault = nullptr;

  bool require(bool holds, const char *otherwise) {
    if (!holds && !fault)
      *this = {"", otherwise};
    return holds;
  }
  bool has(size_t count, size_t size) {
    return require(count <= rest.size() / size, "bytes are missing");
  }
  void take(void *to, size_t size) {
    if (size == 0 || !has(size, 1))
      return;
    std::memcpy(to, rest.data(), size);
    rest = rest.drop_front(size);
  }
};

template <class T>
void read(Reader &in, T &value) {
  auto readAll = [&](auto &...parts) { (wire::read(in, parts), ...); };
  if constexpr (std::is_same_v<T, bool>) {
    uint8_t byte = 0;
    readAll(byte);
    value = in.require(byte <= 1, "a flag is neither true nor false") && byte;
  } else if constexpr (Scalar<T>) {
    in.take(&value, sizeof(T));
  } else if constexpr (Sequence<T>) {
    size_t count = 0;
    readAll(count);
    if constexpr (Scalar<typename T::value_type>) {
      value.resize(in.has(count, sizeof(value[0])) ? count : 0);
      in.take(value.data(), value.size() * sizeof(value[0]));
    } else {
      value.resize(in.has(count, 1) ? count : 0);
      for (auto &element : value)
        readAll(element);
    }
  } else if constexpr (isA<T, std::optional>) {
    bool present = false;
    readAll(present);
    value.reset();
    if (present)
      readAll(value.emplace(typename T::value_type{}));
  } else if constexpr (isA<T, std::variant>) {
    size_t index = 0;
    readAll(index);
    in.require(index < std::variant_size_v<T>, "it holds an unknown alternative");
    [&]<size_t... I>(std::index_sequence<I...>) {
      ((I == index ? readAll(value.template emplace<I>()) : void()), ...);
    }(std::make_index_sequence<std::variant_size_v<T>>());
  } else {
    withParts(value, readAll);
  }
}

} // namespace wire

template <class T>
std::string encode(const T &value) {
  std::string bytes;
  wire::write(bytes, value);
  return bytes;
}

/// Fails unless `bytes` are exactly one `T`, as when a pass has overwritten its worker's memory.
template <class T>
llvm::Expected<T> tryDecode(llvm::StringRef bytes) {
  T value{};
  wire::Reader in{bytes};
  wire::read(in, value);
  in.require(in.rest.empty(), "bytes are left over");
  if (in.fault)
    return makeError("a message between Tilescope and its worker is damaged: {0}", in.fault);
  return value;
}

/// For bytes that this process or a fork of it has encoded. Damage ends the process.
template <class T>
T decode(llvm::StringRef bytes) {
  llvm::Expected<T> value = tryDecode<T>(bytes);
  if (!value)
    llvm::report_fatal_error(value.takeError());
  return std::move(*value);
}

} // namespace tilescope
